#include "locals.h"

#include <errno.h>
#include <string.h>

#include "../base/checkers.h"
#include "../base/system.h"
#include "../unwind/cursor.h"

enum { MAX_LOCALS = 16, MAX_RETURNS = 16, CALLER_BITS = 5 };

struct watched {
    struct local local;
    uintptr_t sp;   /* of the call that was given it */
    bool is_passed; /* by a later stack */
    uint32_t return_count;
    struct check returns[MAX_RETURNS]; /* of its frame and then of the callers */
};

struct locals {
    uint64_t thread; /* a thread's state passes to a new thread, whose stack is another */
    uint32_t count, next_victim;
    uint64_t callers[1 << CALLER_BITS]; /* hashes of those whose stacks have been compared with all of the locals */
    struct watched all[MAX_LOCALS];
};

static uint32_t count_of(const struct thread *thread) {
    return thread->locals && thread->locals->thread == thread->writer.id ? thread->locals->count : 0;
}

static struct watched *find(const struct thread *thread, uintptr_t address) {
    for (uint32_t i = 0, count = count_of(thread); i < count; i++)
        if (thread->locals->all[i].local.address == address) return &thread->locals->all[i];
    return NULL;
}

bool locals_have(const struct thread *thread, uintptr_t address) { return find(thread, address); }

/* Keeps a signal handler away from the thread's walk and from its locals. */
static void set_busy(struct thread *thread, uintptr_t sp) {
    SIGNAL_FENCE();
    thread->finding = sp;
    SIGNAL_FENCE();
}

/* A frame with no table was found by a guess. And a JIT's runtime rewrites the return addresses into its code. */
static bool has_table(uintptr_t pc) {
    enum rule_kind kind = rule_for(pc, PEEK(rule_epoch)).kind;
    return kind == RULE_PLAIN || kind == RULE_INDIRECT || kind == RULE_OUTERMOST;
}

/* Picks the return addresses out of a walk's checks, from the frame that holds the address outwards. */
static void find_returns(const struct walk *walk, uintptr_t stack_end, struct watched *out) {
    const struct check *check = walk->checks, *end = check + walk->check_count;
    if (!walk->depth || !has_table(walk->pc[0])) return;
    for (uint32_t i = 1; i < walk->depth && out->return_count < MAX_RETURNS; i++) {
        if (!has_table(walk->pc[i]) || walk->sp[i] <= walk->sp[i - 1] || walk->sp[i] > stack_end) return;
        if (walk->sp[i] <= out->local.address) continue;
        while (check < end && ((uintptr_t)check->at < walk->sp[i - 1] || call_before(check->value) != walk->pc[i]))
            check++;
        if (check == end || (uintptr_t)check->at >= walk->sp[i]) return;
        out->returns[out->return_count++] = *check;
    }
}

static struct watched *new_entry(struct thread *thread) {
    if (!thread->locals && !(thread->locals = allocate(sizeof *thread->locals))) return NULL;
    struct locals *locals = thread->locals;
    locals->count = count_of(thread);
    locals->thread = thread->writer.id;
    return &locals->all[locals->count < MAX_LOCALS ? locals->count++ : locals->next_victim++ % MAX_LOCALS];
}

bool locals_add(struct thread *thread, const struct caller *caller, uintptr_t address, uint64_t site) {
    struct stack_bounds *bounds = &thread->cache.bounds;
    if (address < caller->sp || thread->finding) return false;
    if (!readable_is_own_stack(caller->sp, bounds) || address >= bounds->high) return false;
    struct watched *entry = find(thread, address);
    if (entry && entry->local.site == site && entry->sp == caller->sp) return entry->return_count;

    int saved = errno;
    set_busy(thread, caller->sp);
    if (entry || (entry = new_entry(thread))) {
        entry->local = (struct local){address, site};
        entry->sp = caller->sp;
        entry->is_passed = false;
        entry->return_count = 0;
        memset(thread->locals->callers, 0, sizeof thread->locals->callers);
        checkers_look_away();
        unwind(caller, bounds, &thread->walk);
        find_returns(&thread->walk, bounds->high, entry);
        checkers_look_back();
    }
    set_busy(thread, 0);
    errno = saved;
    return entry && entry->return_count;
}

/* Whether a stack reaches one of a local's callers, and not through the local's own frame. */
static bool passes_by(const struct walk *walk, uintptr_t stack_end, const struct watched *then) {
    struct watched now;
    now.local = then->local;
    now.return_count = 0;
    find_returns(walk, stack_end, &now);
    for (uint32_t i = 0; i < now.return_count; i++)
        for (uint32_t j = 0; j < then->return_count; j++)
            if (now.returns[i].at == then->returns[j].at) return j > 0;
    return false;
}

/* A call with arguments on the stack can leave the old return address in its padding. Only a walk shows that. */
static void compare_stack(struct thread *thread, const struct caller *caller, uint64_t site) {
    struct locals *locals = thread->locals;
    uint64_t hash = (site * HASH_MULTIPLIER + caller->sp) * HASH_MULTIPLIER;
    uint64_t *known = &locals->callers[hash >> (64 - CALLER_BITS)];
    if (*known == hash) return;
    *known = hash;
    int saved = errno;
    unwind(caller, &thread->cache.bounds, &thread->walk);
    for (struct watched *entry = locals->all; entry < locals->all + locals->count; entry++)
        if (passes_by(&thread->walk, thread->cache.bounds.high, entry)) entry->is_passed = true;
    errno = saved;
}

static bool has_returned(const struct watched *entry) {
    for (const struct check *check = entry->returns; check < entry->returns + entry->return_count; check++)
        if (*check->at != check->value) return true;
    return entry->is_passed;
}

bool locals_take_returned(struct thread *thread, const struct caller *caller, uint64_t site, struct local *out) {
    uint32_t count = count_of(thread), i = 0;
    if (!count || thread->finding) return false;
    struct watched *all = thread->locals->all;
    set_busy(thread, caller->sp);
    checkers_look_away();
    compare_stack(thread, caller, site);
    while (i < count && !has_returned(&all[i])) i++;
    checkers_look_back();
    if (i < count) {
        *out = all[i].local;
        all[i] = all[--thread->locals->count];
    }
    set_busy(thread, 0);
    return i < count;
}
