import numpy as np
import pytest
from made_up import arrays, assessed, normal_classes, refitted_confusion, scattered_classes
from scipy.stats import binomtest

import reportgen
from reportgen.errors import InputError


def test_interval_and_kappa_are_rs(example):
    assert example("iris").classification.interval == pytest.approx([0.9428533167, 0.9931752487])
    assert example("solar_storm").classification.validated.kappa == pytest.approx(0.8909728799)


def test_optimism_is_validated_minus_apparent_error(example):
    assert example("solar_storm").classification.optimism == pytest.approx((67 - 65) / 1000)


@pytest.mark.parametrize("method", ["lda", "qda"])
def test_subjects_are_left_out_whole(method):
    frame = normal_classes([40, 50, 30], 3, shift=1.5, mixed=True)
    subjects = np.random.default_rng(1).integers(17, size=len(frame))
    results = reportgen.analyze(
        frame.assign(who=subjects), target="group", subject="who", method=method
    )
    assert (results.classification.scheme, results.classification.folds) == ("subjects", 17)
    expected = refitted_confusion(*arrays(frame), subjects, method=method)
    assert results.classification.confusion == expected


def test_repeated_measures_fool_leave_one_out_and_not_validation_by_subject():
    people = normal_classes([6, 6], 8)
    frame = people.loc[people.index.repeat(15)].reset_index(names="who")
    frame.loc[:, "x0":"x7"] += np.random.default_rng(0).normal(size=(len(frame), 8)) / 20
    assert reportgen.analyze(frame, target="group", exclude="who", subject="").verdicts.beats_chance
    assert not reportgen.analyze(frame, target="group", subject="who").verdicts.beats_chance


def test_a_subject_per_class_is_refused():
    frame = normal_classes([10, 10], 2)
    with pytest.raises(InputError, match="no subject can be left out"):
        reportgen.analyze(frame.assign(who=frame.group + "!"), target="group", subject="who")


def test_a_clear_rule_needs_no_permutations_and_a_doubtful_one_gets_them(example):
    assert example("iris").classification.permutations == 0
    found = reportgen.analyze(normal_classes([20, 20], 2, shift=1.2), target="group").classification
    assert found.permutations and 0 < found.chance_p < 0.05


def test_a_rule_can_be_significantly_worse_than_the_largest_class():
    frame = normal_classes([900, 100], 2, shift=0.8)
    found = reportgen.analyze(frame, target="group", priors="equal").classification
    (_, false_alarms), (_, hits) = found.confusion
    assert found.baseline_p == pytest.approx(binomtest(hits, hits + false_alarms).pvalue)
    assert found.below_baseline and not found.beats_baseline


def test_precision_follows_the_stated_priors():
    frame = normal_classes([100, 100], 2, shift=3)
    found = reportgen.analyze(frame, target="group", priors="c00=0.95,c01=0.05").classification
    (_, false_alarms), (_, hits) = found.confusion
    assert found.validated.precision[1] == pytest.approx(5 * hits / (5 * hits + 95 * false_alarms))
    assert found.validated.row_precision[1] == pytest.approx(hits / (hits + false_alarms))


def test_repeated_folds_steady_the_accuracy():
    x, y = arrays(scattered_classes([15, 15, 15], 20, scale=0.3))

    def spread(repeats):
        rules = (assessed(x, y, seed=seed, shrinkage=0.05, repeats=repeats) for seed in range(12))
        return np.std([rule.validated.accuracy for rule in rules])

    assert spread(None) < spread(1) / 2


@pytest.mark.parametrize("options", [{"stepwise": True}, {"shrinkage": "auto"}])
def test_a_fold_that_leaves_one_class_or_no_variation_still_classifies(options):
    results = reportgen.analyze(normal_classes([2, 1], 1, shift=5), target="group", **options)
    assert np.sum(results.classification.confusion, axis=1).tolist() == [2, 1]
    assert results.classification.confusion[1] == [1, 0]
