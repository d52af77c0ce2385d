"""Telling the reader how the rows were split, and what the other reading would score."""

from collections.abc import Sequence

from gridsift.core.findings import Finding
from gridsift.core.language import Text, listing, sentences
from gridsift.core.shells import as_typed
from gridsift.study.preparation import Prepared
from gridsift.study.result import OtherScore
from gridsift.study.scores import Score

KINDS = ("group", "series", "clumps", "sweep", "kinds", "category", "other_way")
"""These findings open the first screen, since they say which question the score answers."""


def treatment(
    prepared: Prepared, saved: Score, forest: Score, other: OtherScore | None
) -> list[Finding]:
    """``forest`` is the forest on all columns, which the shuffled figure is to be compared with."""
    if other is None:
        return []
    if other.split == "shuffled":
        return [_dependent(prepared, forest.accuracy, other.accuracy)]
    if other.split == "clumps":
        message = Text(
            "The rows form a few large sets of like rows, such as ratings, ways of operating or "
            "single devices. For more rows of these sets the model scores {known:.1%}, and for a "
            "new set {new:.1%}. If the sets are devices, name them in a column, and pass it as "
            "--group.",
            known=saved.accuracy,
            new=other.accuracy,
        )
        return [Finding("kinds", message)] if other.accuracy < saved.interval[0] else []
    if other.column is None:
        message = Text(
            "The rows are a sweep of settings. Between these settings the model scores "
            "{between:.1%}, and on a stretch of the sweep that it has not seen {beyond:.1%}.",
            between=saved.accuracy,
            beyond=other.accuracy,
        )
        return [Finding("sweep", message)]
    alike = any(each.alike for each in prepared.dependence.categories if each.name == other.column)
    message = Text(
        "For these values of '{name}' the model scores {known:.1%}, and for a new value {new:.1%}. "
        "If new values are what it will meet, pass --group {option}.",
        name=other.column,
        option=as_typed([other.column]),
        known=saved.accuracy,
        new=other.accuracy,
    )
    matters = alike or other.accuracy < saved.interval[0]
    return [Finding("category", message, (other.column,))] if matters else []


def few_episodes(prepared: Prepared, labels: Sequence[str]) -> list[Finding]:
    dependence = prepared.dependence
    message = Text.plural(
        "Nearly all rows of class {names} are one episode in time. One event cannot show that a "
        "model would find the next, so no skill is claimed for it. Add rows from other episodes.",
        "The rows of each of the classes {names} are nearly all one episode in time. One event "
        "cannot show that a model would find the next, so no skill is claimed for them. Add rows "
        "from other episodes.",
        len(dependence.unvalidated),
        names=listing(labels[k] for k in dependence.unvalidated),
    )
    return [Finding("few_episodes", message, serious=True)] if dependence.unvalidated else []


def _dependent(prepared: Prepared, honest: float, shuffled: float) -> Finding:
    dependence, settings, n = prepared.dependence, prepared.settings, prepared.data.n_units
    cure = None if settings.time else Text("If only the second matters, pass --independent.")
    if group := dependence.group:
        if group not in settings.ignore:
            cure = Text("If only the second matters, pass --use {name}.", name=as_typed([group]))
        found = not settings.group and group not in ("recording", prepared.intake.group)
        message = sentences(
            Text("Rows with the same '{name}' stay in one fold ({n} groups).", name=group, n=n),
            Text("It seems to name the unit that they were measured on.") if found else None,
            Text(
                "A forest on all columns scores {honest:.1%} on new groups, and {shuffled:.1%} on "
                "more rows of these same groups.",
                honest=honest,
                shuffled=shuffled,
            ),
            cure if found else None,
        )
        return Finding("group", message, (group,))
    if dependence.split == "clumps":
        said = Text(
            "Many rows are nearly the same, as repeated measurements of one unit are, so each such "
            "set stays in one fold ({n} sets). A forest on all columns scores {honest:.1%} on new "
            "units, and {shuffled:.1%} on more rows of these same ones.",
            n=n,
            honest=honest,
            shuffled=shuffled,
        )
        return Finding("clumps", sentences(said, cure))
    clock = dependence.clock
    message = sentences(
        Text(
            "The rows are a series in '{name}', so they are tested in {n} blocks.", name=clock, n=n
        )
        if clock
        else Text(
            "Each row resembles the next, as in a log, so they are tested in {n} blocks.", n=n
        ),
        Text(
            "A forest on all columns scores {honest:.1%} on a new stretch, and {shuffled:.1%} on "
            "rows between those that it has seen.",
            honest=honest,
            shuffled=shuffled,
        ),
        cure,
    )
    return Finding("series", message, (clock,) if clock else ())
