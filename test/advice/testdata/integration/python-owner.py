"""A reference to a buffer is never dropped, as in an extension that forgets one."""
# fix: drop the last Python reference to it
import ctypes

import pyopencl as cl

context = cl.create_some_context(interactive=False)
buffer = cl.Buffer(context, cl.mem_flags.READ_WRITE, 64)
ctypes.pythonapi.Py_IncRef(ctypes.py_object(buffer))
#+ ctypes.pythonapi.Py_DecRef(ctypes.py_object(buffer))
