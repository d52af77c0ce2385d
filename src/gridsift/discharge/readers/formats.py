"""Which files are recordings."""

import re
from pathlib import Path

from gridsift.core.errors import InputError
from gridsift.discharge.columns import COLUMNS, SUMMARY
from gridsift.discharge.readers.phase_resolved import list_roles, pattern_in_name
from gridsift.model.model import Model

TEXT = (".csv", ".txt", ".tsv", ".dat", ".asc", ".prn", ".lvm")
BINARY = (".npy", ".npz", ".wav", ".mat", ".h5", ".hdf5", ".tdms", ".trc", ".wfm", ".isf", ".bin")
WORKBOOKS = (".xlsx", ".xls", ".ods")
SUFFIXES = TEXT + BINARY + WORKBOOKS
_TITLE_LINES = 50  # more than stand above a table's names


def is_recording(path: Path, model: Model) -> bool:
    """Whether a model's input is a recording or a folder of them, and no table."""
    suffix = path.suffix.lower()
    if path.is_dir() or suffix in BINARY:
        return True
    of_pulses = model.extraction is not None or set(model.column_names) <= set(COLUMNS)
    of_pulses = of_pulses or is_by_recording(model)
    if of_pulses and suffix in WORKBOOKS and path.is_file():
        return _is_phase_resolved(path)
    if not of_pulses or suffix not in (*TEXT, "") or not path.is_file():
        return False
    with path.open("rb") as file:  # the names are ASCII, whatever the encoding
        head = file.read(1 << 16).replace(b"\0", b"").decode("ascii", "ignore")
    words = set(re.findall(r"\w+", head.lower()))
    # A scope's header may have such words as "T" and "rms", but not these.
    distinctive = {name for name in COLUMNS if "_" in name} | {"mainfreq", "kurtosis", "skewness"}
    distinctive -= {"phase_angle"}  # a pulse list may have it
    needed = {name.lower() for name in model.column_names}
    decisive = model.extraction is None or needed - {"t"}
    return not (words & distinctive or (decisive and needed <= words))


def _is_phase_resolved(workbook: Path) -> bool:
    """Whether its name or its headings show a matrix or a pulse list, and no table of features."""
    try:
        lines = workbook_text(workbook, str(workbook)).split("\n", _TITLE_LINES)[:_TITLE_LINES]
    except InputError:
        return False
    rows = [line.split("\t") for line in lines]
    if any(name in (*SUMMARY, "peak_voltage", "phase_reference") for row in rows for name in row):
        return False
    return bool(pattern_in_name(workbook.name)) or any(map(list_roles, rows))


def workbook_text(path: Path, source: str) -> str:
    """The only sheet with data, as if it were saved with tabs."""
    from gridsift.files.workbook import SeveralSheetsError, Worksheet

    try:
        cells = Worksheet(path.read_bytes(), source, None).body(1, (), None).cells
    except SeveralSheetsError:  # its cure, --sheet, is for tables
        raise InputError(
            "{source} has data in several sheets. Save each recording in a file of its own.",
            source=source,
        ) from None
    return str(cells.to_csv(sep="\t", header=False, index=False, lineterminator="\n"))


def is_by_recording(model: Model) -> bool:
    """Whether a model's rows are recordings. A rules file shows that only by its columns."""
    if model.extraction:
        return model.extraction.by == "recording"
    return bool(model.columns) and set(model.column_names) <= set(SUMMARY)


def companion(path: Path) -> Path | None:
    """The file that is read with this one, where it is one of a Rohde & Schwarz pair.

    ``NAME.csv`` describes ``NAME.Wfm.csv``, and ``NAME.Wfm.bin`` has the samples of ``NAME.bin``.
    """
    suffix = path.suffix.lower()
    if suffix == ".csv" and path.stem.lower().endswith(".wfm") and path.stem[:-4]:
        other = path.with_stem(path.stem[:-4])
    elif suffix == ".bin":
        other = path.with_stem(f"{path.stem}.Wfm")
    else:
        return None
    return other if other.is_file() else None
