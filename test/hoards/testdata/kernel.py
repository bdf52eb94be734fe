"""Runs a few cells in a Jupyter kernel, and then the one that is its argument."""
import sys

import jupyter_client.manager

manager, client = jupyter_client.manager.start_new_kernel(startup_timeout=240)
cells = ["import pyopencl as cl\ncontext = cl.Context(cl.get_platforms()[0].get_devices()[:1])"]
cells += [f"size = {step} << 20\ncl.Buffer(context, 0, size)" for step in range(1, 6)]
for cell in cells:
    client.execute_interactive(cell, output_hook=lambda _: None)
client.execute_interactive(sys.argv[1])
manager.shutdown_kernel()
