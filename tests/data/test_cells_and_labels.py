"""Numbers, missing values and labels as people write them."""

import unicodedata

import numpy as np
import pytest
from samples import (
    BODY,
    DATASETS,
    IRIS_X,
    assert_iris,
    assert_says,
    iris,
    load,
    refusal,
    rows_of,
    save,
    text_of,
    with_cell,
    with_cells,
    with_column,
    with_labels,
)

SWAP = str.maketrans(",.", ".,")


@pytest.mark.parametrize(
    ("write", "factor"),
    [
        (lambda v: f"{v * 1000:,.1f}", 1000),
        (lambda v: f"{v * 1000:,.1f}".translate(SWAP), 1000),
        (lambda v: f"{v * 1e6:,.0f}", 1e6),
        (lambda v: f"{v * 1e6:,.0f}".translate(SWAP), 1e6),
        (lambda v: f"{v * 1000:,.0f}".replace(",", " "), 1000),
        (lambda v: f"{v * 1000:,.2f}".replace(",", "\u202f").replace(".", ","), 1000),
        (lambda v: f"{v * 1000:,.1f}".replace(",", "'"), 1000),
        (lambda v: f"{v}%", 1),
        (lambda v: f"{v}\xa0%".translate(SWAP), 1),
        (lambda v: f"${v * 1000:,.2f}", 1000),
        (lambda v: f"{v} €".translate(SWAP), 1),
        (lambda v: f"{v} cm", 1),
        (lambda v: f"{v:.2E}".translate(SWAP), 1),
        (lambda v: f"+{v}", 1),
        (lambda v: f"−{v}", -1),
        (lambda v: f"({v})", -1),
        (lambda v: f"{v}-", -1),
        (lambda v: f"-${v}", -1),
        (lambda v: str(v).lstrip("0").replace("5", "５"), 1),
    ],
)
@pytest.mark.parametrize("sep", ",;")
def test_dressed_numbers_are_read_at_face_value(tmp_path, write, factor, sep):
    rows = with_cells(iris(), lambda cell: write(float(cell)))
    np.testing.assert_allclose(load(save(tmp_path, text_of(rows, sep))).x, IRIS_X * factor)


def test_thousands_in_one_column_follow_the_decimal_mark_of_the_others(tmp_path):
    rows = with_cells(rows_of("penguins"), lambda c: c if c == "NA" else f"{int(c):,}", [5])
    german = [[cell.translate(SWAP) for cell in row] for row in rows]
    plain = load(DATASETS / "penguins.csv", target="species", predictors=BODY).x
    for text in (text_of(rows), text_of(german, ";")):
        np.testing.assert_array_equal(
            load(save(tmp_path, text), target="species", predictors=BODY).x, plain
        )


@pytest.mark.parametrize(("mark", "sep"), [(",", ","), (",", "\t"), (",", ";"), (".", ";")])
def test_a_number_that_reads_both_ways_needs_the_decimal_mark(tmp_path, mark, sep):
    rows = with_cells(iris(), lambda cell: f"{float(cell) + 1:.3f}".replace(".", mark))
    path = save(tmp_path, text_of(rows, sep))
    assert_says(refusal(path), f"6{mark}100", "line 2", "--decimal")
    np.testing.assert_allclose(load(path, decimal=mark).x, IRIS_X + 1)
    np.testing.assert_allclose(load(path, decimal=mark.translate(SWAP)).x, (IRIS_X + 1) * 1000)


def three_decimals(shift=1, mark="."):
    return with_cells(iris(), lambda cell: f"{float(cell) + shift:.3f}".replace(".", mark))


ANSWERS = [["1,2", "2,3", "1"], ["1,2", "1,2,3", "all", "other"]]


@pytest.mark.parametrize("answers", ANSWERS)
@pytest.mark.parametrize(("sep", "shift"), [(",", 1), (",", 0), (";", 0), ("\t", 0)])
def test_a_list_of_answers_does_not_turn_decimals_into_thousands(tmp_path, answers, sep, shift):
    rows = with_column(three_decimals(shift), "ticked", np.resize(answers, 150))
    loaded = load(save(tmp_path, text_of(rows, sep)), target="Species", exclude="ticked")
    np.testing.assert_allclose(loaded.x, IRIS_X + shift)


@pytest.mark.parametrize("answers", ANSWERS)
@pytest.mark.parametrize(("sep", "mark"), [(";", "."), ("\t", "."), (";", ",")])
def test_a_list_of_answers_does_not_settle_the_decimal_mark(tmp_path, answers, sep, mark):
    answers = answers if mark == "." else [it.translate(SWAP) for it in answers]
    rows = with_column(three_decimals(mark=mark), "ticked", np.resize(answers, 150))
    path, options = save(tmp_path, text_of(rows, sep)), {"target": "Species", "exclude": "ticked"}
    assert_says(refusal(path, **options), f"'6{mark}100'", "6100", "--decimal")
    np.testing.assert_allclose(load(path, decimal=mark, **options).x, IRIS_X + 1)


@pytest.mark.parametrize("sep", ",;")
def test_one_decimal_comma_does_not_turn_its_column_into_thousands(tmp_path, sep):
    rows = with_cell(three_decimals(), 141, 0, "1,5")
    assert_says(refusal(save(tmp_path, text_of(rows, sep))), "'Sepal.Length'", "--decimal")


@pytest.mark.parametrize(
    "mark", ["", " ", "NA", "n/a", "NaN", "nan", "#N/A", "#NULL!", "?", ".", "-", "NULL", "None"]
)
def test_a_missing_number_costs_its_row(tmp_path, mark):
    loaded = load(save(tmp_path, with_cell(iris(), 60, 2, mark)))
    assert (loaded.data.counts, loaded.data.incomplete) == ((50, 49, 50), (0, 1, 0, 0))
    assert loaded.data.missing == {"Petal.Length": 1}
    np.testing.assert_array_equal(loaded.x, np.delete(IRIS_X, 58, axis=0))
    assert 58 not in loaded.row


@pytest.mark.parametrize(
    "text", ["<0.1", "1.2.3", "1,5", "inf", "-Infinity", "1e999", "#DIV/0!", "5 mm", "12%", "1_0"]
)
def test_an_odd_cell_stops_the_reading(tmp_path, text):
    path = save(tmp_path, with_cell(iris(), 141, 3, text))
    assert_says(refusal(path), "'Petal.Width'", "line 141", repr(text))
    assert_says(refusal(path, predictors="Petal.Width"), "line 141")
    assert load(path, missing=[text]).data.counts == (50, 50, 49)
    assert load(path, exclude="Petal.Width").data.counts == (50, 50, 50)


@pytest.mark.parametrize(
    ("first", "second", "named"),
    [("{} cm", "{} mm", "'6.6 mm' on line 2 of b"), ("{}%", "{}", "'5.1%' on line 2 of a")],
)
def test_a_column_has_one_unit_in_all_files(tmp_path, first, second, named):
    head, *rows = iris()
    save(tmp_path, with_cells([head, *rows[:75]], first.format, [0]), "a.csv")
    save(tmp_path, with_cells([head, *rows[75:]], first.format, [0]), "b.csv")
    assert_iris(load(tmp_path))
    save(tmp_path, with_cells([head, *rows[75:]], second.format, [0]), "b.csv")
    assert_says(refusal(tmp_path), named, "unit")


def test_a_numeric_mark_is_asked_about_and_matched_by_value(tmp_path):
    path = save(tmp_path, with_cell(with_cell(iris(), 5, 0, "-999.0"), 6, 1, "NA"))
    assert_says(refusal(path), "line 5", "--missing=-999")
    assert load(path, missing="-999").data.counts == (48, 50, 50)
    assert load(path, missing="").x.min() == -999


@pytest.mark.parametrize("code", ["999", "9999", "-99"])
def test_a_code_that_might_be_a_measurement_is_asked_about_if_it_recurs(tmp_path, code):
    rows = with_cell(iris(), 5, 0, code)
    assert load(save(tmp_path, rows)).data.counts == (50, 50, 50)
    path = save(tmp_path, with_cell(rows, 60, 0, code))
    assert_says(refusal(path), "line 5", f"--missing={code}")
    assert load(path, missing=code).data.counts == (49, 49, 50)
    near = save(tmp_path, with_cell(rows, 9, 0, str(int(code) // 2)))
    assert load(near).data.counts == (50, 50, 50)


def test_values_whose_squares_overflow_are_refused(tmp_path):
    assert_says(refusal(save(tmp_path, with_cell(iris(), 5, 0, "1e200"))), "Sepal.Length", "1e+200")


@pytest.mark.parametrize(
    ("lines", "parts"),
    [
        (range(2, 152, 3), None),
        (range(52, 102), ["'versicolor'"]),
        (range(10, 140), ["130 of the 150"]),
    ],
)
def test_heavy_losses_name_the_columns_responsible(tmp_path, lines, parts):
    rows = iris()
    for line in lines:
        with_cell(rows, line, 1, "")
    if parts is None:
        assert sum(load(save(tmp_path, rows)).data.counts) == 100
    else:
        assert_says(refusal(save(tmp_path, rows)), "--exclude Sepal.Width", *parts)


@pytest.mark.parametrize(
    "labels",
    [
        ("002", "010", "100"),
        ("2", "10", "10.5"),
        ("-1", "0", "1"),
        ("1.0", "2.0", "3.0"),
        ("FALSE", "None", "TRUE"),
        ("+", "++", "-"),
        ("10", "9", "x"),
        ("Ca", "K", "Na"),
        ("B", "a", "é"),
    ],
)
def test_labels_keep_their_spelling_and_are_ordered(tmp_path, labels):
    assert_iris(load(save(tmp_path, with_labels(*labels)), target="Species"), classes=labels)


def test_labels_are_trimmed_and_composed(tmp_path):
    rows = with_labels("café", "x", "y")
    for line, text in enumerate([unicodedata.normalize("NFD", "café"), "café\xa0", " café\0"], 2):
        with_cell(rows, line, 4, text)
    loaded = load(save(tmp_path, rows))
    assert_iris(loaded, classes=("café", "x", "y"))
    assert loaded.data.merged == {}


def test_na_is_a_missing_label_only_if_numbers_are_marked_so(tmp_path):
    rows = with_labels("AS", "EU", "NA")
    path = save(tmp_path, rows)
    assert_says(refusal(path), "'NA'", "--missing NA", '--missing ""')
    assert load(path, missing="").data.counts == (50, 50, 50)
    assert load(path, missing="NA").data.rows_unlabelled == 50
    save(tmp_path, with_cell(rows, 2, 0, "NA"))
    assert load(path).data.counts == load(path, exclude="Sepal.Width").data.counts == (49, 50)
    assert load(path, missing="").data.counts == (49, 50, 50)


def test_sodium_is_not_a_missing_label(tmp_path):
    path = save(tmp_path, with_cell(with_labels("Ca", "K", "Na"), 2, 0, "NA"))
    assert load(path).data.counts == (49, 50, 50)


def test_unlabelled_rows_are_kept_apart(tmp_path):
    loaded = load(save(tmp_path, [*iris(), ["5", "3", "1", "1", ""], ["5", "", "1", "1", " "]]))
    assert (loaded.data.rows_read, loaded.data.rows_unlabelled) == (152, 1)
    assert (loaded.data.incomplete, loaded.y[-1]) == ((0, 0, 0, 1), -1)


@pytest.mark.parametrize("slip", ["Setosa", "SETOSA", "setosa."])
def test_a_rare_spelling_joins_the_common_one(tmp_path, slip):
    path = save(tmp_path, with_cell(iris(), 3, 4, slip))
    assert_iris(loaded := load(path))
    assert loaded.data.merged == {slip: "setosa"}
    assert sorted(load(path, label_case="keep").data.counts) == [1, 49, 50, 50]


def test_common_spellings_need_a_decision(tmp_path):
    path = save(tmp_path, with_labels("AA", "Aa", "b"))
    assert_says(refusal(path), "'AA'", "'Aa'", "--label-case")
    assert load(path, label_case="keep").data.counts == (50, 50, 50)
    assert load(path, label_case="merge").data.counts == (100, 50)


def test_one_and_one_point_zero_are_one_class(tmp_path):
    assert load(save(tmp_path, with_labels("1", "1.0", "2"))).data.counts == (100, 50)
