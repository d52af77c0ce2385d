"""Reading recordings: a reader finds a file's channels, and then one of them is chosen."""

from collections.abc import Callable
from pathlib import Path

import numpy as np

from gridsift.core.errors import InputError
from gridsift.core.language import Text
from gridsift.discharge.pulse_list import PulseList
from gridsift.discharge.readers import arrays, isf, tdms, vendors
from gridsift.discharge.readers.capture import Capture
from gridsift.discharge.readers.choice import choose
from gridsift.discharge.readers.formats import WORKBOOKS
from gridsift.discharge.readers.phase_resolved import as_list, as_pattern, list_roles
from gridsift.discharge.readers.text import read_text, read_workbook
from gridsift.discharge.recording import Recording
from gridsift.discharge.settings import settings_from
from gridsift.model.extraction import PulseSettings

_BINARY_READERS: dict[str, Callable[[Path, str], Capture]] = {
    ".npy": arrays.read_npy,
    ".npz": arrays.read_npz,
    ".wav": arrays.read_wav,
    ".mat": arrays.read_mat,
    ".h5": arrays.read_hdf5,
    ".hdf5": arrays.read_hdf5,
    ".tdms": tdms.read_tdms,
    ".isf": isf.read_isf,
    **dict.fromkeys([".trc", ".wfm", ".bin"], vendors.read_scope),
}


def read_recording(
    path: str | Path,
    *,
    rate: float | None = None,
    channel: str | int | None = None,
    phase_channel: str | int | None = None,
) -> Recording:
    """Read one channel of an oscilloscope's or a data logger's file.

    Parameters
    ----------
    path : str or Path
        A text export, or a ``.npy``, ``.npz``, ``.wav``, ``.mat``, ``.h5``, ``.tdms``, ``.trc``,
        ``.wfm``, ``.isf`` or ``.bin`` file.
    rate : float, optional
        Samples a second. It is needed where the file does not say.
    channel : str, optional
        The channel or variable with the pulses. By default, the first that is not the mains.
    phase_channel : str, optional
        The channel with the test voltage. By default, one that is plainly the mains sine.

    Returns
    -------
    Recording
        ``samples`` in volts, of shape (segments, samples), and ``rate`` in hertz.
    """
    names = {"channel": channel, "phase_channel": phase_channel}
    given = {option: str(name) for option, name in names.items() if name is not None}
    settings = settings_from(given | {"rate": rate})
    found = open_recording(Path(path), str(path), settings, PulseSettings())
    if isinstance(found, PulseList):
        raise InputError(
            "{path} holds pulses and no waveform. Read it with survey_pulses.", path=path
        )
    return found


def open_recording(
    path: Path, source: str, given: PulseSettings, stored: PulseSettings
) -> Recording | PulseList:
    """Read the file that messages call ``source``. ``stored`` has a model's settings."""
    with np.errstate(all="ignore"):  # damaged numbers are refused later, with their place
        found = _capture(path, source, given, stored)
        if isinstance(found, Capture) and path.suffix.lower() in _BINARY_READERS:
            found = _listed(found, source, given, stored) or found
        if isinstance(found, PulseList):
            return found
        if given.pattern in ("prpd", "prps"):
            raise InputError(
                "{source} is no matrix with a column for each phase. Drop --pattern.", source=source
            )
        return choose(found, source, given, stored)


def _listed(
    capture: Capture, source: str, given: PulseSettings, stored: PulseSettings
) -> PulseList | None:
    """The list or the pattern among a file's arrays, if they have no sample rate."""
    arrays = {n: c.samples for n, c in capture.channels.items() if not c.interval}
    names = [name.rpartition("/")[2] for name in arrays]
    if not given.channel and list_roles(names):
        return as_list([each.ravel() for each in arrays.values()], names, source)
    matrices = [a for n, a in arrays.items() if len(a) > 1 and given.channel in (None, n)]
    return as_pattern(matrices[0], (), source, given, stored) if len(matrices) == 1 else None


def _capture(
    path: Path, source: str, given: PulseSettings, stored: PulseSettings
) -> Capture | PulseList:
    if path.is_dir():
        raise InputError("{source} is a folder, not a recording. Check the path.", source=source)
    if not path.is_file():
        raise InputError("{path} does not exist. Check the path.", path=source)
    if path.stat().st_size == 0:
        raise InputError("{source} is empty. Save the recording again.", source=source)
    if path.suffix.lower() in WORKBOOKS:
        return read_workbook(path, source, given, stored)
    if (reader := _BINARY_READERS.get(path.suffix.lower())) is None:
        return read_text(path, source, given, stored)
    try:
        return reader(path, source)
    except (InputError, PermissionError):
        raise
    except Exception as error:  # other people's parsers raise errors of every kind
        reason = " ".join(str(error).replace(str(path), path.name).split())[:100]
        cause = Text("it is cut short") if type(error) is EOFError else reason
        raise InputError(
            "{source} is damaged, or is no {suffix} recording that gridsift knows ({reason}). Save "
            "it again, or export it as CSV.",
            source=source,
            suffix=path.suffix,
            reason=cause or type(error).__name__,
        ) from None
