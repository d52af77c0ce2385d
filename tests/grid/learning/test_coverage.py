from gridsift.grid.learning.coverage import coverage, coverage_findings
from gridsift.grid.learning.sample import Sample
from gridsift.grid.yard.features import feature_table
from tests.grid.yards import yard


def test_gaps_are_named():
    yards = [yard("a-b 3*ab-:L")] * 30 + [yard("3*ab-:L")] * 2
    sample = Sample.of(feature_table(yards), "double_bus")
    verdicts = {
        (row.scheme, row.situation and row.situation.en): (row.yards, row.verdict)
        for row in coverage(sample).itertuples()
    }
    assert verdicts["double_bus", None] == (32, "covered")
    assert verdicts["double_bus", "no coupler"] == (2, "rare")
    assert verdicts["double_bus", "spare bays"] == (0, "missing")
    assert verdicts["ring", None] == (0, "missing")
    messages = [finding.message.en for finding in coverage_findings(sample)]
    assert "The sample has 2 yard(s) of double_bus with no coupler." in messages
