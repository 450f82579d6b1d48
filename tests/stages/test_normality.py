import numpy as np
import pytest
from made_up import normal_classes
from scipy.stats import kstest

import reportgen
from reportgen.stats.normality import chi2_distances, mardia, sphere


def test_shapiro_p_is_rs(example):
    assert example("iris").normality.shapiro_p[0][3] == pytest.approx(8.658572802e-07, rel=1e-3)


def test_skewed_counts_are_not_called_normal(example):
    assert example("solar_storm").verdicts.normal is False


def test_an_untestable_class_gives_no_verdict():
    results = reportgen.analyze(normal_classes([40, 40, 3], 4, seed=3), target="group")
    assert results.verdicts.normal is None
    assert results.normality.untested == ["c02"]


@pytest.mark.parametrize(("n", "p"), [(30, 12), (200, 3)])
def test_mardia_keeps_its_level_with_few_rows_per_predictor(n, p):
    rng = np.random.default_rng(0)
    tests = [mardia(sphere(rng.normal(size=(n, p)))) for _ in range(400)]
    assert np.mean([test.skewness_p < 0.05 for test in tests]) < 0.08
    assert 0.02 < np.mean([test.kurtosis_p < 0.05 for test in tests]) < 0.08


def test_the_plotted_distances_follow_chi_square_in_a_small_class():
    rng = np.random.default_rng(0)
    first_rows = [chi2_distances(sphere(rng.normal(size=(14, 10))))[0] for _ in range(500)]
    assert kstest(first_rows, "chi2", args=(10,)).pvalue > 0.01
