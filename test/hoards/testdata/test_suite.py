"""Groups of tests, chosen with -k. Under FAULT the library keeps all that it loads."""
import collections, functools, os

import pytest

import device

LOADED, RECENT = [], collections.deque(maxlen=20)


def load():
    frame = device.upload()
    if "FAULT" in os.environ:
        LOADED.append(frame)


@functools.lru_cache(None)
def table(number):
    return device.upload()


@functools.lru_cache(None)
def model():
    return [device.upload(8 << 20) for _ in range(10)]


@pytest.fixture(scope="session")
def history():
    return []


@pytest.fixture(scope="session")
def samples():
    return [device.upload() for _ in range(200)]


for index in range(20):  # each has a line of its own
    exec(compile("\n" * index + f"def test_spread_{index}(): load()", __file__, "exec"))


def test_soak():
    for _ in range(120):
        load()


def test_batch():
    assert len([device.upload() for _ in range(300)]) == 300


def test_fixture(samples):
    device.touch(samples[0])


@pytest.mark.parametrize("case", range(20))
def test_busy(case):
    for _ in range(50):
        device.upload()


@pytest.mark.parametrize("case", range(60))
def test_cache(case):
    device.touch(table(case // 3))


@pytest.mark.parametrize("case", range(60))
def test_bounded(case):
    RECENT.append(device.upload())


@pytest.mark.parametrize("use", ["trains", "predicts"])
def test_model(use):
    for layer in model():
        device.touch(layer)


@pytest.mark.parametrize("case", range(20))
def test_session(history, case):
    if "FAULT" in os.environ:
        history.append(device.upload())
