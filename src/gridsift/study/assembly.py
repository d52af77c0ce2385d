"""Putting what a study learned and tested into its `Result`."""

from collections import Counter

import numpy as np

from gridsift.core.findings import Finding
from gridsift.core.types import Floats, Ints
from gridsift.data.columns import as_text
from gridsift.data.dataset import LEARNED_ROWS
from gridsift.selection.judge import Subset
from gridsift.selection.rankings import SELECTORS
from gridsift.study import details, findings, overview, result
from gridsift.study.agreement import agreement
from gridsift.study.comparison import compare_methods
from gridsift.study.dependence.findings import few_episodes, treatment
from gridsift.study.evidence import Evidence
from gridsift.study.final import Final
from gridsift.study.held_out import HeldOut
from gridsift.study.preparation import Prepared
from gridsift.study.scores import confusion, threshold_table
from gridsift.study.settings import MODELS

_MOST_MISTAKES, _MOST_VALUES, _MOST_STAND_INS = 20, 12, 12  # what fits the report


def assemble(
    prepared: Prepared, evidence: Evidence, final: Final, other: result.OtherScore | None
) -> result.Result:
    data, names, settings = prepared.data, prepared.names, prepared.settings
    held_out, rankings, group = evidence.held_out, final.rankings, prepared.dependence.group
    scores = {
        name: held_out.score(name, with_verdicts=prepared.has_verdicts)
        for name in (*MODELS, "majority", "forest_all_columns")
    }
    scores[settings.model], answers = evidence.score, held_out.answers(evidence.model)
    sureness, saved_sureness = _sureness(prepared, held_out, final)

    by_fold = [fold.columns for fold in held_out.folds]
    selected = tuple(overview.leading_columns(final)[: len(final.columns)])
    pca, pca_findings = overview.principal_components(prepared)
    orders = rankings.orders if rankings else {selector: [] for selector in SELECTORS}
    counts = np.bincount(data.y).tolist()
    chances = np.concatenate([fold.chances for fold in held_out.folds]) if selected else None
    theirs = {name: labels.iloc[held_out.rows] for name, labels in prepared.verdicts.items()}
    compared, remarks = compare_methods(
        theirs, prepared.classes, held_out.y, answers, held_out.units
    )
    return result.Result(
        rows=len(data.y),
        target=prepared.target,
        group=group,
        classes=dict(zip(map(as_text, prepared.classes), counts, strict=True)),
        columns=overview.summarize_columns(prepared),
        findings=[
            *treatment(prepared, evidence.score, scores["forest_all_columns"], other),
            *_findings(prepared, evidence, final),
            *details.other_columns(prepared, held_out, final.columns),
            *remarks,
            *pca_findings,
        ],
        rankings={method: [names[j] for j in order] for method, order in orders.items()},
        selected=[names[j] for j in selected],
        stability={
            names[j]: count / len(by_fold)
            for j, count in Counter(j for chosen in by_fold for j in chosen).most_common()
        },
        model=settings.model,
        method=final.method,
        scores=scores,
        validation=result.Validation(
            method="holdout" if settings.holdout else "folds",
            split=prepared.dependence.split,
            clock=prepared.dependence.clock,
            folds=len(by_fold),
            repeats=evidence.repeats,
            tested_rows=len(held_out.rows),
            units=data.n_units if data.has_units or group else None,
            shuffled=other.accuracy if other and other.split == "shuffled" else None,
            other=other,
        ),
        candidates=overview.candidates(prepared, final, by_fold),
        group_importances=overview.group_importances(prepared, final),
        l1_path=overview.penalty_path(prepared, final),
        sizes=[
            result.SizeRow(int(size), score.accuracy, score.balanced_accuracy)
            for size, score, _ in held_out.experiment("columns")
        ],
        selector_sizes=details.selector_sizes(held_out),
        folds=details.fold_scores(prepared, held_out, answers),
        agreement=agreement(held_out.y, answers, len(counts), chances),
        compared=compared,
        weighting=details.weighting(prepared, held_out, answers),
        predictions=details.predictions(prepared, held_out, answers, sureness),
        confusion=confusion(held_out.y, answers, len(counts)).tolist(),
        thresholds=threshold_table(held_out.y, answers, sureness, len(counts), saved_sureness),
        mistakes=_mistakes(prepared, held_out, answers, sureness, selected),
        pruning=[
            result.PruningRow(confidence, score.accuracy, sizes.rules or 0)
            for confidence, score, sizes in (held_out.experiment("confidence") if selected else ())
        ],
        lengths=[
            result.LengthRow(
                int(most), score.accuracy, score.interval, sizes.rules or 0, sizes.terms or 0
            )
            for most, score, sizes in (held_out.experiment("conditions") if selected else ())
        ],
        pca=pca,
        components=[
            result.ComponentRow(int(count), score.accuracy, sizes.epochs or 0)
            for count, score, sizes in held_out.experiment("components")
        ],
        loss_curve=list(final.fitted.loss_curve),
        correlations=overview.correlations(prepared, final),
        settings=settings,
    )


def _findings(prepared: Prepared, evidence: Evidence, final: Final) -> list[Finding]:
    """The reasons to doubt the result, and then the remarks."""
    data, names, settings = prepared.data, prepared.names, prepared.settings
    labels, held_out = [as_text(label) for label in prepared.classes], evidence.held_out
    typos = [each for each in prepared.findings if each.kind == "label_typo"]
    found = few_episodes(prepared, labels) + findings.few_rows(len(data.y))
    if not evidence.skilled:
        found += findings.no_signal(bool(final.columns))
    if len(data.y) >= findings.FEW_ROWS:
        found += [findings.gives_away([names[j] for j in subset]) for subset in final.giveaways]
    if prepared.intake.units is None and not prepared.dependence.unvalidated:
        found += findings.small_classes(labels, data, settings.folds)
    if final.columns and not any(each.serious for each in typos):
        answers = held_out.answers(settings.model)
        found += findings.seldom_predicted(labels, held_out.y, answers, settings)
    found = (
        prepared.findings + found + findings.repeated_rows(prepared.copies, data.y, evidence.folds)
    )
    for j, others in list(final.stand_ins.items())[:_MOST_STAND_INS]:
        found.append(findings.interchangeable(names[j], [names[k] for k in others]))
    found += findings.wild_cells(data, prepared.frame.index)
    return found + findings.sampled(len(data.y))


def _sureness(prepared: Prepared, held_out: HeldOut, final: Final) -> tuple[Floats, Floats]:
    """The probabilities of the answers on test rows, and of the saved model's on the table."""
    data = prepared.data.sample(prepared.settings.seed, LEARNED_ROWS)
    weights = data.class_weights if final.columns else np.ones(data.n_classes)
    saved = final.fitted.decide(data.select(final.columns).X, weights).sureness
    return (held_out.sureness if final.columns else np.full(len(held_out.y), saved[0])), saved


def _mistakes(
    prepared: Prepared, held_out: HeldOut, answers: Ints, sureness: Floats, selected: Subset
) -> list[result.Mistake]:
    """The rows that were most confidently wrong, with their values in the selected columns."""
    data, labels = prepared.data, [as_text(label) for label in prepared.classes]
    rows, wrong = held_out.rows, np.flatnonzero(answers != held_out.y)
    worst = wrong[np.lexsort((rows[wrong], -sureness[wrong].round(9)))[:_MOST_MISTAKES]]

    def cell(row: int, j: int) -> float | str | None:
        value, values = float(data.X[row, j]), data.columns[j].values
        return None if np.isnan(value) else value if values is None else values[int(value)]

    return [
        result.Mistake(
            row=name if isinstance(name, int) else str(name),
            actual=labels[held_out.y[i]],
            predicted=labels[answers[i]],
            probability=float(sureness[i]),
            values={data.columns[j].name: cell(rows[i], j) for j in selected[:_MOST_VALUES]},
        )
        for i, name in zip(worst, prepared.frame.index[rows[worst]], strict=True)
    ]
