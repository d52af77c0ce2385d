"""How pulses are extracted. Models and ``settings.json`` store this."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

import msgspec

from gridsift.common.errors import InputError, listing

Positive = Annotated[float, msgspec.Meta(gt=0, lt=1e30)]
NotNegative = Annotated[float, msgspec.Meta(ge=0, lt=1e30)]


class Settings(msgspec.Struct, frozen=True):
    """The options of ``gridsift pulses``, in hertz, ohms, volts and seconds.

    Where one is ``None``, it suits itself to each recording, or does not apply.
    """

    rate: Positive | None = None
    channel: str | None = None
    phase_channel: str | None = None
    mains: Positive | None = None
    impedance: Positive | None = None
    sigmas: Positive = 6.0
    level: Positive | None = None
    hold: NotNegative | None = None
    window: Literal["event", "segment"] = "event"
    band: tuple[NotNegative, Positive] | None = None
    notch: tuple[Positive, ...] = ()


class Extraction(msgspec.Struct, frozen=True):
    """The settings that a table of pulses was made with, and what its recordings had."""

    settings: Settings
    sample_rates: tuple[Positive, ...] = ()
    phase_references: tuple[str, ...] = ()
    format: Literal[1] = 1


def settings_from(options: Mapping[str, Any]) -> Settings:
    """Check a user's options."""
    if unknown := sorted(set(options) - set(Settings.__struct_fields__)):
        known = listing(Settings.__struct_fields__, 12)
        raise InputError(f"There is no option {listing(unknown)}. The options are {known}.")
    given = {name: value for name, value in options.items() if value is not None}
    plain = msgspec.to_builtins(given, enc_hook=lambda array: array.tolist())
    if isinstance(plain.get("notch"), int | float):
        plain["notch"] = [plain["notch"]]
    try:
        settings = msgspec.convert(plain, Settings)
    except msgspec.ValidationError as error:
        raise InputError(f"An option for recordings is wrong: {error}.") from None
    if settings.band and settings.band[0] >= settings.band[1]:
        raise InputError("--band takes the lower frequency first, and then a higher one.")
    return settings
