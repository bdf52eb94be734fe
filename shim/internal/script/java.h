/* The few parts of JNI and JVMTI that are used. Their specifications fix each function's index in its table. */
#ifndef CLTRACE_JAVA_H
#define CLTRACE_JAVA_H

#include "python_java.h"

/* A JavaVM, JNIEnv or jvmtiEnv: a pointer to a table of functions, which all take it as their first argument. */
typedef void *const *const *java_env;

enum { VM_GET_ENV = 6 };
enum { JNI_DELETE_LOCAL_REF = 23, JNI_GET_INT_FIELD = 100 };
enum {
    TI_SET_EVENT_NOTIFICATION_MODE = 1,
    TI_DEALLOCATE = 46,
    TI_GET_CLASS_SIGNATURE = 47,
    TI_GET_SOURCE_FILE_NAME = 49,
    TI_GET_METHOD_NAME = 63,
    TI_GET_METHOD_DECLARING_CLASS = 64,
    TI_GET_LINE_NUMBER_TABLE = 69,
    TI_GET_STACK_TRACE = 103,
    TI_SET_EVENT_CALLBACKS = 121,
    TI_GENERATE_EVENTS = 122,
    TI_ADD_CAPABILITIES = 141,
};

/* Calls a function that returns 0 for success. `types` is its parameter list. */
#define JAVA_CALL(env, index, types, ...) ((int(*) types)(*(env))[index])(env, __VA_ARGS__)

struct java_frame {
    void *method;
    int64_t location; /* a bytecode index, or -1 in a native method */
};

/* A thread's way into the JVM. */
struct java_thread {
    int (*list_vms)(java_env *, int32_t, int32_t *);
    java_env vm, jni, tools;
    const char *hotspot; /* HotSpot's own record of the thread, or NULL if the thread must stay out */
    uint32_t epoch;
};

/* Whether this thread may use `tools` now. After a yes the JVM does not shut down until java_leave. */
bool java_enter(struct java_thread *thread, uint32_t epoch);
void java_leave(void);

/* Calls `work`, which passes each local reference that it gets to java_drop. */
void java_with_references(const struct java_thread *thread, void (*work)(void *), void *data);
void java_drop(const struct java_thread *thread, void *reference);

#endif
