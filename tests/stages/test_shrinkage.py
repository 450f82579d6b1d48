import tracemalloc

import numpy as np
import pytest
from made_up import arrays, deviances, ledoit_wolf, normal_classes, scattered_classes
from scipy.special import softmax

import reportgen
from reportgen.errors import InputError


@pytest.mark.parametrize("p", [5, 16, 17, 60])
def test_the_shrunk_rule_equals_one_from_the_full_matrix(p):
    frame = normal_classes([8, 6, 5], p, shift=2, mixed=True)
    results = reportgen.analyze(frame, target="group", shrinkage="auto")
    x, y = arrays(frame)
    intensity = ledoit_wolf(x, y)
    assert results.shrinkage.intensity == pytest.approx(intensity)

    new = normal_classes([4], p, seed=5)
    scores = np.log([[8], [6], [5]]) - deviances(x, y, arrays(new)[0], 3, shrinkage=intensity) / 2
    found = results.model.predict(new.drop(columns="group")).filter(like="posterior_")
    np.testing.assert_allclose(found.to_numpy(float).T, softmax(scores, axis=0), atol=1e-9)


def test_wide_data_is_shrunk_unasked_and_has_no_classical_tests():
    results = reportgen.analyze(normal_classes([7, 7], 37), target="group")
    assert results.shrinkage.estimated
    assert results.manova is results.box_m is results.sscp is results.verdicts.separated is None
    assert "37 predictors" in results.unavailable["manova"].reason
    assert "confusion" not in results.tables
    assert results.verdicts.beats_chance is False


def test_the_structure_of_wide_data_is_the_correlation_within_classes():
    frame = normal_classes([7, 6, 8], 40, shift=2, mixed=True)
    found = reportgen.analyze(frame, target="group").canonical
    x = (frame.iloc[:, :-1] - frame.groupby("group").transform("mean")).to_numpy()
    expected = np.corrcoef(x.T, (x @ found.raw).T)[:40, 40:]
    np.testing.assert_allclose(found.structure, expected, atol=1e-8)


def test_wide_data_forms_no_square_matrix_of_predictors():
    p = 4_000
    frame = scattered_classes([10, 10], p)
    reportgen.analyze(frame.iloc[:, -40:], target="group")  # So that imports are not counted.
    tracemalloc.start()
    results = reportgen.analyze(frame, target="group")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < p * p * 8 / 3
    assert results.verdicts.beats_chance


def test_new_rows_of_wide_data_are_not_all_called_atypical():
    frame = scattered_classes([60, 60], 500, scale=0.1)
    model = reportgen.analyze(frame.iloc[::2], target="group").model
    assert model.predict(frame.iloc[1::2]).atypical.astype(bool).mean() < 0.1


def test_nor_are_they_where_only_the_folds_are_wide():
    frame = scattered_classes([40, 40], 37, scale=0.5)
    model = reportgen.analyze(frame.iloc[::2], target="group", shrinkage="auto").model
    assert model.predict(frame.iloc[1::2]).atypical.astype(bool).mean() < 0.1


def test_near_the_edge_the_shrunk_rule_is_cross_validated_beside_the_classical_one():
    frame = scattered_classes([15, 15], 26, scale=0.5)
    results = reportgen.analyze(frame, target="group")
    shrunk = reportgen.analyze(frame, target="group", shrinkage="auto")
    assert results.manova
    assert results.shrinkage.intensity == 0
    assert results.shrinkage.rival.confusion == shrunk.classification.confusion
    assert results.shrinkage.rival.better == "shrunk"


def test_no_shrinkage_on_wide_data_is_refused():
    with pytest.raises(InputError, match="--shrinkage auto"):
        reportgen.analyze(normal_classes([5, 5], 20), target="group", shrinkage=0)
