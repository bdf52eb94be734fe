#include "callbacks.h"

#include "failure.h"
#include "progress.h"
#include "relay.h"
#include "uses.h"

/* A forked child keeps these, because its copy of the driver has the relays. */
static void *callbacks[RELAY_COUNT];

static void record_loan(word handle, enum record_loan loan) {
    struct thread *thread = recording_thread();
    if (thread) journal_append(&thread->writer, RECORD_LEND, FIELDS(lend, handle, loan));
}

/* Shows in the thread's slot that a callback is running. Returns what was shown before. */
static uint64_t show_callback(struct slot *slot) {
    uint64_t outer = __atomic_load_n(&slot->callback, __ATOMIC_RELAXED);
    __atomic_store_n(&slot->callback, TRACE_IN_CALLBACK | PEEK(slot->calling), __ATOMIC_RELAXED);
    return outer;
}

/* The token is put aside, because what a callback calls is the program's own doing. */
void run_callback(void *callback, word handle, word second, word third, word fourth) {
    struct token outer = token;
    token.route = NULL;
    record_loan(handle, LOAN_CALLBACK_BEGINS);
    struct thread *thread = recording_thread();
    if (thread) record_learned(thread, handle, (int32_t)second); /* only an event's callback is given a status */
    uint64_t shown = thread ? show_callback(thread->writer.slot) : 0;
    uint64_t interrupted = memory_measure_pause(thread);
    ((void (*)(word, word, word, word))callback)(handle, second, third, fourth);
    memory_measure_resume(thread, interrupted);
    if (thread && writer_has_slot(&thread->writer)) PUBLISH(thread->writer.slot->callback, shown);
    record_loan(handle, LOAN_CALLBACK_ENDS);
    token_set(outer);
}

#define DEFINE_RELAY(number) \
    static void relay_##number(word a, word b, word c, word d) { run_callback(callbacks[number], a, b, c, d); }
#define LIST_RELAY(number) relay_##number,

EACH_RELAY(DEFINE_RELAY)

static void (*const relays[RELAY_COUNT])(word, word, word, word) = {EACH_RELAY(LIST_RELAY)};

/* A binding that makes a new function for each callback uses the relays up. We then can't tell when it runs. */
void watch_callback(struct call *call, word handle) {
    if (!ARG(call, CALLBACK)) return;
    int number = relay_number(callbacks, (void *)ARG(call, CALLBACK));
    if (number >= 0) ARG(call, CALLBACK) = (word)relays[number];
    else record_loan(handle, LOAN_LASTING);
}

word on_callback(struct call *call) {
    if (begin_using(call)) watch_callback(call, ARG(call, OBJECT));
    return forward_for_status(call);
}
