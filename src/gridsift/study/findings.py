"""What a study tells its reader beside the numbers. Each function gives its findings, or none."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from gridsift.core.findings import Finding
from gridsift.core.language import Text, listing, sentences
from gridsift.core.types import Ints
from gridsift.data.dataset import LEARNED_ROWS, SAMPLE_ROWS, Dataset, count_distinct
from gridsift.data.scaling import far_beyond_the_rest
from gridsift.data.splitting import Fold
from gridsift.study import screening
from gridsift.study.intake import Reason
from gridsift.study.settings import Settings

FEW_ROWS = 30
"""Below this, the 95% interval of an accuracy is about 30 points wide."""


def no_class(rows: pd.Index, target: str) -> list[Finding]:
    message = Text.plural(
        "No value in '{target}', so left out: {n:,} row ({places}).",
        "No value in '{target}', so left out: {n:,} rows ({places}).",
        len(rows),
        target=target,
        places=listing(rows, quoted=False),
    )
    return [] if rows.empty else [Finding("no_class", message, (target,))]


def interpolated(rows: pd.Index) -> list[Finding]:
    message = Text(
        "Left out: {n:,} rows that each lie on the line between two others of their class "
        "({places}). Oversampling, such as SMOTE, makes such rows, and they would give the test "
        "rows away. To favour rare classes, pass --balance. If they were measured, pass "
        "--independent.",
        n=len(rows),
        places=listing(rows, 3, quoted=False),
    )
    return [] if rows.empty else [Finding("interpolated_rows", message, serious=True)]


def no_group(names: pd.Series) -> list[Finding]:
    """Rows without a name may belong together all the same, which would lift the score."""
    rows = names.index[names.isna()]
    message = Text.plural(
        "No value in '{group}', so tested as a unit by itself: {n:,} row ({places}).",
        "No value in '{group}', so each tested as a unit by itself: {n:,} rows ({places}). If "
        "some belong together, the score is too hopeful. Fill in their names.",
        len(rows),
        group=names.name,
        places=listing(rows, quoted=False),
    )
    serious = len(rows) > len(names) / 10
    return [] if rows.empty else [Finding("no_group", message, (str(names.name),), serious)]


def left_out(reasons: Mapping[str, Reason]) -> list[Finding]:
    """One finding for each kind of reason, but none for what the user asked for."""
    by_kind: dict[str, dict[Text, list[str]]] = defaultdict(lambda: defaultdict(list))
    for name, reason in reasons.items():
        if reason not in (screening.IGNORED, screening.GROUP):
            by_kind[reason.kind][reason.words].append(name)
    found = []
    for kind, names_by_words in by_kind.items():
        said = [
            Text.plural(
                "{names} is left out: {why}.",
                "{names} are left out, each because {why}.",
                len(names),
                names=listing(names),
                why=why,
            )
            for why, names in names_by_words.items()
        ]
        columns = tuple(name for names in names_by_words.values() for name in names)
        found.append(Finding(kind, sentences(*said), columns))
    return found


def repeated_rows(copies: Ints | None, y: Ints, folds: Sequence[Fold]) -> list[Finding]:
    """Count the copies, and say only as much of their treatment as the folds bear out."""
    if copies is None:
        return []
    n_copies = len(y) - len(np.unique(copies))
    said = [
        Text.plural(
            "The table has {n:,} repeated row.", "The table has {n:,} repeated rows.", n_copies
        )
    ]
    if not any(np.isin(copies[test], np.delete(copies, test)).any() for _, test in folds):
        said.append(Text("Equal rows stay in one fold."))
    elif not any(np.isin(copies[test], copies[train]).any() for train, test in folds):
        said.append(Text("Each fold leaves the copies of its test rows out of training."))
    if mixed := int(np.count_nonzero(count_distinct(y, copies) > 1)):
        said.append(
            Text.plural(
                "Their classes differ in {n:,} case.", "Their classes differ in {n:,} cases.", mixed
            )
        )
    return [Finding("repeated_rows", sentences(*said))]


def small_classes(labels: Sequence[str], data: Dataset, n_folds: int) -> list[Finding]:
    """Name the classes with too few independent cases to be tested in every fold."""
    counts = count_distinct(data.units, data.y)
    small = [f"{label} ({n})" for label, n in zip(labels, counts, strict=True) if n < n_folds]
    if not small:
        return []
    names = listing(small, 12, quoted=False)
    message = sentences(
        Text("Too few rows to test these classes reliably: {names}.", names=names)
        if (counts == np.bincount(data.y))[counts < n_folds].all()
        else Text("Too few groups of rows to test these classes reliably: {names}.", names=names),
        Text(
            "A class with only one is never in training when it is tested, so it counts as missed."
        )
        if counts.min() == 1
        else None,
        Text("Add more."),
    )
    return [Finding("small_class", message, serious=True)]


def few_rows(n_rows: int) -> list[Finding]:
    message = Text(
        "With only {n} rows, the choice of columns and the scores are largely luck.", n=n_rows
    )
    return [Finding("few_rows", message, serious=True)] if n_rows < FEW_ROWS else []


def no_signal(any_selected: bool) -> list[Finding]:
    if any_selected:
        message = Text("On test rows, the model is not clearly better than guessing.")
    else:
        message = Text(
            "No column tells the classes apart better than guessing, so none is selected."
        )
    return [Finding("no_signal", message, serious=True)]


def gives_away(names: Sequence[str]) -> Finding:
    message = Text.plural(
        "{names} alone gives the class away. If it is known only after the diagnosis, "
        "leave it out with --ignore.",
        "Together, {names} give the class away. If they are known only after the diagnosis, "
        "leave them out with --ignore.",
        len(names),
        names=listing(names),
    )
    return Finding("gives_away", message, tuple(names), serious=True)


def interchangeable(selected: str, others: Sequence[str]) -> Finding:
    message = Text.plural(
        "{others} can stand in for '{name}': on held-out rows, it does about as well.",
        "Any of {others} can stand in for '{name}': on held-out rows, each does about as well.",
        len(others),
        others=listing(others),
        name=selected,
    )
    return Finding("interchangeable", message, tuple(sorted([selected, *others])))


def seldom_predicted(
    labels: Sequence[str], y: Ints, answers: Ints, settings: Settings
) -> list[Finding]:
    """Name the classes that test rows get under a quarter as often as they should."""
    actual, given = (np.bincount(classes, minlength=len(labels)) for classes in (y, answers))
    seldom = np.flatnonzero((given < actual / 4) & (actual >= settings.folds))
    if not len(seldom):
        return []
    if (settings.max_rules or len(labels)) < len(labels):
        cure = Text("Allow more rules.")
    elif settings.weight:
        cure = Text("Give it more --weight.")
    elif not settings.balance and 2 * actual[seldom].min() < actual.max():
        cure = Text("Pass --balance to weigh all classes alike.")
    else:
        cure = Text("More rows, or another measurement, may tell it apart.")
    names = listing(labels[k] for k in seldom.tolist())
    message = sentences(Text("The model never or seldom predicts {names}.", names=names), cure)
    return [Finding("seldom_predicted", message, serious=True)]


def wild_cells(data: Dataset, lines: pd.Index) -> list[Finding]:
    """Name the few cells that lie far beyond all the rest of their column."""
    cells, names = [], []
    for column, values in zip(data.columns, data.X.T, strict=True):
        if not column.nominal and len(rows := far_beyond_the_rest(values)):
            names.append(column.name)
            cells += [
                Text(
                    "{value:.6g} in '{name}', row {row}",
                    value=values[i],
                    name=column.name,
                    row=lines[i],
                )
                for i in rows
            ]
    message = Text(
        "Far beyond the rest of the column, and perhaps mistyped: {cells}.",
        cells=listing(cells, 4, quoted=False),
    )
    return [Finding("wild_cell", message, tuple(names))] if cells else []


def sampled(n_rows: int) -> list[Finding]:
    message = sentences(
        Text(
            "A sample of about {sample:,} of the {rows:,} rows chose the columns, and trained the "
            "models that are only compared. Every test row was answered.",
            sample=SAMPLE_ROWS,
            rows=n_rows,
        ),
        Text(
            "The saved model learned from about {sample:,} rows, and its rules count those.",
            sample=LEARNED_ROWS,
        )
        if n_rows > LEARNED_ROWS
        else None,
    )
    return [Finding("sampled", message)] if n_rows > SAMPLE_ROWS else []
