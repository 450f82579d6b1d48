"""What chunks do to the data reaches the test rows, the model and the row numbers."""

import json

import numpy as np
import pandas as pd
import pytest
from authoring import IRIS
from test_chunks import chunk

import reportgen

LOG = "import numpy as np\ndf['Petal.Width'] = np.log(df['Petal.Width'])"
SPLIT = "data: train.csv\ntest: test.csv\ntarget: Species"


@pytest.fixture
def split(desk):
    iris = pd.read_csv(desk.folder / "iris.csv").drop_duplicates()
    iris[::2].to_csv(desk.folder / "train.csv", index=False)
    iris[1::2].to_csv(desk.folder / "test.csv", index=False)
    return iris[::2].copy(), iris[1::2].copy()


def results(desk, code, front):
    return json.loads((desk.build(chunk(code), front, "json") / "results.json").read_text("utf-8"))


@pytest.mark.parametrize(
    "ending", ["", "df = df.sort_values('Sepal.Width').reset_index(drop=True)"]
)
def test_test_rows_are_prepared_as_if_by_hand(desk, split, ending):
    for name, frame in zip("ab", split, strict=True):
        frame["Petal.Width"] = np.log(frame["Petal.Width"])
        frame[frame.Species != "setosa"].to_csv(desk.folder / f"{name}.csv", index=False)
    by_hand = reportgen.analyze(desk.folder / "a.csv", test=str(desk.folder / "b.csv"))
    code = f"{LOG}\ndf = df[df.Species != 'setosa']\n{ending}\ndf.to_csv('kept.csv')"
    found = results(desk, code, SPLIT)["test"]
    assert found["confusion"] == by_hand.test.confusion
    assert "prepared alike, which left 49 of 74" in desk.said
    assert len(pd.read_csv(desk.folder / "kept.csv")) == 50


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("df['Petal.Width'] -= df['Petal.Width'].mean()", "depends on the other rows"),
        (f"{LOG}\nassert len(df) == 75", "AssertionError"),
        (f"{LOG}\ndf = df.head(70)", "none of those rows"),
    ],
)
def test_what_cannot_be_done_alike_for_the_test_rows_is_refused(desk, split, code, cause):
    said = desk.refusal(chunk(code), SPLIT)
    assert "cannot prepare 'Petal.Width' for the rows of test.csv" in said and cause in said


def test_a_choice_of_training_rows_leaves_the_test_rows_whole(desk, split):
    found = results(desk, "df = df.head(70)", SPLIT)
    assert np.sum(found["test"]["confusion"]) == 74


def test_predict_refuses_raw_rows_for_a_model_of_changed_columns(desk):
    out, rows = desk.build(chunk(LOG), IRIS, "json"), desk.folder / "iris.csv"
    said = desk.cli("predict", out, rows, expect=2).stderr
    assert "'Petal.Width'" in said and "transform" in said
    assert json.loads((out / "model.json").read_text("utf-8"))["format"] > 1
    with pytest.raises(reportgen.InputError, match="cannot run chunks"):
        reportgen.load_model(out).predict(rows)
    assert "150 of 150" in desk.cli("predict", out, rows, "--prepared").stderr


def test_a_filter_or_a_change_to_an_unused_column_does_not_stop_predict(desk):
    code = f"{LOG}\ndf = df.iloc[5:].reset_index(drop=True)\ndf.loc[0, 'Sepal.Width'] = None"
    out = desk.build(chunk(code), IRIS + "\nexclude: Petal.Width", "json")
    assert "150 of 150" in desk.cli("predict", out, desk.folder / "iris.csv").stderr


@pytest.mark.parametrize(
    "ending",
    ["", ".reset_index(drop=True)", ".sample(frac=1, random_state=1).reset_index(drop=True)"],
)
def test_rows_keep_their_numbers_in_the_file(desk, ending):
    found = results(desk, f"df = df[df.Species != 'setosa']{ending}", IRIS)
    assert sorted(found["cases"]["misclassified"]) == [71, 84, 134]  # As MASS::lda has it.
    assert (found["audit"]["rows_filtered"], found["audit"]["copies"]) == (50, 0)


def test_rows_that_are_not_the_files_are_said_to_be_numbered_anew(desk):
    results(desk, "df = df.groupby([df.Species, df.index // 2]).mean().droplevel(1)", IRIS)
    assert "row numbers count the rows of df" in desk.said


@pytest.mark.parametrize(
    "call",
    [
        "tables.anova.columns[1].values.tofile(path)",
        "[path].sort(key=tables.anova.columns[1].values.dump)",
        "(tables.anova.columns[1].values | attr('tofile'))(path)",
        "tables.anova.computed_by[0]()",
        "results.model.predict(path)",
    ],
)
def test_a_document_without_chunks_calls_only_what_is_allowed(desk, call):
    path = desk.folder / "written"
    said = desk.refusal(f"{{% set path = {str(path)!r} %}}{{{{ {call} }}}}", IRIS)
    assert "line 5: " in said and not path.exists()
    assert "may not call" in said


def test_plain_methods_can_be_called_and_with_chunks_any(desk):
    text = "{{ '{:.1f}'.format(2) }} {{ data.classes[0].upper() }} {{ data.get('g') }}"
    assert desk.page(text, IRIS).texts("p") == ["2.0 SETOSA 3"]
    assert "3" in desk.page(chunk("1;") + "{{ df.Species.nunique() }}", IRIS).texts("p")


@pytest.mark.parametrize("ending", ["", "df = df[3:]", "df = df[3:].reset_index(drop=True)"])
def test_a_reversed_scale_is_a_change_though_it_has_no_new_value(desk, ending):
    scores = pd.DataFrame(np.random.default_rng(1).integers(1, 6, (80, 4)), columns=[*"abcd"])
    scores.assign(group=[*"xy"] * 40).to_csv(desk.folder / "scores.csv", index=False)
    front = "data: scores.csv\ntarget: group\npredictors: [a, b, c, d]"
    out = desk.build(chunk(f"df['a'] = 6 - df['a']\n{ending}"), front, "json")
    assert "changed 'a'" in desk.cli("predict", out, desk.folder / "scores.csv", expect=2).stderr
