import pytest


def test_tests_and_intervals_are_rs(example):
    columns = {c.heading: list(c.values) for c in example("iris").tables["pairwise"].columns}
    at = columns["Predictor"].index("Sepal.Width")
    expected = [5.497467531e-17, 1.361687064e-09, 0.00943553914]
    assert columns["p"][at : at + 3] == pytest.approx(expected, rel=1e-6, abs=0)
    assert (columns["From"][at], columns["To"][at]) == pytest.approx((-0.8225234212, -0.4934765788))
