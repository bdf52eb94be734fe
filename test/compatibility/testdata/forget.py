import ctypes

ctypes.CDLL("libOpenCL.so.1").clCreateContextFromType(None, ctypes.c_ulong(0xFFFFFFFF), None, None, None)
