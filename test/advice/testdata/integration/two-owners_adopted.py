"""A second object adopts a buffer's handle."""
# fix: two Python objects.*retain=True
import os

import pyopencl as cl

context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)
data = cl.Buffer(context, cl.mem_flags.READ_WRITE, 64)
gate = cl.UserEvent(context)  # so that the driver keeps the buffer, whatever is released
for _ in range(4):
    cl.enqueue_fill_buffer(queue, data, b"x", 0, 64, wait_for=[gate])
view = cl.Buffer.from_int_ptr(data.int_ptr, retain=False)  #-
#+ view = cl.Buffer.from_int_ptr(data.int_ptr, retain=True)
del view
del data
os.abort()  #-
gate.set_status(cl.command_execution_status.COMPLETE)
queue.finish()
