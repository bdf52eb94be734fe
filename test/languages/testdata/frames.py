"""Usage: frames.py HARNESS SCENARIO. Compares captured frames with Python's own."""
import asyncio
import ctypes
import gc
import os
import random
import sys
import threading
import weakref

released, held = ctypes.CDLL(sys.argv[1]), ctypes.PyDLL(sys.argv[1])
for library in released, held:
    library.capture.restype = library.last_capture.restype = ctypes.c_char_p
held.anchor.restype = ctypes.c_size_t
held.capture_for.argtypes = [ctypes.py_object]
held.nanoseconds_per_capture.restype = ctypes.c_double


def own_frames():
    frame, lines = sys._getframe(1), []
    while frame:
        code = frame.f_code
        lines.append(f"{getattr(code, 'co_qualname', code.co_name)}|{code.co_filename}|{frame.f_lineno or 0}")
        frame = frame.f_back
    return lines


def same(got, want):
    if got != want:
        print("got", got, "want", want, sep="\n", flush=True)
        os._exit(1)  # an exception would be swallowed in a callback


def check(room=128):
    for library in released, held:
        same(library.capture(room).decode().splitlines(), own_frames()[:room])


def nested(depth, then):
    return nested(depth - 1, then) if depth else then()


def calls():
    class Model:
        def __init__(self):
            check()

        @property
        def size(self):
            return [check() for _ in range(2)]

    def generate():
        try:
            yield check()
        finally:
            check()

    def delegate():
        yield from generate()

    async def wait():
        await asyncio.sleep(0)
        check()

    for _ in range(300):  # enough for the interpreter to specialize
        Model().size
        generator = delegate()
        next(generator)
        try:
            generator.throw(KeyError())
        except KeyError:
            check()
    asyncio.run(wait())


def lines():
    rng = random.Random(1)
    forms = ["check()", "x = (1,\n\n check(),\n 2)", "for _ in 1, 2:\n\n check()", "x = " + "-len('') " * 90]
    for _ in range(10):
        exec("".join(rng.choice(forms) + "\n" * rng.choice([1, 1, 2, 70, 5000]) for _ in range(60)), dict(globals()))


def names():
    class Path(str):
        pass

    for name, file in ("größe", "é.py"), ("模型", "训练.py"), ("𠮷", "🐍.py"), ("f", Path("subclass.py")):
        exec(compile(f"def {name}(): check()\n{name}()", file, "exec"), dict(globals()))
    same(eval(compile("held.capture(1)", "\udcff.py", "eval")).decode(), "<module>|\ufffd.py|1\n")


def room():
    for limit in 0, 1, 5, 128:
        nested(300, lambda: check(limit))


def reuse():
    addresses = set()
    for i in range(3000):
        source = "\n" * (i % 3) + f"def f{i // 9 % 2}():" + "\n" * (i // 3 % 3) + " check()"
        scope = {"check": check}
        exec(compile(source, f"file{i // 18 % 2}.py", "exec"), scope)
        addresses.add(id(scope[f"f{i // 9 % 2}"].__code__))
        scope.pop(f"f{i // 9 % 2}")()
        if i % 100 == 0:
            gc.collect()  # only this frees code in a free-threaded build
    assert len(addresses) < 1500, "addresses were not reused"


def cache():
    counts = []
    for step in None, None, held.next_epoch:
        step and step()
        before = held.interned()
        check()
        counts.append(held.interned() - before)
    same(counts, [counts[0], 0, counts[0]])
    assert counts[0] > 0


def threads():
    same(released.frames_on_new_thread(), 0)
    workers = [threading.Thread(target=lambda: [nested(i % 20, check) for i in range(200)]) for _ in range(4)]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()


def collections():
    class Cycle:
        def __del__(self):
            check()

    def closure(cell):
        yield lambda: cell

    def leave_garbage():
        local = set()
        return weakref.ref(local, held.capture_for)

    gc.set_threshold(1)
    for i in range(300):
        cycle = Cycle()
        cycle.itself = cycle
        list(closure(i))
    gc.collect()
    same((leave_garbage(), held.last_capture())[1].decode().splitlines()[-2:], own_frames())


def anchors():
    marks = []

    @ctypes.CFUNCTYPE(None, ctypes.c_size_t)
    def callback(mark):
        marks.insert(0, mark)
        if len(marks) < 2:
            return released.call_back(callback)
        for limit in 128, 1:
            count = nested(0, lambda: released.capture(limit)).count(b"\n")
            found.append([held.anchor(i) for i in range(count)])

    found = []
    released.call_back(callback)
    if sys.version_info < (3, 11):
        return same(set(found[0]), {2**64 - 1})
    same([sum(mark < anchor for mark in marks) for anchor in found[0]], [0, 0, 0, 1, 2, 2])
    assert found[0][-1] - marks[-1] < 1 << 20
    same(found[1], found[0][:1])


def fork():
    check()
    if os.fork() == 0:
        check()
        os._exit(0)
    same(os.wait()[1], 0)


def shutdown():
    class Late:
        def __del__(self, capture=released.capture, write=os.write, finalizing=sys.is_finalizing):
            write(1, b"finalizing: %d %d\n" % (finalizing(), b"__del__|" in capture(1)))

    sys.late = Late()
    released.capture_at_exit()
    for depth in 0, 30, 60:
        started = threading.Event()
        work = lambda: (started.set(), released.capture_for_ever())
        threading.Thread(target=nested, args=(depth, work), daemon=True).start()
        started.wait()


def cost():
    print(nested(int(sys.argv[3]) - 4, lambda: held.nanoseconds_per_capture(int(sys.argv[4]))))


globals()[sys.argv[2]]()
