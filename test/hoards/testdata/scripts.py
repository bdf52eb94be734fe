"""Each function is a program. Its name is the argument."""
import collections, ctypes, gc, os, queue, sys, threading, time, weakref

import device

MIB = 1 << 20
KEPT = []


def starts_late():
    for step in range(2150):
        frame = device.upload()
        if step >= 2000:
            KEPT.append(frame)


def few_large():
    for step in range(400):
        device.upload()
        if step % 50 == 0:
            KEPT.append(device.upload(24 * MIB))


def ever_larger():
    global volume
    for step in range(1, 100):
        volume = device.upload(step * MIB // 2)


def cycles():
    class Node:
        pass

    gc.disable()
    for _ in range(100):
        node = Node()
        node.owner, node.data = node, device.upload(MIB)


def collected():
    """The collector runs by itself, and leaves nothing for shutdown."""
    for _ in range(3):
        for _ in range(100):
            node = [device.upload(MIB)]
            node.append(node)
        del node
        nodes = [collections.UserList() for _ in range(100_000)]
        del nodes


def consumer():
    work = queue.SimpleQueue()
    for _ in range(3):
        for _ in range(100):
            work.put(device.upload(MIB))
        thread = threading.Thread(target=lambda: [work.get().release() for _ in range(100)])
        thread.start()
        thread.join()


def in_a_class():
    global Store

    class Store:
        frames = [device.upload(MIB) for _ in range(100)]


def pool():
    global blocks
    from pyopencl import tools
    blocks = tools.MemoryPool(tools.ImmediateAllocator(device.queue))
    for step in range(1, 41):
        blocks.allocate(64 * step * step * step).release()


def opencv():
    import cv2, numpy
    for _ in range(60):
        KEPT.append(cv2.UMat(numpy.zeros((64, 64), "uint8")))


def object_array():
    global grid
    import numpy
    grid = numpy.empty((10, 30), object)
    for cell in numpy.ndindex(grid.shape):
        grid[cell] = device.upload()


def bare_buffer():
    create = ctypes.CDLL("libOpenCL.so.1").clCreateBuffer
    create.restype = ctypes.c_void_p
    return create(ctypes.c_void_p(device.context.int_ptr), ctypes.c_uint64(0), ctypes.c_size_t(64), None, None)


def with_ctypes():
    """Its finalizers run in an exit handler that is newer than the first OpenCL call."""
    class Buffer:
        def __init__(self):
            self.handle = bare_buffer()
            weakref.finalize(self, ctypes.CDLL("libOpenCL.so.1").clReleaseMemObject, ctypes.c_void_p(self.handle))

    KEPT.extend(Buffer() for _ in range(60))


def with_cffi():
    import cffi
    ffi = cffi.FFI()
    ffi.cdef("void *clCreateBuffer(void *, uint64_t, size_t, void *, int *); int clReleaseMemObject(void *);")
    cl, context = ffi.dlopen("libOpenCL.so.1"), ffi.cast("void *", device.context.int_ptr)
    for _ in range(60):
        KEPT.append(ffi.gc(cl.clCreateBuffer(context, 0, 64, ffi.NULL, ffi.NULL), cl.clReleaseMemObject))


def await_holder(name):
    """Waits until the follower has stored a search that found the name."""
    import pathlib
    traces, deadline = pathlib.Path(os.environ["CLTRACE_TRACE_DIR"]), time.monotonic() + 120
    while time.monotonic() < deadline and not any(name in file.read_bytes() for file in traces.glob("*/*/holders")):
        time.sleep(0.05)


def local_list():
    """The list is gone by shutdown. The first search meets it half built, when it has no name yet."""
    def upload(number):
        if number == 80:
            await_holder(b"")
        return device.upload()

    frames = [upload(number) for number in range(100)]
    one_more = device.cl.CommandQueue(device.context)  # so that no search before this one has seen all the objects
    await_holder(b"frames")
    del frames[:], one_more


def weights():
    KEPT.extend(device.upload(4 * MIB) for _ in range(40))
    for _ in range(500):
        device.upload()


def late_weights():
    for _ in range(100):
        device.upload()
    KEPT.extend(device.upload(8 * MIB) for _ in range(12))
    for layer in KEPT * 20:
        device.touch(layer)


def latest_frames():
    global window
    window = collections.deque((device.upload() for _ in range(1000)), maxlen=150)


def one_result():
    for _ in range(100):
        device.upload()
    KEPT.append(device.upload(96 * MIB))


def keeps_a_handle():
    KEPT.append(bare_buffer())


def loses_a_handle():
    bare_buffer()


def serves():
    request = [device.upload(MIB) for _ in range(2)]
    KEPT.extend(device.upload() for _ in range(3))
    print(os.getpid(), flush=True)
    sys.stdin.read()
    return request


globals()[sys.argv[1]]()
