/* cltrace.h: optional help for the cltrace leak detector, in C99 or C++.
 *
 * There is nothing to link. When the program is not traced, or CLTRACE_DISABLE is defined, or the system is not Linux
 * with glibc 2.34 or later, these functions do nothing and the two queries return -1.
 *
 * A handle is any OpenCL object, or an SVM or USM pointer. */
#ifndef CLTRACE_H
#define CLTRACE_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#if defined(__GLIBC__) && (__GLIBC__ > 2 || __GLIBC_MINOR__ >= 34) && !defined(CLTRACE_DISABLE)
#include <dlfcn.h>

/* Stores the library's function of this name in *function, or NULL. Only the first call looks it up. */
static inline void cltrace_find_(void **known, const char *name, void *function) {
    void *found = __atomic_load_n(known, __ATOMIC_RELAXED);
    if (!found) {
        found = dlsym(NULL, name);
        if (!found) {
            (void)dlerror();
            found = known;
        }
        __atomic_store_n(known, found, __ATOMIC_RELAXED);
    }
    if (found != known) memcpy(function, &found, sizeof found);
}
#else
static inline void cltrace_find_(void **known, const char *name, void *function) {
    (void)known;
    (void)name;
    (void)function;
}
#endif

/* Names an object. Reports show the name. The text is copied. */
static inline void cltrace_name(const void *handle, const char *name) {
    static void *known;
    void (*function)(const void *, const char *) = NULL;
    cltrace_find_(&known, "cltrace_api_name", &function);
    if (function) function(handle, name);
}

/* Says that an object is meant to live until the process ends. It is then counted as suppressed, not as a leak. */
static inline void cltrace_intend_leak(const void *handle, const char *reason) {
    static void *known;
    void (*function)(const void *, const char *) = NULL;
    cltrace_find_(&known, "cltrace_api_intend", &function);
    if (function) function(handle, reason);
}

/* The number of references that the program itself holds: 0 for a released object, -1 for a handle not known. */
static inline long cltrace_count(const void *handle) {
    static void *known;
    long (*function)(const void *) = NULL;
    cltrace_find_(&known, "cltrace_api_count", &function);
    return function ? function(handle) : -1;
}

/* Marks this moment, for cltrace_leaks_since. */
static inline uint64_t cltrace_checkpoint(void) {
    static void *known;
    uint64_t (*function)(void) = NULL;
    cltrace_find_(&known, "cltrace_api_checkpoint", &function);
    return function ? function() : 0;
}

/* The number of objects that any thread has made since a checkpoint, and that the program still owns and has not
 * marked as intended; -1 if that cannot be known. Unless text is NULL, it receives their report, cut to size bytes. */
static inline long cltrace_leaks_since(uint64_t checkpoint, char *text, size_t size) {
    static void *known;
    long (*function)(uint64_t, char *, size_t) = NULL;
    cltrace_find_(&known, "cltrace_api_leaks_since", &function);
    if (text && size) text[0] = '\0';
    return function ? function(checkpoint, text, size) : -1;
}

#endif
