"""A kernel's argument is released by its method, while a variable still has it."""
# fix: move the last release, at .* after this launch
# never: Python reference
import os

import pyopencl as cl

context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)
kernel = cl.Program(context, "kernel void blur(global int *p) { p[0]++; }").build().blur
data = cl.Buffer(context, cl.mem_flags.READ_WRITE, 64)
gate = cl.UserEvent(context)  # so that the driver keeps the buffer, whatever is released
for _ in range(4):
    cl.enqueue_fill_buffer(queue, data, b"x", 0, 64, wait_for=[gate])
kernel.set_args(data)
data.release()  #-
cl.enqueue_nd_range_kernel(queue, kernel, (1,), None)
#+ data.release()
os.abort()  #-
gate.set_status(cl.command_execution_status.COMPLETE)
queue.finish()
