/* Learns when Python begins to shut down. Py_IsFinalizing comes too late, because libraries empty their caches in
 * `atexit`. So a C function is registered there. No Python code runs for that, and no module is imported. */
#include "python.h"

#include "../base/loaded.h"
#include "script.h"

/* PyMethodDef, the part of PyModuleDef from m_name on, and struct _inittab. */
struct method {
    const char *name;
    void *(*call)(void *self, void *arguments);
    int flags;
    const char *doc;
};

struct module {
    const char *name, *doc;
    intptr_t size;
    struct method *methods;
};

struct builtin {
    const char *name;
    char *(*define)(void);
};

#define API(name, result, ...) ((result(*)(__VA_ARGS__))loaded_find(name))

static void (*handler)(void);

static void *run_handler(void *self, void *arguments) {
    (void)self, (void)arguments;
    handler();
    return API("Py_BuildValue", void *, const char *, ...)("");
}

static struct method *find_register(void) {
    enum { BASE_AFTER_HEAD = 24 };
    struct builtin **builtins = loaded_find("PyImport_Inittab");
    const char *object_type = loaded_find("PyBaseObject_Type"), *type_type = loaded_find("PyType_Type");
    if (!builtins || !object_type || !type_type) return NULL;
    /* An object's head ends with its type, and is longer in a free-threaded build. */
    size_t head = FIELD(char *, object_type, PYTHON_TYPE) == type_type ? 16 : 32;
    for (const struct builtin *builtin = *builtins; builtin->name; builtin++) {
        if (strcmp(builtin->name, "atexit") != 0) continue;
        const struct module *module = (const void *)(builtin->define() + head + BASE_AFTER_HEAD);
        for (struct method *method = module->methods; method->name; method++)
            if (strcmp(method->name, "register") == 0) return method;
    }
    return NULL;
}

/* Runs on the main thread between two instructions, as a signal's handler does. From 3.10 atexit keeps its list in the
 * interpreter, so its function needs no module. */
static int register_handler(void *unused) {
    enum { NO_ARGUMENTS = 4 };
    static struct method ours = {"cltrace_shutdown", run_handler, NO_ARGUMENTS, NULL};
    (void)unused;
    struct method *theirs = find_register();
    if (!theirs || API("PyInterpreterState_Get", void *, void)() != API("PyInterpreterState_Main", void *, void)())
        return 0;
    void *(*new_function)(struct method *, void *, void *) = loaded_find("PyCFunction_NewEx");
    void (*drop)(void *) = loaded_find("Py_DecRef");
    void *function = new_function(theirs, NULL, NULL), *argument = new_function(&ours, NULL, NULL), *result = NULL;
    if (function && argument)
        result = API("PyObject_CallFunctionObjArgs", void *, void *, ...)(function, argument, NULL);
    if (!result) API("PyErr_Clear", void, void)();
    drop(result), drop(argument), drop(function);
    return 0;
}

struct python_interpreter python_at_shutdown(void (*call)(void)) {
    struct python_runtime runtime = python_find_runtime();
    if (!runtime.layout || runtime.layout->minor < 10 || FIELD(void *, runtime.finalizing, 0))
        return (struct python_interpreter){0};
    handler = call;
    API("Py_AddPendingCall", int, int (*)(void *), void *)(register_handler, NULL);
    return (struct python_interpreter){(uintptr_t)API("PyInterpreterState_Main", void *, void)(),
                                       runtime.layout->minor};
}
