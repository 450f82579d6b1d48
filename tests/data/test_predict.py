"""New rows: `predict`, the `cases` export, test files and costs."""

import csv
import io
import json

import numpy as np
import pandas as pd
import pytest
from samples import (
    BODY,
    DATASETS,
    IRIS_X,
    IRIS_Y,
    MEASURES,
    SPECIES,
    assert_says,
    iris,
    save,
    text_of,
    with_cell,
    with_cells,
    with_column,
    with_labels,
)
from scipy.special import softmax
from test_text_files import SAVED

import reportgen
from reportgen.data.costs import read_costs
from reportgen.data.sources.source import fetched
from reportgen.errors import InputError
from reportgen.settings import Settings

IRIS, PENGUINS = DATASETS / "iris.csv", DATASETS / "penguins.csv"
MEANS = IRIS_X.reshape(3, 50, 4).mean(axis=1)
POOLED = np.cov((IRIS_X - MEANS[IRIS_Y]).T, ddof=3)
GAPS = IRIS_X[:, None] - MEANS
D2 = np.einsum("nki,ij,nkj->nk", GAPS, np.linalg.inv(POOLED), GAPS)
POSTERIORS = [f"posterior_{name}" for name in SPECIES]


def fitted(folder, source, **options):
    (path := folder / "model.json").write_text(
        reportgen.analyze(source, **options).model.to_json(), encoding="utf-8"
    )
    return path


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return fitted(tmp_path_factory.mktemp("iris"), IRIS)


@pytest.fixture
def predict(cli):
    def run(model, new, *options):
        result = cli("predict", model, new, *options, expect=0)
        return list(csv.DictReader(io.StringIO(result.stdout)))

    return run


def values(rows, names):
    return np.array([[row[name] for name in names] for row in rows], dtype=float)


def test_each_row_gets_its_own_columns_and_the_predictions(predict, model):
    rows = predict(model, IRIS)
    kinds = ("posterior", "score", "d2", "atypicality")
    per_class = [f"{kind}_{name}" for kind in kinds for name in SPECIES]
    assert list(rows[0]) == [*iris()[0], "predicted", "LD1", "LD2", *per_class, "atypical"]
    assert [list(row.values())[:5] for row in rows] == iris()[1:]
    wrong = [number for number, row in enumerate(rows, 1) if row["predicted"] != row["Species"]]
    assert wrong == [71, 84, 134]  # As MASS::lda.
    np.testing.assert_allclose(values(rows, [f"d2_{name}" for name in SPECIES]), D2)


def test_new_rows_are_read_as_training_rows_are(predict, model, tmp_path):
    for form, content in SAVED.items():
        found = values(predict(model, save(tmp_path, content)), POSTERIORS)
        np.testing.assert_allclose(found, softmax(-D2 / 2, axis=1), err_msg=form)


@pytest.mark.parametrize("count", [1, 2, 3])
@pytest.mark.parametrize("sep", ",;\t ")
def test_a_few_rows_with_columns_in_another_order_and_case(predict, model, tmp_path, count, sep):
    text = text_of([row[3::-1] for row in iris()[: count + 1]], sep).upper().strip()
    if sep == ";":
        text = text.replace(".", ",").replace("L,", "L.")
    found = values(predict(model, save(tmp_path, text)), POSTERIORS)
    np.testing.assert_allclose(found, softmax(-D2[:count] / 2, axis=1))


def test_one_column_with_decimal_commas(predict, tmp_path):
    model = fitted(tmp_path, IRIS, predictors="Petal.Length")
    rows = predict(model, save(tmp_path, "Petal.Length\n1,4\n6,5\n"))
    assert [row["predicted"] for row in rows] == ["setosa", "virginica"]


def test_two_decimal_commas_settle_the_thousands_of_a_single_row(predict, tmp_path):
    model = fitted(tmp_path, PENGUINS, target="species", predictors=BODY)
    german = predict(model, save(tmp_path, f"{';'.join(BODY)}\n39,1;18,7;181;3.750\n"))
    assert german[0]["LD1"] == predict(model, PENGUINS)[0]["LD1"]


def test_new_rows_in_another_unit_are_refused(predict, tmp_path):
    training = save(tmp_path, with_cells(iris(), "{} cm".format, [2]), "training.csv")
    model = fitted(tmp_path, training)
    for same in training, IRIS:
        found = values(predict(model, same), POSTERIORS)
        np.testing.assert_allclose(found, softmax(-D2 / 2, axis=1))
    other = save(tmp_path, with_cells(iris(), lambda cell: f"{float(cell) * 10:g} mm", [2]))
    said = "'Petal.Length' has '14 mm' on line 2", "fitted to values in cm"
    with pytest.raises(InputError) as caught:
        reportgen.load_model(model).predict(other)
    assert_says(str(caught.value), *said)
    with pytest.raises(InputError) as caught:
        reportgen.analyze(training, test=other)
    assert_says(str(caught.value), *said)


@pytest.mark.parametrize("name", ["Ann Lee 1", ""])
def test_names_that_nearly_all_differ_stay_out_of_the_report(tmp_path, name):
    names = [name, name, *(f"Ann Lee {row}" for row in range(148))]
    rows = with_column(with_column(iris(), "who", names), "soil", ["clay", "loam"] * 75)
    path, out = save(tmp_path, rows), tmp_path / "out"
    reportgen.build(path, target="Species", format="cases,json", out=out)
    assert [it.name for it in out.glob("*.*") if b"Ann Lee" in it.read_bytes()] == []
    assert b"loam" in (out / "cases.csv").read_bytes()
    assert list(reportgen.load_model(out).predict(path)["who"][2:]) == names[2:]


@pytest.mark.parametrize("first", [",,,", "NA,NA,NA,NA", "5,3,,"])
def test_a_row_with_a_gap_keeps_its_place_and_a_strange_one_is_flagged(cli, model, tmp_path, first):
    text = f"id,{','.join(MEASURES)}\nu1,{first}\nu2,5.1,3.5,1.4,0.2\nu3,1,9,1,9\n"
    result = cli("predict", model, save(tmp_path, text), expect=0)
    rows = list(csv.DictReader(io.StringIO(result.stdout)))
    assert_says(rows[0]["predicted"], "missing: ", "Petal.Length, Petal.Width")
    assert [(row["id"], row["atypical"]) for row in rows] == [
        ("u1", ""),
        ("u2", "FALSE"),
        ("u3", "TRUE"),
    ]
    assert rows[0]["LD1"] == rows[0]["posterior_setosa"] == ""
    assert_says(result.stderr, "2 of 3 rows", "1 is atypical")


def test_text_predictors_and_the_marks_of_the_training_data_carry_over(predict, tmp_path):
    options = {"target": "species", "predictors": "body_mass_g,sex", "missing": "9999"}
    model = fitted(tmp_path, PENGUINS, **options)
    new = "sex,body_mass_g\nmale,4700\nMALE ,4700\nfemale,4700\nNA,4700\nchick,4700\nmale,9999\n"
    assert [row["predicted"] for row in predict(model, save(tmp_path, new))] == [
        *("Adelie", "Adelie", "Gentoo"),  # As MASS::lda.
        *("missing: sex", "unknown level: sex", "missing: body_mass_g"),
    ]


@pytest.mark.parametrize(
    ("rows", "parts"),
    [
        (with_cell(iris(), 1, 3, "Petal.Wdth"), ["'Petal.Width'", "'Petal.Wdth'"]),
        ([row[2:] for row in iris()], ["'Sepal.Length'", "'Sepal.Width'"]),
        (with_cell(iris(), 141, 3, "<0.1"), ["'Petal.Width'", "line 141", "<0.1"]),
        (with_cell(iris()[:2], 2, 3, "wide"), ["'Petal.Width'", "line 2", "wide"]),
        (iris()[:1], ["no rows"]),
    ],
)
def test_bad_rows_leave_the_earlier_output_whole(cli, model, tmp_path, rows, parts):
    out = save(tmp_path, "earlier", "out.csv")
    assert_says(cli("predict", model, save(tmp_path, rows), "--out", out, expect=2).stderr, *parts)
    assert out.read_text() == "earlier"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["data.csv", "out.csv"]


def test_the_input_is_never_replaced(cli, model, tmp_path):
    path = save(tmp_path, iris())
    cli("predict", model, path, "--out", path, expect=2)
    assert path.read_text() == text_of(iris())


@pytest.mark.parametrize("schema", [None, {}, {"classes": "abc"}, {"predictors": [1, 2, 3, 4]}])
def test_a_damaged_schema_is_refused(cli, model, tmp_path, schema):
    stored = json.loads(model.read_text(encoding="utf-8"))
    stored["schema"] = schema and stored["schema"] | schema
    damaged = save(tmp_path, json.dumps(stored), "model.json")
    assert "damaged" in cli("predict", damaged, IRIS, expect=2).stderr


def test_many_rows_stream_in_order_and_can_be_classified_again(cli, predict, model, tmp_path):
    path = save(tmp_path, [iris()[0], *iris()[1:] * 400])
    cli("predict", model, path, "--out", tmp_path / "new" / "out.csv", expect=0)
    written = pd.read_csv(tmp_path / "new" / "out.csv")
    np.testing.assert_allclose(written[POSTERIORS], np.tile(softmax(-D2 / 2, axis=1), (400, 1)))
    written[:3].to_csv(path, index=False)
    again = predict(model, path)[0]
    assert again["predicted"] == again["predicted (input)"] == "setosa"


def test_a_frame_keeps_its_index_and_types(model):
    frame = pd.read_csv(IRIS).astype({"Species": "category"}).set_axis([*"abc"] * 50)
    frame.iloc[1] = np.nan
    found = reportgen.load_model(model).predict(frame)
    pd.testing.assert_frame_equal(found[frame.columns], frame)
    assert found.predicted.iloc[1].startswith("missing") and found.atypical.isna().sum() == 1
    expected = softmax(-D2 / 2, axis=1)
    expected[1] = np.nan
    np.testing.assert_allclose(found[POSTERIORS], expected)
    from_file = reportgen.load_model(model).predict(IRIS)
    pd.testing.assert_frame_equal(from_file[frame.columns], pd.read_csv(IRIS))


def test_exported_cases_stay_text_in_a_spreadsheet(cli, here):
    notes = ["-5", "+1.5e3", "-2+3", "@SUM(A1)", 'say "a,b"\nthen', "-", "x;=1"] + ["é"] * 143
    rows = with_column(with_labels("+A1", "=1+1", "b"), "=note", notes)
    save(here, [*rows, ["5.1", "3.5", "1.4", "0.2", "", ""]])
    cli("build", "data.csv", "--target", "Species", "--format", "cases", "--out", "out", expect=0)
    (path,) = (here / "out").glob("*.csv")
    with path.open(encoding="utf-8-sig", newline="") as stream:
        cases = list(csv.DictReader(stream))
    assert [row["'=note"] for row in cases[:8]] == [
        *("-5", "+1.5e3", "'-2+3", "'@SUM(A1)", 'say "a,b"\nthen', "-", "x;=1", "é")
    ]
    assert (cases[50]["Species"], cases[50]["predicted"]) == ("'=1+1", "'=1+1")
    assert (cases[150]["Species"], cases[150]["predicted"]) == ("", "'+A1")


def test_a_test_file_is_matched_by_name_and_spelling(tmp_path):
    rows = with_cells(iris(), str.upper, [4])
    with_cell(with_cell(rows, 2, 4, "NA"), 3, 0, "")
    path = save(tmp_path, text_of([row[::-1] for row in rows], ";"))
    confusion = reportgen.analyze(IRIS, test=path, copies="keep").test.confusion
    assert confusion == [[48, 0, 0], [0, 48, 2], [0, 1, 49]]
    save(tmp_path, with_cell(iris(), 9, 4, "sibirica"))
    with pytest.raises(InputError, match=r"'sibirica' on line 9 .* 'setosa'"):
        reportgen.analyze(IRIS, test=path)


@pytest.mark.parametrize(
    ("text", "classes"),
    [
        ("actual,a,b,c\na,0,1,2\nb,3,0,4.5\nc,5,6,0\n", "abc"),
        (";C;A;B\nB;4,5;3;-\nC;;5;6\nA;2;0;1\n", "abc"),
        ('"a" "b" "c"\n"a" 0 1 2\n"b" 3 0 4.5\n"c" 5 6 0\n', "abc"),
        ("Costs\n,predicted,,\nactual,a,b,c\na,0,1,2\nb,3,0,4.5\nc,5,6,0", "abc"),
        ("c,b,a,actual,why\n2,1,0,a,\n4.5,0,3,b,costly\n0,6,5,c,\n", "abc"),
        (",0,1,2\n0,0,1,2\n1,3,0,4.5\n2,5,6,0\n", "012"),
        ("1,2,3\n1,0,1,2\n2,3,0,4.5\n3,5,6,0\n", "123"),
        ("actual,3,2,1\n1,2,1,0\n2,4.5,0,3\n3,0,6,5\n", "123"),
    ],
)
def test_costs_are_matched_by_name(tmp_path, text, classes):
    costs = costs_in(save(tmp_path, text), tuple(classes), Settings())
    assert costs.tolist() == [[0, 1, 2], [3, 0, 4.5], [5, 6, 0]]


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("0,1\n1,0\n", ["first column"]),
        (",a,x\na,0,1\nb,1,0\n", ["'b'", "'x'"]),
        (",a,b\na,0,1\n", ["row", "'b'"]),
        (",a,b\na,0,1\nb,1,0\nb,2,0\n", ["repeats 'b'"]),
        (",a,b\na,0,-1\nb,1,0\n", ["predicting 'b'", "'a'"]),
        (",a,b\na,0,\nb,1,0\n", ["predicting 'b'"]),
        (",a,b\na,0,high\nb,1,0\n", ["'high'", "line 2"]),
        (",a,b\na,1,0\nb,0,1\n", ["diagonal"]),
        (",a,b\na,0,0\nb,0,0\n", ["diagonal"]),
    ],
)
def test_bad_costs_are_refused(tmp_path, text, parts):
    with pytest.raises(InputError) as caught:
        costs_in(save(tmp_path, text), ("a", "b"), Settings())
    assert_says(str(caught.value), *parts)


def test_out_is_a_csv_file_or_a_dash_for_standard_output(cli, here, model, predict):
    (here / "report.html").write_text("A report.")
    assert_says(cli("predict", model, IRIS, "--out", "report.html", expect=2).stderr, "CSV")
    assert len(predict(model, IRIS, "--out", "-")) == 150
    assert [path.read_text() for path in here.iterdir()] == ["A report."]


def costs_in(path, classes, settings):
    with fetched(path) as source:
        return read_costs(source, classes, settings)
