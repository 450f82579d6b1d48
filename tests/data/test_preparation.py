"""Transforms and conditions, from the build to the test rows, the stored model and the script."""

import json
import re
import subprocess

import numpy as np
import pandas as pd
import pytest
from made_up import normal_classes
from samples import (
    DATASETS,
    IRIS_X,
    MEASURES,
    assert_says,
    iris,
    load,
    refusal,
    save,
    with_cell,
    with_column,
)
from scipy import stats

import reportgen

IRIS = DATASETS / "iris.csv"
FRAME = pd.read_csv(IRIS)


def saved(frame, folder):
    frame.to_csv(folder / "test.csv", index=False)
    return folder / "test.csv"


def differences(x):
    middle = [(x[:, j + 1] - x[:, j - 1]) / 2 for j in range(1, x.shape[1] - 1)]
    return np.column_stack([x[:, 1] - x[:, 0], *middle, x[:, -1] - x[:, -2]])


BY_HAND = {
    "log": np.log,
    "log1p": lambda x: np.log(1 + x),
    "sqrt": lambda x: x**0.5,
    "clr": lambda x: np.log(x / stats.gmean(x, axis=1, keepdims=True))[:, :3],
    "snv": lambda x: stats.zscore(x, axis=1, ddof=1)[:, :3],
    "derivative": lambda x: differences(x)[:, :3],
}


@pytest.mark.parametrize("kind", BY_HAND)
def test_a_transform_equals_doing_it_by_hand_everywhere(kind, here):
    train, test = FRAME[::2], FRAME[1::2]
    x = BY_HAND[kind](IRIS_X)
    done = pd.DataFrame(x).add_prefix("x").assign(Species=FRAME.Species)
    ours = reportgen.analyze(train, transform=kind, test=saved(test, here))
    theirs = reportgen.analyze(done[::2], test=saved(done[1::2], here))
    assert ours.data.predictors == [f"{kind}({name})" for name in MEASURES[: x.shape[1]]]
    np.testing.assert_allclose(ours.canonical.raw, theirs.canonical.raw)
    assert ours.test.performance == theirs.test.performance
    (here / "model.json").write_text(ours.model.to_json())
    assert json.loads(ours.model.to_json())["format"] > 1
    np.testing.assert_allclose(
        reportgen.load_model(here).predict(test).filter(like="posterior"),
        theirs.model.predict(done[1::2]).filter(like="posterior"),
    )


def test_transforms_apply_in_order_to_the_columns_named():
    loaded = load(IRIS, transform=["log1p:petal.width", "sqrt:Petal.Width,Sepal.Width"])
    names = "Sepal.Length", "sqrt(Sepal.Width)", "Petal.Length", "sqrt(log1p(Petal.Width))"
    assert loaded.data.schema.predictors == names
    np.testing.assert_allclose(loaded.x[:, 3], np.log(1 + IRIS_X[:, 3]) ** 0.5)
    np.testing.assert_array_equal(loaded.x[:, 0], IRIS_X[:, 0])


def test_after_selection_a_model_needs_only_what_its_predictors_depend_on():
    noisy = FRAME.assign(noise=np.random.default_rng(1).uniform(1, 2, 150))
    logs, ratios = (
        reportgen.analyze(noisy, transform=kind, stepwise=True).model for kind in ("log", "clr")
    )
    assert "noise" not in logs.schema.columns
    assert set(ratios.schema.columns) == {*MEASURES, "noise"}


def test_the_printed_equation_the_cases_and_the_script_agree(cli, here, needs):
    options = "--transform", "log:Petal.Length", "--where", "Sepal.Length > 4.6", "--drop-rows", 1
    cli("build", IRIS, *options, "--format", "md,cases,r", "--out", here / "out", expect=0)
    text = next((here / "out").rglob("*.md")).read_text(encoding="utf-8")
    text = re.sub("</?code>", "`", text).replace("\\", "")
    assert_says(text, "natural logarithm of `Petal.Length`", "left out 9 rows", "row 1 did not")
    equation = re.search(r"\*\*LD1\*\* =(.*?)\n\n", text, re.DOTALL)[1].replace("−", "-")
    values = dict(FRAME.iloc[70]) | {"log(Petal.Length)": np.log(FRAME["Petal.Length"][70])}
    terms = re.findall(r"([-+])\s([\d.]+)\s×\s`(.*?)`", equation)
    score = float(equation.split()[0]) + sum(float(a + b) * values[name] for a, b, name in terms)
    cases = pd.read_csv(here / "out" / "cases.csv")
    assert cases.LD1[70] == pytest.approx(score, abs=0.005)
    assert cases.meets_where.tolist() == (FRAME["Sepal.Length"] > 4.6).tolist()
    assert len(pd.read_csv(here / "out" / "check.csv")) == 140
    subprocess.run([needs("Rscript"), here / "out" / "check.R"], check=True)


def test_a_value_out_of_range_stops_a_build_and_only_its_own_row_in_predict(tmp_path):
    path = save(tmp_path, with_cell(iris(), 9, 1, "0"))
    assert_says(refusal(path, transform="log"), "'Sepal.Width' has 0 on line 9", "log1p")
    assert_says(refusal(IRIS, transform=["log", "sqrt"]), "'Petal.Width'", "after log", "line 2")
    assert len(load(path, transform="log", drop_rows=8).y) == 149
    with pytest.raises(reportgen.InputError, match="line 9"):
        reportgen.analyze(IRIS, transform="log", test=path)
    predicted = reportgen.analyze(IRIS, transform="clr").model.predict(path).predicted
    assert predicted[6:9].tolist() == ["setosa", "out of range: Sepal.Width", "setosa"]


def test_rounding_error_does_not_become_a_predictor():
    """Of three derivatives, the middle one is their mean."""
    frame = normal_classes([30, 30], 3)
    loaded = load(frame, target="group", transform=["derivative", "snv"])
    assert ("snv(derivative(x1))", "constant") in loaded.dropped


def test_a_gap_in_any_part_costs_the_row_its_ratios(tmp_path):
    loaded = load(save(tmp_path, with_cell(iris(), 9, 3, "")), transform="clr")
    assert (loaded.data.counts, len(loaded.y)) == ((49, 50, 50), 149)


@pytest.mark.parametrize(
    ("transform", "says"),
    [
        ("cube", "log, log1p"),
        ("log:Species", "not a numeric predictor"),
        ("log:Petal.Widht", "Petal.Width"),
        ("clr:Petal.Width", "2 or more"),
    ],
)
def test_a_transform_that_cannot_be_made_is_refused(transform, says):
    assert_says(refusal(IRIS, target="Species", transform=transform), "--transform", says)


def test_a_label_follows_its_column_through_a_transform():
    results = reportgen.analyze(IRIS, transform="log", labels={"Petal.Width": "Width (cm)"})
    assert "log of Width (cm)" in results.tables["anova"].columns[0].values


SURVEY = FRAME.rename(columns={"Sepal.Length": "length in cm"}).assign(
    site=np.resize(["A", "B, east", "C", None, "A"], 150),
    day=pd.date_range("2024-01-01", periods=150).strftime("%Y-%m-%d"),
    year=np.resize([2023, 2024, 2025], 150),
)


@pytest.mark.parametrize(
    ("where", "query"),
    [
        ("length in cm<=6", "`length in cm` <= 6"),
        (["`length in cm` > 5", "year != 2024"], "`length in cm` > 5 and year != 2024"),
        ("site == 'B, east'", "site == 'B, east'"),
        ("site != A", "site in ('B, east', 'C')"),
        ('site in (A, "B, east")', "site in ('A', 'B, east')"),
        ("year not in 2023,2025", "year == 2024"),
        ("day >= 2024-02-01", "day >= '2024-02-01'"),
        ("Species != setosa", "Species != 'setosa'"),
    ],
)
def test_a_condition_keeps_the_rows_that_pandas_keeps(where, query):
    loaded = load(SURVEY, target="Species", where=where, subject="", predictors=MEASURES[1:])
    assert loaded.row.tolist() == SURVEY.query(query).index.tolist()
    assert loaded.data.rows_outside == 150 - len(loaded.row)


@pytest.mark.parametrize(
    ("where", "says"),
    [
        ("year", "one comparison"),
        ("year < soon", "one comparison"),
        ("year < 2,024", "2024 or 2.024"),
        ("site != A and year > 2023", "Repeat --where"),
        ("yeer > 1", "'year'"),
        ("site > 1", "'A' on row 1"),
        ("year > 2030", "every row"),
    ],
)
def test_a_condition_in_doubt_is_refused(where, says):
    assert_says(refusal(SURVEY, target="Species", where=where), "--where", says)


def test_what_a_condition_leaves_out_need_not_be_readable(tmp_path):
    rows = with_cell(with_cell(iris(), 3, 0, "broken"), 4, 1, "-999")
    path = save(tmp_path, with_column(rows, "ok", ["yes", "no", "no", *["yes"] * 147]))
    results = reportgen.analyze(path, target="Species", where="ok = yes", drop_rows="2,10")
    assert (results.data.rows_used, results.audit.rows_dropped) == (147, 3)
    assert results.model.predict(path).predicted[:2].tolist() == ["setosa", "missing: Sepal.Length"]


def test_test_rows_must_meet_the_conditions_whose_columns_they_have(here):
    def analyze(where, test):
        options = {"target": "Species", "subject": "", "exclude": "year"}
        return reportgen.analyze(SURVEY[::2], where=where, test=saved(test, here), **options)

    results = analyze(["Species != setosa", "day >= 2024-03-01"], SURVEY[1::2])
    assert (results.test.rows_labelled, results.audit.test_outside) == (45, 30)
    assert analyze("year < 2025", SURVEY[1::2].drop(columns="year")).test.rows_labelled == 75
    with pytest.raises(reportgen.InputError, match="meets --where"):
        analyze("year < 2025", SURVEY[1::2].assign(year=2025))
