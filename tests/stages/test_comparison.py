import pytest
from situations import repeated

import reportgen


def test_the_paired_test_is_rs(example):
    results = example("solar_storm")
    assert (results.comparison.lda_only, results.comparison.qda_only) == (14, 34)
    assert results.comparison.p == pytest.approx(0.005515201486)
    assert results.verdicts.better_rule == "qda"


def test_one_row_of_difference_makes_no_better_rule(example):
    assert example("iris").verdicts.better_rule == "neither"


def test_repeated_measures_of_noise_make_no_better_rule():
    verdicts = [
        reportgen.analyze(repeated(seed), target="group", subject="who").verdicts.better_rule
        for seed in range(20)
    ]
    assert verdicts.count("neither") >= 18
