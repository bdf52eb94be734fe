#include "probe.h"

namespace gpu {
static void file_local(long) { HERE("gpu::file_local"); }
extern "C" inline void plain_c() { HERE("plain_c"); }

template <class T> struct Pool {
    Pool() { HERE("gpu::Pool::Pool"); }
    ~Pool() { HERE("gpu::Pool::~Pool"); }
    template <class U> U get(U u) const { return HERE("gpu::Pool::get"), u; }
};

namespace {
template <class T> struct Hidden {
    struct Inner;
    Hidden() { HERE("gpu::(anonymous namespace)::Hidden::Hidden"); }
    ~Hidden() { HERE("gpu::(anonymous namespace)::Hidden::~Hidden"); }
    void operator<(int) { HERE("gpu::(anonymous namespace)::Hidden::operator<"); }
    template <class U> void operator<<(U) { HERE("gpu::(anonymous namespace)::Hidden::operator<<"); }
    operator unsigned long() { return HERE("gpu::(anonymous namespace)::Hidden::operator (conversion)"); }
};
template <class T> struct Hidden<T>::Inner {
    static void run() { HERE("gpu::(anonymous namespace)::Hidden::Inner::run"); }
};
} // namespace

template <class F> void apply(F f) {
    HERE("gpu::apply");
    f(1);
}

[[gnu::abi_tag("v2")]] inline void tagged() { HERE("gpu::tagged"); }

static auto stored = [] { HERE("gpu::{lambda}::operator()"); };

struct Queue {
    void flush(int) const {
        apply([](auto) {
            HERE("gpu::Queue::flush::{lambda}::operator()");
            [] { HERE("gpu::Queue::flush::{lambda}::operator()::{lambda}::operator()"); }();
        });
    }
};
} // namespace gpu

typedef struct {
    void run() { HERE("Aliased::run"); }
} Aliased;

int main() {
    struct Local {
        void run() { HERE("main::Local::run"); }
    };
    gpu::file_local(1);
    gpu::plain_c();
    gpu::Pool<unsigned long>().get(1L);
    gpu::Hidden<long> hidden;
    hidden < 1;
    hidden << 1L;
    sink = static_cast<unsigned long>(hidden);
    gpu::Hidden<long>::Inner::run();
    gpu::tagged();
    gpu::stored();
    gpu::Queue().flush(1);
    gpu::apply([](int) { HERE("main::{lambda}::operator()"); });
    Local().run();
    Aliased().run();
}
