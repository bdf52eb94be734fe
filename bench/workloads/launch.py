"""Prints wall nanoseconds for one PyOpenCL kernel launch, made from three Python frames."""
import sys
import time

import pyopencl as cl


def launch(kernel: cl.Kernel, queue: cl.CommandQueue, buffer: cl.Buffer, count: int) -> None:
    for i in range(count):
        kernel(queue, (1,), None, buffer)
        if i % 256 == 255:
            queue.finish()
    queue.finish()


def main(count: int) -> None:
    context = cl.Context(cl.get_platforms()[0].get_devices()[:1])
    queue = cl.CommandQueue(context)
    kernel = cl.Program(context, "kernel void nop(global int *p) {}").build().nop
    buffer = cl.Buffer(context, cl.mem_flags.READ_WRITE, 4096)
    launch(kernel, queue, buffer, 1000)
    start = time.perf_counter_ns()
    launch(kernel, queue, buffer, count)
    print((time.perf_counter_ns() - start) / count)


main(int(sys.argv[1]))
