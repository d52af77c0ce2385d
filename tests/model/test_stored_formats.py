"""Files that a release wrote keep opening, with the same answers. The fixtures never change."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from gridsift import load_model

FORMAT_1 = Path(__file__).parents[1] / "fixtures" / "model-format-1"
ANSWERS = json.loads((FORMAT_1 / "answers.json").read_bytes())


@pytest.mark.filterwarnings("ignore:In .* row")  # some rows are unusual on purpose
@pytest.mark.parametrize("name", ANSWERS)
def test_a_model_of_format_1_gives_its_answers(name):
    model, rows = load_model(FORMAT_1 / f"{name}.json"), pd.read_csv(FORMAT_1 / "rows.csv")
    assert model.predict(rows).tolist() == ANSWERS[name]["classes"]
    assert np.allclose(model.predict_proba(rows), ANSWERS[name]["probabilities"], atol=1e-8)
