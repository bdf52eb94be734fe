/* Vendors' calls that the Khronos headers lack, with the types that the vendors declare. */
#define WAITS_AND_EVENT cl_uint waits, const cl_event *list, cl_event *event

/* X(name, parameters between the queue and the wait list) */
#define VENDOR_COMMANDS(X)                                                                                             \
    X(clEnqueueCopyBufferP2PAMD, cl_mem a, cl_mem b, size_t c, size_t d, size_t e)                                     \
    X(clEnqueueWaitSignalAMD, cl_mem a, cl_uint b)                                                                     \
    X(clEnqueueWriteSignalAMD, cl_mem a, cl_uint b, cl_ulong c)                                                        \
    X(clEnqueueMakeBuffersResidentAMD, cl_uint a, cl_mem *b, cl_bool c, void *d)                                       \
    X(clEnqueueNDCountKernelINTEL, cl_kernel a, cl_uint b, size_t *c, size_t *d, size_t *e)                            \
    X(clEnqueueReadGlobalVariableINTEL, cl_program a, char *b, cl_bool c, size_t d, size_t e, void *f)                 \
    X(clEnqueueWriteGlobalVariableINTEL, cl_program a, char *b, cl_bool c, size_t d, size_t e, void *f)                \
    X(clEnqueueRecordingQCOM, void *a, size_t b, void *c, size_t d, void *e, size_t f, void *g, size_t h, void *i)     \
    X(clEnqueueRecordingSVMQCOM, void *a, size_t b, void *c, size_t d, void *e, size_t f, void *g, size_t h, void *i, \
      size_t j, void *k, size_t l, void *m)

/* X(name, parameters before the error's). The new object keeps `parent` alive. */
#define VENDOR_CREATORS(X)                                                                                           \
    X(clConvertImageAMD, cl_context a, cl_mem parent, const cl_image_format *b)                                      \
    X(clCreateBufferFromImageAMD, cl_context a, cl_mem parent)                                                       \
    X(clCreateProgramWithAssemblyAMD, cl_context parent, cl_uint a, const char **b, const size_t *c)                 \
    X(clCreateImageWithPropertiesINTEL, cl_context parent, void *a, cl_mem_flags b, const cl_image_format *c,        \
      const cl_image_desc *d, void *e)                                                                               \
    X(clCreatePerfCountersCommandQueueINTEL, cl_context parent, cl_device_id a, cl_bitfield b, cl_uint c)            \
    X(clCreatePipeINTEL, cl_context parent, cl_mem_flags a, cl_uint b, cl_uint c, void *d, void *e, size_t *f)       \
    X(clCreateBufferFromImageQCOM, cl_mem parent, cl_mem_flags a)                                                    \
    X(clNewRecordingQCOM, cl_command_queue parent)

#define DECLARE_COMMAND(name, ...) cl_int name(cl_command_queue queue, __VA_ARGS__, WAITS_AND_EVENT);
#define DECLARE_CREATOR(name, ...) void *name(__VA_ARGS__, cl_int *error);
VENDOR_COMMANDS(DECLARE_COMMAND)
VENDOR_CREATORS(DECLARE_CREATOR)
cl_int clRetainRecordingQCOM(void *recording);
cl_int clReleaseRecordingQCOM(void *recording);
