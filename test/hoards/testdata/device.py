"""Buffers for the other scripts."""
import pyopencl as cl

context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
queue = cl.CommandQueue(context)


def upload(size=4096):
    buffer = cl.Buffer(context, cl.mem_flags.READ_WRITE, size)
    touch(buffer)
    return buffer


def touch(buffer):
    cl.enqueue_copy(queue, buffer, b"data")
