import errno
import gc
import importlib
import sys
from pathlib import Path

import numpy as np
import pytest
from numba.core.errors import NumbaError

from gridsift.core import compiled
from gridsift.core.compiled import helper, kernel


def uncached(function, **options):
    """A function without a source file, which numba cannot cache."""
    function.__code__ = function.__code__.replace(co_filename="<test>")
    return kernel(**options)(function)


def test_this_numba_has_the_undocumented_options_that_save_time():
    options = {"_nrt": False, "no_cfunc_wrapper": True, "no_cpython_wrapper": True}
    assert compiled._if_supported(**options, no_such_option=True) == options


def test_a_kernel_that_promises_not_to_allocate_cannot():
    assert len(uncached(lambda n: np.empty(n))(3)) == 3
    with pytest.raises(NumbaError):
        uncached(lambda n: np.empty(n), allocates=False)(3)


def test_kernels_run_on_a_numba_without_those_options(monkeypatch):
    monkeypatch.setattr(compiled, "_known_options", lambda: None)
    first = helper(allocates=False)(lambda values: values[0])
    second = uncached(lambda values: first(values[1:]), allocates=False)
    assert second(np.array([3.0, 4.0])) == 4
    assert "_nrt" not in first.targetoptions | second.targetoptions


def test_a_cached_kernel_notices_a_change_in_a_helper_of_another_file(tmp_path, monkeypatch):
    top = "from gridsift.core.compiled import helper, kernel\n"
    caller = "from callee import inner\n@kernel()\ndef outer():\n    return inner()\n"
    (tmp_path / "caller.py").write_text(top + caller)
    monkeypatch.syspath_prepend(tmp_path)

    def run(answer):
        (tmp_path / "callee.py").write_text(f"{top}@helper()\ndef inner():\n    return {answer}\n")
        importlib.invalidate_caches()
        outer = importlib.import_module("caller").outer
        result = outer(), sum(outer.stats.cache_hits.values())
        del sys.modules["caller"], sys.modules["callee"]
        return result

    assert [run(1), run(1), run(22)] == [(1, 0), (1, 1), (22, 0)]


@pytest.fixture
def run_afresh(tmp_path, monkeypatch):
    """Import and run a kernel; return its answer, and whether it came from the cache."""
    source = "from gridsift.core.compiled import kernel\n@kernel()\ndef seven():\n    return 7\n"
    (tmp_path / "lone.py").write_text(source)
    monkeypatch.syspath_prepend(tmp_path)

    def run():
        seven = importlib.import_module("lone").seven
        run.folder = Path(seven.stats.cache_path)
        result = seven(), sum(seven.stats.cache_hits.values())
        del sys.modules["lone"]
        return result

    return run


@pytest.mark.parametrize("suffix", ["nbi", "nbc"])
@pytest.mark.parametrize("size", [0, 100])
def test_a_file_of_the_cache_that_was_cut_short_is_made_again(run_afresh, suffix, size):
    run_afresh()
    (file,) = run_afresh.folder.glob(f"lone.*.{suffix}")
    file.write_bytes(file.read_bytes()[:size])
    assert [run_afresh(), run_afresh()] == [(7, 0), (7, 1)]


def test_a_kernel_runs_though_the_disk_is_full(run_afresh, monkeypatch):
    def full(*_):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("os.replace", full)
    assert [run_afresh(), run_afresh()] == [(7, 0), (7, 0)]


def test_compiling_leaves_the_garbage_collector_as_it_was():
    inner = helper()(lambda: 1)
    assert uncached(lambda: inner())() == 1
    assert gc.isenabled()
    with pytest.raises(NumbaError):
        uncached(lambda: object())()
    assert gc.isenabled()
