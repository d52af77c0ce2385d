import hashlib
from random import Random

import numpy as np
import pytest

from gridsift.grid.generator.yards import generate_yards
from gridsift.grid.readers import read_grid
from gridsift.grid.schemes import SCHEMES
from gridsift.grid.yard.features import (
    DECIDING,
    FEATURE_SET,
    FEATURES,
    KEYS,
    feature_table,
    yard_features,
)
from tests.grid.readers.formats import WRITERS
from tests.grid.yards import yard

YARDS = {
    "a-b 3*ab-:L ab-.": {"busbars": 2, "couplers": 1, "share_two_busbars": 1, "spare_bays": 1},
    "ab-bc 2*ab-c:L 2*ab-:T": {"busbars": 2, "bypass_busbars": 1, "share_bypassed": 0.5},
    "3*a-b": {"busbars": 1, "bypass_busbars": 1},
    "a-:L a-b:T b-:L": {"breaker_ties": 1, "bypass_busbars": 0, "share_bare_transformers": 1},
    "a-:L-:T-b a-:L-b a:T": {"strings": 2, "longest_string": 3, "share_in_strings": 0.75},
    "a-:L a-.-b b-:L": {"strings": 0, "breaker_ties": 1},
    "a-b ab-:LL-ab ab-:T": {"strings": 0, "share_two_busbars": 1},
    "a-:L ab bc c-:T d-:l": {"busbars": 3, "disconnector_ties": 2, "separate_parts": 2},
    "a-b b-c c-a a:L b:L c:T": {"loops": 1, "share_own_breaker": 0},
    "a-:L a:T a-b b-:l b:T": {"share_bare_gap": 1, "further_bays": 0},
    "a-:T :l": {"share_loose": 0.5},
}


def shuffled(devices, rng):
    nodes = sorted({node for _, ends in devices for node in ends})
    number = dict(zip(nodes, rng.sample(range(5 * len(nodes) + 1), len(nodes)), strict=True))
    moved = [(k, tuple(number[n] for n in rng.sample(ends, len(ends)))) for k, ends in devices]
    return rng.sample(moved, len(moved))


@pytest.mark.parametrize("notation", YARDS)
def test_known_values(notation):
    values = yard_features(yard(notation))
    assert {key: values.get(key, 0) for key in YARDS[notation]} == YARDS[notation]


@pytest.mark.parametrize(
    "notation",
    [
        "3*a-:L",
        "a-b 2*ab-:L",
        "a-b ab-c 4*ab-c:L",
        "a-b b-c 4*abc-:L",
        "2*a-:L-:T-b",
        "3*a-:L-:T-b",
        "a-b b-c c-d d-a a:L b:T c:L d:T",
        "a-:L a:T a-b b-:L b:T",
        "a:L a-:T a-b b-:T b-c c-:T c:L",
    ],
)
def test_busbars_are_found_without_their_objects(notation):
    marked, unmarked = feature_table([yard(notation), yard(notation, marked=False)])
    assert marked[: len(DECIDING)].tolist() == unmarked[: len(DECIDING)].tolist()


def test_one_missing_busbar_object_is_found():
    whole = yard("a-b ab-c 4*ab-c:L")
    for lost in range(3):
        values = yard_features([device for device in whole if device != ("busbar", (lost,))])
        assert (values["busbars"], values["bypass_busbars"]) == (2, 1)


def test_a_series_reactor_conducts():
    devices = [*yard("a-:L b-:L"), ("breaker", (0, 90)), ("series", (90, 1))]
    assert yard_features(devices)["breaker_ties"] == 1


@pytest.mark.parametrize("scheme", SCHEMES)
def test_order_and_numbering_do_not_matter(scheme):
    yards, rng = list(generate_yards(scheme, 60, seed=3)), Random(0)
    assert np.array_equal(feature_table(yards), feature_table(shuffled(y, rng) for y in yards))


@pytest.mark.parametrize("write", WRITERS)
def test_format_names_and_switch_states_do_not_matter(write, tmp_path):
    rng = Random(1)
    for scheme in SCHEMES:
        for devices in generate_yards(scheme, 3, seed=4):
            devices = [*devices, ("disconnector", (9000, 9001))]  # a model must have a switch
            write(tmp_path / "model", shuffled(devices, rng), closed=rng.random() < 0.5)
            (level,) = read_grid(tmp_path / "model").levels
            written, read = feature_table([devices, level.yard])
            assert dict(zip(KEYS, read, strict=True)) == dict(zip(KEYS, written, strict=True))


def test_a_change_of_features_raises_their_version():
    """Else stored recognisers would apply old rules to new numbers."""
    rows = feature_table(map(yard, YARDS))[:, : len(DECIDING)].tolist()
    digest = hashlib.sha256(repr((KEYS[: len(DECIDING)], rows)).encode()).hexdigest()
    assert (FEATURE_SET, digest[:12]) == (1, "920b7fbde553")
    assert list(FEATURES[: len(DECIDING)]) == DECIDING
