"""A study from end to end: test the procedure in folds, and run it once more on all rows."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np
from joblib import effective_n_jobs

from gridsift.core.parallel import Progress, run_tasks, single_threaded_blas
from gridsift.data.splitting import Fold
from gridsift.learners.warm_up import compiling_ahead
from gridsift.model.model import Model
from gridsift.study.assembly import assemble
from gridsift.study.evidence import Evidence
from gridsift.study.final import Final, learn_final
from gridsift.study.held_out import HeldOut
from gridsift.study.intake import Intake
from gridsift.study.preparation import Prepared, prepare
from gridsift.study.result import Result
from gridsift.study.rule_evidence import rule_evidence
from gridsift.study.second_figure import second_figure
from gridsift.study.settings import Settings
from gridsift.study.validation import split, try_fold

_ROWS_FOR_COMPONENTS = 800  # test rows enough to compare the numbers of components
# By the rows outside the commonest class: on fewer, the luck of one split moves a score widely.
_REPEATS = {50: 5, 125: 3}
_MOST_ROWS_TO_REPEAT = 2000


def study_intake(
    intake: Intake, settings: Settings, n_jobs: int | None = -1, progress: Progress | None = None
) -> tuple[Result, Model]:
    with single_threaded_blas(), compiling_ahead(n_jobs):
        prepared = prepare(intake, settings)
        final, evidence = learn_and_test(prepared, n_jobs, progress)
        other = second_figure(prepared, final, n_jobs)
        result = assemble(prepared, evidence, final, other)
        model = final.as_model(prepared, evidence.score)
        result.rule_evidence = rule_evidence(prepared, model, evidence.held_out)
        return result, model


def learn_and_test(
    prepared: Prepared, n_jobs: int | None, progress: Progress | None = None, compare: bool = True
) -> tuple[Final, Evidence]:
    """The model to keep, and the evidence for it. ``compare`` tests all the other models too."""
    data, settings = prepared.data, prepared.settings
    folds, repeated = _typical_split(prepared, n_jobs)
    spare_jobs = max(effective_n_jobs(n_jobs) // (len(folds) + 1), 1)
    trial = partial(try_fold, data, settings=settings, n_jobs=spare_jobs, compare=compare)
    tested_before = np.cumsum([0, *(len(fold.test) for fold in folds)])
    tasks: list[Callable[[], Any]] = [partial(learn_final, data, settings, spare_jobs)]
    for fold, n_tested in zip(folds, tested_before, strict=False):
        tasks.append(partial(trial, fold, components=n_tested < _ROWS_FOR_COMPONENTS))
    final, *tested = run_tasks(lambda task: task(), tasks, n_jobs, progress)
    evidence = Evidence.weigh(prepared, folds, HeldOut(data, tested), repeated)
    return final.as_guess(data) if evidence.model == "majority" else final, evidence


def _typical_split(prepared: Prepared, n_jobs: int | None) -> tuple[list[Fold], Sequence[HeldOut]]:
    """Where rows are few, split several times; give the split of the median score, and all.

    The median is about as steady as the mean, and every table of the report adds up to it.
    """
    data, settings = prepared.data, prepared.settings
    few = len(data.y) - np.bincount(data.y).max()
    repeats = max((count for rows, count in _REPEATS.items() if few < rows), default=1)
    once = settings.holdout or len(data.y) > _MOST_ROWS_TO_REPEAT
    seeds = settings.seed + np.arange(1 if once else repeats)
    splits = [split(data, prepared.copies, settings, seed) for seed in seeds.tolist()]
    if len(splits) == 1:
        return splits[0], ()
    trial = partial(try_fold, data, settings=settings, n_jobs=1)
    tested = iter(list(run_tasks(trial, [fold for folds in splits for fold in folds], n_jobs)))
    pooled = [HeldOut(data, [next(tested) for _ in folds]) for folds in splits]
    scores = [held_out.score(settings.model).accuracy for held_out in pooled]
    return splits[np.argsort(scores, kind="stable")[len(scores) // 2]], pooled
