"""From a study to its check on new rows, a corrected rule, and the files that are handed on."""

import json
from pathlib import Path
from types import SimpleNamespace

import msgspec
import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy.stats import ks_2samp
from sklearn import metrics
from statsmodels.stats.proportion import confint_proportions_2indep, proportion_confint

from gridsift import InputError, evaluate, load_model, read_table, run_study
from gridsift.files.workbook import Worksheet
from gridsift.model.promise import Sketch
from gridsift.study.details import other_columns
from gridsift.study.settings import Settings

QUICK = {"trees": 20, "folds": 2, "n_jobs": 1}


def gases(seed, n=400, arcing_from=6):
    generator = np.random.default_rng(seed)
    table = pd.DataFrame(generator.uniform(0, 10, (n, 3)).round(2), columns=["H2", "C2H2", "CO"])
    seen = table + generator.normal(0, 0.5, table.shape)
    fault = np.select([seen["C2H2"] > arcing_from, seen["H2"] > 7], ["arc", "corona"], "normal")
    return table.assign(today=np.where(table["C2H2"] > 5, "arc", "Normal"), fault=fault)


@pytest.fixture(scope="module")
def study():
    return run_study(gases(0), compare="today", weight={"corona": 8}, model="c45", **QUICK)


@pytest.fixture(scope="module")
def saved(study, tmp_path_factory):
    return study.save(tmp_path_factory.mktemp("study") / "out")


def test_a_studys_figures_follow_from_its_predictions(study, saved):
    rows, numbers = read_table(saved / "predictions.csv"), study.to_dict()
    assert list(rows) == ["row", "fold", "actual", "prediction", "probability"]
    assert rows["actual"].tolist() == gases(0)["fault"][rows["row"]].tolist()
    pair, right = (rows["actual"], rows["prediction"]), rows["actual"] == rows["prediction"]
    assert numbers["scores"]["c45"]["accuracy"] == pytest.approx(right.mean())
    by_fold = right.groupby(rows["fold"]).mean().tolist()
    assert [fold["accuracy"] for fold in numbers["folds"]] == pytest.approx(by_fold)
    assert numbers["agreement"]["kappa"] == pytest.approx(metrics.cohen_kappa_score(*pair))
    assert numbers["agreement"]["f1"] == pytest.approx(metrics.f1_score(*pair, average=None))
    assert numbers["agreement"]["macro_auc"] > 0.85
    assert list(numbers["selector_sizes"]) == ["l1", "sequential", "forest"]
    assert all(r[1]["accuracy"] > r[0]["accuracy"] for r in numbers["selector_sizes"].values())
    scores = pd.read_excel(saved / "tables.xlsx", "Scores", index_col=0, engine="openpyxl")
    assert scores.loc["C4.5 tree (saved)", "Accuracy"] == pytest.approx(right.mean())
    assert "C2H2 ≤" in (saved / "figures" / "tree.svg").read_text(encoding="utf-8")


def test_a_compared_column_is_scored_and_is_no_feature(study):
    (method,), table = study.result.compared, gases(0)
    assert method.accuracy == (table["today"].str.lower() == table["fault"]).mean()
    assert method.p_value < 0.01
    assert "today" not in study.rankings["forest"]
    assert "the model is better" in study.summary()


def test_a_weight_buys_fewer_misses_with_more_false_alarms(study):
    weighting, k = study.result.weighting, study.model.classes.index("corona")
    assert weighting.weighted.misses[k] < weighting.unweighted.misses[k]
    assert weighting.weighted.false_alarms[k] > weighting.unweighted.false_alarms[k]
    assert study.model.weights[k] == pytest.approx(8 * study.model.weights[0])


def test_a_model_holds_on_like_rows_and_not_on_others(study):
    like, table = evaluate(study.model, gases(1)), gases(1, arcing_from=2)
    other = evaluate(study.model, table)
    assert (like.result.standing, other.result.standing) == ("holds", "fallen")
    assert evaluate(study.model, gases(1, n=8)).result.standing == "unclear"
    mixed = evaluate(study.model, pd.concat([gases(0), gases(1)]))
    assert (mixed.result.standing, like.findings) == (None, [])
    assert "learned from about 50%" in mixed.summary()

    pair, numbers = (table["fault"], study.model.predict(table)), other.to_dict()
    assert numbers["promised"]["accuracy"] == study.result.scores["c45"].accuracy
    assert numbers["confusion"] == metrics.confusion_matrix(*pair).tolist()
    assert numbers["balanced_accuracy"] == pytest.approx(metrics.balanced_accuracy_score(*pair))
    interval = proportion_confint(400 * other.accuracy, 400, method="wilson")
    assert numbers["interval"] == pytest.approx(interval, abs=1e-4)
    answers = study.model.answer(table)[0].assign(right=pair[0] == pair[1])
    counts = answers.groupby("rule")["right"].agg(["size", "sum"])
    by_id = {rule["id"]: [rule["rows"], rule["right"]] for rule in numbers["rules"] if rule["rows"]}
    assert by_id == dict(zip(counts.index, counts.to_numpy().tolist(), strict=True))
    assert numbers["rules"][0]["instead"] == "arc"


@pytest.mark.parametrize("spoiled", range(0, 60, 10))
def test_the_standing_follows_newcombes_interval(study, spoiled):
    table = gases(2, n=300)
    table.loc[: spoiled - 1, "fault"] = "unheard of"
    result = evaluate(study.model, table).result
    counts = 300 * result.accuracy, 300, 400 * result.promised.accuracy, 400
    low, high = confint_proportions_2indep(*counts, method="newcomb")
    assert result.standing == ("fallen" if high < 0 else "holds" if low > -0.1 else "unclear")
    assert result.unknown_classes == ["unheard of"] * bool(spoiled)


def test_only_a_column_that_has_moved_is_named(study):
    table = gases(1).eval("H2 = H2 + 3")
    moved, still = evaluate(study.model, table).result.columns[:2]
    assert (moved.column, moved.moved, still.moved) == ("H2", True, False)
    assert moved.gap == pytest.approx(ks_2samp(table["H2"], gases(0)["H2"]).statistic, abs=0.04)


def test_rules_are_told_that_a_compared_model_learned_from_the_rows(saved, tmp_path):
    (rules := tmp_path / "edited.txt").write_text((saved / "rules.txt").read_text("utf-8"), "utf-8")
    for seed, expected in (0, True), (1, False):
        found = evaluate(load_model(rules), gases(seed), compare=[str(saved / "model.json")])
        assert ("training_rows" in [each.kind for each in found.result.findings]) == expected


def test_a_larger_table_that_holds_all_training_rows_is_told_so(study):
    for n_training, expected in (400, True), (200, False):
        table = pd.concat([gases(0)[:n_training], gases(1, n=2000)], ignore_index=True)
        kinds = [each.kind for each in evaluate(study.model, table).result.findings]
        assert ("training_rows" in kinds) == expected


def test_one_common_reading_does_not_make_new_rows_seem_learned():
    random = np.random.default_rng(0)
    training = np.append(np.zeros(100), random.random(100))[:, None]
    new = np.append(np.zeros(180), random.random(20))[:, None]
    assert Sketch.of(training).seen(new) == (1, 21)


def test_the_checksums_of_stored_rows_never_change():
    assert Sketch.of(np.array([[1.5, np.nan], [-0.0, 7], [0, 7]])) == Sketch(
        (2046899767, 2886353767), 2 / 3
    )


def test_a_model_without_a_promise_is_scored_all_the_same(study):
    found = evaluate(msgspec.structs.replace(study.model, promise=msgspec.UNSET), gases(1))
    assert (found.to_dict()["promised"], found.result.standing) == (None, None)
    assert "promises no score" in found.summary()


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_a_rule_is_corrected_counted_and_used(gridsift, saved, lang):
    table = gases(1, arcing_from=2)
    table.rename(columns={"H2": "氢气"}).to_csv("new.csv", index=False, encoding="gbk")
    lacking = gridsift("evaluate", saved / "rules.txt", "new.csv")
    assert (lacking.exit_code, "from line" in lacking.stderr) == (2, True)
    assert "--column H2=NAME" in lacking.stderr

    rules = (saved / "rules.txt").read_text(encoding="utf-8")
    Path("mine.txt").write_text(f"IF C2H2 > 2 THEN arc\n{rules}", encoding="utf-8")
    options = "--column", "H2=氢气", "--lang", lang
    rivals = "--compare", saved / "model.json", "--compare", "today"
    assert (
        gridsift("evaluate", "mine.txt", "new.csv", *options, *rivals, "--out", "a").exit_code == 0
    )
    numbers = json.loads(Path("a/evaluation.json").read_bytes())
    old, today = numbers["compared"]
    assert old["accuracy"] == evaluate(saved / "model.json", table).accuracy
    assert numbers["accuracy"] > max(old["accuracy"], today["accuracy"]) + 0.2
    assert f'lang="{lang}' in Path("a/report.html").read_text(encoding="utf-8")

    first, arcs = load_model("a/model.json").rules()[0], table["fault"][table["C2H2"] > 2]
    assert (first.rows, first.right) == (len(arcs), (arcs == "arc").sum())
    assert (
        gridsift("predict", "a/model.json", "new.csv", *options, "--out", "p.xlsx").exit_code == 0
    )
    answers = read_table("p.xlsx")
    assert (answers["prediction"] == table["fault"]).mean() == numbers["accuracy"]
    assert answers["probability"][answers["rule"] == 1].iloc[0] == round(first.probability, 6)


def test_a_workbook_is_opened_once_and_scores_as_its_csv(saved, monkeypatch, tmp_path):
    table, model, opened = gases(1), saved / "model.json", []
    table.to_csv(tmp_path / "new.csv", index=False)
    table.to_excel(tmp_path / "new.xlsx", index=False)
    monkeypatch.setattr(
        "gridsift.files.table.Worksheet", lambda *given: opened.append(1) or Worksheet(*given)
    )
    plain, book = (
        evaluate(model, tmp_path / name, compare=[str(saved / "rules.txt"), "today"]).to_dict()
        for name in ("new.csv", "new.xlsx")
    )
    assert (book["accuracy"], book["compared"]) == (plain["accuracy"], plain["compared"])
    assert len(opened) == 1


def test_the_command_writes_a_workbook_and_the_examples(gridsift, monkeypatch):
    monkeypatch.setattr("gridsift.report.rule_workbook._MOST_ROWS", 100)
    assert gridsift("rules", "three-ratio", "--out", "mine.txt").exit_code == 0
    assert "DL/T 722" in Path("mine.txt").read_text(encoding="utf-8")
    assert gridsift("rules", "mine.txt", "--format", "excel").exit_code == 2
    assert gridsift("rules", "mine.txt", "--format", "excel", "--out", "a.xlsx").exit_code == 0
    assert openpyxl.load_workbook("a.xlsx")["Rules"]["C2"].value == "正常"


def test_grades_cut_a_numeric_target_in_a_study_and_in_its_check(gridsift):
    table = gases(0, n=260).drop(columns=["today", "fault"]).eval("index = 10 * H2")
    table.loc[0, "index"] = 30
    table.to_csv("a.csv", index=False, sep=";", decimal=",")
    assert "--grades " in gridsift("study", "a.csv").stderr
    options = "--trees", 20, "--holdout", 0.3, "--jobs", 1, "--weight", ">=85=2"
    assert gridsift("study", "a.csv", "--grades", "5,30,85", *options, "--out", "a").exit_code == 0
    grades = pd.cut(table["index"], [-1, 5, 30, 85, 101], right=False).value_counts(sort=False)
    expected = list(zip(["<5", "5~30", "30~85", ">=85"], grades, strict=True))
    assert list(json.loads(Path("a/study.json").read_bytes())["classes"].items()) == expected
    assert list(evaluate("a/model.json", "a.csv").result.classes.items()) == expected
    assert evaluate("a/rules.txt", "a.csv", grades=[5, 30, 85]).result.classes == dict(expected)


def test_compared_estimates_are_cut_into_the_same_grades():
    table = gases(0).drop(columns=["today", "fault"]).eval("index = 10 * H2").eval("guess = index")
    found = run_study(table, target="index", grades=[30, 60], compare="guess", **QUICK)
    checked = evaluate(found.model, table, compare=["guess"])
    assert found.result.compared[0].accuracy == checked.result.compared[0].accuracy == 1


def test_weights_of_one_do_not_contradict_balance():
    assert Settings.checked(balance=True, weight={"arc": 1.0}) == Settings.checked(balance=True)


def test_the_answers_of_predict_are_not_taken_for_the_truth(study):
    table = gases(1).rename(columns={"fault": "found"})
    answered = table.join(study.model.answer(table)[0])
    assert (
        evaluate(study.model, answered).result.accuracy
        == evaluate(study.model, table).result.accuracy
    )


def test_a_network_on_components_has_all_columns_and_the_layers_asked_for():
    table = gases(0).drop(columns="today")
    found = run_study(table, model="network", pca=2, hidden=(6, 4), holdout=0.3, trees=20, n_jobs=1)
    layers = found.model.classifier.layers
    assert sorted(found.model.column_names) == ["C2H2", "CO", "H2"]
    assert [len(layer.biases) for layer in layers] == [6, 4, 3]
    assert np.linalg.matrix_rank(layers[0].weights, 1e-6) == found.result.pca.kept == 2


def test_a_holdout_names_the_columns_in_which_the_two_models_differ():
    prepared = SimpleNamespace(settings=SimpleNamespace(holdout=0.3), names=["a", "b", "c"])
    held_out = SimpleNamespace(folds=[SimpleNamespace(columns=(0, 1))])
    (finding,) = other_columns(prepared, held_out, (1, 2))
    assert "Only the tested one has: 'a'. Only the saved one has: 'c'." in finding.message.en
    assert other_columns(prepared, held_out, (1, 0)) == []


@pytest.mark.parametrize(
    ("options", "cure"),
    [
        ({"weight": {"arcs": 2}}, "The classes are 'arc'"),
        ({"weight": {"arc": 0}}, "--weight arc=0: a weight must lie between"),
        ({"weight": {"arc": 2}, "balance": True}, "not both"),
        ({"grades": [5, 3]}, "must rise"),
        ({"grades": [5]}, "must hold numbers"),
        ({"compare": "nothing"}, "is no file, and no column"),
        ({"compare": "three-ratio"}, "Rename the columns"),
        ({"compare": "fault"}, "no other part"),
        ({"model": "network", "pca": 2, "max_columns": 2}, "all usable columns"),
    ],
)
def test_a_wrong_option_is_refused_before_the_study(options, cure):
    with pytest.raises(InputError, match=cure):
        run_study(gases(0), **options)


def test_a_column_of_other_things_is_no_target(study):
    with pytest.raises(InputError, match="has none of the model's classes"):
        evaluate(study.model, gases(1), "CO")


def test_a_folder_of_recordings_is_scored_by_pulse_and_by_recording(tmp_path):
    for label, height in (("big", 1.0), ("small", 0.2)):
        (tmp_path / "data" / label).mkdir(parents=True)
        for seed in range(2):
            signal = np.random.default_rng(seed).normal(0, 0.005, 20_000)
            for start in range(1000, 19_000, 2000):
                signal[start : start + 60] += height * np.exp(-np.arange(60) / 10)
            np.save(tmp_path / "data" / label / f"{seed}.npy", signal)
    (tmp_path / "rules.txt").write_text("IF peak_voltage > 0.5 THEN big\nELSE small")
    found = evaluate(tmp_path / "rules.txt", tmp_path / "data", recording={"rate": 1e6}, n_jobs=1)
    assert (found.result.rows, found.accuracy, found.result.verdict_accuracy) == (36, 1, 1)
    assert found.result.interval[0] < 0.6  # four recordings are little evidence
