"""The decision section. tests/reading checks its tables against R, under priors and by subject."""

import numpy as np
import pandas as pd
import pytest
from made_up import normal_classes

import reportgen
from reportgen.stats.accuracy import wilson_interval
from reportgen.stats.decision import delong_interval, predictive_interval


@pytest.fixture
def sepals(datasets):
    return pd.read_csv(datasets / "iris.csv").iloc[50:, [0, 1, 4]]


@pytest.mark.parametrize(
    ("alpha", "low", "high"),
    [(0.05, 0.682910088385, 0.865889911615), (0.1, 0.697619245794, 0.851180754206)],
)
def test_the_auc_interval_is_that_of_proc(sepals, alpha, low, high):
    """From ci.auc of pROC 1.19.1, on the leave-one-out posteriors of MASS::lda."""
    decision = reportgen.analyze(sepals, target="Species", copies="keep", alpha=alpha).decision
    assert dict(decision.auc) == pytest.approx({"value": 0.7744, "low": low, "high": high})
    assert decision.brier == pytest.approx(0.194157996489)


def test_copies_within_a_subject_do_not_narrow_the_auc_interval():
    positive, unit = np.arange(40) < 15, np.arange(40)
    rows = np.random.default_rng(0).normal(positive).round(1), positive, np.ones(40), unit
    repeated = [np.repeat(each, 6) for each in rows]
    assert delong_interval(*repeated, 0.05) == pytest.approx(delong_interval(*rows, 0.05))


def test_the_auc_interval_covers_where_subjects_have_rows_of_both_classes():
    rng, unit, covered = np.random.default_rng(0), np.repeat(np.arange(60), 6), []
    for _ in range(400):
        positive = rng.random(360) < rng.uniform(0, 1, 60)[unit]
        odds = positive + rng.normal(0, 0.9, 60)[unit] + rng.normal(0, 0.19**0.5, 360)
        low, high = delong_interval(odds, positive, np.ones(360), unit, 0.05)
        covered.append(low < 0.7602 < high)  # Φ(1/√2)
    assert 0.91 < np.mean(covered) < 0.98


def test_a_perfect_ranking_gets_no_interval_of_no_width():
    auc = reportgen.analyze(normal_classes([9, 9], 1, shift=30), target="group").decision.auc
    assert auc == {"value": 1, "low": None, "high": None}


@pytest.mark.parametrize(("hit", "false", "prior"), [(0.8, 0.2, 0.05), (0.6, 0.03, 0.3)])
def test_the_interval_of_a_predictive_value_covers(hit, false, prior):
    rng, truth = np.random.default_rng(0), prior * hit / (prior * hit + (1 - prior) * false)

    def drawn(rate, n):
        found = rng.binomial(n, rate) / n
        return np.array([found, *wilson_interval(found, n, 0.05)])

    ends = np.array(
        [predictive_interval(drawn(hit, 30), drawn(false, 60), prior) for _ in range(999)]
    )
    assert 0.93 < np.mean((ends[:, 0] <= truth) & (truth <= ends[:, 1])) < 0.985


def test_calibration_and_the_brier_score_follow_the_priors(tmp_path):
    frame = normal_classes([150, 150], 2, shift=1.5)
    options = {"priors": "c00=0.9,c01=0.1", "format": "cases", "out": tmp_path}
    results = reportgen.build(frame, target="group", **options).results
    cases = pd.read_csv(tmp_path / "cases.csv")
    population = cases.loc[cases.index.repeat(np.where(cases.group == "c00", 9, 1))]
    chances, positive = population.cv_posterior_c01, population.group == "c01"
    assert results.decision.brier == pytest.approx(((chances - positive) ** 2).mean())
    tenth = (chances.rank() - 0.5) // 150
    expected = pd.concat([chances, positive], axis=1).groupby(tenth).mean()
    np.testing.assert_allclose(results.figures["calibration"].arguments[0][:, :2], expected)
