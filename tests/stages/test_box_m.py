import numpy as np
import pytest
from made_up import arrays, normal_classes
from scipy.stats import kstest

import reportgen
from reportgen.stats.box_m import box_m, calibrated_p
from reportgen.stats.moments import moments_of


def test_f_approximation_is_spss_s(example):
    found = example("iris").box_m
    assert (found.m, found.chi2, found.f) == pytest.approx((146.663, 140.943, 7.045), abs=5e-4)


def test_a_small_class_is_named_as_the_reason():
    results = reportgen.analyze(normal_classes([30, 30, 3], 4), target="group")
    assert results.box_m is results.qda is results.verdicts.equal_covariances is None
    assert "“c02” has 3 rows" in results.unavailable["box_m"].reason


def test_a_predictor_constant_in_one_class_is_named_as_the_reason():
    frame = normal_classes([30, 30], 3)
    frame.loc[frame.group == "c01", "x2"] = 0.1
    results = reportgen.analyze(frame, target="group")
    assert results.box_m is None
    assert "“c01”, “x2” is constant" in results.unavailable["box_m"].reason
    assert "rank 2 of 3" in results.unavailable["box_m"].reason


def test_the_calibrated_p_keeps_its_level_where_the_approximation_does_not():
    sets = [moments_of(*arrays(normal_classes([23] * 3, 20, seed=s)), 3) for s in range(300)]
    tests = [box_m(moments) for moments in sets]
    assert np.mean([test.p < 0.05 for test in tests]) > 0.5
    calibrated = [calibrated_p(test.m, each) for test, each in zip(tests, sets, strict=True)]
    assert kstest(calibrated, "uniform").pvalue > 0.01
