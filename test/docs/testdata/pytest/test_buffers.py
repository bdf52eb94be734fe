import ctypes

import pyopencl as cl
import pytest


@pytest.fixture(scope="session")
def context():
    return cl.Context(cl.get_platforms()[0].get_devices())


@pytest.fixture
def queue(context):
    return cl.CommandQueue(context)


def test_clean(queue):
    assert cl.Buffer(queue.context, cl.mem_flags.READ_WRITE, 64).size == 64


def test_leaky(context):
    buffer = cl.Buffer(context, cl.mem_flags.READ_WRITE, 4096)
    assert buffer.size == 4096
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(buffer))
