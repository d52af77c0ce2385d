"""Recordings that are nearly the same, such as the copies with added noise that enlarge a set."""

import numpy as np
import pandas as pd

from gridsift.core.findings import Finding
from gridsift.core.language import Text
from gridsift.core.types import Ints
from gridsift.data.columns import learn_columns
from gridsift.data.dataset import Dataset, number_units
from gridsift.discharge.columns import AMPLITUDES
from gridsift.discharge.training import never_features
from gridsift.study.dependence.clumps import find_clumps
from gridsift.study.dependence.ranks import Ranks


def with_near_copies(frame: pd.DataFrame, recordings: Ints) -> tuple[Ints, list[Finding]]:
    """Join the ``recordings`` whose mean rows lie in a clump, as a study does a table's rows."""
    others = ["class", *never_features(frame), *AMPLITUDES]  # a copy may have another gain
    measured = frame.drop(columns=others, errors="ignore").select_dtypes("number")
    means = measured.groupby(recordings).mean()
    means = means[~means.duplicated(keep=False)]  # such as empty lists, which are no copies
    if means.empty:
        return recordings, []
    labels = frame["class"].groupby(recordings).first()[means.index]
    y, classes = pd.factorize(labels, use_na_sentinel=False)
    columns, X = learn_columns(means)
    clumps = find_clumps(Ranks.of(Dataset.unweighted(X, y, columns, len(classes))), y)
    if not (clumps and clumps.are_units):
        return recordings, []
    units = np.arange(recordings.max() + 1)
    units[means.index] = len(units) + clumps.numbers
    message = Text(
        "Many recordings are nearly the same, as copies with added noise are, so the {all:,} count "
        "as {sets:,}, and each such set shares a fold. If they are independent, pass "
        "--group recording.",
        all=len(units),
        sets=len(np.unique(units)),
    )
    return number_units(units[recordings]), [Finding("near_copies", message)]
