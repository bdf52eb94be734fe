"""Leaks one object through ctypes, in the way that its argument names."""
import ctypes
import sys

cl = ctypes.CDLL("libOpenCL.so.1")
ANY_DEVICE = (None, ctypes.c_ulong(0xFFFFFFFF), None, None, None)


def call(name, *arguments):
    function = getattr(cl, name)
    function.restype = ctypes.c_void_p
    return ctypes.c_void_p(function(*arguments))


def released():
    """Only one function makes objects, and only one stack does."""
    contexts = [call("clCreateContextFromType", *ANY_DEVICE) for _ in range(2)]  # released
    call("clReleaseContext", contexts[0])


def nested():
    """One line is the binding's only caller."""
    call("clReleaseEvent", call("clCreateUserEvent", call("clCreateContextFromType", *ANY_DEVICE), None))  # nested


def make(context, is_buffer):
    return cl.clCreateBuffer(context, 1, 8, None, None) if is_buffer else cl.clCreateUserEvent(context, None)  # direct


def direct():
    """A line that names its two functions is no binding."""
    context = call("clCreateContextFromType", *ANY_DEVICE)
    cl.clCreateUserEvent.restype = ctypes.c_void_p
    make(context, True)
    call("clReleaseEvent", ctypes.c_void_p(make(context, False)))
    call("clReleaseContext", context)


globals()[sys.argv[1]]()
