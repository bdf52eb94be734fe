"""PyOpenCL programs, one per function. A comment at the end of a line is a name by which the tests find it."""
import ctypes
import gc
import multiprocessing
import sys
import threading

import numpy
import pyopencl as cl

SOURCE = "kernel void twice(global int *p) { p[get_global_id(0)] *= 2; }"


def new_context():
    return cl.Context(cl.get_platforms()[0].get_devices())


def lose(owner):
    """Gives an object a reference that is never dropped, as a faulty extension module would."""
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(owner))


def clean():
    context = new_context()
    queue = cl.CommandQueue(context)
    numbers = numpy.arange(8, dtype=numpy.int32)
    buffer = cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=numbers)
    cl.Program(context, SOURCE).build().twice(queue, numbers.shape, None, buffer)
    cl.enqueue_copy(queue, numbers, buffer)
    print(numbers)


def two_lines():
    context = new_context()
    for _ in range(3):
        lose(cl.Buffer(context, cl.mem_flags.READ_WRITE, 1024))  # weights
    lose(cl.Buffer(context, cl.mem_flags.READ_WRITE, 64))  # biases
    print("loaded")


def threads():
    """PyOpenCL lets go of the GIL around a copy, so each thread's frames are read while the others run."""
    context = new_context()
    buffer = cl.Buffer(context, cl.mem_flags.READ_WRITE, 64)

    def read(queue):
        lose(cl.enqueue_copy(queue, numpy.empty(16, numpy.int32), buffer))  # read

    def write(queue):
        lose(cl.enqueue_copy(queue, buffer, numpy.ones(16, numpy.int32)))  # write

    def repeat(step):
        queue = cl.CommandQueue(context)
        for _ in range(100):
            step(queue)

    workers = [threading.Thread(target=repeat, args=[step]) for step in (read, write, read, write)]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()
    print("joined")


def collections():
    """Only the collector frees these buffers, and it runs at almost every allocation."""
    context = new_context()
    gc.set_threshold(1)
    for _ in range(10):
        for _ in range(50):
            cycle = [cl.Buffer(context, cl.mem_flags.READ_WRITE, 64)]
            cycle.append(cycle)
        gc.collect()

    class Finalized:
        def __del__(self):
            lose(cl.Buffer(context, cl.mem_flags.READ_WRITE, 32))  # finalizer

    cycle = [Finalized()]
    cycle.append(cycle)
    del cycle
    gc.collect()  # collect
    print("collected")


def work():
    lose(cl.Buffer(new_context(), cl.mem_flags.READ_WRITE, 256))  # worker


def workers(method):
    for _ in range(2):
        worker = multiprocessing.get_context(method).Process(target=work)
        worker.start()
        worker.join()
        print(worker.exitcode)


def all_kernels():
    program = cl.Program(new_context(), SOURCE).build()
    for _ in range(3):
        print(len(program.all_kernels()))  # all kernels


def hoard():
    context = new_context()
    served = []
    for _ in range(2000):
        served.append(cl.Buffer(context, cl.mem_flags.READ_WRITE, 4096))  # hoard
        cl.Buffer(context, cl.mem_flags.READ_WRITE, 64).release()
    print(len(served))


def temporary_argument():
    context = new_context()
    queue = cl.CommandQueue(context)
    kernel = cl.Program(context, SOURCE).build().twice
    kernel.set_args(cl.Buffer(context, cl.mem_flags.READ_WRITE, 64))  # set
    cl.enqueue_nd_range_kernel(queue, kernel, (1,), None)  # launch
    queue.finish()


def temporary_array():
    context = new_context()
    queue = cl.CommandQueue(context)
    target = cl.Buffer(context, cl.mem_flags.READ_WRITE, 4096)
    gate = cl.UserEvent(context)
    source = cl.Buffer(context, cl.mem_flags.USE_HOST_PTR, hostbuf=numpy.ones(4096, "u1"))
    cl.enqueue_copy(queue, target, source, wait_for=[gate])
    del source  # last reference
    gate.set_status(cl.command_execution_status.COMPLETE)

    # PyOpenCL's event keeps the array of a transfer, and waits before it lets go.
    cl.enqueue_copy(queue, target, numpy.ones(4096, "u1"), is_blocking=False)
    queue.finish()
    print("copied")


if __name__ == "__main__":
    globals()[sys.argv[1]](*sys.argv[2:])
