import numpy as np
import pytest
from made_up import arrays, normal_classes, refitted_confusion

import reportgen
from reportgen import pipeline
from reportgen.data.dataset import read
from reportgen.data.sources.source import fetched
from reportgen.errors import InputError
from reportgen.settings import Settings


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
    assert reportgen.analyze(frame, target="group", exclude="who").verdicts.beats_chance
    assert not reportgen.analyze(frame, target="group", subject="who").verdicts.beats_chance


def test_a_subject_per_class_is_refused():
    frame = normal_classes([10, 10], 2)
    with pytest.raises(InputError, match="no subject can be left out"):
        reportgen.analyze(frame.assign(who=frame.group + "!"), target="group", subject="who")


def beats_chance(sizes, p, shift, **options):
    frames = (normal_classes(sizes, p, shift, seed) for seed in range(200))
    return np.mean([quick_verdict(frame, options) for frame in frames])


def quick_verdict(frame, options):
    """The verdict from its own stage, without most of the others."""
    settings = Settings.parse({"target": "group", **options})
    stages = [stage for stage in pipeline.STAGES if stage.name in ("stepwise", "classification")]
    with fetched(frame) as source, read(source, settings) as dataset:
        return pipeline.run(dataset, settings, stages).classification.beats_chance


@pytest.mark.parametrize("stepwise", [False, True])
@pytest.mark.parametrize(("sizes", "p"), [([30, 30], 10), ([60, 30, 10], 6)])
def test_noise_rarely_beats_chance(sizes, p, stepwise):
    assert beats_chance(sizes, p, 0, stepwise=stepwise) <= 0.05


def test_a_rare_class_two_sd_away_beats_chance():
    assert beats_chance([950, 50], 3, 2) >= 0.98


@pytest.mark.parametrize("options", [{"stepwise": True}, {"shrinkage": "auto"}])
def test_a_fold_that_leaves_one_class_or_no_variation_still_classifies(options):
    results = reportgen.analyze(normal_classes([2, 1], 1, shift=5), target="group", **options)
    assert np.sum(results.classification.confusion, axis=1).tolist() == [2, 1]
    assert results.classification.confusion[1] == [1, 0]
