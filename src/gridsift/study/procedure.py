"""The procedure that a study scores: select columns, then fit the models on them.

It runs on each fold's training rows, to be tested, and once more on all rows, to be kept. It sees
no other rows, and it always fits: whether it beats guessing is for the test rows to say.
"""

from dataclasses import dataclass

import numpy as np
from msgspec import structs

from gridsift.data.dataset import SAMPLE_ROWS, Dataset, even_rows, sample_rows
from gridsift.selection.choice import Choice
from gridsift.selection.judge import Judge, Subset
from gridsift.selection.rankings import rank_columns
from gridsift.study.models import Models
from gridsift.study.settings import Settings


@dataclass(frozen=True)
class Learned:
    """``choice`` is None where there is no column to choose."""

    choice: Choice | None
    models: Models

    @property
    def columns(self) -> Subset:
        return self.choice.columns if self.choice else ()


def learn(data: Dataset, settings: Settings, n_jobs: int, final: bool = False) -> Learned:
    """``final`` marks the run on all rows."""
    data = data.balanced() if settings.balance else data
    if not data.columns:
        return Learned(None, Models(data, settings))
    rows = even_rows(data.units, settings.seed) if data.has_units else np.arange(len(data.y))
    some = data.take(rows[sample_rows(data.y[rows], SAMPLE_ROWS, settings.seed)])
    pinned = tuple(j for j, column in enumerate(data.columns) if column.name in settings.pin)
    rankings = rank_columns(some, pinned, settings.trees, settings.seed, n_jobs, final)
    pinned = tuple(range(len(data.columns))) if settings.all_columns else pinned
    choice = Choice(Judge(some, settings.seed), rankings, pinned, settings.max_columns)
    if settings.model != "forest":  # then it is only compared, with the forest on all columns
        settings = structs.replace(settings, trees=rankings.n_trees)
    return Learned(choice, Models(data.select(choice.columns), settings, n_jobs))
