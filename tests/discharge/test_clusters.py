import numpy as np
import pytest

from gridsift.discharge.clusters import cluster


def clustered(*blobs, seed=0):
    """Each blob is a count, a middle and a spread, in decades."""
    random = np.random.default_rng(seed)
    points = np.concatenate([random.normal(at, spread, (n, 2)) for n, at, spread in blobs])
    return cluster(1e-8 * 10 ** points[:, 0], 1e7 * 10 ** points[:, 1])


@pytest.mark.parametrize("spread", [0, 0.01, 0.1, 0.2])
@pytest.mark.parametrize("count", [3, 40, 300, 20_000])
def test_one_source_is_one_cluster(count, spread):
    for seed in range(3):
        numbers = clustered((count, (0, 0), spread), seed=seed)
        assert (numbers.max(), np.mean(numbers == 1) > 0.85) == (1, True)


def test_sources_are_numbered_by_size_and_strays_are_left_out():
    blobs = (60, (0, 0), 0.03), (900, (0.5, 0), 0.07), (300, (0.2, 0.6), 0.1), (2, (2, -1), 0.1)
    parts = np.split(clustered(*blobs), [60, 960, 1260])
    assert [np.mean(p == n) > 0.93 for p, n in zip(parts, (3, 1, 2, 0), strict=True)] == [True] * 4


def test_pulses_without_a_shape_have_no_cluster():
    assert cluster(np.array([0, np.nan, 1.0]), np.ones(3)).tolist() == [0, 0, 1]
    assert cluster(np.empty(0), np.empty(0)).size == 0
