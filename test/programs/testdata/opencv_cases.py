"""OpenCV programs, one per function. A comment at the end of a line is a name by which the tests find it."""
import ctypes
import sys
import threading

import cv2
import numpy

PICTURE = numpy.arange(128 * 128, dtype=numpy.uint8).reshape(128, 128)


def process():
    frame = cv2.UMat(PICTURE)  # upload
    return cv2.flip(frame, 0)  # flip


def frames(count):
    print(sum(int(process().get()[0, 0]) for _ in range(count)), cv2.ocl.useOpenCL())


def drain():
    """OpenCV frees a UMat that was dropped while a kernel used it only at the next allocation."""
    cv2.ocl.finish()
    cv2.UMat(1, 1, cv2.CV_8U)


def loop():
    frames(300)
    drain()


def clean():
    frames(3)
    worker = threading.Thread(target=frames, args=[1])
    worker.start()
    worker.join()
    drain()


def leaky():
    clean()
    lost = cv2.UMat(PICTURE)  # lost
    ctypes.pythonapi.Py_IncRef(ctypes.py_object(lost))


globals()[sys.argv[1]]()
