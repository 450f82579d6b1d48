import numpy as np
import pytest
from made_up import arrays, normal_classes

import reportgen
from reportgen.stats.correlations import strongest_curvature


def test_variance_inflation_is_rs(example):
    expected = [2.873620984, 1.642415356, 2.738779440, 1.540087283]
    assert example("iris").diagnostics.vif == pytest.approx(expected)


def test_a_planted_outlier_is_listed_first():
    frame = normal_classes([50, 50], 3, shift=2)
    frame.loc[71, "x1"] = 12
    assert reportgen.analyze(frame, target="group").cases.outliers[0] == 72


def test_one_normal_row_in_a_thousand_is_an_outlier():
    outliers = reportgen.analyze(
        normal_classes([40_000] * 2, 3), target="group"
    ).diagnostics.outliers
    assert 55 < outliers.count < 105
    assert not outliers.excess


def test_a_parabola_is_found_and_a_line_is_not():
    frame = normal_classes([80, 80], 3, shift=1, mixed=True)
    assert not reportgen.analyze(frame, target="group").diagnostics.curvature.curved
    frame = normal_classes([80, 80], 3, shift=1)
    frame["x2"] += frame.x1**2
    found = reportgen.analyze(frame, target="group").diagnostics.curvature
    assert (found.curved, found.across, found.along) == (True, "x1", "x2")


def test_nothing_bends_across_a_predictor_of_two_values():
    x, y = arrays(normal_classes([100, 100], 2, shift=2))
    flag = x[:, 0] > 1
    found = strongest_curvature(np.column_stack([flag, x[:, 1] + 4 * flag * y]), y, 2)
    assert found.across == 1


def test_unequal_spread_is_not_taken_for_a_bend():
    sets = (arrays(normal_classes([80, 20], 4, seed=seed, spread=[1, 4])) for seed in range(200))
    assert sum(strongest_curvature(x, y, 2).p < 0.05 for x, y in sets) <= 10
