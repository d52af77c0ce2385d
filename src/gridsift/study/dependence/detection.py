"""Which treatment a table gets. Rows stay together if a model could know one by another."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from gridsift.core.errors import InputError
from gridsift.core.types import Floats, Ints
from gridsift.data.dataset import Dataset
from gridsift.study.dependence.clumps import find_clumps
from gridsift.study.dependence.names import Grouping, find_groupings
from gridsift.study.dependence.ranks import Ranks
from gridsift.study.dependence.series import cut_blocks, has_like_neighbours, is_sweep
from gridsift.study.screening import runs_in_order
from gridsift.study.settings import Settings

Split = Literal["shuffled", "groups", "clumps", "blocks"]


@dataclass(frozen=True)
class Dependence:
    """How the rows depend on each other.

    Attributes
    ----------
    split, units : what the folds keep whole, and each row's unit.
    group, clock : the column that names the units, or that puts the rows in order.
    unvalidated : the classes that a clock shows to have too few episodes.
    sweep : for an ordered grid of settings, its blocks. They give the second figure.
    large_clumps : a few large clumps of like rows. They give the second figure.
    categories : the features that might name units instead. One of them gives the second figure.
    unit_names : every column that was found to name units, of which ``group`` is the coarsest.
    """

    split: Split = "shuffled"
    units: Ints | None = None
    group: str | None = None
    clock: str | None = None
    unvalidated: tuple[int, ...] = ()
    sweep: Ints | None = None
    large_clumps: Ints | None = None
    categories: tuple[Grouping, ...] = ()
    unit_names: tuple[str, ...] = ()


def find_dependence(
    data: Dataset,
    columns: Mapping[str, pd.Series],
    clocks: Mapping[str, pd.Series],
    settings: Settings,
) -> Dependence:
    """Look for units' names among ``columns``, then for a series, a sweep and clumps.

    Rows that share a minute or a reading, or lie close together, are no units if one row of each
    such set still forms a series. Units whose class changes within one series are tested in time.
    """
    ranks, in_file = Ranks.of(data), np.arange(len(data.y))
    times = {name: _times(clocks[name]) for name in _finest_first(clocks)}
    by_time = {name: np.argsort(each, kind="stable") for name, each in times.items()}
    if settings.time and np.isnan(times[settings.time]).all():
        raise InputError(
            "--time {name} needs numbers, or dates such as 2024-01-31 08:00.", name=settings.time
        )

    def is_series(order: Ints, units: Ints = in_file) -> bool:
        firsts = order[np.sort(np.unique(units[order], return_index=True)[1])]
        return has_like_neighbours(data, ranks, firsts, clocked=order is not in_file)

    def names_units(each: Grouping) -> bool:
        doubtful = each.measured or each.name in clocks
        return not (doubtful and is_series(by_time.get(each.name, in_file), each.units))

    groupings = find_groupings(data, ranks, columns)
    named = [each for each in groupings if each.is_unit and names_units(each)]
    used = [each for each in named if each.name in settings.use]
    for each in used:  # the user means the model to know these units
        ranks = ranks.within(each.units)
    named = [each for each in named if each.name not in (*settings.use, settings.time)]
    # Beside a name in words, a number that is constant within units is a rating, and a feature.
    in_words = [each for each in named if not each.measured]
    named = in_words or ([] if used else named[:1])
    coarsest = min(named, key=lambda each: each.units.max(), default=None)
    unit_names = tuple(each.name for each in named)

    clock = settings.time or next((name for name in by_time if is_series(by_time[name])), None)
    if coarsest and (coarsest.pure or coarsest.name == clock or not clock):
        return Dependence("groups", coarsest.units, coarsest.name, unit_names=unit_names)
    if clock:
        blocks, few = cut_blocks(data.y, ranks, by_time[clock], times[clock])
        return Dependence("blocks", blocks, None, clock, tuple(few), unit_names=unit_names)

    categories = tuple(each for each in groupings if not each.is_unit and each.name not in clocks)
    for each in categories:
        if np.count_nonzero(np.diff(each.units)) == each.units.max():  # the table is sorted by it
            ranks = ranks.within(each.units)
    stretches = cut_blocks(data.y, ranks, in_file)[0] if is_series(in_file) else None
    if is_sweep(data):
        return Dependence(sweep=stretches, categories=categories)
    clumps = None if used else find_clumps(ranks, data.y)
    if (
        clumps
        and clumps.are_units
        and not (stretches is not None and is_series(in_file, clumps.numbers))
    ):
        return Dependence("clumps", clumps.numbers)
    if stretches is not None:
        return Dependence("blocks", stretches)
    return Dependence(large_clumps=clumps.numbers if clumps else None, categories=categories)


def _finest_first(clocks: Mapping[str, pd.Series]) -> list[str]:
    return sorted(clocks, key=lambda name: -clocks[name].nunique())


def _times(clock: pd.Series) -> Floats:
    """Each row's rank in time. Elapsed time that restarts with each test keeps the file's order."""
    times = clock.ffill().bfill()
    elapsed = times.dtype.kind in "fium"
    if not elapsed and times.dtype.kind != "M":
        times = pd.to_datetime(times.astype(str), format="ISO8601", errors="coerce", utc=True)
    ranks = times.rank().to_numpy(float, na_value=np.nan)
    steps = np.diff(ranks)
    restarts = elapsed and runs_in_order(ranks) and (steps > 0).any() and (steps < 0).any()
    return (
        np.arange(len(ranks), dtype=float)
        if restarts and times.duplicated().mean() > 0.25
        else ranks
    )
