#include "cfi.h"

#include <errno.h>
#include <sys/auxv.h>

#include "../base/loaded.h"
#include "code.h"

/* DWARF's register numbers. Where arm64 has a table for signal frames at all, it skips the interrupted function. */
#if defined(__x86_64__)
enum { REGISTER_FP = 6, REGISTER_SP = 7, SIGNAL_TABLES_ARE_EXACT = true };
#elif defined(__aarch64__)
enum { REGISTER_FP = 29, REGISTER_SP = 31, SIGNAL_TABLES_ARE_EXACT = false };
#else
#error "cltrace can unwind only x86-64 and arm64"
#endif

enum {
    DW_EH_PE_absptr = 0x00,
    DW_EH_PE_uleb128 = 0x01,
    DW_EH_PE_udata2 = 0x02,
    DW_EH_PE_udata4 = 0x03,
    DW_EH_PE_udata8 = 0x04,
    DW_EH_PE_sleb128 = 0x09,
    DW_EH_PE_sdata2 = 0x0a,
    DW_EH_PE_sdata4 = 0x0b,
    DW_EH_PE_sdata8 = 0x0c,
    DW_EH_PE_pcrel = 0x10,
    DW_EH_PE_datarel = 0x30,
    ENCODING_FORMAT = 0x0f,
};

enum {
    DW_CFA_nop = 0x00,
    DW_CFA_set_loc = 0x01,
    DW_CFA_advance_loc1 = 0x02,
    DW_CFA_advance_loc2 = 0x03,
    DW_CFA_advance_loc4 = 0x04,
    DW_CFA_offset_extended = 0x05,
    DW_CFA_restore_extended = 0x06,
    DW_CFA_undefined = 0x07,
    DW_CFA_same_value = 0x08,
    DW_CFA_register = 0x09,
    DW_CFA_remember_state = 0x0a,
    DW_CFA_restore_state = 0x0b,
    DW_CFA_def_cfa = 0x0c,
    DW_CFA_def_cfa_register = 0x0d,
    DW_CFA_def_cfa_offset = 0x0e,
    DW_CFA_def_cfa_expression = 0x0f,
    DW_CFA_expression = 0x10,
    DW_CFA_offset_extended_sf = 0x11,
    DW_CFA_def_cfa_sf = 0x12,
    DW_CFA_def_cfa_offset_sf = 0x13,
    DW_CFA_val_offset = 0x14,
    DW_CFA_val_offset_sf = 0x15,
    DW_CFA_val_expression = 0x16,
    DW_CFA_AARCH64_negate_ra_state_with_pc = 0x2c,
    DW_CFA_AARCH64_negate_ra_state = 0x2d,
    DW_CFA_GNU_args_size = 0x2e,
    DW_CFA_advance_loc = 0x40,
    DW_CFA_offset = 0x80,
    DW_CFA_restore = 0xc0,
    INLINE_OPERAND = 0x3f, /* the last three hold an operand in these bits */
};

enum { DW_OP_deref = 0x06, DW_OP_breg0 = 0x70 };

/* A cursor over mapped bytes. After any fault it is `bad` and empty, and yields zeros. */
struct reader {
    uintptr_t at, end;
    bool bad;
};

static void fail(struct reader *reader) { *reader = (struct reader){.bad = true}; }

static bool has_more(const struct reader *reader) { return reader->at < reader->end; }

/* Splits off the next bytes. */
static struct reader take(struct reader *reader, uint64_t size) {
    if (size > reader->end - reader->at) {
        fail(reader);
        return *reader;
    }
    reader->at += size;
    return (struct reader){reader->at - size, reader->at, reader->bad};
}

static uint64_t read_fixed(struct reader *reader, size_t size) {
    uint64_t value = 0;
    struct reader bytes = take(reader, size);
    while (has_more(&bytes)) value = value << 8 | *(const uint8_t *)--bytes.end;
    return value;
}

static uint64_t read_leb128(struct reader *reader, bool is_signed) {
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint64_t byte = read_fixed(reader, 1);
        value |= (byte & 0x7f) << shift;
        if (!(byte & 0x80)) return is_signed && byte & 0x40 ? value | ~UINT64_C(0x7f) << shift : value;
    }
    fail(reader);
    return 0;
}

static uint64_t read_unsigned(struct reader *reader) { return read_leb128(reader, false); }
static uint64_t read_signed(struct reader *reader) { return read_leb128(reader, true); }
static struct reader read_block(struct reader *reader) { return take(reader, read_unsigned(reader)); }

static uint64_t read_number(struct reader *reader, uint8_t encoding) {
    switch (encoding & ENCODING_FORMAT) {
    case DW_EH_PE_uleb128: return read_unsigned(reader);
    case DW_EH_PE_sleb128: return read_signed(reader);
    case DW_EH_PE_udata2: return read_fixed(reader, 2);
    case DW_EH_PE_sdata2: return (int16_t)read_fixed(reader, 2);
    case DW_EH_PE_udata4: return read_fixed(reader, 4);
    case DW_EH_PE_sdata4: return (int32_t)read_fixed(reader, 4);
    case DW_EH_PE_absptr:
    case DW_EH_PE_udata8:
    case DW_EH_PE_sdata8: return read_fixed(reader, 8);
    default: fail(reader); return 0;
    }
}

static uintptr_t read_address(struct reader *reader, uint8_t encoding) {
    uint8_t relation = encoding & ~ENCODING_FORMAT;
    uintptr_t origin = relation == DW_EH_PE_pcrel ? reader->at : 0;
    if (relation && relation != DW_EH_PE_pcrel) fail(reader);
    return origin + read_number(reader, encoding);
}

/* The bytes from an address to the end of its segment, which must have the given permission. */
static struct reader segment_from(const struct loaded *module, uintptr_t address, unsigned permission) {
    const ElfW(Phdr) *segment = loaded_segment(module, address);
    if (!segment || !(segment->p_flags & permission)) return (struct reader){.bad = true};
    return (struct reader){address, module->bias + segment->p_vaddr + segment->p_memsz, false};
}

/* Searches .eh_frame_hdr for the last FDE that starts at or before `pc`. Returns 0 if there is none. */
static uintptr_t find_fde(const struct loaded *module, uintptr_t pc) {
    uintptr_t origin = 0;
    for (size_t i = 0; i < module->header_count; i++)
        if (module->headers[i].p_type == PT_GNU_EH_FRAME) origin = module->bias + module->headers[i].p_vaddr;
    struct reader header = segment_from(module, origin, PF_R);
    uint8_t version = read_fixed(&header, 1), section_encoding = read_fixed(&header, 1);
    uint8_t count_encoding = read_fixed(&header, 1), table_encoding = read_fixed(&header, 1);
    read_number(&header, section_encoding);
    size_t low = 0, high = (uint32_t)read_number(&header, count_encoding);
    const struct {
        int32_t start, fde;
    } __attribute__((packed)) *table = (const void *)take(&header, high * sizeof *table).at;
    if (header.bad || version != 1 || table_encoding != (DW_EH_PE_datarel | DW_EH_PE_sdata4)) return 0;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (origin + table[middle].start <= pc) low = middle + 1;
        else high = middle;
    }
    return low ? origin + table[low - 1].fde : 0;
}

/* The body of a CIE or an FDE. */
static struct reader entry_at(const struct loaded *module, uintptr_t address) {
    struct reader reader = segment_from(module, address, PF_R);
    return take(&reader, read_fixed(&reader, 4));
}

/* What an FDE and its CIE say about one function. */
struct function {
    uintptr_t start;
    uint64_t code_factor, data_factor, return_register;
    uint8_t encoding;
    bool augmented, signal;
    struct reader common_steps, steps;
};

static bool parse_cie(struct reader cie, struct function *function) {
    uint64_t id = read_fixed(&cie, 4), version = read_fixed(&cie, 1);
    if (id != 0 || (version != 1 && version != 3)) return false;
    struct reader letters = cie;
    while (read_fixed(&cie, 1)) continue;
    function->code_factor = read_unsigned(&cie);
    function->data_factor = read_signed(&cie);
    function->return_register = version == 1 ? read_fixed(&cie, 1) : read_unsigned(&cie);
    struct reader data = {0};
    for (char letter; (letter = read_fixed(&letters, 1));) {
        switch (letter) {
        case 'z':
            function->augmented = true;
            data = read_block(&cie);
            break;
        case 'R': function->encoding = read_fixed(&data, 1); break;
        case 'S': function->signal = true; break;
        case 'P': read_number(&data, read_fixed(&data, 1)); break; /* the personality routine */
        case 'L': read_fixed(&data, 1); break;                     /* the encoding of its data */
        case 'B':                                                  /* arm64's second signing key */
        case 'G': break;                                           /* arm64's memory tags */
        default: return false;
        }
    }
    function->common_steps = cie;
    return !cie.bad && !data.bad;
}

static bool find_function(const struct loaded *module, uintptr_t pc, struct function *function) {
    struct reader fde = entry_at(module, find_fde(module, pc));
    uintptr_t origin = fde.at, cie = origin - read_fixed(&fde, 4);
    if (fde.bad || !parse_cie(entry_at(module, cie), function)) return false;
    function->start = read_address(&fde, function->encoding);
    uint64_t size = read_number(&fde, function->encoding);
    if (function->augmented) read_block(&fde);
    function->steps = fde;
    return !fde.bad && pc - function->start < size;
}

struct location {
    int32_t offset;
    uint8_t base;
    bool indirect, undefined;
};

/* The columns of the unwind table that matter to a walk. */
struct row {
    struct location cfa, return_address, fp, sp;
};

static const struct location lost = {.base = BASE_LOST};

/* Offsets are kept to half the range, so that two of them can be added. */
static struct location location_at(enum rule_base base, int64_t offset) {
    return offset > INT32_MIN / 2 && offset < INT32_MAX / 2 ? (struct location){.offset = offset, .base = base} : lost;
}

static enum rule_base base_of(uint64_t number) {
    return number == REGISTER_SP ? BASE_SP : number == REGISTER_FP ? BASE_FP : BASE_LOST;
}

/* Understands "register + offset" and a load from there, which is all that realigned and signal frames use. */
static struct location read_expression(struct reader *steps) {
    struct reader expression = read_block(steps);
    enum rule_base base = base_of(read_fixed(&expression, 1) - DW_OP_breg0);
    struct location location = location_at(base, read_signed(&expression));
    location.indirect = has_more(&expression);
    if (location.indirect && read_fixed(&expression, 1) != DW_OP_deref) return lost;
    return expression.bad || has_more(&expression) ? lost : location;
}

/* The state of a run through a function's CFA instructions. */
struct machine {
    const struct function *function;
    uintptr_t location;
    struct row row, initial, remembered[8];
    size_t remembered_count;
    struct location ignored;
};

static struct location *column(struct machine *machine, struct row *row, uint64_t number) {
    if (number == machine->function->return_register) return &row->return_address;
    return number == REGISTER_FP ? &row->fp : number == REGISTER_SP ? &row->sp : &machine->ignored;
}

/* Runs an instruction that says where one register is saved. */
static void define_register(struct machine *machine, struct reader *steps, uint8_t opcode, uint64_t number) {
    uint64_t factor = machine->function->data_factor;
    struct location location = lost;
    switch (opcode) {
    case DW_CFA_offset_extended: location = location_at(BASE_CFA, read_unsigned(steps) * factor); break;
    case DW_CFA_offset_extended_sf: location = location_at(BASE_CFA, read_signed(steps) * factor); break;
    case DW_CFA_restore_extended: location = *column(machine, &machine->initial, number); break;
    case DW_CFA_undefined: location.undefined = true; break;
    case DW_CFA_same_value: location.base = BASE_UNCHANGED; break;
    case DW_CFA_expression: location = read_expression(steps); break;
    case DW_CFA_val_expression: read_block(steps); break;
    case DW_CFA_register:
    case DW_CFA_val_offset:
    case DW_CFA_val_offset_sf: read_unsigned(steps); break;
    default: fail(steps);
    }
    *column(machine, &machine->row, number) = location.indirect ? lost : location;
}

static void step(struct machine *machine, struct reader *steps) {
    const struct function *function = machine->function;
    struct location *cfa = &machine->row.cfa;
    uint8_t opcode = read_fixed(steps, 1), operand = opcode & INLINE_OPERAND;
    switch (opcode > INLINE_OPERAND ? opcode - operand : opcode) {
    case DW_CFA_advance_loc: machine->location += operand * function->code_factor; break;
    case DW_CFA_advance_loc1: machine->location += read_fixed(steps, 1) * function->code_factor; break;
    case DW_CFA_advance_loc2: machine->location += read_fixed(steps, 2) * function->code_factor; break;
    case DW_CFA_advance_loc4: machine->location += read_fixed(steps, 4) * function->code_factor; break;
    case DW_CFA_set_loc: machine->location = read_address(steps, function->encoding); break;
    case DW_CFA_def_cfa:
    case DW_CFA_def_cfa_sf: {
        enum rule_base base = base_of(read_unsigned(steps));
        *cfa = location_at(base, opcode == DW_CFA_def_cfa ? read_unsigned(steps)
                                                          : read_signed(steps) * function->data_factor);
        break;
    }
    case DW_CFA_def_cfa_register: {
        enum rule_base base = base_of(read_unsigned(steps));
        /* No CFA is at offset 0 during a call: that is what is left of an offset that could not be kept. */
        bool offset_known = !cfa->indirect && (cfa->base != BASE_LOST || cfa->offset);
        *cfa = offset_known ? location_at(base, cfa->offset) : lost;
        break;
    }
    case DW_CFA_def_cfa_offset: *cfa = location_at(cfa->base, read_unsigned(steps)); break;
    case DW_CFA_def_cfa_offset_sf: *cfa = location_at(cfa->base, read_signed(steps) * function->data_factor); break;
    case DW_CFA_def_cfa_expression: *cfa = read_expression(steps); break;
    case DW_CFA_remember_state:
        if (machine->remembered_count == sizeof machine->remembered / sizeof(struct row)) fail(steps);
        else machine->remembered[machine->remembered_count++] = machine->row;
        break;
    case DW_CFA_restore_state:
        if (machine->remembered_count == 0) fail(steps);
        else machine->row = machine->remembered[--machine->remembered_count];
        break;
    case DW_CFA_GNU_args_size: read_unsigned(steps); break;
    case DW_CFA_AARCH64_negate_ra_state: /* the walk strips every return address, signed or not */
    case DW_CFA_AARCH64_negate_ra_state_with_pc:
    case DW_CFA_nop: break;
    case DW_CFA_offset: define_register(machine, steps, DW_CFA_offset_extended, operand); break;
    case DW_CFA_restore: define_register(machine, steps, DW_CFA_restore_extended, operand); break;
    default: define_register(machine, steps, opcode, read_unsigned(steps));
    }
}

static bool run_to(struct machine *machine, struct reader steps, uintptr_t pc) {
    while (has_more(&steps) && machine->location <= pc) step(machine, &steps);
    return !steps.bad;
}

static bool is_known(struct location location) { return location.base >= BASE_SP; }

/* Restates a saved register's location from the CFA's own base. */
static struct location rebase(struct location saved, struct location cfa) {
    if (saved.base == BASE_CFA) return (struct location){.offset = cfa.offset + saved.offset, .base = cfa.base};
    return is_known(saved) && saved.base != cfa.base ? lost : saved;
}

static struct rule reduce(struct row row, bool signal) {
    if (row.return_address.undefined) return (struct rule){.kind = RULE_OUTERMOST};
    if (!row.cfa.indirect) {
        row.return_address = rebase(row.return_address, row.cfa);
        row.fp = rebase(row.fp, row.cfa);
    }
    bool cfa_is_sp = signal ? SIGNAL_TABLES_ARE_EXACT && row.cfa.indirect : row.sp.base == BASE_UNCHANGED;
    if (!cfa_is_sp || !is_known(row.cfa) || !is_known(row.return_address)) return (struct rule){.kind = RULE_NONE};
    enum rule_kind kind = signal ? RULE_SIGNAL : row.cfa.indirect ? RULE_INDIRECT : RULE_PLAIN;
    return (struct rule){row.cfa.offset, row.return_address.offset, row.fp.offset, kind,
                         row.cfa.base,   row.return_address.base,   row.fp.base};
}

static enum rule_kind kind_without_table(const struct loaded *module, uintptr_t pc) {
    /* The only code in the dynamic linker with no table is its entry point, which runs the constructors. musl's is
     * its C library too, which has no tables, and is where main and threads start. */
    int saved_errno = errno;
    bool is_entry = module->low == getauxval(AT_BASE);
    errno = saved_errno;
    if (is_entry) return RULE_OUTERMOST;
    struct reader code = segment_from(module, pc + 1, PF_R);
    return !code.bad && code_returns_to_goroutine(code.at, code.end - code.at) ? RULE_GOROUTINE : RULE_NO_TABLE;
}

/* Kept out of line, so that its state is not on the stack while a module is looked up. */
static __attribute__((noinline)) struct rule rule_in(const struct loaded *module, uintptr_t pc) {
    struct function function = {0};
    if (!find_function(module, pc, &function)) return (struct rule){.kind = kind_without_table(module, pc)};
    struct machine machine = {.function = &function, .location = function.start};
    bool usable = run_to(&machine, function.common_steps, pc);
    machine.initial = machine.row;
    if (!usable || !run_to(&machine, function.steps, pc)) return (struct rule){.kind = RULE_NONE};
    return reduce(machine.row, function.signal);
}

struct rule cfi_rule(uintptr_t pc) {
    struct loaded module;
    if (!loaded_at(pc, &module) || segment_from(&module, pc, PF_X).bad) return (struct rule){.kind = RULE_NO_MODULE};
    return rule_in(&module, pc);
}
