"""Which columns become the target and the predictors, and the limits on their number."""

import json
from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest
from samples import (
    BODY,
    DATASETS,
    IRIS_X,
    IRIS_Y,
    MEASURES,
    assert_iris,
    assert_says,
    iris,
    load,
    refusal,
    save,
    text_of,
    with_cell,
    with_column,
)

from reportgen.data.columns.schema import Schema
from reportgen.data.dataset import read
from reportgen.data.sources.source import fetched
from reportgen.settings import Settings

IRIS, PENGUINS = DATASETS / "iris.csv", DATASETS / "penguins.csv"
ROW = np.arange(150)
NOISE = np.random.default_rng(0).normal(size=150)
TOTAL = IRIS_X[:, 0] + 2 * IRIS_X[:, 3]


def with_gaps(values):
    return ["" if row % 3 else value for row, value in enumerate(values)]


@pytest.mark.parametrize(
    ("name", "values", "reason"),
    [
        ("plant", ROW + 1001, "identifier"),
        ("plant", 150 - ROW, "identifier"),
        ("plant", 10 * ROW, "identifier"),
        ("plant", np.random.default_rng(0).permutation(150), "identifier"),
        ("plant", ROW % 50 + 1, "identifier"),
        ("plant", ROW + ROW // 7, "identifier"),
        ("PlantID", ROW // 3 * 7, "identifier"),
        ("Student number", 20_260_000 + ROW**2, "identifier"),
        ("sample_id", [*ROW[:-1], "149b"], "identifier"),
        ("tag", [f"P{row}" for row in ROW], "identifier"),
        ("site", ["north", "south"] * 75, "text"),
        ("seen", pd.date_range("2026-01-01", periods=150).date, "text"),
        ("seen", pd.date_range("2026-01-01", periods=150).strftime("%d.%m.%Y"), "text"),
        ("flag", ["TRUE", "FALSE"] * 75, "text"),
        ("notes", [""] * 150, "empty"),
        ("notes", ["NA"] * 150, "empty"),
        ("year", [2026] * 150, "constant"),
        ("rate", [0.3, 0.1 + 0.2] * 75, "constant"),
        ("year", with_gaps([2026] * 150), "constant"),
        ("total", TOTAL.round(1), "collinear"),
        ("total", (1e6 * TOTAL + 1e9).round(1), "collinear"),
        ("total", with_gaps(TOTAL), "collinear"),
        ("code", IRIS_Y * 0.1, "label_copy"),
        ("is_setosa", (IRIS_Y == 0).astype(int), "label_copy"),
        ("code", with_gaps(IRIS_Y), "label_copy"),
        ("name", np.array(["S", "Ve", "Vi"])[IRIS_Y], "label_copy"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_column_that_is_no_predictor_is_left_out_and_costs_no_rows(
    tmp_path, name, values, reason
):
    loaded = load(save(tmp_path, with_column(iris(), name, values)), target="Species")
    assert loaded.dropped == [(name, reason)]
    assert_iris(loaded)


@pytest.mark.parametrize(
    ("name", "values", "code_like"),
    [
        ("mass", np.sort(NOISE), False),
        ("mass", np.sort(4000 + 800 * NOISE).astype(int), False),
        ("age", np.sort(40 + 9 * NOISE).astype(int), False),
        ("acid", (40 + 9 * NOISE).astype(int), False),
        ("seed number", (1e5 + 3e4 * NOISE).astype(int), False),
        ("nearly_total", TOTAL + NOISE / 100, False),
        ("zero_in_one_class", NOISE * (IRIS_Y > 0), False),
        ("s", 1 + (NOISE > 0), True),
        ("smokes", 0 + (NOISE > 0), False),
        ("when", 2007 + ROW % 3, True),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_measurements_stay_and_codes_are_pointed_out(tmp_path, name, values, code_like):
    """Beside sorted classes a sorted column is a cut, which `all` overrides, but no identifier."""
    path = save(tmp_path, with_column(iris(), name, values))
    data = load(path, target="Species", include="all" if (np.diff(values) >= 0).all() else ()).data
    assert data.schema.predictors == (*MEASURES, name)
    assert data.code_like == (name,) * code_like


def test_named_predictors_keep_their_order_and_may_be_identifiers(tmp_path):
    rows = with_column(with_column(iris(), "id", ROW), "year", [2026] * 150)
    loaded = load(save(tmp_path, rows), predictors="petal.width,year,id")
    assert loaded.data.schema.predictors == ("Petal.Width", "id")
    assert loaded.dropped == [("year", "constant")]
    np.testing.assert_array_equal(loaded.x, np.column_stack([IRIS_X[:, 3], ROW]))


def test_redundancy_is_judged_on_all_files_of_a_folder(tmp_path):
    rows = with_column(with_column(iris(), "late", NOISE * (ROW > 99)), "total", TOTAL)
    for number, start in enumerate((1, 41, 100)):
        save(tmp_path, [rows[0], *rows[start : (41, 100, 151)[number]]], f"{number}.csv")
    loaded = load(tmp_path, target="Species")
    assert (loaded.dropped, loaded.x.shape) == ([("total", "collinear")], (150, 5))


def test_wide_data_keeps_its_dependent_columns():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(12, 30))).add_prefix("x")
    loaded = load(frame.assign(copy=frame.x0, flat=1.0, group=["a", "b"] * 6))
    assert (loaded.dropped, loaded.x.shape) == ([("flat", "constant")], (12, 31))


@pytest.mark.parametrize(
    ("options", "parts"),
    [
        ({"target": "Speceis"}, ["'Speceis'", "Did you mean 'Species'"]),
        ({"target": "zzz"}, ["'Petal.Width'", "'Species'"]),
        ({"predictors": "Petal.Lenght"}, ["--predictors", "'Petal.Length'"]),
        ({"exclude": "Petal.Lenght"}, ["--exclude", "'Petal.Length'"]),
        ({"labels": {"Petal.Lenght": "cm"}}, ["--labels", "'Petal.Length'"]),
        ({"target": "Petal.Width"}, ["measurement", "'Species'"]),
        ({"target": "Species", "predictors": "Species"}, ["--target", "--predictors"]),
        ({"target": "Species", "subject": "Species"}, ["--target", "--subject"]),
        ({"exclude": MEASURES}, ["no usable predictor"]),
    ],
)
def test_a_wrong_name_is_refused(options, parts):
    assert_says(refusal(IRIS, **options), *parts)


@pytest.mark.parametrize("column", BODY)
def test_no_measurement_of_a_penguin_passes_for_classes(column):
    assert_says(refusal(PENGUINS, target=column), "measurement", "'species'", "'island'")


def test_the_target_is_inferred_only_where_one_column_fits(tmp_path):
    assert load(DATASETS / "wine.csv").data.schema.target == "V1"
    assert_says(refusal(PENGUINS), "'species'", "'island'", "'sex'", "--target")
    assert_says(refusal(pd.read_csv(PENGUINS).iloc[:, ::-1]), "'year', 'sex'", "--target sex")
    assert load(PENGUINS, exclude="island,sex,year").data.schema.target == "species"
    assert_says(refusal(save(tmp_path, [row[:4] for row in iris()])), "--target")
    assert_says(refusal(save(tmp_path, iris()[:51]), target="Species"), "only one class", "setosa")


def test_names_match_exactly_before_ignoring_case(tmp_path):
    path = save(tmp_path, [["ab", "AB", "c, d", "e", "Species"], *iris()[1:]])
    np.testing.assert_array_equal(load(path, predictors="AB,E").x, IRIS_X[:, [1, 3]])
    assert_says(refusal(path, predictors="Ab"), "'ab' and 'AB'")
    assert load(path, predictors="c, d").data.schema.predictors == ("c, d",)
    assert load(path, labels="E=Width").data.labels == {"e": "Width"}


def test_repeated_names_are_numbered(tmp_path):
    path = save(tmp_path, [["L", "W", "L", "", "Species"], *iris()[1:]])
    assert_iris(load(path), ("L (1)", "W", "L (2)", "V4"))
    assert_says(refusal(path, predictors="L"), "'L (1)' and 'L (2)'")


def test_named_text_predictors_become_dummies():
    loaded = load(PENGUINS, target="species", predictors="sex,body_mass_g,island")
    frame = pd.read_csv(PENGUINS).dropna()
    expected = [frame.sex == "male", frame.body_mass_g]
    expected += [frame.island == "Dream", frame.island == "Torgersen"]
    schema = loaded.data.schema
    assert schema.predictors == ("sex=male", "body_mass_g", "island=Dream", "island=Torgersen")
    assert loaded.data.missing == {"sex": 11, "body_mass_g": 2}
    np.testing.assert_array_equal(loaded.x, np.column_stack(expected))
    assert Schema.from_json(json.loads(json.dumps(asdict(schema)))) == schema
    assert schema.select([3, 1]).levels == {"island": ("Biscoe", "Dream", "Torgersen")}


def test_a_text_predictor_needs_values_that_recur(tmp_path):
    path = save(tmp_path, with_column(iris(), "tag", [f"P{row}" for row in ROW]))
    assert_says(refusal(path, predictors="tag"), "'tag'", "150 different")


def test_a_named_measurement_that_is_mostly_odd_is_not_dummy_coded(tmp_path):
    rows = iris()
    for line in range(2, 100):
        with_cell(rows, line, 3, "<LOD")
    assert_says(refusal(save(tmp_path, rows), predictors="Petal.Width", target="Species"), "<LOD")


def test_subjects_and_ids_are_never_predictors(tmp_path):
    rows = with_column(with_column(iris(), "pot", ROW % 7 * 1.5), "tag", NOISE.round(4))
    path = save(tmp_path, rows)
    settings = Settings(target="Species", subject="pot", id="tag")
    with fetched(path) as source, read(source, settings) as data:
        (subjects,) = data.map(lambda batch: batch.subject, "Test")
        assert data.ids([149, 2]) == [rows[150][6], rows[3][6]]
    assert data.schema.predictors == MEASURES
    np.testing.assert_array_equal(subjects[:, None] == subjects, ROW[:, None] % 7 == ROW % 7)
    save(tmp_path, with_cell(rows, 9, 5, ""))
    assert_says(refusal(path, target="Species", subject="pot"), "--subject", "line 9")


def noise(rows, predictors, classes):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(rows, predictors))).add_prefix("x")
    return frame.assign(group=np.arange(rows) % classes)


@pytest.mark.parametrize(("rows", "predictors", "classes"), [(2000, 500, 200), (20, 20_000, 2)])
def test_the_stated_sizes_are_accepted(tmp_path, rows, predictors, classes):
    frame = noise(rows, predictors, classes).round(2)
    loaded = load(
        save(tmp_path, text_of([frame.columns, *frame.to_numpy().tolist()])), target="group"
    )
    assert (loaded.x.shape, len(loaded.data.counts)) == ((rows, predictors), classes)


@pytest.mark.parametrize(
    ("rows", "predictors", "classes", "limit"),
    [
        (3000, 2, 300, "250"),
        (2100, 1001, 2, "1,000"),
        (4, 50_001, 2, "50,000"),
        (500, 2001, 250, "2,000"),
    ],
)
def test_past_a_limit_the_message_states_it(rows, predictors, classes, limit):
    assert_says(refusal(noise(rows, predictors, classes), target="group"), "limit", limit)


def test_a_text_file_past_the_limit_is_refused_before_it_is_parsed(tmp_path):
    header, row = ",".join(f"x{index}" for index in range(1200)), ",".join("1" * 1200)
    path = save(tmp_path, f"{header},y\n" + f"{row},a\n" * 2500 + "cut off")
    assert_says(refusal(path, target="y"), "1,200 predictors", "--predictors")


def test_grades_that_end_in_a_range_serve_as_categories(tmp_path):
    path = save(tmp_path, with_column(iris(), "children", np.array(["0", "1", "2+"])[ROW % 3]))
    assert "--include children" in refusal(path, target="Species")
    data = load(path, target="Species", include="children").data
    assert data.schema.predictors == (*MEASURES, "children=1", "children=2+")
