import sys
from contextlib import nullcontext
from types import SimpleNamespace

import pytest

from gridsift.core.compiled import kernel
from gridsift.learners import warm_up
from tests.core.test_compiled import uncached


@pytest.fixture
def events(monkeypatch):
    """What would have been started and ended, on a machine of three cores."""
    seen = []

    def warming(names):
        seen.append(names)
        return nullcontext(SimpleNamespace(terminate=lambda: seen.append("ended")))

    monkeypatch.setattr(warm_up, "_warming", warming)
    monkeypatch.setattr(warm_up, "cpu_count", lambda: 3)
    return seen


def compile_something(tmp_path, compiled=None):
    path, scope = tmp_path / f"{len(list(tmp_path.iterdir()))}.py", {"__name__": "gridsift.core"}
    path.write_text("def one():\n    return 1\n")
    exec(compile(path.read_text(), path, "exec"), scope)
    assert (compiled or kernel())(scope["one"])() == 1


def test_spare_cores_share_the_learners_once_and_are_ended(events, tmp_path):
    with warm_up.compiling_ahead(8):
        assert events == []
        compile_something(tmp_path)
        compile_something(tmp_path)
    assert events == [("multivariate", "network"), ("rules",), "ended", "ended"]


def test_nothing_starts_for_one_job_or_without_a_cache_to_share(events, tmp_path):
    with warm_up.compiling_ahead(1):
        compile_something(tmp_path)
    with warm_up.compiling_ahead(8):
        compile_something(tmp_path, uncached)
    assert events == []


def test_a_program_that_embeds_python_is_not_started_again(monkeypatch):
    monkeypatch.setattr(sys, "executable", "EXCEL.EXE")
    with pytest.raises(OSError, match="embedded"):
        warm_up._warming(("network",))


def test_the_other_process_fits_every_learner():
    assert warm_up._warming(warm_up._LATER).wait() == 0
