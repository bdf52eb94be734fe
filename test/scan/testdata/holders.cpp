/* holders SCENARIO: leaves buffers in all sorts of places. The tests know each buffer by its size. */
#undef _GNU_SOURCE
#include "case.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <search.h>
#include <semaphore.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/prctl.h>

#include <map>
#include <string>
#include <thread>
#include <vector>

#define SEPARATE __attribute__((noinline))
/* Makes the compiler keep a value up to here. */
#define USE(value) __asm__ volatile("" : : "r"(value) : "memory")

cl_context context;
cl_mem direct;
cl_mem *large, *mapped, *dangling;
char *interior;
void *shared_memory;
thread_local cl_mem per_thread;
namespace app {
std::map<std::string, std::vector<cl_mem>> *cache;
}
static sem_t ready;

/* Overwrites the dead frames below the caller. */
SEPARATE static void clear_stack() {
    char frames[32 << 10] = {};
    USE(frames);
}

SEPARATE static cl_mem *boxed(size_t size) { return new cl_mem(new_buffer(context, size)); }

static void globals() {
    direct = new_buffer(context, 1);
    app::cache = new std::map<std::string, std::vector<cl_mem>>;
    for (int i = 0; i < 50; i++) (*app::cache)[std::to_string(i)].push_back(new_buffer(context, 2));
    large = (cl_mem *)malloc(64 << 20);
    large[5 << 20] = new_buffer(context, 3);
    mapped = (cl_mem *)mmap(NULL, 1 << 30, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    mapped[1 << 20] = new_buffer(context, 4);
    cl_mem *block = (cl_mem *)malloc(256);
    block[0] = new_buffer(context, 5);
    interior = (char *)block + 100;
    static cl_mem *from_arena;
    std::thread([] { from_arena = boxed(6); }).join();
    USE(&from_arena);
    shared_memory = clSVMAlloc(context, CL_MEM_READ_WRITE, 7, 0);
    per_thread = new_buffer(context, 8);
}

struct Ring {
    Ring *next;
    cl_mem buffer;
};

static void losses() {
    new_buffer(context, 1);
    boxed(2);
    Ring *ring = new Ring{new Ring{nullptr, new_buffer(context, 3)}, nullptr};
    ring->next->next = ring;
    USE(ring);
    dangling = (cl_mem *)malloc(200);
    dangling[10] = new_buffer(context, 4);
    USE(dangling);
    free(dangling);
    /* A block is freed with a handle in it, and comes back as one that the program keeps. */
    cl_mem *block = (cl_mem *)malloc(400);
    block[20] = new_buffer(context, 5);
    USE(block);
    free(block);
    interior = (char *)malloc(400);
    /* glibc keeps the stack of a thread that has ended, and the program keeps its pthread_t. */
    static pthread_t ended;
    auto work = [](void *) -> void * {
        volatile cl_mem locals[2048] = {new_buffer(context, 6)};
        per_thread = locals[0];
        return nullptr;
    };
    need(pthread_create(&ended, NULL, work, NULL) == 0 && pthread_join(ended, NULL) == 0);
    for (int i = 0; i < 10; i++) direct = new_buffer(context, 7);
    /* The latest call's handle is in cltrace's own memory. */
    cl_mem retained = new_buffer(context, 8);
    ok(clRetainMemObject(retained));
    ok(clReleaseMemObject(retained));
}

/* Reports on standard output if the scan has disturbed it. */
SEPARATE static void sleep_for_good() {
    int poller = epoll_create1(0);
    sem_post(&ready);
    struct epoll_event event;
    for (;;) {
        epoll_wait(poller, &event, 1, -1);
        need(write(1, "interrupted\n", 12) > 0);
    }
}

template <typename Work> static void start(Work work) {
    std::thread(work).detach();
    sem_wait(&ready);
}

static void threads() {
    start([] {
        volatile cl_mem local = new_buffer(context, 1);
        sleep_for_good();
        USE(local);
    });
    start([] {
        cl_mem *volatile box = boxed(2);
        sleep_for_good();
        USE(box);
    });
    start([] {
        per_thread = new_buffer(context, 3);
        sleep_for_good();
    });
    start([] {
        pthread_key_t key;
        need(pthread_key_create(&key, NULL) == 0 && pthread_setspecific(key, boxed(4)) == 0);
        clear_stack();
        sleep_for_good();
    });
    start([] { /* The handle is in a register alone: the copies in memory are inverted. */
        uintptr_t hidden = ~(uintptr_t)new_buffer(context, 5);
        USE(hidden);
        clear_stack();
        sem_post(&ready);
        USE(hidden);
        for (uintptr_t handle = ~hidden;;) USE(handle);
    });
    start([] {
        boxed(6);
        ok(clReleaseMemObject(new_buffer(context, 100)));
        clear_stack();
        sleep_for_good();
    });
    usleep(200000);
}

SEPARATE static void leave(bool really) {
    if (really) exit(0);
}

static void exits_early() {
    cl_mem in_register = new_buffer(context, 1);
    cl_mem *volatile box = boxed(2);
    boxed(3);
    clear_stack();
    leave(getpid() > 0);
    ok(clReleaseMemObject(in_register));
    USE(box);
}

static void plugin(const char *path) {
    static void (*keep)(cl_context);
    need(keep = (void (*)(cl_context))dlsym(dlopen(path, RTLD_NOW), "keep"));
    keep(context);
}

/* Only the C library has the pointers. */
static void entrusted() {
    need(hcreate(10) && hsearch({(char *)"key", boxed(1)}, ENTER));
    need(on_exit([](int, void *) {}, new_buffer(context, 2)) == 0);
    for (int i = 0; i < 40; i++) need(on_exit([](int, void *) {}, boxed(3)) == 0);
    struct Setting {
        char text[16];
        cl_mem buffer;
    };
    need(putenv((new Setting{"NAME=value", new_buffer(context, 4)})->text) == 0);
    need(fopencookie(boxed(5), "w", {}));
    for (pthread_key_t key = 0; key < 40;) /* the later keys' values are in the heap */
        need(pthread_key_create(&key, NULL) == 0 && pthread_setspecific(key, boxed(6)) == 0);
    /* malloc's lists point to the free chunks' headers, which start within the blocks before them. */
    std::vector<std::string> between;
    for (int i = 0; i < 100; i++) {
        USE(new cl_mem[40]{new_buffer(context, 7)});
        between.emplace_back(300 + 16 * i, 'x');
    }
}

static void kept_and_lost() {
    direct = new_buffer(context, 1);
    boxed(2);
}

static void forbid(unsigned call) {
    struct sock_filter rules[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, 0),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, call, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog filter = {4, rules};
    need(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter) == 0);
}

int main(int, char **argv) {
    std::string scenario = argv[1];
    if (scenario == "without") { /* without SYSTEM_CALL COMMAND... */
        forbid(atoi(argv[2]));
        return execvp(argv[3], argv + 3);
    }
    if (scenario == "private") need(prctl(PR_SET_DUMPABLE, 0) == 0);
    sem_init(&ready, 0, 0);
    context = new_context();
    if (scenario == "globals") globals();
    else if (scenario == "losses") losses();
    else if (scenario == "threads") threads();
    else if (scenario == "exits_early") exits_early();
    else if (scenario == "entrusted") entrusted();
    else if (scenario == "plugin") plugin(argv[2]);
    else if (scenario == "in_main") {
        volatile cl_mem locals[16];
        locals[0] = new_buffer(context, 1);
        for (auto &local : locals) local = locals[0];
    } else kept_and_lost();

    if (scenario == "killed") raise(SIGKILL);
    if (scenario == "setuid") need(setgid(65534) == 0 && setuid(65534) == 0);
    if (scenario == "main_ends_first") {
        std::thread([main = pthread_self()] { exit(pthread_join(main, NULL)); }).detach();
        pthread_exit(NULL);
    }
}
