"""RDA, the search among rules, and the advice of a default report."""

import json
import shlex
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from made_up import arrays, normal_classes, refitted_confusion, residuals, scattered_classes
from other_rules import bent, skewed, with_text

import reportgen
from reportgen.data.batches import Batch
from reportgen.errors import InputError
from reportgen.fitting.choice import views
from reportgen.fitting.choice.grid import POOLINGS, SHRINKAGES, Grid
from reportgen.fitting.choice.search import Search
from reportgen.stats.rules import posteriors


def analyze(frame, **options):
    return reportgen.analyze(frame, target="group", **options)


def rare_levels():
    frame = with_text(normal_classes([100, 100], 2, 0.5))
    frame.loc[::7, "colour"] = [f"shade {it % 12}" for it in range(29)]
    return frame


def slow_deviances(x, y, new, pooling, shrinkage):
    pooled, found = residuals(x, y).T @ residuals(x, y) / (len(y) - len(set(y))), []
    for k in np.unique(y):
        blend = (1 - pooling) * np.cov(x[y == k].T) + pooling * pooled
        matrix = (1 - shrinkage) * blend + shrinkage * np.diag(np.diag(pooled))
        gaps = new - x[y == k].mean(axis=0)
        found.append((gaps @ np.linalg.inv(matrix) * gaps).sum(1) + np.linalg.slogdet(matrix)[1])
    return np.array(found)


@pytest.mark.parametrize(("p", "poolings"), [(4, POOLINGS), (4, (1.0,)), (90, (1.0,))])
def test_the_grid_equals_explicit_inverses(p, poolings):
    x, y = arrays(normal_classes([30, 20, 25], p, 1, spread=[1, 2, 3], mixed=True))
    x, fold = x * np.geomspace(0.01, 100, p) + 1_000, np.arange(75) % 5
    rows, found = Grid(x, y, fold, 3, poolings, SHRINKAGES).deviances(1, 3)
    assert set(fold[rows]) == {1, 3}
    rest = np.delete(x, rows, axis=0), np.delete(y, rows)
    rules = [(pooling, shrinkage) for pooling in poolings for shrinkage in SHRINKAGES]
    for rule, deviances in zip(rules, found, strict=True):
        if p == 90 and not rule[1]:
            assert np.isnan(deviances).all()
        else:
            slow = slow_deviances(*rest, x[rows], *rule)
            np.testing.assert_allclose(deviances - deviances[0], slow - slow[0], atol=1e-6)


def test_each_outer_fold_gets_what_a_search_without_it_would_choose():
    x, y = arrays(normal_classes([30, 30], 5, 1, spread=[1, 1.5]))
    fold = np.arange(60) % 5

    def search(rows):
        sample = Batch(x[rows], y[rows], np.flatnonzero(rows))
        stakes = np.array([0.5, 0.5]), None
        return Search(sample, [views.View(x[rows])], [POOLINGS], SHRINKAGES, *stakes).run(
            fold[rows]
        )

    whole = search(fold >= 0)
    assert len(set(whole.without)) > 1
    for number, choice in enumerate(whole.without):
        held = fold == number
        assert search(~held).chosen == choice
        slow = slow_deviances(x[~held], y[~held], x[held], choice.pooling, choice.shrinkage)
        np.testing.assert_allclose(posteriors(-whole.deviances[:, held]), posteriors(-slow))


def test_a_stored_rda_rule_gives_the_posteriors_of_explicit_inverses(tmp_path):
    frame = normal_classes([30, 30], 10, 1.5, spread=[1, 1.6])
    choice = reportgen.build(
        frame, target="group", method="rda", format="json", out=tmp_path
    ).results.choice
    stored = json.loads((tmp_path / "model.json").read_bytes())
    assert (stored["method"], stored["format"]) == ("rda", 2)
    x, y = arrays(frame)
    slow = posteriors(-slow_deviances(x, y, x, choice.pooling, choice.shrinkage) / 2)
    found = reportgen.load_model(tmp_path).predict(frame).filter(like="posterior_")
    np.testing.assert_allclose(found.T, slow, atol=1e-9)


def test_best_keeps_plain_lda_where_that_is_the_truth():
    choice = analyze(normal_classes([300, 300], 3, 3, mixed=True), method="best").choice
    assert (choice.pooling, choice.shrinkage, choice.logs, choice.texts) == (1, 0, [], [])


@pytest.mark.parametrize("most_rows", [5_000, 200])
def test_best_takes_logs_and_texts_and_its_estimate_holds_on_new_rows(monkeypatch, most_rows):
    monkeypatch.setattr(views, "MOST_ROWS", most_rows)
    results = analyze(with_text(skewed(300)), method="best")
    assert (results.choice.texts, results.choice.rows) == (["colour"], min(most_rows, 600))
    assert "x0" in results.choice.logs
    new = with_text(skewed(2_000, seed=1), seed=1)
    accuracy = (results.model.predict(new).predicted == new.group).mean()
    assert results.classification.validated.accuracy == pytest.approx(accuracy, abs=0.04)


def test_best_adds_squares_that_the_stored_model_computes_from_raw_values(tmp_path):
    def measured(size, seed):
        frame = with_text(bent(size, seed), seed + 1)
        return frame.assign(x0=np.exp(2 * frame.x0 - 1))

    def by_hand(frame):
        numbers = frame[["x0", "x1", "x2", "age"]].assign(x0=np.log(frame.x0))
        squares = (numbers - pd.Series(schema["squares"])) ** 2
        return np.column_stack([numbers, frame.colour == "red", squares])

    frame, new = measured(4_000, 0), measured(1_000, 2)
    options = {"target": "group", "method": "best", "format": "json", "out": tmp_path}
    results = reportgen.build(frame, **options).results
    assert results.diagnostics.curvature.predictors == 5
    choice, stored = results.choice, json.loads((tmp_path / "model.json").read_bytes())
    schema = stored["schema"]
    assert (stored["format"], choice.logs, choice.texts) == (2, ["x0"], ["colour"])
    assert schema["squares"]["age"] == round(frame.age.mean())
    assert schema["predictors"][-4].startswith("(log(x0) + ")
    y = (frame.group == "c01").to_numpy(int)
    slow = slow_deviances(by_hand(frame), y, by_hand(new), choice.pooling, choice.shrinkage)
    expected = posteriors(np.log(np.bincount(y))[:, None] - slow / 2)
    found = reportgen.load_model(tmp_path).predict(new[new.columns[::-1]])
    np.testing.assert_allclose(found.filter(like="posterior_").T, expected, atol=1e-9)
    plain = analyze(frame, transform="log:x0", include="colour").model.predict(new)
    assert (found.predicted == new.group).mean() > (plain.predicted == new.group).mean() + 0.02

    schema["squares"]["age"] = "forty"
    (tmp_path / "model.json").write_text(json.dumps(stored))
    with pytest.raises(InputError):
        reportgen.load_model(tmp_path)


@pytest.mark.parametrize(("rows", "candidates"), [(79, 20), (80, 40)])
def test_squares_are_tried_with_ten_rows_for_each_predictor(rows, candidates):
    assert analyze(bent(rows), method="best").choice.candidates == candidates


def test_held_out_rows_have_no_say_in_the_choice():
    results = analyze(with_text(skewed(100)), method="best", holdout=0.25)
    assert (results.choice.rows, results.test.rows_labelled) == (150, 50)


def test_best_is_chosen_under_the_costs(tmp_path):
    frame = normal_classes([200, 200], 2, 1)
    (tmp_path / "costs.csv").write_text("actual,c00,c01\nc00,0,1\nc01,9,0\n")
    results = analyze(frame, method="best", costs=tmp_path / "costs.csv")
    assert results.classification.validated.recall[1] > 0.9
    assert max(results.tables["choice"].columns[-1].values) < 0.6  # 1.5 if costs were ignored.


def test_a_chosen_qda_stands_where_a_later_dealing_leaves_a_class_singular():
    frame = normal_classes([30, 30], 2, seed=3, spread=[1, 8]).assign(rare=np.arange(60) % 30 < 2)
    results = analyze(frame.astype({"rare": float}), method="rda", seed=3)
    assert (results.choice.pooling, results.choice.shrinkage) == (0, 0)
    assert results.classification.validated.accuracy > 0.85


def test_best_on_wide_data_is_shrunk_and_linear():
    results = analyze(scattered_classes([12, 12], 200, 0.5), method="best")
    assert results.choice.linear_only
    assert results.choice.shrinkage > 0
    assert results.verdicts.beats_chance


def test_best_finds_nothing_in_noise_although_its_winner_looks_good():
    results = analyze(normal_classes([25, 25], 6, seed=3), method="best")
    assert not results.verdicts.beats_chance
    assert min(results.tables["choice"].columns[-1].values) < results.classification.validated.error


@pytest.mark.parametrize(
    ("kind", "frame"),
    [
        ("texts", with_text(normal_classes([150, 150], 2, 0.5)).rename(columns={"colour": "a, b"})),
        ("texts", rare_levels()),
        ("logs", skewed(150).rename(columns={"x0": "it's big"})),
        ("qda", normal_classes([150, 150], 3, 1, spread=[1, 3])),
    ],
)
def test_the_advised_command_gives_the_advised_figure(tmp_path, kind, frame):
    advised = analyze(frame).alternatives.advised
    assert advised.kind == kind
    frame.to_csv(tmp_path / "data.csv", index=False)
    command = f"build data.csv --target group --format json --out out {advised.options}"
    subprocess.run([sys.executable, "-m", "reportgen", *shlex.split(command)], cwd=tmp_path)
    built = json.loads((tmp_path / "out/results.json").read_bytes())
    assert built["classification"]["validated"]["accuracy"] == pytest.approx(advised.accuracy)


def test_the_table_of_alternatives_gives_each_rule_its_own_figures():
    frame = normal_classes([60, 60], 3, 1, spread=[1, 3])
    x, y = arrays(frame)
    hits = {
        method: np.trace(refitted_confusion(x, y, np.arange(120), method=method)) / 120
        for method in ("lda", "qda")
    }
    columns = analyze(frame, priors="equal").tables["alternatives"].columns
    row = {(it.group, it.heading): it.values[-1] for it in columns}
    for heading, method in ("This rule", "qda"), ("The report’s", "lda"):
        assert row["Accuracy", heading] == pytest.approx(hits[method])
        assert row["Prior-weighted error", heading] == pytest.approx(1 - hits[method])
    assert hits["qda"] > hits["lda"] + 0.1 and columns[-1].values[-1] == "Yes"


def test_a_text_column_with_gaps_or_one_that_names_the_class_is_not_tried():
    frame = with_text(normal_classes([60, 60], 2, 0.5))
    frame = frame.assign(kind=frame.group + frame.colour, colour=frame.colour.mask(frame.index < 3))
    results = analyze(frame)
    assert results.data.rows_used == 120
    assert "texts" not in [it.kind for it in results.alternatives.tried]


def test_nothing_is_advised_on_noise():
    """A single predictor beats an overfitted rule here, but only by choosing the larger class."""
    found = analyze(normal_classes([80, 20], 45)).alternatives
    assert found.tried[0].accuracy > found.tried[0].own_accuracy + 0.1
    assert found.advised is None


def test_a_forest_finds_what_no_line_can():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(150, 2)), columns=["x0", "x1"])
    frame["group"] = np.where(frame.x0 * frame.x1 > 0, "same", "other")
    logistic, forest = analyze(frame, compare=True).alternatives.yardsticks
    assert logistic.accuracy < 0.7 < 0.9 < forest.accuracy
    assert (logistic.is_clear, forest.is_clear) == (False, True)


def test_compare_names_the_package_that_it_needs(monkeypatch):
    monkeypatch.setitem(sys.modules, "sklearn.ensemble", None)
    with pytest.raises(InputError, match="pip install scikit-learn"):
        analyze(normal_classes([20, 20], 2, 2), compare=True)


@pytest.mark.parametrize(
    "options",
    [
        {"method": "best", "stepwise": True},
        {"method": "rda", "threshold": "youden"},
        {"compare": True, "threshold": 0.3},
    ],
)
def test_pairs_that_cannot_work_are_refused_by_name(options):
    with pytest.raises(InputError) as refusal:
        analyze(normal_classes([20, 20], 2, 2), **options)
    assert all(f"--{name}" in str(refusal.value) for name in options)
