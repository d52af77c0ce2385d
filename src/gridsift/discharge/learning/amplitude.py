"""Whether a study may use absolute amplitudes, which change with a sensor's gain and place."""

from collections.abc import Collection

import numpy as np
import pandas as pd

from gridsift.core.findings import Finding
from gridsift.core.language import Text
from gridsift.data.dataset import SAMPLE_ROWS, number_units, sample_rows
from gridsift.learners.forest.binning import bin_columns
from gridsift.learners.forest.forest import grow_forest
from gridsift.study.intake import Reason
from gridsift.study.preparation import Prepared
from gridsift.study.scores import verdicts
from gridsift.study.weights import verdict_weights

_TREES = 200
_LEAST_GAIN, _STANDARD_ERRORS = 0.05, 2.0  # less would not make up for a model tied to one gain
_LEEWAY_OF_ONE = 2.0  # a range from n recordings is widened by this over n: few show too little
_MOST_LEEWAY = 1.2  # half of the 3 dB by which a gain is commonly stepped
DEPENDS_ON_GAIN = Reason(
    "amplitude",
    Text("it depends on the gain, and the classes are told apart about as well without"),
)


def amplitude_pays(prepared: Prepared, amplitudes: Collection[str]) -> Finding | None:
    """Compare two forests on units that their trees did not see, and say so if it clearly pays.

    What counts is their verdicts on recordings, unless the user asked for answers to single pulses.
    """
    free = [j for j, name in enumerate(prepared.names) if name not in amplitudes]
    if len(free) == len(prepared.names):
        return None
    seed, right = prepared.settings.seed, []
    rows = sample_rows(prepared.data.y, SAMPLE_ROWS, seed)
    data, recordings = (
        prepared.data.take(rows),
        number_units(prepared.frame["recording"].iloc[rows]),
    )
    if prepared.settings.by == "pulse":
        recordings = np.arange(len(rows))
    units = number_units(data.units[np.unique(recordings, return_index=True)[1]])
    weights = verdict_weights(data.with_units(recordings), prepared.settings.balance)
    for some in (data, data.select(free)):
        votes = np.tile(np.bincount(data.y).astype(np.float64), (len(rows), 1))
        if some.columns:
            votes = grow_forest(bin_columns(some), _TREES, seed).votes
        shares = weights * votes / np.maximum(votes.sum(axis=1, keepdims=True), 1e-9)
        right.append(np.bincount(units, verdicts(data.y, shares, recordings)) / np.bincount(units))
    gains = right[0] - right[1]
    if gains.mean() <= max(_LEAST_GAIN, _STANDARD_ERRORS * gains.std() / np.sqrt(len(gains))):
        return None
    message = Text(
        "Amplitude clearly helps: a forest scores {best:.1%} with it, and {free:.1%} without. A "
        "model that uses it holds only for this sensor and gain, and gives no verdict on "
        "recordings at another level. This one choice was made on all rows, test rows included.",
        best=right[0].mean(),
        free=right[1].mean(),
    )
    return Finding("uses_amplitude", message, serious=True)


def level_of(pulses: pd.DataFrame) -> float:
    """What shows a recording's gain: its noise, or for a list its typical peak."""
    peaks = pulses["peak_voltage"]
    noise = peaks / pulses.get("signal_to_noise", np.nan)
    return float((noise if noise.notna().any() else peaks).median())


def level_ranges(levels: pd.Series, labels: pd.Series) -> dict[str, tuple[float, float]]:
    """The levels at which each class was recorded."""
    ranges = {}
    for label, own in levels[levels > 0].groupby(labels.astype(str)):
        leeway = min(1 + _LEEWAY_OF_ONE / len(own), _MOST_LEEWAY)
        ranges[str(label)] = float(f"{own.min() / leeway:.3g}"), float(f"{own.max() * leeway:.3g}")
    return ranges
