import pytest


def test_the_wine_tutorials_allocation_rule(example):
    rule = example("wine").ld1_rule
    assert rule.cutoffs == pytest.approx([-2.122505, 1.751107], abs=1e-6)
    assert rule.confusion == [[56, 3, 0], [5, 65, 1], [0, 0, 48]]
