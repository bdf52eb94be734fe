/* Finds a HotSpot JVM in the process, and decides when a thread can safely call into it. */
#include "java.h"

#include <limits.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "../base/loaded.h"
#include "../base/system.h"
#include "script.h"

enum { JNI_VERSION = 0x10002, JVMTI_VERSION = 0x30010200 };
enum { FIRST_EVENT = 50, EVENT_VM_DEATH = 51, EVENT_DYNAMIC_CODE = 70 };

/* Written once, by the thread that moves `stage` to STARTING. A process can have only one JVM in its life. */
static struct {
    java_env tools;
    size_t thread_state, os_thread, thread_id; /* offsets in HotSpot's JavaThread and OSThread */
    bool jni_checked;
} jvm;

enum stage { UNTRIED, STARTING, READY, UNUSABLE };
static _Atomic enum stage stage;
static atomic_int threads_inside;

bool java_present(void) { return loaded_find("JNI_GetCreatedJavaVMs") && loaded_find("gHotSpotVMStructs"); }

static java_env get_env(java_env vm, int32_t version) {
    java_env env;
    return JAVA_CALL(vm, VM_GET_ENV, (java_env, java_env *, int32_t), &env, version) == 0 ? env : NULL;
}

/* A field's offset, from the table that HotSpot exports for debuggers, or 0. */
static size_t hotspot_offset(const char *type, const char *field) {
    const char *const *table = loaded_find("gHotSpotVMStructs");
    const uint64_t *stride = loaded_find("gHotSpotVMStructEntryArrayStride"),
                   *type_at = loaded_find("gHotSpotVMStructEntryTypeNameOffset"),
                   *field_at = loaded_find("gHotSpotVMStructEntryFieldNameOffset"),
                   *offset_at = loaded_find("gHotSpotVMStructEntryOffsetOffset");
    if (!table || !stride || !type_at || !field_at || !offset_at) return 0;
    for (const char *entry = *table; entry && FIELD(char *, entry, *type_at); entry += *stride)
        if (strcmp(FIELD(char *, entry, *type_at), type) == 0 && strcmp(FIELD(char *, entry, *field_at), field) == 0)
            return FIELD(uint64_t, entry, *offset_at);
    return 0;
}

static bool read_offsets(void) {
    jvm.thread_state = hotspot_offset("JavaThread", "_thread_state");
    jvm.os_thread = hotspot_offset("JavaThread", "_osthread");
    if (!jvm.os_thread) jvm.os_thread = hotspot_offset("Thread", "_osthread");
    jvm.thread_id = hotspot_offset("OSThread", "_thread_id");
    return jvm.thread_state && jvm.os_thread && jvm.thread_id;
}

/* HotSpot keeps its record of a thread under a pthread key, and the JNIEnv is a field of that record. */
static const char *find_hotspot_thread(java_env jni) {
    enum { LARGEST_OFFSET = 4096 };
    uintptr_t nearest = LARGEST_OFFSET;
    for (pthread_key_t key = 0; key < PTHREAD_KEYS_MAX; key++) {
        uintptr_t distance = (uintptr_t)jni - (uintptr_t)pthread_getspecific(key);
        if (distance > jvm.os_thread && distance < nearest) nearest = distance;
    }
    if (nearest == LARGEST_OFFSET) return NULL;
    const char *thread = (const char *)jni - nearest, *os_thread = FIELD(char *, thread, jvm.os_thread);
    /* The id differs in a forked child, where the JVM would wait for threads that no longer exist. */
    return os_thread && FIELD(pid_t, os_thread, jvm.thread_id) == syscall(SYS_gettid) ? thread : NULL;
}

/* A "critical" foreign call leaves the thread in the Java state, from which entering the JVM corrupts it. */
static bool in_native_state(const char *hotspot) {
    enum { THREAD_IN_NATIVE = 4 };
    return hotspot && FIELD(int32_t, hotspot, jvm.thread_state) == THREAD_IN_NATIVE;
}

/* A thread that enters a JVM which is exiting never comes back, and might hold a lock that an exit handler needs. */
static void on_vm_death(void) {
    enum { PATIENCE_MS = 1000 };
    stage = UNUSABLE;
    for (int waited = 0; threads_inside && waited < PATIENCE_MS; waited++) nap(1000);
}

static _Thread_local struct {
    void (*work)(void *);
    void *data;
} pending;

static void on_dynamic_code(void) {
    void (*work)(void *) = pending.work;
    pending.work = NULL;
    if (work) work(pending.data);
}

static bool enable_event(int event) {
    return ((int (*)(java_env, int, int, void *, ...))(*jvm.tools)[TI_SET_EVENT_NOTIFICATION_MODE])(jvm.tools, true,
                                                                                                    event, NULL) == 0;
}

static bool start_tools(const struct java_thread *thread) {
    enum { SOURCE_FILE_NAMES = 1 << 11, LINE_NUMBERS = 1 << 12 };
    static const uint32_t capabilities[4] = {SOURCE_FILE_NAMES | LINE_NUMBERS};
    static void (*const callbacks[])(void) = {[EVENT_VM_DEATH - FIRST_EVENT] = on_vm_death,
                                              [EVENT_DYNAMIC_CODE - FIRST_EVENT] = on_dynamic_code};
    /* HotSpot replaces this function with generated code, outside every module, unless it checks JNI calls. */
    struct loaded module;
    jvm.jni_checked = loaded_at((uintptr_t)(*thread->jni)[JNI_GET_INT_FIELD], &module);
    jvm.tools = get_env(thread->vm, JVMTI_VERSION);
    return jvm.tools && JAVA_CALL(jvm.tools, TI_ADD_CAPABILITIES, (java_env, const void *), capabilities) == 0 &&
           JAVA_CALL(jvm.tools, TI_SET_EVENT_CALLBACKS, (java_env, const void *, int32_t), callbacks,
                     sizeof callbacks) == 0 &&
           enable_event(EVENT_VM_DEATH) && (!jvm.jni_checked || enable_event(EVENT_DYNAMIC_CODE));
}

/* The first thread to get here starts JVMTI. The others wait for it, but not for long: it may be waiting for them. */
static void start(const struct java_thread *thread) {
    enum { PATIENCE_MS = 200 };
    enum stage expected = UNTRIED, outcome = UNUSABLE;
    if (!atomic_compare_exchange_strong(&stage, &expected, STARTING)) {
        for (int waited = 0; stage == STARTING && waited < PATIENCE_MS; waited++) nap(1000);
        return;
    }
    if (read_offsets()) {
        if (!in_native_state(find_hotspot_thread(thread->jni))) outcome = UNTRIED;
        else if (start_tools(thread)) outcome = READY;
    }
    expected = STARTING;
    atomic_compare_exchange_strong(&stage, &expected, outcome);
}

bool java_enter(struct java_thread *thread, uint32_t epoch) {
    if (stage == UNUSABLE) return false;
    if (epoch != thread->epoch || !thread->list_vms)
        *thread = (struct java_thread){.list_vms = loaded_find("JNI_GetCreatedJavaVMs"), .epoch = epoch};
    int32_t vm_count = 0;
    if (!thread->list_vms || thread->list_vms(&thread->vm, 1, &vm_count) != 0 || vm_count == 0) return false;
    java_env jni = get_env(thread->vm, JNI_VERSION);
    if (!jni) return false;
    if (jni != thread->jni) thread->hotspot = NULL;
    thread->jni = jni;
    if (stage != READY) start(thread);
    if (stage != READY) return false;
    if (!thread->hotspot) thread->hotspot = find_hotspot_thread(jni);
    if (!in_native_state(thread->hotspot)) return false;

    thread->tools = jvm.tools;
    threads_inside++;
    if (stage == READY) return true;
    java_leave();
    return false;
}

void java_leave(void) { threads_inside--; }

/* -Xcheck:jni complains of any JNI call inside a critical region, and of references left to pile up. So with it the
 * work is done in an event callback, which is slow to bring about but whose references the JVM frees by itself. */
void java_with_references(const struct java_thread *thread, void (*work)(void *), void *data) {
    if (!jvm.jni_checked) {
        work(data);
        return;
    }
    pending.work = work;
    pending.data = data;
    JAVA_CALL(thread->tools, TI_GENERATE_EVENTS, (java_env, int), EVENT_DYNAMIC_CODE);
    pending.work = NULL;
}

void java_drop(const struct java_thread *thread, void *reference) {
    if (!jvm.jni_checked) ((void (*)(java_env, void *))(*thread->jni)[JNI_DELETE_LOCAL_REF])(thread->jni, reference);
}
