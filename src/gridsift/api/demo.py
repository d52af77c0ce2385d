"""The demonstration: simulated recordings and a generated grid, and both jobs run on them."""

from dataclasses import dataclass
from pathlib import Path

from gridsift.api.sources import from_path
from gridsift.api.study import Study, study_origin
from gridsift.api.wiring import Wiring
from gridsift.common.messages import Finding, Language, Text
from gridsift.common.parallel import Progress
from gridsift.discharge.simulator import write_sample_recordings
from gridsift.files.csv_output import write_csv
from gridsift.grid.readers import read_grid
from gridsift.grid.recognizer import WiringRecognizer
from gridsift.grid.sample import write_sample_grid
from gridsift.study.settings import Settings

SIMULATED = Text(
    "All of the demo's data is simulated. Its scores say nothing about real equipment.",
    "演示所用数据全部为模拟数据，其得分不代表真实设备上的效果。",
)


@dataclass(frozen=True)
class Demo:
    study: Study
    wiring: Wiring


def run_demo(folder: Path, lang: Language, n_jobs: int, progress: Progress) -> Demo:
    """Write the samples and their results into a folder that is the caller's to guard."""
    recordings, model, settings = folder / "recordings", folder / "grid.CIME", Settings()
    write_sample_recordings(recordings)
    origin = from_path(recordings, settings, n_jobs=n_jobs)
    write_csv(origin.source.frame, folder / "pulses.csv")
    origin = origin.with_findings([Finding("simulated", SIMULATED, serious=True)])
    study = study_origin(origin, settings, "gridsift study recordings", lang, n_jobs, progress)
    study.write(folder / "study")

    write_sample_grid(model)
    wiring = Wiring(read_grid(model), WiringRecognizer.default(), model.name, lang=lang)
    (folder / "wiring").mkdir()
    wiring.write(folder / "wiring")
    return Demo(study, wiring)
