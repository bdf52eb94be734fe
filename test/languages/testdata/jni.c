/* The native methods of Frames.java. */
#include <jni.h>
#include <jvmti.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "harness.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"
#define NATIVE(type, name, ...) JNIEXPORT type Java_demo_Frames_##name(JNIEnv *env, jclass class, ##__VA_ARGS__)

static jbyteArray bytes(JNIEnv *env, const char *text) {
    jbyteArray array = (*env)->NewByteArray(env, (jsize)strlen(text));
    (*env)->SetByteArrayRegion(env, array, 0, (jsize)strlen(text), (const jbyte *)text);
    return array;
}

NATIVE(jbyteArray, plain, jint room) { return bytes(env, capture(room)); }

NATIVE(jbyteArray, critical, jbyteArray array) {
    void *pinned = (*env)->GetPrimitiveArrayCritical(env, array, NULL);
    usleep(500); /* lets another thread ask for a collection */
    const char *text = capture(128);
    (*env)->ReleasePrimitiveArrayCritical(env, array, pinned, 0);
    return bytes(env, text);
}

NATIVE(jbyteArray, throwing) {
    (*env)->ThrowNew(env, (*env)->FindClass(env, "java/lang/Error"), "pending");
    const char *text = capture(128);
    if (!(*env)->ExceptionCheck(env)) abort();
    (*env)->ExceptionClear(env);
    return bytes(env, text);
}

static jvmtiIterationControl count_local(jvmtiHeapRootKind kind, jlong class_tag, jlong size, jlong *tag, jlong thread,
                                         jint depth, jmethodID method, jint slot, void *count) {
    *(int *)count += kind == JVMTI_HEAP_ROOT_JNI_LOCAL;
    return JVMTI_ITERATION_IGNORE;
}

NATIVE(jint, leakedReferences) {
    JavaVM *vm;
    jvmtiEnv *tools;
    int before = 0, after = 0;
    if ((*env)->GetJavaVM(env, &vm) || (*vm)->GetEnv(vm, (void **)&tools, JVMTI_VERSION_1_2) ||
        (*tools)->AddCapabilities(tools, &(jvmtiCapabilities){.can_tag_objects = 1}) ||
        (*tools)->IterateOverReachableObjects(tools, NULL, count_local, NULL, &before) || !*capture(128) ||
        (*tools)->IterateOverReachableObjects(tools, NULL, count_local, NULL, &after))
        abort();
    return after - before;
}

NATIVE(jint, statusOfFork) {
    int status;
    pid_t child = fork();
    if (child == 0) _exit(*capture(128) != 0);
    return waitpid(child, &status, 0) == child ? status : -1;
}

NATIVE(jint, framesOnNewThread) { return frames_on_new_thread(); }
NATIVE(void, captureForEver) { capture_for_ever(); }
NATIVE(void, captureAtExit) { capture_at_exit(); }
NATIVE(void, nativeExit) { exit(0); }
NATIVE(jdouble, nanosecondsPerCapture, jint repeats) { return nanoseconds_per_capture(repeats); }
