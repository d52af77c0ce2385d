from collections import Counter
from random import Random

import pytest

from gridsift.grid.devices import KINDS, SWITCHES
from gridsift.grid.generator.yards import generate_yards
from gridsift.grid.schemes import SCHEMES
from gridsift.report.wiring.canvas import ACROSS
from gridsift.report.wiring.diagram import single_line_diagram
from tests.grid.textbook import YARDS, wired
from tests.grid.yards import DUMP, JUNE, level_of, real, yard
from tests.report.wiring.tracing import modelled, traced
from tests.shared import needs_shared


def assert_true(levels):
    for level in levels:
        assert traced(single_line_diagram(level.yard), level.yard) == modelled(level.yard), level.id


@needs_shared
@pytest.mark.parametrize("file", [DUMP, JUNE])
def test_every_real_diagram_has_the_models_connections(file):
    assert_true(real(file).levels)


def test_so_have_those_of_generated_and_textbook_yards():
    assert_true(level_of(one) for scheme in SCHEMES for one in generate_yards(scheme, 10, seed=5))
    assert_true(level_of(wired(build, form, earthed=True)) for _, build, form in YARDS)


def test_and_those_of_any_tangle():
    rng = Random(0)

    def device(n_nodes):
        kind = rng.choice([*KINDS, "breaker", "disconnector", "disconnector"])
        most = 2 if kind in (*SWITCHES, "series") else 1
        return kind, tuple(rng.choices(range(n_nodes), k=rng.choice([most] * 9 + [most - 1])))

    sizes = [(rng.randint(1, 14), rng.randint(0, 24)) for _ in range(500)]
    assert_true(level_of([device(n_nodes) for _ in range(n)]) for n_nodes, n in sizes)


def test_the_tracing_sees_a_wrong_connection():
    devices = yard("a-b ab-:L ab-:T")
    diagram = single_line_diagram(devices)
    place = devices.index(("disconnector", next(n for k, n in devices if k == "disconnector")))
    devices[place] = "disconnector", (1, devices[place][1][1])
    assert traced(diagram, devices) != modelled(devices)


def test_sections_stand_end_to_end_and_strings_between_two_busbars():
    diagram = single_line_diagram(yard("a-b c-d a-c b-d ab-:L cd-:L"))
    assert sorted(Counter(y for _, _, y, _ in diagram.busbars).values()) == [2, 2]
    assert sum(way == ACROSS for *_, way in diagram.symbols) == 6

    devices = yard("2*a-:L-:T-b")
    diagram = single_line_diagram(devices)
    top, bottom = sorted(y for _, _, y, _ in diagram.busbars)
    breakers = [(x, y) for place, x, y, _ in diagram.symbols if devices[place][0] == "breaker"]
    assert all(top < y < bottom for _, y in breakers)
    assert sorted(Counter(x for x, _ in breakers).values()) == [3, 3]
