"""The score that a study by pulse would have by recording, and the other way round."""

from dataclasses import replace
from functools import partial

import numpy as np
from msgspec import structs

from gridsift.core.errors import InputError
from gridsift.core.findings import Finding
from gridsift.core.language import Text
from gridsift.core.parallel import run_tasks, single_threaded_blas
from gridsift.discharge.trace import spread
from gridsift.study.held_out import HeldOut
from gridsift.study.intake import Intake
from gridsift.study.preparation import prepare
from gridsift.study.scores import verdicts
from gridsift.study.settings import Settings
from gridsift.study.validation import split, try_fold

_MOST_PULSES, _FEWEST_EACH = 4000, 15  # enough for a vote, at a small part of a study's time
_MOST_TREES = 100


def other_way(
    intake: Intake, settings: Settings, recordings: int, n_jobs: int | None
) -> list[Finding]:
    """Test the other ``intake``. A recording that has no row in it counts as wrong."""
    assert intake.extraction
    try:
        right = _right_verdicts(_thinned(intake), settings, recordings, n_jobs)
    except InputError:  # the user's columns or groups may exist only in the way that was chosen
        return []
    if intake.extraction.by == "pulse":
        message = Text(
            "Each row is a whole recording. Voting over single pulses (--by pulse) gets "
            "{right:.1%} of the recordings right.",
            right=right,
        )
    else:
        message = Text(
            "Each row is one pulse. One row for each recording (--by recording) gets {right:.1%} "
            "of the recordings right.",
            right=right,
        )
    return [Finding("other_way", message)]


def _thinned(intake: Intake) -> Intake:
    assert intake.units is not None
    places = intake.frame.groupby("recording", sort=False).indices.values()
    each = max(_MOST_PULSES // max(len(places), 1), _FEWEST_EACH)
    rows = [row for own in places for row in own[spread(len(own), each)]]
    return replace(intake, frame=intake.frame.iloc[rows], units=intake.units[rows])


def _right_verdicts(
    intake: Intake, settings: Settings, recordings: int, n_jobs: int | None
) -> float:
    def known(names: tuple[str, ...]) -> tuple[str, ...]:
        return tuple(name for name in names if name in intake.frame or name in intake.families)

    settings = structs.replace(
        settings,
        ignore=known(settings.ignore),
        use=known(settings.use),
        pin=(),
        trees=min(settings.trees, _MOST_TREES),
        holdout=None,
    )
    with single_threaded_blas():
        prepared = prepare(intake, settings)
        data, settings = prepared.data, prepared.settings
        folds = split(data, prepared.copies, settings, settings.seed)
        trial = partial(try_fold, data, settings=settings, n_jobs=1)
        held_out = HeldOut(data, list(run_tasks(trial, folds, n_jobs)))
    names = prepared.frame["recording"].to_numpy()[held_out.rows]
    votes = np.vstack([fold.chances * fold.verdict_weights for fold in held_out.folds])
    return float(verdicts(held_out.y, votes, names).sum() / recordings)
