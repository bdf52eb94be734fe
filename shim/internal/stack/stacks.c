#include "stacks.h"

#include <errno.h>
#include <string.h>

#include "../base/checkers.h"
#include "../base/settings.h"
#include "known.h"
#include "modules.h"
#include "named.h"

/* known.by_address only saves work, so it starts afresh when it has this many. */
enum { MOST_BY_ADDRESS = 1 << 17 };

RESET_BY_FORK static uint32_t stack_count;

RESET_BY_FORK bool has_script_runtime;
struct stack_hooks stack_hooks;
RESET_BY_FORK static bool has_python, has_java;

/* How many modules had been loaded, and how many segments met, when Python and Java were last looked for. */
RESET_BY_FORK static uint32_t spans_searched;
RESET_BY_FORK static uint64_t loads_searched;

/* The address is cut to its 48 bits, because a vDSO may be linked at the very top. */
static uint64_t frame_word(uint64_t module, uint64_t address) {
    return module << TRACE_MODULE_SHIFT | (address & ((UINT64_C(1) << TRACE_MODULE_SHIFT) - 1));
}

/* Puts the walk's frames and the script frames in one list, in call order and without the plumbing. */
static size_t merge_frames(struct thread *thread, size_t script_count) {
    const struct walk *walk = &thread->walk;
    size_t count = 0, next_script = 0;
    for (uint32_t i = 0; i <= walk->depth; i++) {
        /* Script frames go just inside the native frame that holds their anchor. */
        for (; next_script < script_count; next_script++) {
            const struct script_frame *frame = &thread->script[next_script];
            bool is_here = i == walk->depth || (i + 1 < walk->depth && count && frame->anchor < walk->sp[i + 1]);
            if (!is_here) break;
            thread->frames[count++] = frame_word(TRACE_SCRIPT_MODULE, frame->id);
        }
        if (i == walk->depth || loaded_is_own(walk->pc[i])) continue;
        const struct span *module = module_at(thread, walk->pc[i]);
        if (!module) count = named_add_jit_frame(thread, count, i);
        else if (module->id && !(module->plumbing && !count))
            thread->frames[count++] = frame_word(module->id, walk->pc[i] - module->bias);
    }
    return count;
}

/* Records the stack in thread->walk, unless an equal one is known from before a module moved. */
static uint32_t record_stack(struct thread *thread, size_t script_count) {
    size_t bytes = merge_frames(thread, script_count) * sizeof *thread->frames;
    enum record_end end = END_NONE;
    if (thread->walk.end == WALK_TOO_DEEP || script_count == SCRIPT_MAX_FRAMES) end = END_TOO_DEEP;
    else if (thread->walk.end == WALK_NO_RULE) end = END_NO_RULE;

    struct key key = key_add_bytes(key_start(SORT_STACK, end), thread->frames, bytes);
    uint32_t id = intern_find(&known.by_content, key);
    if (id) return id;
    id = stack_count + 1;
    if (id == TRACE_MAX_ID || !intern_put(&known.by_content, key, id)) return STACK_UNKNOWN;
    stack_count = id;
    journal_append_long(&thread->writer, RECORD_STACK, FIELDS(stack, id, end), thread->frames, bytes, NULL, 0);
    return id;
}

static uint32_t learn(struct thread *thread, struct key key, size_t script_count, bool by_driver) {
    lock(&known.lock);
    if (known.by_address.used >= MOST_BY_ADDRESS) intern_clear(&known.by_address);
    uint32_t id = intern_find(&known.by_address, key);
    if (!id && (id = by_driver ? STACK_DRIVER : record_stack(thread, script_count)))
        intern_put(&known.by_address, key, id);
    unlock(&known.lock);
    return id;
}

/* A runtime that is loaded late shows as a new module in a stack, unless the walk stops short of it. */
static void look_for_runtimes(const struct walk *walk) {
    uint32_t spans = modules_spans_seen();
    if (!settings.script_frames || (walk->end == WALK_WHOLE && spans == PEEK(spans_searched))) return;
    uint64_t loads = loaded_tally().loads;
    if (loads != PEEK(loads_searched)) {
        if (!has_python && python_present()) PUBLISH(has_python, true);
        if (!has_java && java_present()) PUBLISH(has_java, true);
        PUBLISH(has_script_runtime, has_python || has_java);
        PUBLISH(loads_searched, loads);
    }
    PUBLISH(spans_searched, spans);
}

static void walk_quietly(struct thread *thread, const struct caller *caller) {
    checkers_look_away();
    unwind(caller, &thread->cache.bounds, &thread->walk);
    checkers_look_back();
}

uint32_t stack_walk(struct thread *thread, const struct caller *caller, driver_test *is_driver, const void *context) {
    const struct walk *walk = &thread->walk;
    walk_quietly(thread, caller);
    struct key key = key_start(SORT_STACK, (uint64_t)thread->epoch << 8 | walk->end);
    for (uint32_t i = 0; i < walk->depth; i++) key = key_add(key, walk->pc[i]);
    uint32_t id = intern_find(&known.by_address, key);
    if (!id) {
        int saved = errno;
        id = learn(thread, key, 0, is_driver(context, caller->pc));
        look_for_runtimes(walk);
        if (stack_hooks.at_new_stack && thread == this_thread) stack_hooks.at_new_stack();
        errno = saved;
    }
    checkers_look_away();
    cache_add(&thread->cache, caller, walk, id);
    checkers_look_back();
    return id;
}

/* Python and Java frames are left out, because the runtime, or the heap that its reader uses, may be in mid-change. */
uint32_t stack_in_handler(struct thread *thread, const struct caller *caller, driver_test *is_driver,
                          const void *context) {
    int saved = errno;
    uint64_t mask = signals_block();
    struct thread *second = thread_for_handler(thread);
    bool is_recovered = second && thread_recover(thread, second, caller->sp);
    uint32_t id = STACK_UNKNOWN;
    if (second && !is_recovered && (id = cache_find(&second->cache, caller)) == CACHE_MISS)
        id = stack_walk(second, caller, is_driver, context);
    signals_restore(mask);
    errno = saved;
    return is_recovered ? stack_of(thread, caller, is_driver, context) : id;
}

uint32_t stack_with_scripts(struct thread *thread, const struct caller *caller, uint32_t native) {
    int saved = errno;
    thread->python.intern = thread->java.intern = named_script_frame;
    thread->python.epoch = thread->java.epoch = thread->epoch;
    size_t count = has_python ? python_frames(&thread->python, thread->script, SCRIPT_MAX_FRAMES) : 0;
    if (count && stack_hooks.at_python_call) stack_hooks.at_python_call();
    if (has_java && count < SCRIPT_MAX_FRAMES)
        count += java_frames(&thread->java, thread->script + count, SCRIPT_MAX_FRAMES - count);
    uint32_t id = native;
    if (count) {
        struct key key = key_start(SORT_MIXED_STACK, native);
        for (const struct script_frame *frame = thread->script; frame < thread->script + count; frame++)
            key = key_add(key, (frame->anchor == UINTPTR_MAX ? 0 : frame->anchor - caller->sp) << 32 | frame->id);
        if (!(id = intern_find(&known.by_address, key))) {
            walk_quietly(thread, caller);
            id = learn(thread, key, count, false);
        }
    }
    errno = saved;
    return id;
}

void stacks_forget(void) {
    unwind_forget();
    if (!PEEK(known.by_address.table)) return;
    lock(&known.lock);
    modules_forget();
    intern_clear(&known.by_address);
    unlock(&known.lock);
    trace_new_epoch();
}
