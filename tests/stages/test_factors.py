"""A text predictor is pooled, tested, selected and named as a whole."""

import json
import subprocess

import numpy as np
import pandas as pd
import pytest
from made_up import answers

import reportgen
from reportgen.render.formats.terminal import findings

FRAME = answers([50, 60, 70])
IN_R = """
d <- read.csv("data.csv")
columns <- function(names) model.matrix(reformulate(names), d)[, -1]
test <- function(name, others) {
  y <- columns(name)
  fit <- if (length(others)) manova(y ~ columns(others) + d$group) else manova(y ~ d$group)
  cat(summary(fit, test = "Wilks")$stats["d$group", 2:6], "\\n")
}
options(digits = 12)
test("q", NULL); test("q", c("noise", "r", "x")); test("r", "q")
"""


def analyze(frame, **options):
    return reportgen.analyze(frame, target="group", **{"include": "all"} | options)


def row(results, table, name):
    columns = {it.heading: it.values for it in results.tables[table].columns}
    return {key: values[list(columns["Predictor"]).index(name)] for key, values in columns.items()}


def test_the_tests_of_a_factor_equal_those_of_r(here, needs):
    FRAME.to_csv("data.csv", index=False)
    text = subprocess.check_output([needs("Rscript"), "-e", IN_R], text=True)
    alone, beside, second = np.array(text.split(), dtype=float).reshape(3, 5)
    results, stepped = analyze(FRAME), analyze(FRAME, stepwise=True, exclude="x")
    found = next(it for it in results.anova.factors if it.name == "q")
    np.testing.assert_allclose([found.value, found.f, found.df1, found.df2, found.p], alone)
    found = row(results, "f_to_remove", "q")
    keys = "Partial Λ", "F to remove", "df₁", "df₂", "p"
    np.testing.assert_allclose([found[key] for key in keys], beside)
    assert stepped.stepwise.entered == ["q", "r"]
    np.testing.assert_allclose(stepped.stepwise.f, [alone[1], second[1]])


def test_selection_takes_every_level_of_a_factor_or_none():
    results = analyze(FRAME, stepwise=True)
    assert "noise" in results.stepwise.left_out
    assert {"q=b", "q=c", "q=d", "r=b", "r=c", "r=d"} <= set(results.data.predictors)
    apart = analyze(FRAME, stepwise=True, factors="levels")
    assert "noise=b" in apart.stepwise.candidates


def test_what_is_said_of_a_factor_does_not_depend_on_its_reference():
    results, turned = analyze(FRAME), analyze(FRAME.replace({"a": "z"}))
    assert results.verdicts.top_predictor == results.anova.strongest == "q"
    assert "leans most on q" in findings(results)
    assert "q=" not in findings(results)
    assert findings(results) == findings(turned)
    raw = pd.Series(np.array(results.canonical.raw)[:, 0], results.data.predictors)
    part = ("q=" + FRAME.q).map(raw).fillna(0)
    within = part - part.groupby(FRAME.group).transform("mean")
    by_hand = np.sqrt((within**2).sum() / (len(FRAME) - 3))
    assert results.canonical.readings[0].weights[0] == pytest.approx(by_hand)


def test_many_levels_of_noise_do_not_make_the_strongest_predictor():
    noise = np.random.default_rng(0).permutation(np.resize([f"k{it}" for it in range(30)], 180))
    anova = analyze(FRAME[["group", "x"]].assign(noise=noise), subject="").anova
    assert anova.factors[0].eta2 > anova.eta2[0]
    assert anova.strongest == "x"


def test_without_a_numeric_predictor_the_text_columns_are_used():
    texts = FRAME.drop(columns="x").assign(id=np.arange(180), twin=FRAME.group.str.upper())
    data = reportgen.analyze(texts, target="group").data
    assert data.terms == ["noise", "q", "r"]
    assert {it.column: it.reason for it in data.dropped} == {
        "id": "identifier",
        "twin": "label_copy",
    }
    assert reportgen.analyze(FRAME, target="group").data.terms == ["x"]


def test_rare_levels_are_pooled_in_the_fit_and_in_new_rows(here):
    rare, pooled = FRAME.copy(), FRAME.copy()
    rare.loc[[0, 60, 61, 170], "q"], pooled.loc[[0, 60, 61, 170], "q"] = list("0011"), "z"
    rare.loc[[5, 90], "r"] = pooled.loc[[5, 90], "r"] = "0"
    results, by_hand = analyze(rare), analyze(pooled)
    assert results.data.levels["q"] == [*"abcd", "(other)"]
    assert results.data.levels["r"] == [*"abcd", "0"]
    np.testing.assert_allclose(results.canonical.raw, by_hand.canonical.raw)
    (here / "model.json").write_text(results.model.to_json())
    assert json.loads(results.model.to_json())["format"] > 1
    new = rare.replace({"q": {"1": "unseen"}})
    np.testing.assert_allclose(
        reportgen.load_model(here).predict(new).LD1, by_hand.model.predict(pooled).LD1
    )
    assert analyze(rare, factors="levels").data.levels["q"] == [*"01abcd"]


def test_few_rows_do_not_make_a_level_rare_in_a_small_file_or_a_table_of_counts():
    small = pd.DataFrame({"group": ["no", "yes"] * 10, "q": list("aaabbbcccc" + "d" * 10)})
    assert analyze(small, copies="keep").data.levels["q"] == [*"abcd"]
    counted = pd.concat([FRAME, FRAME[::45].assign(q=list("yzyz"))]).assign(n=10)
    assert analyze(counted, counts="n").data.levels["q"] == [*"abcdyz"]


@pytest.mark.parametrize("subjects", [0, 6, 36])
@pytest.mark.parametrize("stepwise", [False, True])
def test_a_factor_stays_whole_on_wide_data_and_with_subjects(subjects, stepwise):
    frame = answers([36, 36], seed=2)
    if subjects:
        frame["who"] = np.arange(72) * subjects // 72
    else:
        frame = frame.join(
            pd.DataFrame(np.random.default_rng(0).normal(size=(72, 80))).add_prefix("v")
        )
    results = analyze(frame, stepwise=stepwise, subject="who" if subjects else "", repeats=1)
    assert 0 < next(it.p for it in results.anova.factors if it.name == "q") < 0.2
