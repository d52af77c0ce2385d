import io
import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

import gridsift as gs
from gridsift.discharge.diagnosis import diagnose
from gridsift.discharge.intake import folder_intake, with_pulse_roles
from gridsift.discharge.readers.formats import is_recording
from gridsift.study.intake import Intake
from gridsift.study.settings import Settings
from tests.discharge.folders import QUICK, write_folder, write_text
from tests.shared import SHARED, needs_shared

REAL = SHARED / "data" / "recordings"


def kinds(found):
    return {finding.kind for finding in found.findings}


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    """Trained on files that say their rate, with the phase among its columns."""
    folder = tmp_path_factory.mktemp("train")
    for kind in ("corona", "internal"):
        for n in range(3):
            write_text(folder / kind / f"{n}.csv", kind, seed=n)
    options = {"model": "c45", "trees": 30, "folds": 3, "max_columns": 3, "n_jobs": 1}
    return gs.run_study(folder, pin=["phase_angle"], **options).model


def test_a_folder_and_its_table_are_studied_alike(gridsift):
    write_folder("d")
    options = "--rate", 1e6, "--mains", 50, "--sigmas", 7
    gridsift("pulses", "d", *options, "--out", "p")
    assert gridsift("study", "d", *options, *QUICK, "--out", "a").exit_code == 0
    assert gridsift("study", "p/pulses.csv", *QUICK, "--out", "b").exit_code == 0
    a, b = (json.loads(Path(name, "study.json").read_bytes()) for name in "ab")
    assert (a["group"], a["scores"]) == ("recording", b["scores"])
    assert Path("a/model.json").read_bytes() == Path("b/model.json").read_bytes()
    left_out = {column["name"] for column in b["columns"] if column["left_out"]}
    assert left_out >= {"pd_location", "time", "phase_angle", "cluster", "signal_to_noise"}

    ran = gridsift("predict", "a/model.json", "d/corona/0.npy", "d/internal/1.npy")
    answers = pd.read_csv(io.StringIO(ran.stdout))
    assert answers.groupby("recording")["verdict"].first().tolist() == ["corona", "internal"]
    assert len(answers) == pd.read_csv("p/pulses.csv")["recording"].isin(answers["recording"]).sum()
    assert "internal/1.npy: verdict internal" in ran.stderr
    assert "the model's --rate 1e+06 is used" in ran.stderr


def test_repeated_files_are_one_unit_however_they_are_saved(tmp_path):
    folder = write_folder(tmp_path / "d")
    np.savetxt(folder / "corona/again.txt", np.load(folder / "corona/0.npy"))
    found = folder_intake(folder, {"rate": 1e6}, 1)
    units = pd.Series(found.units).groupby(found.frame["recording"]).first()
    assert (units["corona/0.npy"], units.nunique()) == (units["corona/again.txt"], 6)
    assert kinds(found) >= {"repeated_recordings", "few_recordings"}
    shutil.copy(folder / "corona/1.npy", folder / "internal/strayed.npy")
    assert "conflicting_recordings" in kinds(folder_intake(folder, {"rate": 1e6}, 1))


@pytest.mark.parametrize("gains", [(1, 1, 1), (0.7, 1.2, 1.5)])
@pytest.mark.parametrize("by", ["recording", "pulse"])
def test_near_copies_share_a_unit_and_independent_recordings_do_not(tmp_path, by, gains):
    folder, random = write_folder(tmp_path / "d", each=22), np.random.default_rng(0)

    def intake(**settings):
        return folder_intake(folder, {"rate": 1e6}, 1, settings=Settings(by=by, **settings))

    assert len(set(intake().units)) == 44
    for file in sorted(folder.glob("*/*.npy")):
        volts = np.load(file)
        for k, gain in enumerate(gains):
            noise = random.normal(0, np.median(np.abs(volts)) / 20, len(volts))
            np.save(file.with_stem(f"{file.stem}-{k}"), gain * (volts + noise))
    found = intake()
    originals = found.frame["recording"].str.replace(r"-\d", "", regex=True)
    units_of_each = pd.Series(found.units).groupby(originals.to_numpy()).nunique()
    assert (units_of_each == 1).mean() > 0.75
    assert len(set(found.units)) >= 40
    assert "near_copies" in kinds(found)
    assert "near_copies" not in kinds(intake(group="recording"))


def test_one_recording_of_each_class_cannot_be_validated(tmp_path):
    with pytest.raises(gs.InputError, match="too few recordings to validate"):
        folder_intake(write_folder(tmp_path / "d", each=1), {"rate": 1e6}, 1)
    with pytest.raises(gs.InputError, match="no sub-folders"):
        folder_intake(tmp_path / "d/corona", {"rate": 1e6}, 1)


def test_phase_is_a_feature_only_if_every_recording_has_a_voltage(tmp_path):
    for name in ("corona/0", "corona/1", "internal/0", "internal/1"):
        write_text(tmp_path / f"{name}.csv", name[:-2], seed=int(name[-1]))
    assert "phase_angle" not in folder_intake(tmp_path, {}, 1).no_features
    write_text(tmp_path / "corona/fast.csv", "corona", rate=2e6)
    plain = pd.read_csv(tmp_path / "corona/fast.csv").drop(columns="CH1")
    plain.to_csv(tmp_path / "corona/fast.csv", index=False)
    found = folder_intake(tmp_path, {"mains": 50}, 1)
    assert ("phase_angle" in found.no_features, "mixed_rates" in kinds(found)) == (True, True)


def test_other_tables_with_these_feature_names_are_ordinary():
    assert (
        with_pulse_roles(Intake(pd.DataFrame({"pd_location": [1], "recording": [1]}))).units is None
    )


def test_a_diagnosis_has_a_verdict_for_each_recording(model, tmp_path):
    write_text(tmp_path / "a.csv", "internal")
    write_text(tmp_path / "fast.csv", "corona", rate=2e6)
    (tmp_path / "calm.csv").write_text("dt=1e-6\n" + "0\n" * 99, encoding="utf-8")
    (tmp_path / "empty.csv").touch()
    found = diagnose(model, [tmp_path], n_jobs=1)
    verdicts = found.verdicts.set_index("recording")
    assert verdicts["verdict"][["a.csv", "calm.csv"]].tolist() == ["internal", None]
    own = found.pulses[found.pulses["recording"] == "a.csv"]
    chances = model.predict_proba(own).mean(axis=0) * model.weights_in_a_verdict
    assert verdicts["probability"]["a.csv"] == pytest.approx(chances[1] / chances.sum())
    (warning,) = (finding for finding in found.findings if finding.kind == "sample_rate")
    assert "'fast.csv' (2e+06 Hz) differs from that of training (1e+06" in warning.message.en
    assert {"bad_file", "no_pulses"} <= kinds(found)
    assert diagnose(model, [tmp_path / "a.csv"], threshold=1.0).verdicts["verdict"][0] is None
    assert diagnose(model, [tmp_path / "calm.csv"]).summary().en.endswith("so no verdict")


def test_a_relative_phase_is_not_passed_off_as_the_true_one(model, tmp_path):
    file = write_folder(tmp_path / "d", ["corona"], 1) / "corona/0.npy"
    with pytest.raises(gs.InputError, match="--rate"):
        diagnose(model, [file])
    plain, relative = (diagnose(model, [file], {"rate": 1e6} | o) for o in ({}, {"mains": 50}))
    assert plain.pulses["probability"].equals(relative.pulses["probability"])
    assert "unknown_input" in kinds(relative)
    assert "other_settings" in kinds(diagnose(model, [file], {"rate": 1e6, "sigmas": 9}))


def test_stored_settings_of_format_1_stay_readable(model, tmp_path):
    file = write_folder(tmp_path / "d", ["corona"], 1) / "corona/0.npy"
    settings = {"rate": 1e6, "channel": "CH7", "level": 0.01, "band": [0, 4e5], "notch": [3e5]}
    stored = {"settings": settings, "sample_rates": [1e6], "phase_references": [], "format": 1}

    def loaded(extraction):
        whole = json.loads(model.to_json()) | {"extraction": extraction}
        (tmp_path / "model.json").write_text(json.dumps(whole), encoding="utf-8")
        return gs.load_model(tmp_path / "model.json")

    found = diagnose(loaded(stored), [file])
    expected = gs.extract_pulses(
        gs.read_recording(file, rate=1e6), level=0.01, band=(0, 4e5), notch=3e5
    )
    assert found.pulses["W"].tolist() == expected["W"].tolist() != []
    with pytest.raises(gs.InputError, match=r"extraction\.format"):
        loaded(stored | {"format": 2})


def test_a_table_of_features_is_no_recording(model, tmp_path):
    write_text(tmp_path / "scope.csv", "corona")
    table = pd.DataFrame(dict.fromkeys(model.column_names, (1.0, 2.0)))
    table.to_csv(tmp_path / "table.csv", sep=";", encoding="utf-16")
    names = "scope.csv", "table.csv", "table.xlsx", "a.TRC", "."
    assert [is_recording(tmp_path / n, model) for n in names] == [True, False, False, True, True]


@pytest.mark.parametrize("cells", [[1.5, 7.5], [1.5, 1.5]], ids=["only T", "no column"])
def test_a_plain_table_is_no_recording_whatever_its_model_needs(cells, tmp_path):
    table = pd.DataFrame({"T": cells * 5, "y": ["a", "b"] * 5})
    table.to_csv(tmp_path / "table.csv")
    assert not is_recording(tmp_path / "table.csv", gs.run_study(table, trees=5, folds=2).model)


def test_telling_them_apart_loads_nothing_heavy():
    loaded = "{'numba', 'scipy'} & set(sys.modules)"
    program = f"import sys, gridsift.discharge.readers.formats; print({loaded})"
    assert subprocess.check_output([sys.executable, "-c", program]).strip() == b"set()"


@needs_shared
def test_the_forests_verdicts_on_real_defects():
    study = gs.run_study(REAL / "gis4", recording={"rate": 1e6}, model="forest", by="pulse")
    assert study.scores["verdict_accuracy"]["forest"] >= 0.94
    assert any(f.message.en.startswith("Some files (12) repeat") for f in study.findings)
