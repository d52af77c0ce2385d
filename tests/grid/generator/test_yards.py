from random import Random

import pytest

from gridsift.grid.generator.plans import PLANS
from gridsift.grid.generator.variants import vary_yard
from gridsift.grid.generator.yards import generate_yards
from gridsift.grid.schemes import SCHEMES
from gridsift.grid.yard.features import yard_features
from tests.grid.yards import named, yard


def test_every_scheme_has_a_plan():
    assert list(PLANS) == list(SCHEMES)
    assert len(SCHEMES) == 22


def test_the_seed_decides():
    assert list(generate_yards("ring", 9, 1))[:5] == list(generate_yards("ring", 5, 1))
    assert list(generate_yards("ring", 5, 2)) != list(generate_yards("ring", 5, 1))


@pytest.mark.parametrize(
    ("notation", "scheme"),
    [("a-b ab-c 4*ab-c:L", "double_bus_bypass"), ("3*a-:L-:T-b", "breaker_and_half")],
)
def test_variants_differ_in_size_and_keep_their_scheme(notation, scheme, shipped):
    variants = list(vary_yard(yard(notation), 100, Random(0), freely=True))
    assert len({yard_features(variant)["breakers"] for variant in variants}) > 5
    assert (named(shipped, variants) == scheme).mean() > 0.95
