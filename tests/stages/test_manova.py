import pytest
from made_up import normal_classes

import reportgen


def test_statsmodels_confirms_the_four_statistics(example):
    manova = example("wine").manova
    ours = [manova[name].value for name in ("pillai", "wilks", "hotelling_lawley", "roy")]
    assert manova.confirmation.statistics == pytest.approx(ours)
    assert manova.confirmation.agrees


def test_the_top_predictor_is_by_standardized_not_raw_coefficient(example):
    verdicts = example("solar_storm").verdicts
    assert (verdicts.separated, verdicts.functions) == (True, 2)
    assert verdicts.top_predictor == "flare_intensity"


def test_classes_that_do_not_differ_have_no_top_predictor():
    verdicts = reportgen.analyze(normal_classes([40] * 3, 4), target="group").verdicts
    assert (verdicts.separated, verdicts.functions, verdicts.top_predictor) == (False, 0, None)


def test_strength_depends_neither_on_class_sizes_nor_on_spare_predictors():
    def strength(*design):
        return reportgen.analyze(normal_classes(*design), target="group").manova.strength

    assert strength([950, 50], 2, 1) == strength([500, 500], 2, 1) == "moderate"
    assert strength([950, 50], 2, 3) == "strong"
    assert strength([25, 25], 20, 0, 12) != "strong"
