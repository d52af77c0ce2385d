"""A study from end to end: test the whole job in folds, and do it once more on all rows."""

from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from joblib import effective_n_jobs

from gridsift.common.messages import Finding
from gridsift.common.parallel import Progress, run_tasks, single_threaded_blas
from gridsift.model.columns import as_text
from gridsift.model.formulas import with_built
from gridsift.model.model import Model
from gridsift.model.rounding import shorten
from gridsift.model.tree import Tree
from gridsift.model.unusual import Range
from gridsift.study import findings, overview
from gridsift.study.choice import FEWEST_TO_TEST
from gridsift.study.folds import SAMPLE_ROWS, hold_out, make_folds, sample
from gridsift.study.pooling import Pool
from gridsift.study.problem import RECORDING, Problem, Source, pose
from gridsift.study.result import Correlations, Result, Validation
from gridsift.study.scores import Score, confusion, lead_over_chance, threshold_table
from gridsift.study.settings import Settings
from gridsift.study.trial import Final, Job, Tested, finish, try_fold

_ROWS_FOR_COMPONENTS = 800  # test rows enough to compare the numbers of components
_BETTER_THAN_CHANCE = 2.0


def conduct(
    source: Source, settings: Settings, n_jobs: int | None = -1, progress: Progress | None = None
) -> tuple[Result, Model]:
    with single_threaded_blas():
        problem = pose(source, settings)
        final, folds = _run_trials(problem, n_jobs, progress)
        model = _as_model(problem, final)
        return _as_result(problem, final, folds), model


def _run_trials(
    problem: Problem, n_jobs: int | None, progress: Progress | None
) -> tuple[Final, list[Tested]]:
    data, units, settings = problem.data, problem.units, problem.settings
    if settings.holdout:
        folds = [hold_out(data.y, units, settings.holdout, settings.seed)]
    else:
        folds = make_folds(data.y, units, settings.folds, settings.seed)
    pinned = tuple(j for j, name in enumerate(problem.names) if name in settings.pin)
    spare_jobs = max(effective_n_jobs(n_jobs) // (len(folds) + 1), 1)
    job = Job(data, units, bool(problem.group), pinned, settings, spare_jobs)
    tested_before = np.cumsum([0, *(len(test) for _, test in folds)])
    trials = [
        partial(try_fold, job, fold, n_tested < _ROWS_FOR_COMPONENTS)
        for fold, n_tested in zip(folds, tested_before, strict=False)
    ]
    tasks: list[Callable[[], Any]] = [partial(finish, job), *trials]
    final, *tested = run_tasks(lambda task: task(), tasks, n_jobs, progress)
    return final, tested


def _as_model(problem: Problem, final: Final) -> Model:
    data = problem.data.select(final.columns)
    classifier, built = final.fitted.classifier, final.fitted.built
    if isinstance(classifier, Tree):
        classifier = shorten(classifier, with_built(data.X, built), len(data.columns))
    return Model(
        method=final.method,
        target=problem.target,
        classes=tuple(problem.classes),
        columns=tuple(data.columns),
        ranges=tuple(
            None if column.nominal else Range.of(values)
            for column, values in zip(data.columns, data.X.T, strict=True)
        ),
        built=built,
        classifier=classifier,
    )


def _as_result(problem: Problem, final: Final, folds: list[Tested]) -> Result:
    names, settings, rankings = problem.names, problem.settings, final.rankings
    pool, by_fold = Pool(problem, folds), [fold.columns for fold in folds]
    scores = pool.scores()
    pca, pca_findings = overview.principal_components(problem)
    leading = overview.leading_columns(rankings, final.columns) if rankings else []
    selected = tuple(leading[: len(final.columns)])
    groups = overview.group_importances(problem, rankings) if rankings else []
    orders = rankings.orders if rankings else {"l1": [], "sequential": [], "forest": []}
    counts = np.bincount(problem.data.y).tolist()
    return Result(
        rows=len(problem.frame),
        target=problem.target,
        group=problem.group,
        classes=dict(zip(map(as_text, problem.classes), counts, strict=True)),
        columns=overview.summarize_columns(problem),
        findings=[
            *_doubts(problem, final, pool, scores),
            *problem.findings,
            *findings.interchangeable([group.columns for group in groups]),
            *findings.sampled(len(problem.frame), SAMPLE_ROWS),
            *pca_findings,
        ],
        rankings={method: [names[j] for j in order] for method, order in orders.items()},
        selected=[names[j] for j in selected],
        stability={
            names[j]: count / len(folds)
            for j, count in Counter(j for chosen in by_fold for j in chosen).most_common()
        },
        model=settings.model,
        method=final.method,
        scores=scores,
        validation=Validation(
            method="holdout" if settings.holdout else "folds",
            folds=len(folds),
            tested_rows=len(pool.rows),
            units=None if problem.units is None else len(np.unique(problem.units)),
            shuffled=final.shuffled,
        ),
        candidates=overview.candidates(problem, rankings, selected, by_fold) if rankings else [],
        group_importances=groups,
        l1_path=overview.penalty_path(problem, rankings) if rankings else None,
        sizes=pool.sizes(),
        confusion=confusion(pool.y, pool.answers(settings.model), len(counts)).tolist(),
        thresholds=threshold_table(pool.y, pool.probabilities(settings.model)),
        mistakes=pool.mistakes(settings.model, selected),
        pruning=pool.pruning() if selected else [],
        pca=pca,
        components=pool.components(),
        loss_curve=final.loss_curve,
        correlations=(
            overview.correlations(problem, rankings, selected) if rankings else Correlations([], [])
        ),
        settings=settings,
    )


def _doubts(problem: Problem, final: Final, pool: Pool, scores: dict[str, Score]) -> list[Finding]:
    """How the rows were grouped, and then every reason to doubt the result."""
    data, settings, group = problem.data, problem.settings, problem.group
    labels, found = [as_text(label) for label in problem.classes], []
    groups = problem.units if group else None
    if group and groups is not None:
        honest = scores["forest_all_columns"].accuracy
        detected = group not in (settings.group, RECORDING)
        found += findings.grouped(group, len(np.unique(groups)), honest, final.shuffled, detected)
    if len(data.y) < FEWEST_TO_TEST:
        found += findings.few_rows(len(data.y))
    lead = lead_over_chance(pool.y, pool.answers(settings.model), pool.units)
    if not final.columns or lead < _BETTER_THAN_CHANCE:
        found += findings.no_signal(bool(final.columns))
    if not problem.of_pulses:
        found += findings.gives_away([problem.names[j] for j in final.giveaways])
        found += findings.small_classes(labels, data.y, groups, group, settings.folds)
    if final.columns:
        some = sample(data, None, settings.seed)[0].select(final.columns)
        predicted = final.fitted.predict_proba(some.X).argmax(axis=1)
        balance_helps = not settings.balance and (settings.max_rules or len(labels)) >= len(labels)
        found += findings.seldom_predicted(labels, some.y, predicted, balance_helps)
    return found
