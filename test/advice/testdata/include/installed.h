/* Stands in for installed packages. cltrace knows those by their paths and their names. */
#line 3 "/src/_deps/gpu/gpu.c"
static cl_mem gpu_cache;
static void gpu_work(void) { gpu_cache = MAKE(64); }
static void gpu_keep(cl_mem buffer) { ok(clRetainMemObject(gpu_cache = buffer)); }
static void gpu_clean_up(void) { ok(clReleaseMemObject(gpu_cache)); }

#ifdef __cplusplus
#line 10 "/src/_deps/opencv/ocl.cpp"
namespace cv {
struct UMat {
    cl_mem data = nullptr;
    void create() { data = MAKE(64); }
    ~UMat() { clReleaseMemObject(data); }
};
} // namespace cv

#line 19 "/usr/include/sycl/buffer.hpp"
namespace sycl {
struct buffer {
    cl_mem data;
    buffer() { data = MAKE(64); }
    ~buffer() { clReleaseMemObject(data); }
};
} // namespace sycl

/* The first C++ bindings gave the driver the wrapper's own handle to write to. */
#line 29 "/src/cl.hpp"
namespace old {
struct Event {
    cl_event id = nullptr;
    ~Event() { if (id) clReleaseEvent(id); }
};
static void enqueue(Event *out) { MARK(&out->id); }
} // namespace old
#endif
