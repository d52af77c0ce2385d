"""Which files are recordings, by their names."""

from pathlib import Path

TEXT = (".csv", ".txt", ".tsv", ".dat", ".asc", ".prn", ".lvm")
BINARY = (".npy", ".npz", ".wav", ".mat", ".h5", ".hdf5", ".tdms", ".trc", ".wfm", ".isf", ".bin")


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
