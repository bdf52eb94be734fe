"""A list keeps each step's result."""
# fix: take each out of .*RESULTS
import pyopencl as cl

context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)
RESULTS = []
for step in range(500):
    RESULTS.append(cl.Buffer(context, cl.mem_flags.READ_WRITE, 4096))
    cl.enqueue_copy(queue, RESULTS[-1], b"x" * 64)
    #+ RESULTS.pop()
