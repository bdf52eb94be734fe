/* A driver of buffers alone. It takes no lock, so a signal handler can call it at any moment, which no real driver
 * allows. It also starts at once under Valgrind and gVisor. It aborts on the use of a dead buffer. */
#include "case.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

struct _cl_mem {
    cl_uint references;
};

enum { CAPACITY = 1 << 16 };

static struct _cl_mem pool[CAPACITY];
static unsigned next;

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host, cl_int *error) {
    if (error) *error = CL_SUCCESS;
    for (;;) {
        cl_mem buffer = &pool[__atomic_fetch_add(&next, 1, __ATOMIC_RELAXED) % CAPACITY];
        cl_uint unused = 0;
        if (__atomic_compare_exchange_n(&buffer->references, &unused, 1, 0, __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST))
            return buffer;
    }
}

cl_int clRetainMemObject(cl_mem buffer) {
    if (!__atomic_fetch_add(&buffer->references, 1, __ATOMIC_SEQ_CST)) abort();
    return CL_SUCCESS;
}

cl_int clReleaseMemObject(cl_mem buffer) {
    if (!__atomic_fetch_sub(&buffer->references, 1, __ATOMIC_SEQ_CST)) abort();
    return CL_SUCCESS;
}

cl_int clGetMemObjectInfo(cl_mem buffer, cl_mem_info name, size_t room, void *value, size_t *size) {
    if (name != CL_MEM_REFERENCE_COUNT || room != sizeof(cl_uint)) return CL_INVALID_VALUE;
    *(cl_uint *)value = __atomic_load_n(&buffer->references, __ATOMIC_SEQ_CST);
    return CL_SUCCESS;
}

cl_int clWaitForEvents(cl_uint count, const cl_event *events) { return CL_SUCCESS; }

/* It never touches the source. */
cl_int clEnqueueWriteBuffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset, size_t size,
                            const void *source, cl_uint count, const cl_event *events, cl_event *event) {
    return CL_SUCCESS;
}

cl_int clFinish(cl_command_queue queue) { return CL_SUCCESS; }
