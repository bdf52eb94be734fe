/* Each way to give memory back, under each sort of transfer. */
// says: freed-while-pending
// says: clFinish.*blocking
#include "pending.h"

static void *free_elsewhere(void *block) {
    free(block);  // error: freed-while-pending host
    return NULL;
}

int main(void) {
    set_up();
    char *block = written(queue, NULL);
    be_lucky(queue);
    free(block);  // error: freed-while-pending host

    block = written(queue, NULL);
    be_lucky(queue);
    block = realloc(block, 64 * BYTES);  // error: freed-while-pending host
    ok(clEnqueueReadBuffer(queue, buffer, CL_FALSE, 0, 8, block + 64 * BYTES - 8, 0, NULL, NULL));
    be_lucky(queue);
    free(block);  // error: freed-while-pending host

    block = calloc(1024, BYTES); /* which has pages of its own */
    for (int i = 1; i < 4; i++)
        ok(clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, BYTES, block + i * BYTES, 0, NULL, NULL));
    be_lucky(queue);
    free(block);  // error: freed-while-pending host

    block = mmap(NULL, 32 * BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    size_t zero[3] = {0}, origin[3] = {0, 16, 0}, extent[3] = {8, 4, 1};
    ok(clEnqueueReadBufferRect(queue, buffer, CL_FALSE, zero, origin, extent, 0, 0, BYTES, 0, block, 0, NULL, NULL));
    be_lucky(queue);
    ok(munmap(block, 16 * BYTES));
    ok(munmap(block + 16 * BYTES, 16 * BYTES));  // error: freed-while-pending host

    cl_image_format format = {CL_RGBA, CL_UNORM_INT8};
    cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 8, .image_height = 4};
    cl_mem image = clCreateImage(context, 0, &format, &shape, NULL, NULL);
    block = calloc(1, BYTES);
    ok(clEnqueueWriteImage(queue, image, CL_FALSE, zero, extent, 0, 0, block, 0, NULL, NULL));
    ok(clReleaseMemObject(image));
    be_lucky(queue);
    pthread_t thread;
    ok(pthread_create(&thread, NULL, free_elsewhere, block));
    ok(pthread_join(thread, NULL));
    tear_down();
}
