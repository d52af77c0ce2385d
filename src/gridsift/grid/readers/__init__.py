"""CIM/E, CGMES and XIIDM files, read into one form."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path

from gridsift.core.errors import InputError
from gridsift.grid.bulk import no_garbage_collection
from gridsift.grid.ledger import Grid
from gridsift.grid.readers.builder import GridBuilder
from gridsift.grid.readers.cgmes import CgmesModel
from gridsift.grid.readers.cime import CimeModel
from gridsift.grid.readers.files import find_files
from gridsift.grid.readers.xiidm import read_xiidm

AnyPath = str | PathLike[str]


def read_grid(*paths: AnyPath | Iterable[AnyPath], encoding: str | None = None) -> Grid:
    """Read a node-breaker model in CIM/E, CGMES or XIIDM.

    Parameters
    ----------
    *paths : files, folders, zips, or gzip or bzip2 files. Together they form one model.
    encoding : that of CIM/E files, if it should not be detected. XML names its own.

    Returns
    -------
    The model's ledger and connections.
    """
    given = [
        Path(path)
        for group in paths
        for path in ([group] if isinstance(group, str | PathLike) else group)
    ]
    if not given:
        raise InputError("Name at least one file or folder of the grid model.")
    builder = GridBuilder()
    cime, cgmes = CimeModel(builder, encoding), CgmesModel(builder)
    with no_garbage_collection():
        for source in find_files(given, builder.findings):
            if source.format == "xiidm":
                read_xiidm(source, builder)
            else:
                (cime if source.format == "cime" else cgmes).read(source)
        cime.finish()
        cgmes.finish()
        return builder.grid(", ".join(map(str, given)))
