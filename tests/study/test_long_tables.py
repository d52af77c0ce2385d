"""A long table is learned from samples, and still tested on every row."""

import numpy as np

from gridsift import run_study
from gridsift.study import final, findings, models, rule_evidence, validation
from tests.tables import noise


def test_models_learn_from_a_sample_and_every_row_is_tested(monkeypatch):
    for module in final, findings, rule_evidence, validation:
        monkeypatch.setattr(module, "LEARNED_ROWS", 1200)
    for module in findings, models:
        monkeypatch.setattr(module, "SAMPLE_ROWS", 1000)
    monkeypatch.setattr(validation, "_ROWS_FOR_EXPERIMENTS", 100)
    table = noise(np.random.default_rng(0), 3000, 2)
    study = run_study(table.assign(y=table.n0 > 0), trees=20, n_jobs=1)

    assert study.predictions["row"].tolist() == list(range(3000))
    assert 1100 < sum(rule.rows for rule in study.model.rules()) < 1300
    assert min(size.accuracy for size in study.result.sizes) > 0.98
    [sampled] = (each for each in study.findings if each.kind == "sampled")
    assert "about 1,200 rows, and its rules count those" in sampled.message.en
