"""Each export is run for real, and must give the model's answer or none."""

import shutil
import sqlite3
import subprocess

import numpy as np
import pandas as pd
import pytest

from gridsift import load_model
from gridsift.data.columns import as_text, encode
from gridsift.model.exports import PROGRAMS
from gridsift.model.formulas import with_built
from tests.model.models import AWKWARD, every_kind_of_test, fault_list, fitted_model
from tests.tables import mixed_table

COMPILER = shutil.which("cc") or shutil.which("gcc")


def records(table):
    return table.astype(object).where(table.notna(), None).to_dict("records")


def run_python(source, model, table, folder):
    names = {}
    exec(source, names)
    return [names["classify"](row) for row in records(table)]


def run_sql(source, model, table, folder):
    database = sqlite3.connect(":memory:")
    table.to_sql("cases", database, index=False)
    answers = [answer for (answer,) in database.execute(f"SELECT {source} FROM cases")]
    database.close()
    return answers


def run_c(source, model, table, folder):
    if not COMPILER:
        pytest.skip("there is no C compiler")
    coded = encode(table[model.column_names], model.columns)
    rows = ",".join("{" + ",".join(map(repr, row)).upper() + "}" for row in coded.tolist())
    main = f"""
        #include <math.h>
        #include <stdio.h>
        static const double rows[][{coded.shape[1]}] = {{{rows}}};
        int main(void) {{
            for (int i = 0; i < {len(coded)}; i++) {{
                const char *answer = classify(rows[i]);
                printf("%s|", answer ? answer : "");
            }}
        }}
    """
    (folder / "rules.c").write_text(source + main, encoding="utf-8")
    flags = ["-std=c99", "-Wall", "-Wextra", "-Werror"]
    subprocess.run([COMPILER, *flags, "rules.c", "-o", "rules"], cwd=folder, check=True)
    printed = subprocess.run([folder / "rules"], capture_output=True, check=True).stdout
    return [answer or None for answer in printed.decode().split("|")[:-1]]


RUNNERS = {"python": run_python, "sql": run_sql, "sql-case": run_sql, "c": run_c}


def check(form, model, table, folder):
    given = RUNNERS[form](PROGRAMS[form](model.rules()), model, table, folder)
    answers, _ = model.answer(table)
    answered = np.array([answer is not None for answer in given])
    assert [as_text(a) for a in given if a is not None] == [
        as_text(answer) for answer in answers.prediction[answered]
    ]
    coded = encode(table[model.column_names], model.columns)
    assert answered[~np.isnan(coded).any(axis=1)].all()
    assert not answered[answers.rule.isna()].any()


@pytest.mark.parametrize("form", PROGRAMS)
def test_awkward_names_values_and_classes_stay_text(form, tmp_path):
    X, y = mixed_table(400)
    X = X.assign(maker=X.maker.map(dict(zip("abcde", AWKWARD, strict=False))))
    X = X.set_axis(AWKWARD[-5:], axis=1)
    model = fitted_model(X, y.map(dict(zip(["电晕", "沿面", "悬浮"], AWKWARD[1:], strict=False))))
    assert len(model.rules()) > 10
    check(form, model, X, tmp_path)


@pytest.mark.parametrize("form", PROGRAMS)
def test_sums_formulas_zero_denominators_and_gaps(form, tmp_path):
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.integers(0, 6, (2000, 2)), columns=["H2", "CH4"])
    table["cooling"] = random.choice(["ODAF", "ONAF", "ONAN", "new"], len(table))
    model = every_kind_of_test()
    assert set(model.answer(table)[0].rule.dropna()) == {rule.id for rule in model.rules()}
    check(form, model, table, tmp_path)
    check(form, model, table.mask(random.random(table.shape) < 0.1), tmp_path)


@pytest.mark.parametrize("form", PROGRAMS)
def test_a_tree_of_one_leaf_and_numbers_as_classes(form, tmp_path):
    X = pd.DataFrame({"x": [1.0, 1.0, 1.0]})
    check(form, fitted_model(X, pd.Series([7, 7, 2])), X, tmp_path)


def test_python_takes_the_text_of_a_csv_reader():
    names = {}
    exec(PROGRAMS["python"](every_kind_of_test().rules()), names)
    assert names["classify"]({"H2": "0", "CH4": "5", "cooling": "ONAN"}) == "a"
    assert names["classify"]({"H2": "", "CH4": "5", "cooling": "ONAN"}) is None


def possible_classes(model, table):
    """The classes of the rules that may hold for each row, down to the first that does."""
    X = with_built(encode(table, model.columns), model.built)
    for row in np.arange(len(X))[:, None]:
        found = set()
        for rule, printed in zip(model.classifier.rules, model.rules(), strict=True):
            branches = {test.branch(X, row)[0] for test in rule.tests}
            found |= set() if 0 in branches else {printed.label}
            if branches <= {1}:
                break
        yield found


@pytest.mark.parametrize("form", PROGRAMS)
def test_a_list_gives_no_answer_exactly_where_a_missing_value_matters(form, tmp_path):
    random, model = np.random.default_rng(0), fault_list()
    table = pd.DataFrame(random.integers(-2, 7, (1000, 3)), columns=["Ia", "Ib", "Ic"])
    table["cooling"] = random.choice(["ODAF", "ONAF", "ONAN", "new"], len(table))
    table = table.mask(random.random(table.shape) < 0.1)
    given = pd.Series(RUNNERS[form](PROGRAMS[form](model.rules()), model, table, tmp_path))
    answers, _ = model.answer(table)
    assert set(answers.rule.dropna()) == {1, 2, 3, 4, 5}
    assert given.notna().tolist() == [len(found) == 1 for found in possible_classes(model, table)]
    assert given.dropna().tolist() == answers.prediction[given.notna()].tolist()
    assert (given.notna() & answers.rule.isna()).any()


def test_the_program_of_a_long_list_grows_with_its_rules_and_not_with_their_square(tmp_path):
    path = tmp_path / "rules.txt"
    path.write_text("".join(f"IF x{k % 2} <= {k} THEN c{k % 3}\n" for k in range(300)))
    model, table = load_model(path), pd.DataFrame({"x0": [7, 250, np.nan], "x1": [9, 100, 9]})
    source = PROGRAMS["python"](model.rules())
    assert source.count("\n") < 5 * 300
    assert run_python(source, model, table, tmp_path) == ["c2", "c2", None]


@pytest.mark.parametrize("form", ["python", "sql", "c"])
def test_a_program_spells_each_sum_once(form):
    assert PROGRAMS[form](every_kind_of_test().rules()).count("0.82") == 1


def test_sql_can_be_one_plain_case():
    assert "SELECT" not in PROGRAMS["sql-case"](every_kind_of_test().rules())


@pytest.mark.parametrize("cells", [[True, False], ["TRUE", "FALSE"], ["True", "false"]])
def test_sql_takes_truth_values_as_a_database_holds_them(cells):
    model = fitted_model(pd.DataFrame({"trip": [True, False] * 5}), pd.Series(["a", "b"] * 5))
    source = PROGRAMS["sql"](model.rules())
    assert run_sql(source, model, pd.DataFrame({"trip": [*cells, None]}), None) == ["a", "b", None]


def test_python_finds_a_heading_that_has_a_line_break():
    model = fitted_model(pd.DataFrame({"H2 (ppm)": [1, 9] * 5}), pd.Series(["a", "b"] * 5))
    table = pd.DataFrame({"H2\r\n(ppm) ": [1, 9]})
    assert run_python(PROGRAMS["python"](model.rules()), model, table, None) == ["a", "b"]
