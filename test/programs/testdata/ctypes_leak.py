"""Calls the loader through ctypes, which any CPython has, and which lets go of the GIL for each call."""
import gc
import threading
from ctypes import CDLL, byref, c_size_t, c_uint64, c_void_p

cl = CDLL("libOpenCL.so.1")
cl.clCreateContext.restype = cl.clCreateBuffer.restype = c_void_p
ALL_DEVICES, READ_WRITE = c_uint64(0xFFFFFFFF), c_uint64(1)

platform, device = c_void_p(), c_void_p()
cl.clGetPlatformIDs(1, byref(platform), None)
cl.clGetDeviceIDs(platform, ALL_DEVICES, 1, byref(device), None)
context = c_void_p(cl.clCreateContext(None, 1, byref(device), None, None, None))


class Tensor:
    def __init__(self):
        self.buffer = c_void_p(cl.clCreateBuffer(context, READ_WRITE, c_size_t(64), None, None))

    def __del__(self):
        cl.clReleaseMemObject(self.buffer)


def train():
    for _ in range(100):
        Tensor()
    cl.clCreateBuffer(context, READ_WRITE, c_size_t(1024), None, None)  # weights
    cl.clCreateBuffer(context, READ_WRITE, c_size_t(16), None, None)  # biases


gc.set_threshold(1)
for _ in range(10):
    cycle = [Tensor()]
    cycle.append(cycle)
    del cycle
    gc.collect()

workers = [threading.Thread(target=train) for _ in range(4)]
for worker in workers:
    worker.start()
for worker in workers:
    worker.join()
print(cl.clReleaseContext(context))
