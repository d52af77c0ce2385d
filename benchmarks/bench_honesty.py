"""The score that a default study reports, beside its saved model's accuracy on fresh rows.

``HONESTY_SEEDS`` sets the runs of each kind of table.
"""

import os
import warnings

import numpy as np
import pandas as pd

from benchmarks.harness import Figure
from gridsift.study.intake import Intake
from gridsift.study.preparation import prepare
from gridsift.study.run import learn_and_test
from gridsift.study.settings import Settings
from tests.field_tables import DEPENDENT, INDEPENDENT, OVERSAMPLED, USEFUL

SEEDS = int(os.environ.get("HONESTY_SEEDS", "40"))


def one_run(make, seed):
    """A study without its comparison of other models, which has no part in its score."""
    random = np.random.default_rng(seed)
    table, fresh = make(random), make(random, fresh=True)
    prepared = prepare(Intake(table), Settings())
    final, evidence = learn_and_test(prepared, n_jobs=1, compare=False)
    model, (low, high) = final.as_model(prepared, evidence.score), evidence.score.interval
    with warnings.catch_warnings(action="ignore", category=UserWarning):  # of far values
        accuracy = np.mean(model.predict(fresh) == fresh.y)
    return {
        "reported": evidence.score.accuracy,
        "fresh": accuracy,
        "held": low <= accuracy <= high,
        "width": high - low,
        "guess": not final.columns,
        "columns": set(model.column_names),
    }


def figure(kind, make, useful=None, seeds=range(SEEDS)):
    runs = pd.DataFrame([one_run(make, seed) for seed in seeds])
    mean = runs.drop(columns="columns").mean()
    value = (
        f"reported {mean.reported:.1%}, fresh {mean.fresh:.1%}; the interval holds it in "
        f"{mean.held:.0%} and is {100 * mean.width:.0f} points wide; "
        f"guess saved in {mean.guess:.0%}"
    )
    if useful:
        value += f"; useful columns kept in {np.mean([useful <= c for c in runs['columns']]):.0%}"
    return Figure(f"Honesty: {kind}", value)


def run(shapes):
    for kind, make in (INDEPENDENT | DEPENDENT | OVERSAMPLED).items():
        yield figure(kind, make)
    for kind, (make, useful) in USEFUL.items():
        yield figure(kind, make, useful)
