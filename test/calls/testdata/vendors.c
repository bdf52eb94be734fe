/* What particular vendors' drivers do, played by the mock driver. */
#include "scenario.h"

#include "mock.h"

/* Everything made here leaks, but for the first recording. */
SCENARIO(vendor_creators) {
    cl_context context = new_context();
    cl_command_queue queue = new_queue(context);
    const cl_image_format format = {CL_RGBA, CL_UNORM_INT8};
    const cl_image_desc shape = {.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = 8, .image_height = 2};
    const char *assembly = "s_endpgm";
    cl_mem image = extension(clCreateImageWithPropertiesINTEL)(context, NULL, 0, &format, &shape, NULL, NULL);
    need(extension(clConvertImageAMD)(context, image, &format, NULL));
    need(extension(clCreateBufferFromImageAMD)(context, image, NULL));
    need(extension(clCreateBufferFromImageQCOM)(image, 0, NULL));
    need(extension(clCreateProgramWithAssemblyAMD)(context, 1, &assembly, NULL, NULL));
    need(extension(clCreatePerfCountersCommandQueueINTEL)(context, device(), 0, 0, NULL));
    need(extension(clCreatePipeINTEL)(context, 0, 4, 8, NULL, NULL, NULL, NULL));
    ok(extension(clReleaseRecordingQCOM)(extension(clNewRecordingQCOM)(queue, NULL)));
    void *recording = extension(clNewRecordingQCOM)(queue, NULL);
    ok(extension(clRetainRecordingQCOM)(recording));
    ok(extension(clReleaseRecordingQCOM)(recording));
    ok(clReleaseCommandQueue(queue));
    ok(clReleaseContext(context));
}

SCENARIO(vendor_commands) {
    cl_context context = new_context();
    cl_command_queue queue = new_queue(context);
    cl_event event;
    ok(extension(clEnqueueCopyBufferP2PAMD)(queue, 0, 0, 0, 0, 0, 0, NULL, &event));
    ok(extension(clEnqueueWaitSignalAMD)(queue, 0, 0, 0, NULL, &event));
    ok(extension(clEnqueueWriteSignalAMD)(queue, 0, 0, 0, 0, NULL, &event));
    ok(extension(clEnqueueMakeBuffersResidentAMD)(queue, 0, 0, 0, 0, 0, NULL, &event));
    ok(extension(clEnqueueNDCountKernelINTEL)(queue, 0, 0, 0, 0, 0, 0, NULL, &event));
    ok(extension(clEnqueueReadGlobalVariableINTEL)(queue, 0, 0, 0, 0, 0, 0, 0, NULL, &event));
    ok(extension(clEnqueueWriteGlobalVariableINTEL)(queue, 0, 0, 0, 0, 0, 0, 0, NULL, &event));
    ok(extension(clEnqueueRecordingQCOM)(queue, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, NULL, &event));
    ok(extension(clEnqueueRecordingSVMQCOM)(queue, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, NULL, &event));
    ok(clReleaseCommandQueue(queue));
    ok(clReleaseContext(context));
}

static void partition_twice(int releases) {
    const cl_device_partition_property by_tile[] = {CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN, CL_DEVICE_AFFINITY_DOMAIN_NUMA, 0};
    cl_device_id tiles[2], again[2];
    ok(clCreateSubDevices(device(), by_tile, 2, tiles, NULL));
    ok(clCreateSubDevices(device(), by_tile, 2, again, NULL));
    need(tiles[0] == again[0] && tiles[1] == again[1]);
    for (int i = 0; i < 2 * releases; i++) ok(clReleaseDevice(tiles[i % 2]));
}

SCENARIO(same_sub_devices_released) { partition_twice(2); }
SCENARIO(same_sub_devices_leaked) { partition_twice(1); }

/* As on Intel's runtime, the release destroys the buffer. */
SCENARIO(mapping_holds_nothing) {
    cl_context context = new_context();
    cl_command_queue queue = new_queue(context);
    cl_mem buffer = new_buffer(context, 4096);
    need(clEnqueueMapBuffer(queue, buffer, CL_TRUE, CL_MAP_READ, 0, 4096, 0, NULL, NULL, NULL));
    ok(clReleaseMemObject(buffer));
    ok(clReleaseCommandQueue(queue));
    ok(clReleaseContext(context));
}

static void launch_after_release(void (*prepare)(cl_kernel, cl_mem), cl_int status) {
    const char *source = SOURCE;
    cl_context context = new_context();
    cl_command_queue queue = new_queue(context);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    cl_kernel kernel = clCreateKernel(program, "blur", NULL);
    prepare(kernel, new_buffer(context, 8));
    need(clEnqueueTask(queue, kernel, 0, NULL, NULL) == status);
    ok(clReleaseKernel(kernel));
    ok(clReleaseProgram(program));
    ok(clReleaseCommandQueue(queue));
    ok(clReleaseContext(context));
}

static void release_and_set(cl_kernel kernel, cl_mem buffer) {
    ok(clReleaseMemObject(buffer));
    ok(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
}

static void set_and_clear(cl_kernel kernel, cl_mem buffer) {
    ok(clSetKernelArg(kernel, 0, sizeof buffer, &buffer));
    ok(clReleaseMemObject(buffer));
    ok(clSetKernelArg(kernel, 0, 0, NULL));
}

SCENARIO(dead_argument_fails_the_launch) { launch_after_release(release_and_set, CL_INVALID_MEM_OBJECT); }
SCENARIO(argument_cleared_with_no_bytes) { launch_after_release(set_and_clear, CL_SUCCESS); }

static void use_and_release(cl_mem buffer) {
    ok(clGetMemObjectInfo(buffer, CL_MEM_CONTEXT, 0, NULL, NULL));
    ok(clRetainMemObject(buffer));
    ok(clReleaseMemObject(buffer));
    ok(clReleaseMemObject(buffer));
}

/* No name here sounds like a creator's, and each new buffer lies where a released one did. */
SCENARIO(quiet_creators) {
    cl_context context = new_context();
    cl_mem first = new_buffer(context, 8), second;
    ok(clReleaseMemObject(first));
    need(extension(clObtainBufferMOCK)(context) == first);
    use_and_release(first);

    churn(context, 1);
    ok(extension(clScaleIntoMOCK)(context, 1, 2, 3, 4, 5, 6, 7, 8, 0.5f, 2.25, &second));
    need(second == first);
    use_and_release(second);

    cl_mem shared = new_buffer(context, 8);
    need(extension(clShareMOCK)(shared) == shared);
    ok(clReleaseMemObject(shared));
    use_and_release(shared);
    ok(clReleaseContext(context));
}

/* The buffer is released after the last unknown call, so its address is known. */
SCENARIO(error_after_a_quiet_creator) {
    cl_context context = new_context();
    cl_mem kept = extension(clObtainBufferMOCK)(context), buffer = new_buffer(context, 8);
    ok(clReleaseContext(context));
    ok(clReleaseMemObject(buffer));
    need(kept && clReleaseMemObject(buffer));
}
