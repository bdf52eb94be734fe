"""One object is closed by the program, and again by its finalizer."""
# fix: ^if one object is closed twice, have Buffer.close forget the handle
import ctypes
import os

import pyopencl as cl

context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)
opencl = ctypes.CDLL("libOpenCL.so.1")
opencl.clCreateBuffer.restype = ctypes.c_void_p


class Buffer:
    def __init__(self):
        self.handle = opencl.clCreateBuffer(
            ctypes.c_void_p(context.int_ptr), ctypes.c_uint64(0), ctypes.c_size_t(64), None, None)

    def close(self):
        if self.handle:
            opencl.clReleaseMemObject(ctypes.c_void_p(self.handle))
        #+ self.handle = None

    def __del__(self):
        self.close()


data = Buffer()
gate = cl.UserEvent(context)  # so that the driver keeps the buffer, whatever is released
for _ in range(4):
    cl.enqueue_fill_buffer(queue, cl.Buffer.from_int_ptr(data.handle), b"x", 0, 64, wait_for=[gate])
data.close()
del data
os.abort()  #-
gate.set_status(cl.command_execution_status.COMPLETE)
queue.finish()
