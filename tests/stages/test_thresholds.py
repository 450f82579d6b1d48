"""Thresholds, against refits and a search of every cut."""

import json

import numpy as np
import pandas as pd
import pytest
from made_up import normal_classes
from scipy.special import expit
from situations import rare_and_wide

import reportgen
from reportgen.fitting.splits import Units


@pytest.fixture(scope="module")
def frame():
    return normal_classes([45, 25], 2, shift=1.2, seed=3)


def log_odds(x, y, new, prior):
    means = np.array([x[y == k].mean(axis=0) for k in (0, 1)])
    residuals = x - means[y]
    vector = np.linalg.solve(residuals.T @ residuals / (len(y) - 2), means[1] - means[0])
    return (new - means.mean(axis=0)) @ vector + np.log(prior / (1 - prior))


def left_out(x, y, prior):
    rows = np.arange(len(y))
    return np.array([log_odds(x[rows != at], y[rows != at], x[at], prior) for at in rows])


def searched(odds, y, goal):
    ordered = np.sort(odds)[::-1]
    cuts = (ordered[1:] + ordered[:-1]) / 2
    found, false = (np.array([(odds[y == k] >= cut).mean() for cut in cuts]) for k in (1, 0))
    return cuts[np.argmax((found - false).round(9) if goal == "youden" else found >= 0.8)]


def arrays(frame):
    return frame[["x0", "x1"]].to_numpy(), (frame.group == "c01").to_numpy().astype(int)


def test_a_given_threshold_applies_to_the_left_out_posteriors(frame):
    x, y = arrays(frame)
    results = reportgen.analyze(frame, target="group", threshold=0.2)
    called = expit(left_out(x, y, y.mean())) >= 0.2
    assert results.classification.confusion == pd.crosstab(y, called).to_numpy().tolist()


@pytest.mark.parametrize("goal", ["youden", "sensitivity=0.8"])
def test_each_fold_chooses_its_threshold_without_its_own_rows(frame, goal):
    x, y = arrays(frame)
    results = reportgen.analyze(frame, target="group", threshold=goal, repeats=1)
    fold, called, prior = Units(y, None).folds(10, 0), np.empty(len(y), bool), y.mean()
    for own in (fold == number for number in range(10)):
        cut = searched(left_out(x[~own], y[~own], prior), y[~own], goal)
        called[own] = log_odds(x[~own], y[~own], x[own], prior) >= cut
    assert results.classification.confusion == pd.crosstab(y, called).to_numpy().tolist()
    assert results.model.cutoff.log_odds == pytest.approx(searched(left_out(x, y, prior), y, goal))


@pytest.mark.parametrize("positive", ["c00", "c01"])
def test_the_stored_model_applies_it_and_the_first_release_would_refuse(frame, tmp_path, positive):
    options = {"threshold": 0.2, "positive": positive, "format": "json", "out": tmp_path}
    results = reportgen.build(frame, target="group", **options).results
    assert json.loads((tmp_path / "model.json").read_bytes())["format"] > 1
    rows = reportgen.load_model(tmp_path).predict(frame)
    called = rows.predicted == positive
    assert called.equals(rows[f"posterior_{positive}"] >= 0.2)
    assert not called.equals(rows[f"posterior_{positive}"] >= 0.5)
    assert pd.crosstab(rows.group, rows.predicted).to_numpy().tolist() == results.lda.confusion


@pytest.mark.parametrize(
    ("sizes", "options", "message"),
    [
        ([9, 9, 9], {"threshold": 0.2}, "--threshold needs two classes"),
        ([9, 4], {"threshold": "youden"}, "needs 5 rows of each class.*'c01' has 4"),
        ([9, 9], {"threshold": 20}, "a posterior between 0 and 1"),
        ([9, 9], {"threshold": "sensitivity=90"}, "such as sensitivity=0.9"),
        ([9, 9], {"threshold": 0.2, "costs": "costs.csv"}, "--threshold and --costs"),
    ],
)
def test_what_cannot_be_done_is_refused_by_name(sizes, options, message):
    with pytest.raises(reportgen.InputError, match=message):
        reportgen.analyze(normal_classes(sizes, 2), target="group", **options)


def test_a_more_accurate_rule_is_not_preferred_if_it_misses_what_the_threshold_is_for():
    results = reportgen.analyze(rare_and_wide(), target="group", threshold=0.08)
    costs = np.array([[0, 0.08], [0.92, 0]])
    assert (costs * results.lda.loo_confusion).sum() < (costs * results.qda.loo_confusion).sum()
    assert (results.comparison.better, results.comparison.preferred) == ("qda", None)


def test_a_search_under_a_threshold_is_one_under_the_costs_that_it_implies(tmp_path):
    frame = normal_classes([200, 150], 3, shift=2, seed=3)
    (costs := tmp_path / "costs.csv").write_text("actual,c00,c01\nc00,0,0.1\nc01,0.9,0\n")
    first, second = (
        reportgen.analyze(frame, target="group", method="rda", repeats=1, **stakes)
        for stakes in ({"threshold": 0.1}, {"costs": costs})
    )
    assert first.classification.confusion == second.classification.confusion
    found, expected = (it.tables["choice"].columns for it in (first, second))
    assert [(it.heading, list(it.values)) for it in found] == [
        (it.heading, list(it.values)) for it in expected
    ]
