"""The GIL, progress and Ctrl-C. Nothing here is timed: each test waits on an event."""

import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import zeropoint as zp

from .support import SEVEN, refused


def test_another_thread_runs_during_a_long_call():
    weights = zp.pack_weights(np.ones((2048, 2048), np.int8))
    rows = np.ones((512, 2048), np.uint8)
    started, has_run = threading.Event(), threading.Event()
    thread = threading.Thread(target=lambda: started.wait() and has_run.set())
    # Python itself then never hands the GIL over.
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)
    try:
        thread.start()
        started.set()
        assert any(zp.matmul(rows, weights).size and has_run.is_set() for _ in range(200))
    finally:
        sys.setswitchinterval(interval)


def test_ctrl_c_ends_a_call_midway():
    weights = zp.pack_weights(np.ones((8192, 4096), np.int8))
    rows, out = np.ones((8192, 8192), np.uint8), np.zeros((8192, 4096), np.int32)

    def interrupt_once_begun():
        while not out[0, 0]:
            pass
        signal.raise_signal(signal.SIGINT)

    # A shell ignores the signal in what it starts in the background.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Thread(target=interrupt_once_begun, daemon=True).start()
    with pytest.raises(KeyboardInterrupt):
        zp.matmul(rows, weights, out=out)
    signal.signal(signal.SIGINT, before)
    assert out[-1, -1] == 0
    assert (zp.matmul(rows[:2], weights) == 8192).all()


def test_progress_rises_to_one(digits):
    for call in (digits.audit, lambda **given: digits.session(like="litert").run(SEVEN, **given)):
        told = []
        call(on_progress=told.append)
        assert told == sorted(told)
        assert (len(told) > 1, told[-1]) == (True, 1)


def test_a_session_is_good_after_its_callback_raises(digits):
    session = digits.session(like="litert")
    with pytest.raises(ZeroDivisionError):
        session.run(SEVEN, on_progress=lambda _: 1 / 0)
    with refused("middle of a call"):
        session.run(SEVEN, on_progress=lambda _: session.run(SEVEN))
    assert session.run(SEVEN)[0].argmax() == 7


def test_threads_may_share_a_session(digits):
    session = digits.session(like="litert")
    inputs = list(np.random.default_rng(0).random((200, 1, 8, 8, 1), np.float32))
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(session.run, inputs))
    assert np.array_equal(together, [session.run(each) for each in inputs])
