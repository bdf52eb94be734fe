"""Calls the library that it is given, or else OpenCL through a binding of one function."""
import ctypes
import sys


def call(name, *arguments):
    function = getattr(ctypes.CDLL("libOpenCL.so.1"), name)
    function.restype = ctypes.c_void_p
    return ctypes.c_void_p(function(*arguments))


def load(context):
    call("clCreateBuffer", context, 1, 64, None, None)  # load


if len(sys.argv) > 1:
    ctypes.CDLL(sys.argv[1]).work()  # plugin
else:
    context = call("clCreateContextFromType", None, ctypes.c_ulong(0xFFFFFFFF), None, None, None)
    load(context)  # script
    call("clReleaseContext", context)
