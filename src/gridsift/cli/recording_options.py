"""The options of every command that reads recordings."""

from __future__ import annotations

import math
import re
from functools import wraps
from typing import Any

import click

from gridsift.cli.options import Command, options

_PREFIXES = {"p": -12, "n": -9, "u": -6, "µ": -6, "μ": -6, "m": -3, "k": 3, "K": 3, "M": 6, "G": 9}


class Quantity(click.ParamType[float]):
    """A positive number, with or without a prefix and a unit: ``250e6``, ``250M``, ``2us``."""

    def __init__(self, name: str, units: str, example: str, *, zero: bool = False) -> None:
        self.name, self.example, self.zero = name, example, zero
        prefixes = "".join(_PREFIXES).replace("m", "" if name == "hz" else "m")  # 250m is no rate
        self.form = re.compile(rf"([\d.]+(?:[eE][+-]?\d+)?)\s*([{prefixes}]?)(?i:{units})?")

    def convert(
        self, value: Any, param: click.Parameter | None, ctx: click.Context | None
    ) -> float:
        match = self.form.fullmatch(str(value).strip())
        try:
            number = float(match[1]) if match else math.nan
        except ValueError:
            number = math.nan
        if not match or not 0 <= number < math.inf or (number == 0 and not self.zero):
            self.fail(f"'{value}' is not a positive number such as {self.example}.", param, ctx)
        return float(f"{number * 10.0 ** _PREFIXES.get(match[2], 0):.15g}")


_HERTZ = "hz|s/s|sa/s|sps"
_OPTIONS: dict[str, dict[str, Any]] = {
    "rate": {
        "type": Quantity("hz", _HERTZ, "250e6 or 250M"),
        "help": "Samples a second, for files that do not say.",
    },
    "channel": {"metavar": "NAME", "help": "The channel or variable that holds the pulses."},
    "phase_channel": {"metavar": "NAME", "help": "The channel that holds the test voltage."},
    "mains": {
        "type": Quantity("hz", _HERTZ, "50"),
        "help": "The mains frequency: without a voltage channel it gives a relative phase.",
    },
    "impedance": {
        "type": Quantity("ohm", "ohms?|Ω", "50"),
        "help": "The sensor's volts per ampere: it gives the charge.",
    },
    "sigmas": {
        "type": Quantity("n", "", "6"),
        "help": "The detection level, in multiples of the noise.  [default: 6]",
    },
    "level": {
        "type": Quantity("volts", "v", "0.02 or 20mV"),
        "help": "The detection level in volts, in place of --sigmas.",
    },
    "hold": {
        "type": Quantity("seconds", "s", "2e-6 or 2us", zero=True),
        "help": "Crossings closer than this are one pulse.  [default: follows the ringing]",
    },
    "window": {
        "type": click.Choice(["event", "segment"]),
        "help": "Measure each pulse until its ringing ends, or over its whole segment.  "
        "[default: event]",
    },
    "band": {
        "type": Quantity("hz", _HERTZ, "1M", zero=True),
        "nargs": 2,
        "metavar": "LOW HIGH",
        "help": "Keep only this band, in hertz. LOW may be 0.",
    },
    "notch": {
        "type": Quantity("hz", _HERTZ, "1.5M"),
        "multiple": True,
        "help": "Remove this frequency, such as a radio station's.",
    },
}


def recording_options(command: Command) -> Command:
    """Add the options of ``pulses``; the command gets ``recording``, a dict of those given."""

    @options(*(click.option(f"--{key.replace('_', '-')}", **how) for key, how in _OPTIONS.items()))
    @wraps(command)
    def run(**arguments: Any) -> None:
        given = {key: arguments.pop(key) for key in _OPTIONS}
        command(recording={k: v for k, v in given.items() if v not in (None, ())}, **arguments)

    return run
