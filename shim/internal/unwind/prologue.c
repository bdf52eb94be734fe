#include "prologue.h"

#include <string.h>

#include "readable.h"

enum { MAX_BYTES = 64 };

#if defined(__x86_64__)

enum { HIGH_REGISTERS = 0x41, PUSH = 0x50, PUSH_RBP = 0x55 };

/* A position in the prologue's bytes, which are padded with zeros. */
struct decoder {
    const uint8_t *at;
    uint32_t operand;
};

/* Passes an instruction that is `opcode` and then an operand of `operand_size` bytes, if it is the next one. */
static bool take(struct decoder *decoder, const char *opcode, size_t operand_size) {
    size_t size = strlen(opcode);
    if (memcmp(decoder->at, opcode, size) != 0) return false;
    decoder->operand = 0;
    memcpy(&decoder->operand, decoder->at + size, operand_size);
    decoder->at += size + operand_size;
    return true;
}

/* A push of any register but rbp. */
static bool take_push(struct decoder *decoder) {
    bool is_high = decoder->at[0] == HIGH_REGISTERS;
    uint8_t opcode = decoder->at[is_high];
    if (opcode >> 3 != PUSH >> 3 || (!is_high && opcode == PUSH_RBP)) return false;
    decoder->at += 1 + is_high;
    return true;
}

/* Whether the bytes that follow might move sp again, or save rbp in order to use it. They are not decoded. */
static bool may_go_on(const uint8_t *rest, size_t size) {
    static const char *const signs[] = {"\x48\x83\xec", "\x48\x81\xec", "\x48\x89\x2c\x24", "\x48\x89\x6c\x24"};
    for (size_t i = 0; i < sizeof signs / sizeof *signs; i++)
        if (memmem(rest, size, signs[i], strlen(signs[i]))) return true;
    return rest[0] == PUSH_RBP;
}

static struct prologue decode(const uint8_t *code) {
    struct decoder decoder = {code, 0};
    take(&decoder, "\xf3\x0f\x1e\xfa", 0);     /* endbr64 */
    bool saves_fp = take(&decoder, "\x55", 0); /* push %rbp */
    uint32_t size = 0;
    for (; take_push(&decoder); size += 8) continue;
    if (take(&decoder, "\x48\x83\xec", 1) || take(&decoder, "\x48\x81\xec", 4)) size += decoder.operand; /* sub */
    take(&decoder, "\xc5\xf8\x77", 0); /* vzeroupper */

    bool moves_sp_to_fp = take(&decoder, "\x48\x89\xe5", 0) || take(&decoder, "\x48\x8b\xec", 0);
    bool adds_sp_to_fp = take(&decoder, "\x48\x8d\x6c\x24", 1) || take(&decoder, "\x48\x8d\xac\x24", 4); /* lea */
    if (saves_fp && (moves_sp_to_fp ? size == 0 : adds_sp_to_fp && decoder.operand == size))
        return (struct prologue){PROLOGUE_RECORD, 0};

    /* A frame keeps the stack aligned to 16 bytes, so any other size is only a part of one. */
    bool is_fixed =
        !saves_fp && !moves_sp_to_fp && !adds_sp_to_fp && size % 16 == 8 && !may_go_on(decoder.at, MAX_BYTES);
    return (struct prologue){is_fixed ? PROLOGUE_FIXED : PROLOGUE_UNKNOWN, size};
}

#else

/* Looks for x29 and x30 being stored at sp or above it, and then for x29 being pointed there. */
static struct prologue decode(const uint8_t *code) {
    enum { PAIR_OFFSET = 0x7f << 15, ADD_OFFSET = 0xfff << 10 };
    int64_t stored_at = -1;
    for (size_t at = 0; at < MAX_BYTES; at += sizeof(uint32_t)) {
        uint32_t word;
        memcpy(&word, code + at, sizeof word);
        if ((word & ~PAIR_OFFSET) == 0xa9807bfd) stored_at = 0; /* stp x29, x30, [sp, -N]! */
        if ((word & ~PAIR_OFFSET) == 0xa9007bfd)
            stored_at = (word & PAIR_OFFSET) >> 15 << 3;                                  /* stp x29, x30, [sp, N] */
        if ((word & ~ADD_OFFSET) == 0x910003fd && stored_at == (word & ADD_OFFSET) >> 10) /* add x29, sp, N */
            return (struct prologue){PROLOGUE_RECORD, 0};
    }
    return (struct prologue){PROLOGUE_UNKNOWN, 0};
}

#endif

struct prologue prologue_read(uintptr_t start, uintptr_t end) {
    uint8_t code[3 * MAX_BYTES] = {0};
    size_t size = end - start < MAX_BYTES ? end - start : MAX_BYTES;
    if (!readable_now(start) || !readable_now(start + size - 1)) return (struct prologue){PROLOGUE_UNKNOWN, 0};
    return decode(memcpy(code, (const void *)start, size));
}
