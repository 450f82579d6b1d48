import numpy as np
import pytest
from made_up import normal_classes

import reportgen


def test_the_steps_on_iris(example):
    stepwise = example("iris", stepwise=True).stepwise
    assert stepwise.entered == ["Petal.Length", "Sepal.Width", "Petal.Width", "Sepal.Length"]
    assert stepwise.f == pytest.approx([1180.161, 43.035, 34.569, 4.721], abs=1e-3)


def test_the_model_keeps_only_what_entered(example):
    results = example("solar_storm", stepwise=True)
    assert results.stepwise.left_out == ["solar_wind_density"]
    assert "solar_wind_density" not in results.model.schema.predictors
    assert results.classification.scheme == "folds"


def test_a_predictor_that_later_ones_make_redundant_is_removed():
    frame = normal_classes([200, 200], 3)
    frame[["x0", "x1"]] += np.repeat([0, 1.5], 200)[:, None]
    frame["x2"] = frame.x0 + frame.x1 + frame.x2
    stepwise = reportgen.analyze(frame, target="group", stepwise=True).stepwise
    assert (sorted(stepwise.entered), stepwise.removed) == (["x0", "x1"], ["x2"])


def test_selection_is_repeated_in_each_fold_so_noise_stays_noise():
    results = reportgen.analyze(normal_classes([20, 20], 400), target="group", stepwise=True)
    assert results.classification.apparent.accuracy == 1
    assert not results.verdicts.beats_chance
