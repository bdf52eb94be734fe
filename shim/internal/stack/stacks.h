/* The number of the calling stack. A stack is walked and recorded once; after that a thread recognises it by
 * rechecking its return addresses where they lie. */
#ifndef CLTRACE_STACKS_H
#define CLTRACE_STACKS_H

#include "thread.h"

#pragma GCC visibility push(hidden)

#define STACK_UNKNOWN 0u              /* there was no room to record it */
#define STACK_DRIVER (UINT32_MAX - 1) /* the driver is calling itself */

/* Whether the code at a return address is a driver that calls itself. It is asked once for each new stack. */
typedef bool driver_test(const void *context, uintptr_t caller);

/* Whether Python or Java has been found in this process. */
extern bool has_script_runtime;

/* What the layers above want to be told. Either may be NULL. */
extern struct stack_hooks {
    void (*at_python_call)(void); /* a call that has Python frames */
    void (*at_new_stack)(void);   /* a native one, and not in a signal handler */
} stack_hooks;

uint32_t stack_walk(struct thread *thread, const struct caller *caller, driver_test *is_driver, const void *context);
uint32_t stack_with_scripts(struct thread *thread, const struct caller *caller, uint32_t native);
uint32_t stack_in_handler(struct thread *thread, const struct caller *caller, driver_test *is_driver,
                          const void *context);

/* Call this after a module has been unloaded. */
void stacks_forget(void);

HOT uint32_t stack_of(struct thread *thread, const struct caller *caller, driver_test *is_driver, const void *context) {
    if (UNLIKELY(thread->finding)) return stack_in_handler(thread, caller, is_driver, context);
    thread->finding = caller->sp;
    SIGNAL_FENCE();
    uint32_t id = cache_find(&thread->cache, caller);
    if (UNLIKELY(id == CACHE_MISS)) id = stack_walk(thread, caller, is_driver, context);
    if (UNLIKELY(has_script_runtime) && id != STACK_DRIVER) id = stack_with_scripts(thread, caller, id);
    SIGNAL_FENCE();
    thread->finding = 0;
    return id;
}

#pragma GCC visibility pop
#endif
