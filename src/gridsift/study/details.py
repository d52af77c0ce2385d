"""What a study tells of its held-out answers beyond their score. Nothing is fitted here."""

import numpy as np

from gridsift.core.findings import Finding
from gridsift.core.language import Text, listing
from gridsift.core.types import Floats, Ints
from gridsift.selection.rankings import SELECTORS
from gridsift.study import result
from gridsift.study.held_out import HeldOut
from gridsift.study.preparation import Prepared
from gridsift.study.scores import score
from gridsift.study.weights import UNWEIGHTED, Weighting, class_weights, errors_of


def fold_numbers(held_out: HeldOut) -> Ints:
    return np.arange(1, len(held_out.folds) + 1).repeat([len(f.rows) for f in held_out.folds])


def predictions(
    prepared: Prepared, held_out: HeldOut, answers: Ints, sureness: Floats
) -> result.Predictions:
    order = held_out.rows.argsort()
    return result.Predictions(
        row=prepared.frame.index[held_out.rows[order]].to_flat_index(),
        fold=fold_numbers(held_out)[order],
        actual=held_out.y[order],
        prediction=answers[order],
        probability=sureness[order].round(6),
    )


def fold_scores(prepared: Prepared, held_out: HeldOut, answers: Ints) -> list[result.FoldScore]:
    numbers, rows = fold_numbers(held_out), []
    others = {name: held_out.answers(name) == held_out.y for name in held_out.folds[0].outcomes}
    for number, fold in enumerate(held_out.folds, start=1):
        own = numbers == number
        scored = score(held_out.y[own], answers[own])
        rows.append(
            result.FoldScore(
                fold=number,
                rows=len(fold.rows),
                accuracy=scored.accuracy,
                balanced_accuracy=scored.balanced_accuracy,
                columns=[prepared.names[j] for j in fold.columns],
                models={name: float(right[own].mean()) for name, right in others.items()},
            )
        )
    return rows


def selector_sizes(held_out: HeldOut) -> dict[str, list[result.SizeRow]]:
    return {
        selector: [result.SizeRow(int(n), s.accuracy, s.balanced_accuracy) for n, s, _ in rows]
        for selector in SELECTORS
        if (rows := held_out.experiment(selector))
    }


def weighting(prepared: Prepared, held_out: HeldOut, answers: Ints) -> Weighting | None:
    if not prepared.settings.weight or UNWEIGHTED not in held_out.folds[0].outcomes:
        return None
    both = answers, held_out.answers(UNWEIGHTED)
    errors = (errors_of(held_out.y, each, len(prepared.classes)) for each in both)
    return Weighting(class_weights(prepared.settings.weight, prepared.classes), *errors)


def other_columns(prepared: Prepared, held_out: HeldOut, saved: tuple[int, ...]) -> list[Finding]:
    """One test scores one model, which need not have the saved one's columns."""
    tested = held_out.folds[0].columns
    if not prepared.settings.holdout or not saved or {*tested} == {*saved}:
        return []
    only_tested, only_saved = (
        [prepared.names[j] for j in some if j not in others]
        for some, others in ((tested, saved), (saved, tested))
    )
    message = Text(
        "The tested model chose other columns than the saved one, which was fitted on all rows. "
        "Only the tested one has: {tested}. Only the saved one has: {saved}.",
        tested=listing(only_tested) if only_tested else Text("no column"),
        saved=listing(only_saved) if only_saved else Text("no column"),
    )
    return [Finding("holdout_columns", message, (*only_tested, *only_saved))]
