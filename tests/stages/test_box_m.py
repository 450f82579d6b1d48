import pytest
from made_up import normal_classes

import reportgen


def test_f_approximation_is_spss_s(example):
    box_m = example("iris").box_m
    assert (box_m.m, box_m.chi2, box_m.f) == pytest.approx((146.663, 140.943, 7.045), abs=5e-4)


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
