"""Frames as pandas reads them, where a file would have gone through gridsift's reader."""

import pytest

from gridsift import InputError
from gridsift.api.sources import from_frame
from gridsift.study.problem import pose
from gridsift.study.settings import Settings
from tests.tables import transformers


def posed(table, **options):
    settings = Settings.checked(**options)
    return pose(from_frame(table, settings).source, settings)


def test_an_index_that_names_units_keeps_them_whole_and_is_no_feature():
    problem = posed(transformers(0).set_index("unit"))
    assert (problem.group, problem.target) == ("unit", "y")
    assert posed(transformers(0).rename_axis("row")).names == ["n0", "n1", "n2", "n3"]


def test_measurements_held_as_text_never_become_labels():
    table = transformers(0)
    table["n0"] = table.n0.round(2).astype(object).mask(table.n1 > 1, "<0.1")
    with pytest.raises(InputError, match=r"'n0' holds numbers as text, beside '<0\.1'"):
        posed(table)
    assert "n0" not in posed(table, ignore="N0").names


def test_codes_and_a_few_ratings_as_text_are_labels():
    table = transformers(0)
    table = table.assign(bay=[str(i % 25) for i in range(200)], kV=["0.4", "10"] * 100)
    assert {"bay", "kV"} <= set(posed(table, target="y").names)
