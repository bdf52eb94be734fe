#include "rules.h"

#include "unwind.h"

struct rule_slot rule_slots[(1 << RULE_SLOT_BITS) + RULE_MAX_PROBES] __attribute__((aligned(64)));
uint32_t rule_epoch = 1;

#define STORE_RELAXED(field, value) __atomic_store_n(&(field), value, __ATOMIC_RELAXED)

void unwind_forget(void) { __atomic_add_fetch(&rule_epoch, 1, __ATOMIC_RELEASE); }

static void write_slot(struct rule_slot *slot, uintptr_t pc, uint32_t epoch, union rule_words rule) {
    uint32_t sequence = LOAD_RELAXED(slot->sequence) & ~1u;
    if (!__atomic_compare_exchange_n(&slot->sequence, &sequence, sequence + 1, false, __ATOMIC_ACQUIRE,
                                     __ATOMIC_RELAXED))
        return;
    __atomic_thread_fence(__ATOMIC_RELEASE);
    STORE_RELAXED(slot->epoch, epoch);
    STORE_RELAXED(slot->pc, pc);
    STORE_RELAXED(slot->words[0], rule.words[0]);
    STORE_RELAXED(slot->words[1], rule.words[1]);
    PUBLISH(slot->sequence, sequence + 2);
}

union rule_words rule_search(uintptr_t pc, uint32_t epoch) {
    union rule_words found;
    struct rule_slot *home = rule_home(pc), *slot = home;
    for (; slot < home + RULE_MAX_PROBES; slot++) {
        if (rule_read(slot, pc, epoch, &found)) return found;
        if (LOAD_RELAXED(slot->epoch) != epoch && LOAD_RELAXED(slot->sequence) % 2 == 0) break;
    }
    if (slot == home + RULE_MAX_PROBES) slot = home + pc / 4 % RULE_MAX_PROBES; /* all are taken: replace one */
    found.rule = cfi_rule(pc);
    /* Nothing tells us when a module replaces generated code, so that answer is not kept. */
    if (found.rule.kind != RULE_NO_MODULE) write_slot(slot, pc, epoch, found);
    return found;
}
