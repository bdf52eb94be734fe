/* places SCENARIO: buffers in the containers, allocators and processes of larger programs. As in holders.cpp, the tests
 * know each buffer by its size. */
#undef _GNU_SOURCE
#include "case.h"

#include <sys/mman.h>
#include <ucontext.h>

#include <any>
#include <atomic>
#include <condition_variable>
#include <deque>
#include <forward_list>
#include <functional>
#include <future>
#include <list>
#include <memory>
#include <string>
#include <thread>
#include <unordered_map>
#include <vector>

#define SEPARATE __attribute__((noinline))
#define USE(...) __asm__ volatile("" : : "r"(__VA_ARGS__) : "memory")

cl_context context;

struct Resource {
    cl_mem buffer;
    std::shared_ptr<Resource> partner;
};

/* Has a different size in each container, from `first` on. */
struct Cache {
    std::unordered_map<int, cl_mem> table;
    std::deque<cl_mem> queue;
    std::list<cl_mem> list;
    std::shared_ptr<Resource> shared;
    std::unique_ptr<cl_mem[]> array;
    std::function<cl_mem()> closure;
    std::any anything;

    SEPARATE explicit Cache(size_t first) {
        for (int i = 0; i < 30; i++) table[i] = new_buffer(context, first);
        for (int i = 0; i < 200; i++) queue.push_front(new_buffer(context, first + 1));
        for (int i = 0; i < 30; i++) list.push_back(new_buffer(context, first + 2));
        shared = std::make_shared<Resource>(Resource{new_buffer(context, first + 3), nullptr});
        array.reset(new cl_mem[40000]());
        array[39999] = new_buffer(context, first + 4);
        closure = [buffer = new_buffer(context, first + 5), name = std::string("a closure")] { return buffer; };
        anything = std::vector<cl_mem>{new_buffer(context, first + 6)};
    }
};

SEPARATE static Cache &singleton() {
    static Cache *cache = new Cache(1);
    return *cache;
}

static void containers() {
    USE(&singleton());
    USE(new Cache(11));
    delete new Cache(21);
    auto cycle = std::make_shared<Resource>(Resource{new_buffer(context, 31), nullptr});
    cycle->partner = std::make_shared<Resource>(Resource{nullptr, cycle});
}

struct Arena {
    Arena *next;
    cl_mem buffer;
} *arenas;
char *aligned_block;
void *moved_block;
cl_mem *shared_pages, *own_break;

static void *new_pages(size_t bytes, int sharing = MAP_PRIVATE) {
    void *pages = mmap(NULL, bytes, PROT_READ | PROT_WRITE, sharing | MAP_ANONYMOUS, -1, 0);
    need(pages != MAP_FAILED);
    return pages;
}

static void kept_arenas() {
    for (int i = 0; i < 20; i++) arenas = new (new_pages(4096 << i % 10)) Arena{arenas, new_buffer(context, 1)};
    shared_pages = (cl_mem *)new_pages(1 << 20, MAP_SHARED);
    shared_pages[70000] = new_buffer(context, 2);
    /* The block starts inside its mapping. */
    aligned_block = (char *)aligned_alloc(1 << 16, 1 << 20);
    ((cl_mem *)aligned_block)[100000] = new_buffer(context, 3);
    moved_block = new_buffer(context, 4);
    moved_block = memcpy(malloc(8), &moved_block, 8);
    for (size_t bytes = 16; bytes < 50 << 20; bytes *= 3) moved_block = realloc(moved_block, bytes);
    own_break = (cl_mem *)sbrk(8192);
    own_break[500] = new_buffer(context, 5);
    /* malloc goes on after the gap. */
    for (int i = 0; i < 1000; i++) arenas = new (malloc(4000)) Arena{arenas, i == 900 ? new_buffer(context, 6) : NULL};
}

/* Small mappings fill the gaps beside the dynamic linker's and the drivers'. */
static void lost_arenas() {
    for (int i = 0; i < 40; i++) new (new_pages(4096 << i % 5)) Arena{nullptr, new_buffer(context, 1)};
    USE(new (malloc(4 << 20)) Arena{nullptr, new_buffer(context, 2)});
    arenas = new (malloc(4 << 20)) Arena{nullptr, new_buffer(context, 3)};
    munmap(new (new_pages(1 << 20)) Arena{nullptr, new_buffer(context, 4)}, 1 << 20);
}

char *small_stack, *large_stack;
cl_mem *past_guard;

static char *guarded_block(size_t bytes) {
    size_t page = getpagesize();
    char *block = (char *)aligned_alloc(page, bytes);
    need(mprotect(block, page, PROT_NONE) == 0);
    return block;
}

/* A guard page splits a thread's heap, and another the mapping of a large block. */
static void guard_pages() {
    std::thread([] {
        small_stack = guarded_block(64 << 10);
        past_guard = new cl_mem[10000]{new_buffer(context, 1)};
        USE(new cl_mem[10000]{new_buffer(context, 2)});
        large_stack = guarded_block(1 << 20);
        ((cl_mem *)large_stack)[100000] = new_buffer(context, 3);
    }).join();
}

cl_mem *split;

/* The kernel lists the mapping as seven, and the program points only to the first. */
static void split_mapping() {
    size_t page = getpagesize(), slots = page / sizeof *split;
    split = (cl_mem *)new_pages(7 * page);
    for (size_t part = 0; part < 7; part++) split[part * slots] = new_buffer(context, 1);
    need(mprotect(split + slots, page, PROT_NONE) == 0);
    need(mlock(split + 3 * slots, page) == 0);
    need(madvise(split + 5 * slots, page, MADV_DONTDUMP) == 0);
}

thread_local std::vector<cl_mem> *scratch;

/* Workers that have each kept a buffer and lost ten, and wait for more work. */
static void pool() {
    static auto &mutex = *new std::mutex;
    static auto &changed = *new std::condition_variable;
    static int idle;
    const int workers = 8;
    auto work = [] {
        scratch = new std::vector<cl_mem>{new_buffer(context, 1)};
        for (int i = 0; i < 10; i++) new_buffer(context, 2);
        std::unique_lock lock(mutex);
        idle++;
        changed.notify_all();
        changed.wait(lock, [] { return false; });
    };
    for (int i = 0; i < workers; i++) std::thread(work).detach();
    std::unique_lock lock(mutex);
    changed.wait(lock, [] { return idle == workers; });
    /* The thread ends, and its storage with it. */
    std::async(std::launch::async, [] {
        thread_local std::vector<cl_mem> gone;
        gone.push_back(new_buffer(context, 3));
    }).get();
}

ucontext_t *fiber;

static void suspended_fiber() {
    fiber = new ucontext_t;
    getcontext(fiber);
    fiber->uc_link = new ucontext_t;
    fiber->uc_stack = {new_pages(256 << 10), 0, 256 << 10};
    auto work = [] {
        volatile cl_mem local = new_buffer(context, 1);
        swapcontext(fiber, fiber->uc_link);
        USE(local);
    };
    makecontext(fiber, work, 0);
    swapcontext(fiber->uc_link, fiber);
}

/* rusticl's calls leave the address of its dispatch table on the stack, as this fiber does itself. */
static void fiber_with_leftovers() {
    fiber = new ucontext_t;
    getcontext(fiber);
    fiber->uc_link = new ucontext_t;
    fiber->uc_stack = {new char[64 << 10], 0, 64 << 10};
    auto work = [] {
        volatile cl_mem local = new_buffer(context, 1);
        void *volatile dispatch_table = *(void **)local;
        swapcontext(fiber, fiber->uc_link);
        USE(local);
        USE(dispatch_table);
    };
    makecontext(fiber, work, 0);
    swapcontext(fiber->uc_link, fiber);
    std::thread([] { new_buffer(context, 2); }).join();
}

cl_mem table;

/* Threads go on allocating and starting threads while the process exits. */
static void busy() {
    table = new_buffer(context, 1);
    std::thread([] { new_buffer(context, 2); }).join();
    for (int i = 0; i < 3; i++)
        std::thread([] {
            for (std::vector<std::string> texts;; texts.emplace_back(texts.size() * 7, 'x'))
                if (texts.size() == 500) std::thread([&] { texts.clear(); }).join();
        }).detach();
    usleep(20000);
}

static void print_childs_status() {
    int status;
    need(wait(&status) > 0);
    printf("%d\n", WEXITSTATUS(status));
    fflush(stdout);
}

/* The workers are forked before the first OpenCL call. Only the second loses a buffer. */
static void forked_workers() {
    for (int worker = 0; worker < 2; worker++) {
        if (fork() == 0) {
            context = new_context();
            if (worker == 0) table = new_buffer(context, 1);
            else std::thread([] { new_buffer(context, 2); }).join();
            exit(0);
        }
        print_childs_status();
    }
}

/* A thread forks after the first call, so its child has one thread, and that is not the main one. */
static void forked_late() {
    std::thread([] {
        if (fork() == 0) {
            cl_mem *volatile box = new cl_mem(new_buffer(context, 1));
            table = new_buffer(context, 2);
            std::thread([] { new_buffer(context, 3); }).join();
            USE(box);
            exit(0);
        }
        print_childs_status();
    }).join();
}

/* The driver points to both blocks too, and only a stack leads to them. */
static void lent_blocks() {
    std::promise<void> ready;
    std::thread([&] {
        struct Image {
            char pixels[64];
            cl_mem buffer;
        } *volatile image = new Image, *volatile job = new Image;
        image->buffer = clCreateBuffer(context, CL_MEM_USE_HOST_PTR, 1, image->pixels, NULL);
        job->buffer = new_buffer(context, 2);
        ok(clSetMemObjectDestructorCallback(job->buffer, [](cl_mem, void *) {}, job));
        std::thread([] { new_buffer(context, 3); }).join();
        ready.set_value();
        pause();
    }).detach();
    ready.get_future().wait();
}

/* Its frame has whatever the driver's calls left there. */
SEPARATE static void exit_over_leftovers() {
    char leftovers[32 << 10];
    USE(&leftovers);
    exit(0);
}

/* The compiler leaves dangling pointers, and the nodes take the memory to which they point. */
template <typename List> static void local_after_build() {
    new_program(context);
    List list;
    for (int i = 0; i < 5000; i++) list.push_front(new_buffer(context, 1));
    USE(&list);
    exit_over_leftovers();
}

/* Here the nodes are the driver's own: PoCL has a list of all shared memory. */
static void lost_after_build() {
    new_program(context);
    for (int i = 0; i < 5000; i++) clSVMAlloc(context, CL_MEM_READ_WRITE, 1, 0);
    exit_over_leftovers();
}

static void worker_at_exit() {
    std::thread([] {
        for (;;) {
            cl_mem volatile buffer = new_buffer(context, 1);
            usleep(1000);
            ok(clReleaseMemObject(buffer));
        }
    }).detach();
    usleep(20000);
}

/* The handle is nowhere to be seen as exit begins, and in a global by its end. */
static void restored_at_exit() {
    static volatile uintptr_t packed;
    std::thread([] { packed = ~(uintptr_t)new_buffer(context, 1); }).join();
    atexit([] { table = (cl_mem)~packed; });
}

#ifdef __x86_64__
/* The thread stays as it would be in the middle of a std::swap. */
static void in_vector_register() {
    static cl_mem slot;
    static std::atomic<char> taken;
    std::thread([] { slot = new_buffer(context, 1); }).join();
    std::thread([] {
        __asm__ volatile("movq %0, %%xmm7; movq $0, %0; movb $1, %1; 0: jmp 0b" : "+m"(slot), "=m"(taken) : : "xmm7");
    }).detach();
    while (!taken) usleep(1000);
}
#endif

int main(int, char **argv) {
    std::string scenario = argv[1];
    if (scenario == "forked_workers") {
        forked_workers();
        return 0;
    }
    context = new_context();
    if (scenario == "containers") containers();
    if (scenario == "kept_arenas") kept_arenas();
    if (scenario == "lost_arenas") lost_arenas();
    if (scenario == "guard_pages") guard_pages();
    if (scenario == "split_mapping") split_mapping();
    if (scenario == "pool") pool();
    if (scenario == "fiber") suspended_fiber();
    if (scenario == "fiber_with_leftovers") fiber_with_leftovers();
    if (scenario == "busy") busy();
    if (scenario == "lent_blocks") lent_blocks();
    if (scenario == "list_after_build") local_after_build<std::list<cl_mem>>();
    if (scenario == "forward_list_after_build") local_after_build<std::forward_list<cl_mem>>();
    if (scenario == "lost_after_build") lost_after_build();
    if (scenario == "worker_at_exit") worker_at_exit();
    if (scenario == "forked_late") forked_late();
    if (scenario == "restored_at_exit") restored_at_exit();
#ifdef __x86_64__
    if (scenario == "in_vector_register") in_vector_register();
#endif
}
