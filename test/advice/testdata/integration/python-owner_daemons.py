"""Daemon threads never end, so Python never drops their buffers."""
# fix: in run\(\) → self.frame, before the program ends
import threading

import pyopencl as cl

context = cl.create_some_context(interactive=False)
ready = threading.Semaphore(0)


class Camera(threading.Thread):
    def run(self):
        self.frame = cl.Buffer(context, cl.mem_flags.READ_WRITE, 64)
        #+ del self.frame
        ready.release()
        threading.Event().wait()


for _ in range(200):
    Camera(daemon=True).start()
    ready.acquire()
context = None
