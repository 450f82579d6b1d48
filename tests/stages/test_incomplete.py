"""--incomplete use, against the likelihood and the marginal densities worked out directly."""

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, stats

import reportgen
from reportgen.errors import InputError
from reportgen.fitting.chance import chance_test
from reportgen.stats import incomplete
from reportgen.stats.incomplete import condensed, em_moments
from tests.made_up import arrays, assessed, normal_classes


def gappy(sizes=(40, 30), p=3, share=0.2, shift=2.0, seed=0):
    frame = normal_classes(sizes, p, shift, seed, mixed=True)
    gaps = np.random.default_rng(seed).random((len(frame), p)) < share
    gaps[gaps.all(axis=1)] = False
    frame.iloc[:, :p] = frame.iloc[:, :p].mask(gaps)
    return frame


def log_density(row, mean, covariance):
    seen = ~np.isnan(row)
    return stats.multivariate_normal.logpdf(row[seen], mean[seen], covariance[np.ix_(seen, seen)])


def em(x, y):
    return em_moments(x, y, y.max() + 1, np.ones(len(y)))


def test_em_maximizes_the_likelihood_of_the_observed_values():
    x, y = arrays(gappy((14, 12), 2))

    def unpack(theta):
        root = np.array([[theta[4], 0], [theta[5], theta[6]]])
        return theta[:4].reshape(2, 2), root @ root.T

    def deviance(theta):
        means, covariance = unpack(theta)
        return -sum(log_density(row, means[k], covariance) for row, k in zip(x, y, strict=True))

    means, covariance = unpack(optimize.minimize(deviance, [0, 0, 2, 0, 1, 0, 1]).x)
    found = em(x, y)
    assert found.means == pytest.approx(means, abs=1e-4)
    assert found.sscp.sum(axis=0) / len(y) == pytest.approx(covariance, abs=1e-4)


def test_condensed_rows_give_the_same_estimates():
    x, y = arrays(gappy((600, 400)))
    points, labels, counts = condensed(x, y, np.ones(len(y)))
    assert len(points) < 150
    found, whole = em_moments(points, labels, 2, counts), em(x, y)
    for name in ("counts", "effective", "means", "sscp"):
        assert getattr(found, name) == pytest.approx(getattr(whole, name), rel=1e-5)


def test_each_fold_is_classified_by_estimates_from_the_others():
    x, y = arrays(gappy(shift=1))
    rule = assessed(x, y, repeats=1)
    fold, expected = rule.validation.fold, np.empty((2, len(y)))
    for number in range(10):
        rest = em(x[fold != number], y[fold != number])
        covariance = rest.sscp.sum(axis=0) / rest.df
        for at in np.flatnonzero(fold == number):
            expected[:, at] = [log_density(x[at], mean, covariance) for mean in rest.means]
    expected += np.log(np.bincount(y))[:, None]
    found = rule.validated_scores(rule.problem.sample)
    assert found[1] - found[0] == pytest.approx(expected[1] - expected[0], abs=1e-4)


@pytest.mark.parametrize("method", ["lda", "qda"])
def test_a_stored_model_classifies_a_row_as_one_fitted_to_its_columns_would(method, tmp_path):
    frame = normal_classes([30, 25, 20], 4, 1, spread=[1, 2, 1], mixed=True)
    options = {"target": "group", "method": method}
    model = reportgen.analyze(frame, incomplete="use", **options).model
    (tmp_path / "model.json").write_text(model.to_json())
    new = frame[:6].assign(x1=np.nan, x2=np.nan)
    new.loc[5, ["x0", "x3"]] = np.nan
    found = reportgen.load_model(tmp_path).predict(new)
    expected = reportgen.analyze(frame, predictors="x0,x3", **options).model.predict(new[:5])
    columns = expected.filter(regex="^(posterior|d2|atypicality)_").columns
    assert found[columns][:5].to_numpy() == pytest.approx(expected[columns].to_numpy())
    assert found.predictors_used[:5].tolist() == [2] * 5
    assert found.predicted[5] == "missing: x0, x1, x2, x3"


def test_a_shuffle_on_which_em_does_not_settle_is_passed_over(monkeypatch):
    rule = assessed(*arrays(gappy(shift=0.6, share=0.1)), repeats=1)
    monkeypatch.setattr(incomplete, "MOST_STEPS", 0)
    assert rule.validated.balanced_accuracy > 0.5
    assert chance_test(rule, 0.05).p == 1


def test_the_tests_count_only_complete_rows():
    frame = gappy()
    results, complete = reportgen.analyze(frame, target="group", incomplete="use"), frame.dropna()
    assert (results.data.rows_used, results.data.rows_partial) == (70, 70 - len(complete))
    assert results.anova.df2 == len(complete) - 2
    assert results.manova.wilks.df2 == len(complete) - 2 - 3 + 1
    assert np.sum(results.classification.confusion) == 70


def test_test_rows_with_gaps_are_scored(tmp_path):
    gappy(seed=1).to_csv(test := tmp_path / "test.csv", index=False)
    results = reportgen.analyze(gappy(), target="group", incomplete="use", test=test)
    assert (results.test.rows, results.test.rows_incomplete) == (70, 0)


def test_an_unknown_level_is_no_gap():
    frame = gappy().assign(site=["a", "b"] * 35)
    model = reportgen.analyze(frame, target="group", incomplete="use", include="site").model
    found = model.predict(pd.DataFrame({"x0": 1, "x1": 1, "x2": 1, "site": ["", "z"]}))
    assert found.predictors_used[0] == 3
    assert found.predicted[1] == "unknown level: site"


@pytest.mark.parametrize(
    ("frame", "options", "message"),
    [
        (gappy(), {"stepwise": True}, "--incomplete use cannot be combined with --stepwise"),
        (gappy(), {"format": "r"}, "cannot be combined with --format r"),
        (gappy((6, 6), 12, 0.01), {}, "--incomplete needs more rows than 12"),
        (gappy((20, 20), 12, 0.12), {}, "--incomplete use has too few complete rows"),
    ],
)
def test_refusals_name_the_option(frame, options, message):
    with pytest.raises(InputError, match=message):
        reportgen.analyze(frame, target="group", incomplete="use", **options)
