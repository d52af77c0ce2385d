"""Failures that are not the user's mistake end in a short message too."""

import ctypes
import signal
import time

import pytest


@pytest.fixture
def describe(gridsift, monkeypatch):
    """Run a command in which reading the file does something else."""

    def run(instead):
        monkeypatch.setattr("gridsift.files.table.SavedFile", lambda _: instead())
        return gridsift("describe", "t.csv")

    return run


def test_lack_of_memory(gridsift, monkeypatch):
    def exhaust(*_, **__):
        raise MemoryError

    monkeypatch.setattr("gridsift.study.tables.load_table", exhaust)
    ran = gridsift("study", "t.csv")
    assert (ran.exit_code, ran.stderr[:34]) == (2, "Error: There is not enough memory.")


@pytest.mark.parametrize("then", [lambda: [time.sleep(0.01) for _ in range(2000)], lambda: 1 / 0])
def test_ctrl_c_in_a_callback_of_the_compiler_is_not_lost(describe, then, request):
    reached = []
    before = signal.signal(signal.SIGINT, signal.default_int_handler)  # a background job ignores it
    request.addfinalizer(lambda: signal.signal(signal.SIGINT, before))

    @ctypes.CFUNCTYPE(None)
    def callback():
        raise KeyboardInterrupt

    ran = describe(lambda: reached.extend([callback(), then()]))
    assert (ran.exit_code, ran.stderr.strip(), reached) == (1, "Aborted!", [])
