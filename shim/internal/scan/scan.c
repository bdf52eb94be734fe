#include "scan.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../base/libc.h"
#include "../base/linker.h"
#include "../base/settings.h"
#include "../base/system.h"
#include "../journal/follower.h"
#include "../unwind/unwind.h"
#include "clearing.h"

enum { MAX_MODULES = 1 << 14, HOST_POINTER_BITS = 17, MAX_HOST_POINTERS = 1 << HOST_POINTER_BITS };

static uint64_t *host_pointers;

/* A loop that gives the same pointers again takes no more room. Where the table is full, an older one goes. */
void scan_note_host_pointer(uintptr_t pointer) {
    enum { TRIES = 8 };
    if (!host_pointers || !pointer) return;
    uint64_t first = pointer * HASH_MULTIPLIER >> (64 - HOST_POINTER_BITS);
    for (uint64_t i = first; i < first + TRIES; i++) {
        uint64_t found = 0, *entry = &host_pointers[i % MAX_HOST_POINTERS];
        if (__atomic_compare_exchange_n(entry, &found, pointer, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED)) return;
        if (found == pointer) return;
    }
    PUBLISH(host_pointers[first], pointer);
}

/* The follower checks on these that it cuts the heap as this glibc does. The large ones have mappings of their own, and
 * are made before clearing would touch all their pages. */
static const size_t sample_bytes[] = {100, 1 << 20, 1 << 20};
static void *samples[3];

static void make_samples(void) {
    samples[0] = malloc(sample_bytes[0]);
    samples[1] = malloc(sample_bytes[1]);
    samples[2] = aligned_alloc(1 << 16, sample_bytes[2]);
}

static bool is_free_threaded_python(const struct loaded *module) { return loaded_symbol(module, "_Py_DecRefShared"); }

/* Python's own allocator neither clears its small objects nor shows where they end, so it is told to use malloc. A
 * free-threaded build cannot. PYTHONMALLOC would do the same, and keep such a build among the children from starting.
 */
static bool make_python_use_malloc(const struct loaded *module, void *unused) {
    enum { DOMAIN_RAW, DOMAIN_MEM, DOMAIN_OBJ };
    (void)unused;
    int (*is_running)(void) = loaded_symbol(module, "Py_IsInitialized");
    void (*get)(int domain, void *allocator) = loaded_symbol(module, "PyMem_GetAllocator");
    void (*set)(int domain, void *allocator) = loaded_symbol(module, "PyMem_SetAllocator");
    if (!is_running || !get || !set || is_free_threaded_python(module) || is_running()) return false;
    void *raw[5]; /* a PyMemAllocatorEx */
    get(DOMAIN_RAW, raw);
    set(DOMAIN_MEM, raw);
    set(DOMAIN_OBJ, raw);
    return true;
}

void scan_prepare(void) {
    host_pointers = allocate(MAX_HOST_POINTERS * sizeof *host_pointers);
    if (uses_glibc_malloc()) make_samples();
    clearing_start();
    loaded_each(make_python_use_malloc, NULL);
}

static bool is_opencl(const struct loaded *module) {
    static const char *const names[] = {"clGetPlatformIDs", "clIcdGetPlatformIDsKHR", "clGetExtensionFunctionAddress",
                                        "clGetLayerInfo", "clCreateBuffer"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (loaded_symbol(module, names[i])) return true;
    return false;
}

/* The C library, its threads before glibc 2.34, or the dynamic linker. */
static bool is_libc(const struct loaded *module) {
    return loaded_is_glibc(module) || loaded_symbol(module, "__pthread_register_cancel") ||
           loaded_symbol(module, "_dl_get_tls_static_info");
}

static uint64_t traits_of(const struct loaded *module) {
    return loaded_is_own(module->low) << TRAIT_OWN | is_libc(module) << TRAIT_LIBC | is_opencl(module) << TRAIT_OPENCL |
           replaces_malloc(module) << TRAIT_MALLOC | !!loaded_symbol(module, "JNI_CreateJavaVM") << TRAIT_JVM |
           is_free_threaded_python(module) << TRAIT_FREE_THREADED_PYTHON;
}

static int describe_module(struct dl_phdr_info *info, size_t size, void *data) {
    struct scan_process *process = data;
    struct loaded module = loaded_from(info);
    size_t build_id_bytes = 0;
    const unsigned char *build_id = loaded_note(&module, "GNU", NT_GNU_BUILD_ID, &build_id_bytes);
    ((struct scan_module *)process->modules)[process->module_count++] = (struct scan_module){
        .traits = traits_of(&module),
        .path = (uintptr_t)module.path,
        .build_id = (uintptr_t)build_id,
        .build_id_bytes = build_id_bytes,
        .bias = module.bias,
        .headers = (uintptr_t)module.headers,
        .header_count = module.header_count,
        .tls_id = size > offsetof(struct dl_phdr_info, dlpi_tls_modid) ? info->dlpi_tls_modid : 0,
    };
    return process->module_count == MAX_MODULES;
}

static void describe_thread_storage(struct scan_process *process) {
    void (*static_info)(size_t * bytes, size_t * alignment) = loaded_find("_dl_get_tls_static_info");
    void *(*tls_address)(const size_t id_and_offset[2]) = loaded_find("__tls_get_addr");
    if (!static_info || !tls_address) return;
    size_t bytes, alignment;
    static_info(&bytes, &alignment);
    process->static_tls_bytes = bytes;
    process->thread_pointer = (uintptr_t)__builtin_thread_pointer();
    process->descriptor = (uintptr_t)pthread_self();
    struct scan_module *modules = (struct scan_module *)process->modules;
    for (struct scan_module *module = modules; module < modules + process->module_count; module++)
        if (module->traits & 1 << TRAIT_OWN) module->tls_block = (uintptr_t)tls_address((size_t[]){module->tls_id, 0});
}

/* The frames of exit and its handlers lie where the program's were a moment ago, and their unused slots have its
 * handles. So only the registers that they saved are taken from them. */
static void describe_caller_of_exit(struct scan_process *process, const struct caller *from) {
    static struct walk walk;
    unwind(from, &(struct stack_bounds){0}, &walk);
    uint32_t runner = 0; /* glibc's __run_exit_handlers; exit is next, and then its caller */
    while (runner < walk.depth && loaded_is_own(walk.pc[runner])) runner++;
    process->stack_pointer = from->sp;
    if (runner + 2 >= walk.depth) return;
    process->stack_pointer = walk.sp[runner + 2];
#ifdef __x86_64__
    enum { SAVED_WORDS = 6 }; /* rbx, rbp and r12 to r15, right below the return address */
    const uint64_t *saved = (const uint64_t *)walk.sp[runner + 1] - 1 - SAVED_WORDS;
#else
    enum { SAVED_WORDS = 10 }; /* x19 to x28, right above the frame record */
    const uint64_t *saved = (const uint64_t *)walk.sp[runner] + 2;
#endif
    memcpy(process->registers, saved, SAVED_WORDS * sizeof *saved);
}

/* Fills in all but the caller of exit. It may be done again. */
static bool describe(struct scan_process *process) {
    if (!process->modules) process->modules = (uintptr_t)allocate(MAX_MODULES * sizeof(struct scan_module));
    if (!process->modules) return false;
    process->started = trace.header->started;
    process->module_count = 0;
    linker_iterate(describe_module, process);
    process->link_map = (uintptr_t)libc_module_list();
    describe_thread_storage(process);
    process->allocator = clearing_state();
    process->heap_end = (uintptr_t)sbrk(0);
    process->own_pages = (uintptr_t)allocations;
    process->own_page_count = MAX_ALLOCATIONS;
    process->host_pointers = (uintptr_t)host_pointers;
    process->host_pointer_count = host_pointers ? MAX_HOST_POINTERS : 0;
    memcpy(process->samples, samples, sizeof process->samples);
    memcpy(process->sample_bytes, sample_bytes, sizeof process->sample_bytes);
    return true;
}

uint64_t scan_describe(void) {
    static struct scan_process process;
    return describe(&process) ? (uintptr_t)&process : 0;
}

void scan_publish(void) {
    static struct scan_process process;
    RESET_BY_FORK static uint64_t loads_described;
    RESET_BY_FORK static bool is_busy;
    uint64_t loads = loaded_tally().loads;
    if (loads == PEEK(loads_described) || __atomic_exchange_n(&is_busy, true, __ATOMIC_ACQUIRE)) return;
    if (describe(&process)) PUBLISH(trace.header->scan_facts, (uintptr_t)&process);
    PUBLISH(loads_described, loads);
    PUBLISH(is_busy, false);
}

void scan_at_exit(void) {
    static struct scan_process process;
    if (!trace.header || process.started == trace.header->started) return;
#ifdef __aarch64__
    /* glibc's frames save fewer registers than there are, and the last few are still as the program left them. */
    __asm__ volatile("stp x25, x26, [%0]; stp x27, x28, [%0, 16]" : : "r"(&process.registers[10]) : "memory");
#endif
    describe_caller_of_exit(&process, &THIS_CALLER());
    if (!describe(&process)) return;
    follower_ask_to_read(REQUEST_OPEN_MEMORY, 0);
    follower_tell(REQUEST_SCAN, (uintptr_t)&process);
}
