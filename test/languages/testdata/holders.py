"""Keeps made-up handles in every sort of place, says what each holder should be called, and waits to be read."""
import asyncio, atexit, collections, ctypes, functools, gc, json, os, sys, threading, time, types, weakref

gc.disable()
libc = ctypes.CDLL(None)
libc.calloc.restype = ctypes.c_void_p
expected = {}


def number(holder):
    handle = libc.calloc(1, 64)
    expected[str(handle)] = holder
    return handle


def new(holder):
    return ctypes.c_void_p(number(holder))


def several(count, holder):
    return [new(holder) for _ in range(count)]


single = new("single")
größe = new("größe")
plain_ints = [number("plain_ints (list of 3)") for _ in range(3)]
a_tuple = tuple(several(4, "a_tuple (tuple of 4)"))
by_number = dict(enumerate(several(300, "by_number (dict of 300)")))
ordered = collections.OrderedDict(zip("abcde", several(5, "ordered (OrderedDict of 5)")))
recent = collections.deque(several(100, "recent (deque of 100)"))
recent.rotate(7)
an_array = (ctypes.c_void_p * 6)(*[number("an_array (c_void_p_Array_6)") for _ in range(6)])
record = {"weights": several(6, "record['weights'] (list of 6)"), "history": several(9, "record['history'] (list of 9)")}
secrets = {"a user's words": several(6, "secrets[…] (list of 6)")}
pairs = []
for index in range(5):
    latest = new("pairs (list of 5)")  # the last one is `latest` too
    pairs.append((index, latest))
_alias = {"one": new("Out (dict of 1)")}
Out = _alias

lib = sys.modules["lib"] = types.ModuleType("lib")
lib.__file__ = "/home/user/lib.py"
KEPT = lib.KEPT = several(7, "lib.KEPT (list of 7)")


class Box:
    def __init__(self, content):
        self.content = content


class Slots:
    __slots__ = ("first", "second")


class Store:
    kept = several(3, "Store.kept (list of 3)")


model = Box(Box(several(2, "model.content.content (list of 2)")))
with_dict = Box(None)
vars(with_dict)["added"] = new("with_dict.added")
slots = Slots()
slots.second = new("slots.second")
boxes = {Box(new("boxes (set of 5)")) for _ in range(5)}
sessions = {i: Box(several(8, "sessions (dict of 20)")) for i in range(20)}
head = None
for _ in range(50):
    head = Box(head)
    head.handle = new("head (chain of Box)")

_owner = [Box(new("_owner (list of 1)"))]
weak, weak_values = weakref.ref(_owner[0]), weakref.WeakValueDictionary(key=_owner[0])


@functools.lru_cache(None)
def mask(size):
    return new("mask (lru_cache of 5)")


for size in range(5):
    mask(size)


def make_closure(unused):
    seen = several(4, "closure → seen (list of 4)")
    return lambda: (unused, seen)


closure = make_closure(0)


def with_default(cache=several(3, "with_default.__defaults__[0] (list of 3)")):
    pass


def fit():
    big = several(3, "sys.last_traceback → fit → big (list of 3)")
    raise ValueError(len(big))


try:
    fit()
except ValueError:
    sys.last_traceback = sys.exc_info()[2]


def produce(holder):
    batch = several(2, holder)
    yield len(batch)


suspended = produce("suspended → produce → batch (list of 2)")
next(suspended)
finished = produce("")  # its frame still has the addresses of what it has freed
list(finished)


class Parent:
    pass


class Child:
    pass


def make_garbage():
    parent, child = Parent(), Child()
    parent.child, child.parent = child, parent
    child.handles = several(3, "garbage in a cycle of Child, Parent")


free_threaded = not getattr(sys, "_is_gil_enabled", lambda: True)()
if not free_threaded:  # whose collector keeps no lists
    make_garbage()
    atexit.register(len, several(3, "an unnamed list of 3"))
number("")  # nothing holds this one

started = threading.Barrier(2)
resting = threading.Lock()
resting.acquire()


def rest():
    # A walk may miss the frames of a thread that is calling or returning. Neither of these calls makes a frame.
    resting.release()
    time.sleep(1e6)


def work():
    job = several(2, "work() → job (list of 2)")
    rest()


async def handle():
    history = several(6, "handle() → history (list of 6)")
    asyncio.get_running_loop().call_soon(started.wait)
    await asyncio.sleep(1e6)


async def accept():
    await handle()


def serve():
    request = several(2, "serve() → request (list of 2)")
    threading.Thread(target=work, daemon=True).start()
    threading.Thread(target=lambda: asyncio.run(accept()), daemon=True).start()
    started.wait()
    resting.acquire()
    main_state = ctypes.pythonapi.PyInterpreterState_Main
    main_state.restype = ctypes.c_void_p
    print(json.dumps({"State": main_state(), "Minor": sys.version_info.minor, "Expected": expected}), flush=True)
    sys.stdin.read()
    os._exit(0)


serve()
