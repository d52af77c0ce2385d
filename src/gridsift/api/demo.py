"""The demonstration: simulated recordings and a generated grid, and both jobs run on them."""

import shutil
from dataclasses import dataclass, replace
from pathlib import Path

from gridsift.api.intakes import read_intake
from gridsift.api.study import Study, study_of
from gridsift.api.wiring import Wiring
from gridsift.core.findings import Finding
from gridsift.core.language import Language, Text
from gridsift.core.parallel import Progress
from gridsift.discharge.simulator import write_sample_recordings
from gridsift.files.csv_output import write_csv
from gridsift.grid.readers import read_grid
from gridsift.grid.recognizer import WiringRecognizer
from gridsift.grid.sample import write_sample_grid
from gridsift.study.intake import Intake
from gridsift.study.settings import Settings

SIMULATED = Text(
    "All of the demo's data is simulated. Its scores say nothing about real equipment."
)


@dataclass(frozen=True)
class Demo:
    study: Study
    wiring: Wiring


def run_demo(folder: Path, lang: Language, n_jobs: int, progress: Progress) -> Demo:
    """Write the samples and their results into a folder that is the caller's to guard."""
    model, settings = folder / "grid.CIME", Settings()
    intake = _write_table(folder / "recordings", folder / "pulses.csv", n_jobs)
    simulated = Finding("simulated", SIMULATED, serious=True)
    intake = replace(intake, findings=[*intake.findings, simulated])
    study = study_of(intake, settings, "gridsift study recordings", lang, n_jobs, progress)
    study.write(folder / "study")

    write_sample_grid(model)
    wiring = Wiring(read_grid(model), WiringRecognizer.default(), model.name, lang=lang)
    (folder / "wiring").mkdir()
    wiring.write(folder / "wiring")
    return Demo(study, wiring)


def write_sample(kind: str, folder: Path, n_jobs: int) -> None:
    """Write just the demo's ``table``, ``recordings`` or ``grid``."""
    if kind == "grid":
        write_sample_grid(folder / "grid.CIME")
    elif kind == "recordings":
        write_sample_recordings(folder / "recordings")
    else:
        _write_table(folder / "recordings", folder / "pulses.csv", n_jobs)
        shutil.rmtree(folder / "recordings")


def _write_table(recordings: Path, table: Path, n_jobs: int) -> Intake:
    write_sample_recordings(recordings)
    intake = read_intake(recordings, Settings(), n_jobs=n_jobs)
    write_csv(intake.frame, table)
    return intake
