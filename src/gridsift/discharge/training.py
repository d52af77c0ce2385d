"""What a study must know of a table of pulses, to learn the discharges and nothing else."""

from collections import defaultdict

import numpy as np
import pandas as pd

from gridsift.core.errors import InputError
from gridsift.core.findings import Finding
from gridsift.core.language import Text, listing, sentences
from gridsift.core.types import Ints
from gridsift.discharge.columns import FLAGS
from gridsift.model.extraction import Extraction

_PLACE = Text("it is the pulse's place in its record")
_HOW_RECORDED = Text("it describes the measurement, not the discharge")
_CLUSTER = Text("it was computed from all recordings together")
_RELATIVE = Text("the phase is relative or unknown: it needs a voltage channel in every recording")
_NO_CHARGE = Text("the charge is unknown without --impedance")
_FINGERPRINT = (
    *("peak_voltage", "rms", "kurtosis", "T", "W"),
    *("record_rms", "record_kurtosis", "peak_voltage_median", "phase_concentration", "half_share"),
)
_ENOUGH_RECORDINGS = 5  # one for each fold
RATE_TOLERANCE = 0.01  # rates that are read from rounded times differ by less


def holds_pulses(frame: pd.DataFrame) -> bool:
    """Whether ``gridsift pulses`` wrote this table."""
    return {"recording", "phase_reference"} <= set(frame.columns) and not frame.empty


def never_features(frame: pd.DataFrame) -> dict[str, Text]:
    """The columns that would let a model recognize a recording in place of a defect."""
    reasons = dict.fromkeys(("pd_location", "time", "segment"), _PLACE)
    reasons |= dict.fromkeys(("phase_reference", "signal_to_noise", "count", *FLAGS), _HOW_RECORDED)
    reasons["cluster"] = _CLUSTER
    references = frame.get("phase_reference", pd.Series()).astype(str).str.strip().str.lower()
    if not references.eq("voltage").all():
        reasons["phase_angle"] = _RELATIVE
    if "pC" in frame and frame["pC"].isna().all():
        reasons["pC"] = _NO_CHARGE
    return {name: why for name, why in reasons.items() if name in frame}


def recording_units(frame: pd.DataFrame) -> tuple[Ints, list[Finding]]:
    """Number the recordings. Those with the same pulses are one, however each file was saved."""
    numbers, names = pd.factorize(frame["recording"], use_na_sentinel=False)
    shape = frame[[name for name in _FINGERPRINT if name in frame]].select_dtypes("number")
    if shape.shape[1] < 2:
        return numbers, []
    copies: dict[tuple[object, ...], list[int]] = defaultdict(list)
    groups = shape.groupby(numbers)
    all_means = groups.mean().to_numpy(np.float64, na_value=np.nan)
    for number, (size, means) in enumerate(zip(groups.size(), all_means, strict=True)):
        blank = not (np.abs(means) > 0).any()  # empty lists are no copies
        copies[(number,) if blank else (size, *(f"{mean:.5g}" for mean in means))].append(number)
    units = np.empty(len(names), np.int64)
    for unit, members in enumerate(copies.values()):
        units[members] = unit
    labels = frame.groupby(numbers)["class"].first() if "class" in frame else None
    repeated = [members for members in copies.values() if len(members) > 1]
    mixed = [m for m in repeated if labels is not None and labels[m].nunique() > 1]

    def named(groups: list[list[int]]) -> Text:
        return listing((" = ".join(map(str, names[group])) for group in groups), 3)

    findings = [_repeated(len(names) - len(copies), named(repeated))] if repeated else []
    return units[numbers], findings + ([_under_two_classes(named(mixed))] if mixed else [])


def check_classes(frame: pd.DataFrame, units: Ints, source: Text) -> list[Finding]:
    """Say plainly where there are too few recordings to validate."""
    counts = pd.Series(units).groupby(frame["class"].to_numpy()).nunique()
    if len(counts) < 2 or pd.Series(units)[frame["class"].notna().to_numpy()].nunique() < 2:
        raise InputError(
            "{source} needs different recordings with pulses in at least two classes, and has "
            "{classes}. Put each class's recordings in a sub-folder.",
            source=source,
            classes=listing(counts.index) if len(counts) else Text("none"),
        )
    shared = frame.groupby("recording")["class"].nunique().max() > 1
    if counts.max() < 2 and not shared:
        raise InputError(
            "{source} has too few recordings to validate: only one of each class. Pulses of one "
            "recording are alike, so a test needs another.\n"
            "Record each class at least twice, and better {n} times or more.",
            source=source,
            n=_ENOUGH_RECORDINGS,
        )
    if (few := counts[counts < _ENOUGH_RECORDINGS]).empty:
        return []
    listed = listing((f"{label} ({count})" for label, count in few.items()), 12, quoted=False)
    message = sentences(
        Text("Too few recordings to validate well: {counts}.", counts=listed),
        Text("A class with one recording cannot be validated at all.") if few.min() < 2 else None,
        Text("The score is rough until each class has {n} or more.", n=_ENOUGH_RECORDINGS),
    )
    return [Finding("few_recordings", message, serious=True)]


def mixed_rates(extraction: Extraction) -> list[Finding]:
    rates = extraction.sample_rates
    if not rates or max(rates) < (1 + RATE_TOLERANCE) * min(rates):
        return []
    message = Text(
        "The recordings have different sample rates ({listed} Hz). A pulse's shape depends on the "
        "rate, so a model may tell the rates apart and not the classes. Record all at one rate.",
        listed=listing((f"{rate:.6g}" for rate in rates), quoted=False),
    )
    return [Finding("mixed_rates", message, serious=True)]


def _repeated(extra: int, named: Text) -> Finding:
    message = Text(
        "Some files ({extra}) repeat others: {named}. Repeats count as one recording, and share a "
        "fold.",
        extra=extra,
        named=named,
    )
    return Finding("repeated_recordings", message)


def _under_two_classes(named: Text) -> Finding:
    message = Text(
        "The same recording lies under different classes: {named}. Remove the wrong copy.",
        named=named,
    )
    return Finding("conflicting_recordings", message, serious=True)
