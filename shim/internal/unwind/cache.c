#include "cache.h"

#include <errno.h>
#include <string.h>

#include "../base/checkers.h"
#include "../base/system.h"
#include "cursor.h"

/* A cache that reaches either limit starts afresh. */
enum { FIRST_STEPS = 1 << 10, MOST_STEPS = 1 << 19, MOST_PATHS = 1 << 17 };

/* The low bits of a key's tag. That of a root on the thread's own stack is the stack pointer, which has none. */
enum { TAG_BRANCH = 1, TAG_FIBER_ROOT = 2, TAG_LAYOUT = 3, TAG_BITS = 2 };

/* How many times running a caller must keep to a layout before it skips the tree. */
enum { STREAK_FOR_LAYOUT = 16 };

/* Any stack but the thread's own is called a fiber here. A program may have thousands, all running the same code, so
 * they share their paths: a step's address is an offset from the stack pointer, with these flags in its low bits. */
enum {
    IN_STACK = 1, /* the value is an offset from the stack pointer too */
    UNPROVEN = 2, /* the walk found no frame after this step, so it may lie beyond the fiber's top */
    STEP_FLAGS = IN_STACK | UNPROVEN,
};

enum { LARGEST_FIBER = 1 << 26 };

/* A path's last step reads this word. No step expects its value, so that the end needs no test of its own. */
static const uintptr_t cache_end = UINTPTR_MAX;

/* Where following the tree has got to. */
struct search {
    struct stack_cache *cache;
    const struct caller *caller;
    bool on_fiber;
    uintptr_t readable_page; /* on a fiber: that of the last word read */
};

static struct search search_from(struct stack_cache *cache, const struct caller *caller) {
    cache->fp = caller->fp;
    bool on_fiber = !readable_is_own_stack(caller->sp, &cache->bounds);
    return (struct search){cache, caller, on_fiber, readable_page_of(caller->sp - 1)};
}

static struct key root_key(const struct search *search) {
    return key_exact(search->caller->pc, search->on_fiber ? TAG_FIBER_ROOT : search->caller->sp);
}

static struct key branch_key(const struct stack_cache *cache, const struct check *step, uint64_t word) {
    return key_exact(word, (uint64_t)(step - cache->steps) << TAG_BITS | TAG_BRANCH);
}

/* The word that a step compares. Memory that cannot be read counts as zero, which ends a walk just the same. */
HOT uintptr_t read_step(struct search *search, const struct check *step) {
    if (!search->on_fiber) return *step->at;
    uintptr_t sp = search->caller->sp, tagged = (uintptr_t)step->at, address = sp + (tagged & ~(uintptr_t)STEP_FLAGS);
    if (step->at == &search->cache->fp) return search->cache->fp - sp;
    if (UNLIKELY(tagged & UNPROVEN) && readable_page_of(address) != search->readable_page && !readable_now(address))
        return 0;
    search->readable_page = readable_page_of(address);
    uintptr_t word = *(const uintptr_t *)address;
    return tagged & IN_STACK ? word - sp : strip_signature(word);
}

/* The factor in a stack's hash of the word that a step reads. */
HOT uint64_t factor_of(const struct check *step, uintptr_t sp) {
    uint64_t offset = ((uintptr_t)step->at - sp) / sizeof(uintptr_t), mixed = (offset + 1) * HASH_MULTIPLIER;
    return (mixed ^ mixed >> 29) * HASH_MULTIPLIER >> 16 << 16 | (uint16_t)offset;
}

/* Where a way through the tree has led, on the thread's own stack. */
struct arrival {
    const struct check *end;
    uint64_t difference; /* the stack's hash minus that of the stack that made the path */
};

HOT struct arrival arrive_as_twin(const struct check *step, uintptr_t sp) {
    uint64_t difference = 0;
    for (; step->at != &cache_end; step++) difference += factor_of(step, sp) * (*step->at - step->value);
    return (struct arrival){step, difference};
}

HOT uint64_t twin_hash(const struct stack_cache *cache, struct arrival arrival) {
    return arrival.difference + (uint64_t)(arrival.end - cache->steps) * HASH_MULTIPLIER;
}

HOT uint32_t number_at(struct stack_cache *cache, struct arrival arrival) {
    if (!arrival.difference) return (uint32_t)arrival.end->value;
    return twins_find(&cache->twins, twin_hash(cache, arrival)) - 1;
}

/* The path that branches off at a step which does not hold, or NULL. */
HOT const struct check *branch_at(const struct stack_cache *cache, const struct check *step) {
    uint32_t branch = intern_find(&cache->paths, branch_key(cache, step, *step->at));
    return branch ? cache->steps + branch : NULL;
}

/* Follows the tree to the end of a path, or to a step that does not hold and has no branch. */
HOT const struct check *follow_tree(const struct stack_cache *cache, const struct check *step) {
    for (const struct check *branch;; step = branch) {
        while (*step->at == step->value) step++;
        if (step->at == &cache_end || !(branch = branch_at(cache, step))) return step;
    }
}

HOT uint32_t follow_on_fiber(struct search search) {
    const struct stack_cache *cache = search.cache;
    for (uint32_t next = intern_find(&cache->paths, root_key(&search)); next;) {
        const struct check *step = cache->steps + next;
        uintptr_t word = 0;
        while (step->at != &cache_end && (word = read_step(&search, step)) == step->value) step++;
        if (step->at == &cache_end) return (uint32_t)step->value;
        next = intern_find(&cache->paths, branch_key(cache, step, word));
    }
    return CACHE_MISS;
}

static uint32_t find_on_fiber(struct search search) {
    checkers_look_away(); /* from what lies beyond the fiber's outermost frame */
    uint32_t id = follow_on_fiber(search);
    checkers_look_back();
    return id;
}

static void forget_recent(struct stack_cache *cache) { memset(cache->recent, 0, sizeof cache->recent); }

/* If this moves or drops the steps, it also forgets the recent callers. */
static bool make_room(struct stack_cache *cache, uint32_t count) {
    if (cache->used + count > MOST_STEPS || cache->paths.used + cache->twins.used >= MOST_PATHS) cache_clear(cache);
    if (!cache->used) cache->used = 1; /* a path that started at 0 could not be told from none */
    if (cache->used + count <= cache->room) return true;
    int saved = errno;
    uint32_t room = cache->room ? 2 * cache->room : FIRST_STEPS;
    struct check *steps = allocate(room * sizeof *steps);
    if (steps) {
        if (cache->steps) {
            memcpy(steps, cache->steps, cache->used * sizeof *steps);
            deallocate(cache->steps, cache->room * sizeof *steps);
        }
        cache->steps = steps;
        cache->room = room;
        forget_recent(cache);
    }
    errno = saved;
    return steps != NULL;
}

/* Writes the layout of the way that the calling stack has just taken, and sets own_hash. Returns false if an offset is
 * out of its reach. */
static bool write_layout(const struct stack_cache *cache, struct recent *recent, struct layout *layout) {
    *layout = (struct layout){0};
    recent->own_hash = 0;
    bool is_twin = false;
    for (const struct check *step = cache->steps + recent->root; step->at != &cache_end;) {
        uint64_t factor = factor_of(step, recent->sp);
        if (step->at == &cache->fp) layout->fp_factor = factor;
        else if (step->at == (const uintptr_t *)recent->sp + (uint16_t)factor)
            layout->factors[layout->count++] = factor;
        else return false;

        const struct check *branch = NULL;
        if (!is_twin && *step->at != step->value) is_twin = !(branch = branch_at(cache, step));
        recent->own_hash += factor * (branch ? *step->at : step->value);
        step = branch ? branch : step + 1;
    }
    while (!layout->count || layout->count % 4) layout->factors[layout->count++] = 0;
    return true;
}

static size_t layout_bytes(uint64_t count) { return sizeof(struct layout) + count * sizeof(uint64_t); }

/* A layout takes the room of so many steps. */
static uint32_t steps_for_layout(uint64_t count) { return (uint32_t)(layout_bytes(count) / sizeof(struct check)); }

/* Keeps the layout that has just been written, unless there is an equal one: the calls of one function share theirs. */
static const struct layout *keep_layout(struct stack_cache *cache, const struct layout *layout) {
    struct key key = key_exact(key_add_bytes((struct key){0}, layout, layout_bytes(layout->count)).a, TAG_LAYOUT);
    uint32_t start = intern_find(&cache->paths, key);
    if (start) return (const struct layout *)(cache->steps + start);
    int saved = errno;
    intern_put(&cache->paths, key, cache->used);
    errno = saved;
    cache->used += steps_for_layout(layout->count);
    return layout;
}

/* A layout reads its offsets whatever stack there is, and Valgrind would object to the words that are not written. */
static __attribute__((noinline)) void adopt_layout(struct stack_cache *cache, struct recent *recent) {
    if (valgrind_may_run || !make_room(cache, steps_for_layout(UNWIND_MAX_CHECKS + 4)) || !recent->root) return;
    struct layout *layout = (struct layout *)(cache->steps + cache->used);
    if (!write_layout(cache, recent, layout)) return;
    recent->layout = keep_layout(cache, layout);
    recent->hash = recent->own_hash;
    recent->id = (uint32_t)cache->steps[recent->end].value;
}

static uint32_t find_on_own_stack(struct stack_cache *cache, struct recent *recent) {
    const struct check *step = follow_tree(cache, cache->steps + recent->root);
    checkers_look_away(); /* on a stack that is no twin, some of the remaining words may never have been written */
    struct arrival arrival = arrive_as_twin(step, recent->sp);
    uint32_t id = number_at(cache, arrival), end = (uint32_t)(arrival.end - cache->steps);
    checkers_look_back();
    if (end != recent->end) {
        recent->end = end;
        recent->layout = NULL;
        recent->streak = 0;
    } else if (id != CACHE_MISS && ++recent->streak == STREAK_FOR_LAYOUT) {
        adopt_layout(cache, recent);
    }
    return id;
}

uint32_t cache_find_in_tree(struct stack_cache *cache, const struct caller *caller) {
    struct recent *recent = cache_recent(cache, caller);
    cache->fp = caller->fp;
    if (recent->pc != caller->pc || recent->sp != caller->sp) {
        struct search search = search_from(cache, caller);
        if (search.on_fiber) return find_on_fiber(search);
        uint32_t root = intern_find(&cache->paths, root_key(&search));
        if (!root) return CACHE_MISS;
        *recent = (struct recent){.pc = caller->pc, .sp = caller->sp, .root = root};
    }
    return find_on_own_stack(cache, recent);
}

uint32_t cache_find_twin(struct stack_cache *cache, const struct caller *caller, struct recent *recent, uint64_t hash) {
    uint32_t id = number_at(cache, (struct arrival){cache->steps + recent->end, hash - recent->own_hash});
    if (UNLIKELY(id == CACHE_MISS)) return cache_find_in_tree(cache, caller);
    recent->hash = hash;
    return recent->id = id;
}

/* Restates a walk's checks, which come in the order of their addresses or nearly so, as steps that any fiber can take.
 * On arm64 a return address loses its signature, which depends on the stack pointer. */
static void make_relative(const struct search *search, const struct walk *walk, struct check *steps, uint32_t count) {
    uintptr_t sp = search->caller->sp, top = sp;
    uint32_t proven = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (steps[i].at == &search->cache->fp) continue;
        if ((uintptr_t)steps[i].at > top) top = (uintptr_t)steps[i].at;
        if (walk->depth && call_before(steps[i].value) == walk->pc[walk->depth - 1]) proven = i + 1;
    }
    for (uint32_t i = 0; i < count; i++) {
        bool is_fp = steps[i].at == &search->cache->fp;
        bool in_stack = is_fp || (steps[i].value >= sp && steps[i].value <= top + sizeof(struct frame_record));
        uintptr_t flags = (in_stack ? IN_STACK : 0) | (i >= proven ? UNPROVEN : 0);
        steps[i].value = in_stack ? steps[i].value - sp : strip_signature(steps[i].value);
        if (!is_fp) steps[i].at = (const uintptr_t *)(((uintptr_t)steps[i].at - sp) | flags);
    }
}

/* Writes a walk as a whole path. Returns false if it left its stack, as it does from a signal handler's. */
static bool write_path(const struct search *search, const struct walk *walk, uint32_t id, struct check *steps) {
    uintptr_t sp = search->caller->sp, extent = search->on_fiber ? LARGEST_FIBER : search->cache->bounds.high - sp;
    uint32_t count = 0;
    for (uint32_t i = 0; i <= walk->check_count; i++) {
        if (walk->needs_fp && i == walk->checks_before_fp)
            steps[count++] = (struct check){&search->cache->fp, search->caller->fp};
        if (i == walk->check_count) break;
        if ((uintptr_t)walk->checks[i].at - sp >= extent) return false;
        steps[count++] = walk->checks[i];
    }
    if (search->on_fiber) make_relative(search, walk, steps, count);
    steps[count] = (struct check){&cache_end, id};
    return true;
}

static bool same_places(const struct check *a, const struct check *b) {
    while (a->at == b->at && a->at != &cache_end) a++, b++;
    return a->at == b->at;
}

void cache_add(struct stack_cache *cache, const struct caller *caller, const struct walk *walk, uint32_t id) {
    if (!walk->repeatable || !make_room(cache, walk->check_count + 2)) return;
    struct search search = search_from(cache, caller);
    struct check *path = cache->steps + cache->used;
    if (!write_path(&search, walk, id, path)) return;

    /* Follow the tree to where this stack leaves it. `rest` is the part of the path that it has not checked by then. */
    const struct check *rest = path, *step = NULL;
    struct key key = root_key(&search);
    for (uint32_t next; (next = intern_find(&cache->paths, key));) {
        for (step = cache->steps + next;; step++) {
            if (step->at == &cache_end) return;
            if (step->at == rest->at) rest++;
            uintptr_t word = read_step(&search, step);
            if (word == step->value) continue;
            key = branch_key(cache, step, word);
            break;
        }
    }
    int saved = errno;
    if (step && !search.on_fiber && same_places(step + 1, rest)) {
        twins_put(&cache->twins, twin_hash(cache, arrive_as_twin(step, caller->sp)), id + 1);
    } else if (intern_put(&cache->paths, key, cache->used)) {
        while (rest->at != &cache_end) cache->steps[cache->used++] = *rest++;
        cache->steps[cache->used++] = *rest;
    }
    errno = saved;
}

void cache_clear(struct stack_cache *cache) {
    if (cache->paths.used) {
        intern_clear(&cache->paths);
        twins_clear(&cache->twins);
        forget_recent(cache);
    }
    cache->used = 0;
}
