"""Pulse lists, and the matrices of phase-resolved patterns.

A PRPD matrix counts pulses by amplitude (rows) and phase (columns). A PRPS matrix has a row for
each cycle, and holds the amplitude at each phase.
"""

import re
from collections.abc import Sequence
from pathlib import PurePath
from typing import Literal
from unicodedata import normalize

import numpy as np

from gridsift.core.errors import InputError
from gridsift.core.findings import Finding
from gridsift.core.language import Text
from gridsift.core.types import Floats
from gridsift.discharge.pulse_list import PulseList
from gridsift.discharge.readers.units import SECONDS, VOLTS, is_number, key
from gridsift.discharge.recording import Samples
from gridsift.model.extraction import PulseSettings

FEWEST_PHASES = 12  # windows of 30°; a narrower table is a scope's channels
_MOST_CELLS = 2**24  # a larger array is a waveform, and stays on the disk
_SPARSE = 0.2  # of the cells: a waveform seldom sits at its very lowest value so often
_ROLES = {
    "phase": r"(pd|pulse)?(phase(angle|position)?|angle|phi|φ|θ)"
    r"|(放电|工频|脉冲)?(相位角?|相角|角度)",
    "amplitude": r"(pd|pulse|peak|apparent|discharge)?(amp|ampl|amplitude|mag|magnitude|charge|peak"
    r"|height|level|q|qiec)|(视在|局放|脉冲)?(放电)?(幅值|幅度|峰值|放电量|电荷量?|强度)",
    "count": r"(pd|pulse)?(counts?|hits|pulses)|n|(放电|脉冲)?(次数|个数|计数|数量|频次)|脉冲数",
    "time": r"t|time(stamp)?|时间|时刻",
}
_DEGREES = {"": 1.0, "°": 1.0, "deg": 1.0, "degree": 1.0, "degrees": 1.0, "度": 1.0}
_DEGREES |= dict.fromkeys(("rad", "radians", "弧度"), 180 / np.pi)
_LINEAR = {unit: (scale, "V") for unit, scale in VOLTS.items()}
_LINEAR |= {"pc": (1.0, "pC"), "nc": (1e3, "pC"), "c": (1e12, "pC"), "%": (1.0, "%")}
_DECIBELS = {"db": (1.0, ""), "dbv": (1.0, "V"), "dbmv": (1e-3, "V"), "dbuv": (1e-6, "V")}
_DECIBELS |= {"dbμv": (1e-6, "V"), "dbm": (0.05**0.5, "V")}  # a milliwatt in 50 ohms
_UNITS = "|".join(filter(None, [*_DEGREES, *_LINEAR, *_DECIBELS, *SECONDS]))
_LABEL = re.compile(rf"(.+?)\s*(?:[(\[]\s*(.*?)\s*[)\]]|[_/ ]({_UNITS})|(°))?")


def list_roles(labels: Sequence[str]) -> dict[str, tuple[int, str]]:
    """The place and the unit of each column of a pulse list; nothing if the names are no list's."""
    roles: dict[str, tuple[int, str]] = {}
    for place, label in enumerate(labels):
        if (
            label
            and not is_number(label)
            and (parts := _LABEL.fullmatch(normalize("NFKC", label).strip().casefold()))
        ):
            for role, names in _ROLES.items():
                if re.fullmatch(names, key(parts[1])):
                    roles.setdefault(role, (place, parts[2] or parts[3] or parts[4] or ""))
    is_list = {"phase", "amplitude"} <= set(roles) and roles["phase"][1] in _DEGREES
    return roles if is_list else {}


def as_list(columns: Sequence[Samples], labels: Sequence[str], source: str) -> PulseList | None:
    if not (roles := list_roles(labels)):
        return None
    cells = {role: np.asarray(columns[place], np.float64) for role, (place, _) in roles.items()}
    if len({len(values) for values in cells.values()}) > 1:
        return None
    degrees = cells["phase"] * _DEGREES[roles["phase"][1]]
    widest = np.abs(degrees).max(initial=0)
    if not roles["phase"][1] and len(degrees) > FEWEST_PHASES and widest <= 2 * np.pi:
        raise InputError(
            "{source}: the phase never passes 6.3, so it may not be in degrees. Name its unit, as "
            "in 'Phase (rad)', or for a waveform give --channel.",
            source=source,
        )
    counts = cells.get("count")
    finite = all(np.isfinite(values).all() for values in cells.values())
    if not finite or widest > 720 or (counts is not None and (counts < 0).any()):
        raise InputError(
            "{source} is a pulse list, but has a phase, an amplitude or a count that cannot be. "
            "Mend it, or save it again.",
            source=source,
        )
    times = (
        cells["time"] * SECONDS.get(roles["time"][1] or "s", np.nan) if "time" in cells else None
    )
    amplitudes, unit, findings = _linear(cells["amplitude"], roles["amplitude"][1])
    times = times if times is not None and np.isfinite(times).all() else None
    return PulseList(degrees, amplitudes, unit, times, counts, (_LIST, *findings))


def as_pattern(
    matrix: Samples,
    labels: Sequence[str],
    source: str,
    given: PulseSettings,
    stored: PulseSettings,
) -> PulseList | None:
    """Read a matrix with no sample rate of its own as a pattern, unless it is a waveform."""
    kind = given.pattern or stored.pattern
    if kind == "waveform" or min(matrix.shape) < 2 or matrix.shape[1] < FEWEST_PHASES:
        return None
    if matrix.size > _MOST_CELLS or not np.isfinite(matrix).all():
        return None
    cells, degrees, axis = _without_axes(np.asarray(matrix, np.float64), labels)
    if kind is None:
        one_sided = cells.min() >= 0 or cells.max() <= 0
        sparse = np.mean(cells == cells.min()) > _SPARSE or np.mean(cells == 0) > _SPARSE
        if one_sided and (named := pattern_in_name(source)):
            kind = named
        elif ((one_sided or sparse) and not (given.rate or stored.rate)) or (one_sided and sparse):
            raise InputError(
                "{source} is a matrix that may hold counts, amplitudes or samples. Give --pattern "
                "prpd or --pattern prps, or --pattern waveform with --rate.",
                source=source,
            )
        else:
            return None
    corner = _LABEL.fullmatch(normalize("NFKC", labels[0]).casefold()) if labels else None
    unit = (corner[2] or corner[3] or "") if corner else ""
    if kind == "prps":
        return _from_prps(cells, degrees, unit, given.mains or stored.mains)
    if cells.min() < 0:
        raise InputError(
            "{source} has negative numbers, so it holds no counts. Check --pattern.", source=source
        )
    if axis is None:
        axis, unit = (np.arange(len(cells)) + 0.5) * 100 / len(cells), "%"
    rows, columns = np.nonzero(cells)
    amplitudes, unit, findings = _linear(axis[rows], unit)
    note = _PRPD_IN_PERCENT if unit == "%" else _PRPD
    return PulseList(
        degrees[columns], amplitudes, unit, None, cells[rows, columns], (note, *findings)
    )


def pattern_in_name(source: str) -> Literal["prpd", "prps"] | None:
    name = PurePath(source).name.lower()
    return None if ("prpd" in name) == ("prps" in name) else "prpd" if "prpd" in name else "prps"


def _from_prps(cells: Floats, degrees: Floats, unit: str, mains: float | None) -> PulseList:
    """A window without a pulse holds zero, or the instrument's floor."""
    empty = cells == 0
    if (cells.min() > 0 or cells.max() <= 0) and np.mean(cells == cells.min()) > _SPARSE:
        empty |= cells == cells.min()
    rows, columns = np.nonzero(~empty)
    values = cells[rows, columns]
    in_decibels = len(values) and values.max() < -1 and values.min() >= -150  # as UHF levels are
    amplitudes, unit, findings = _linear(values, unit or ("db" if in_decibels else ""))
    times = (rows + degrees[columns] / 360) / mains if mains else None
    return PulseList(degrees[columns], amplitudes, unit, times, None, (_PRPS, *findings))


def _without_axes(matrix: Floats, labels: Sequence[str]) -> tuple[Floats, Floats, Floats | None]:
    """The cells, each column's phase, and the rows' own labels if the first column has them."""
    if labels and _is_scale(matrix[:, 0]) and re.match(_ROLES["phase"], key(labels[0])):
        heads = [re.search(r"-?[\d.]+", label) for label in labels[1:]]  # phase runs down the rows
        levels = np.array([float(head[0]) for head in heads if head])
        return matrix[:, 1:].T, matrix[:, 0], levels if len(levels) == len(heads) else None
    top, axis = None, None
    if _is_scale(matrix[0, 1:]):
        top, matrix = matrix[0], matrix[1:]
    if _is_scale(matrix[:, 0]):
        axis, matrix = matrix[:, 0], matrix[:, 1:]
    phases = matrix.shape[1]
    if top is not None and 300 <= np.ptp(top[-phases:]) <= 360:
        return matrix, top[-phases:], axis
    return matrix, (np.arange(phases) + 0.5) * 360 / phases, axis


def _is_scale(values: Floats) -> bool:
    """Whether values go one way in equal steps, but for rounding."""
    steps = np.diff(values)
    return len(steps) > 2 and bool((np.abs(steps - steps.mean()) < 0.3 * abs(steps.mean())).all())


def _linear(values: Floats, unit: str) -> tuple[Floats, str, tuple[Finding, ...]]:
    """Amplitudes in which a gain is a factor, and their unit."""
    if unit in _DECIBELS:
        reference, name = _DECIBELS[unit]
        return reference * 10 ** (values / 20), name, (_FROM_DECIBELS,)
    scale, name = _LINEAR.get(unit, (1.0, ""))
    return values * scale, name, ()


_LIST = Finding("pulse_list", Text("Read as a pulse list, which has no pulse shapes."))
_PRPS = Finding("prps", Text("Read as a PRPS matrix: a row for each cycle, from 0° to 360°."))
_PRPD = Finding("prpd", Text("Read as a PRPD matrix of counts, by amplitude and phase."))
_PRPD_IN_PERCENT = Finding(
    "prpd",
    Text(
        "Read as a PRPD matrix of counts: rows are amplitudes in % of full scale, columns phases."
    ),
)
_FROM_DECIBELS = Finding("decibels", Text("Amplitudes in decibels are converted to linear ones."))
