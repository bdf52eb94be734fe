"""Each function hoards, unless FOLLOW is set: it then does what the advice says. Its name is the argument."""
import asyncio, atexit, collections, functools, os, sys, weakref
from unittest import mock

import device

FOLLOW, STEPS = "FOLLOW" in os.environ, range(300)
NOT_READY, display, tracks, undo = RuntimeError(), mock.Mock(), collections.defaultdict(list), None


def raises_again():
    def job():
        scratch = device.upload()
        if FOLLOW:
            del scratch
        raise NOT_READY

    for _ in STEPS:
        try:
            job()
        except RuntimeError:
            pass


def waiting_tasks():
    global loop, never

    async def client():
        frame = device.upload()
        if FOLLOW:
            del frame
        await never.wait()

    loop, never = asyncio.new_event_loop(), asyncio.Event()
    loop.set_exception_handler(lambda *_: None)  # it would list each task at shutdown
    for _ in STEPS:
        loop.create_task(client())
    loop.run_until_complete(asyncio.sleep(0))


def registers():
    for _ in STEPS:
        dump = atexit.register(functools.partial(id, device.upload()))
        if FOLLOW:
            atexit.unregister(dump)


def finalizes():
    class Tile:
        def __init__(self):
            self.buffer = device.upload()
            weakref.finalize(self, self.buffer.release if FOLLOW else self.close)

        def close(self):
            self.buffer.release()

    for _ in STEPS:
        Tile()


def mocks():
    for _ in STEPS:
        display.show(device.upload())
        if FOLLOW:
            display.reset_mock()


def several_lists():
    for step in STEPS:
        tracks[f"camera{step % 3}"].append(device.upload())
        if FOLLOW:
            tracks[f"camera{step % 3}"].pop()


def closures():
    global undo

    def remember(earlier, frame):
        return lambda: (earlier, frame)

    for _ in STEPS:
        undo = remember(None if FOLLOW else undo, device.upload())


globals()[sys.argv[1]]()
