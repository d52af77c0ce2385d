import numba
import numpy as np
import pytest

from gridsift.core import lanes
from gridsift.core.lanes import LANES, append, load, store


@pytest.mark.parametrize("lacks", [(), ("avx512f",), ("avx512f", "avx2")])
def test_append_keeps_the_wanted_lanes_on_any_processor(monkeypatch, lacks):
    has = lanes._Writer.has
    monkeypatch.setattr(lanes._Writer, "has", lambda w, f: f not in lacks and has(w, f))

    @numba.njit
    def keep(values, wanted, kept):
        count = 0
        for i in range(0, len(values), LANES):
            count = append(kept, count, load(values, i), load(wanted, i) > 0)
        return count

    wanted = np.unpackbits(np.arange(1 << LANES, dtype=np.uint16).view(np.uint8))
    values, kept = np.arange(len(wanted), dtype=np.uint32), np.empty(len(wanted), np.uint32)
    assert np.array_equal(kept[: keep(values, wanted, kept)], np.flatnonzero(wanted))


def test_bounds_checking_covers_the_last_lane():
    copy = numba.njit(boundscheck=True)(lambda array, at: store(array, 0, load(array, at)))
    array = np.arange(20, dtype=np.uint16)
    copy(array, 4)
    assert array[:LANES].tolist() == list(range(4, 20))
    with pytest.raises(IndexError):
        copy(array, 5)


@pytest.mark.parametrize("array", [np.zeros(64, "u4")[::2], np.zeros((8, 8), "u4", order="F")])
def test_an_array_that_is_not_contiguous_is_refused(array):
    with pytest.raises(TypeError, match="contiguous"):
        numba.njit(lambda array: store(array, 0, load(array, 0)))(array)
