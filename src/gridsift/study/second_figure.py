"""The score under the other reading of a table, since which one holds is for the user to know.

A model may be meant for new transformers, or for more samples of the same ones. It may be meant
for the designs in the table, or for a new design.
"""

from functools import partial

import numpy as np

from gridsift.core.parallel import run_tasks
from gridsift.core.types import Ints
from gridsift.learners.forest.binning import bin_columns
from gridsift.learners.forest.forest import grow_forest
from gridsift.study.final import Final
from gridsift.study.held_out import HeldOut
from gridsift.study.preparation import Prepared
from gridsift.study.result import OtherScore
from gridsift.study.scores import Score, score
from gridsift.study.validation import split, try_fold

_MANY_VALUES = 8  # so many kinds of like rows, and a model may know them without their name


def second_figure(prepared: Prepared, final: Final, n_jobs: int | None) -> OtherScore | None:
    dependence = prepared.dependence
    if dependence.split != "shuffled" and prepared.data.columns and prepared.shares_units:
        return _other("shuffled", None, "forest_all_columns", _shuffled_forest(prepared, n_jobs))
    if not final.columns:
        return None
    model, selected = prepared.settings.model, {prepared.names[j] for j in final.columns}
    if dependence.sweep is not None:
        return _other("blocks", None, model, _kept_whole(prepared, dependence.sweep, n_jobs))
    for each in dependence.categories:
        if each.name in selected or (each.alike and each.n_repeated >= _MANY_VALUES):
            return _other("groups", each.name, model, _kept_whole(prepared, each.units, n_jobs))
    if (clumps := dependence.large_clumps) is not None:
        return _other("clumps", None, model, _kept_whole(prepared, clumps, n_jobs))
    return None


def _shuffled_forest(prepared: Prepared, n_jobs: int | None) -> Score:
    """Out of bag, with no regard for units: the most that knowing a row's fellows would give."""
    settings, data = prepared.settings, prepared.data.sample(prepared.settings.seed)
    binned = bin_columns(data.with_units(np.arange(len(data.y))))
    grown = grow_forest(binned, settings.trees, settings.seed, n_jobs=n_jobs)
    return score(data.y, grown.votes.argmax(axis=1))


def _kept_whole(prepared: Prepared, units: Ints, n_jobs: int | None) -> Score:
    """The procedure as it is, tested on these units."""
    settings, regrouped = prepared.settings, prepared.data.with_units(units)
    folds = split(regrouped, prepared.copies, settings, settings.seed)
    trial = partial(try_fold, prepared.data, settings=settings, n_jobs=1)
    return HeldOut(regrouped, list(run_tasks(trial, folds, n_jobs))).score(settings.model)


def _other(split: str, column: str | None, model: str, scored: Score) -> OtherScore:
    return OtherScore(
        split, column, model, scored.accuracy, scored.balanced_accuracy, scored.interval
    )
