import numpy as np
import pytest


def test_origins_function_for_iris(example):
    canonical = example("iris").canonical
    found = [canonical.constants[0], *np.array(canonical.raw)[:, 0]]
    assert found == pytest.approx([-2.10511, -0.82938, -1.53447, 2.20121, 2.81046], abs=5e-6)


def test_the_wine_tutorials_scalings_up_to_sign(example):
    printed = [
        [-0.403399781, 0.165254596, -0.369075256, 0.154797889, -0.002163496, 0.618052068],
        [0.8717930699, 0.3053797325, 2.3458497486, -0.1463807654, -0.0004627565, -0.0322128171],
    ]
    raw = np.array(example("wine").canonical.raw)[:6].T
    np.testing.assert_allclose(raw * [[-1], [1]], printed, atol=1e-9)


def test_the_wine_tutorials_spread_of_scores(example):
    printed = [[0.9394626, 1.0176394], [1.0839318, 0.9973165], [0.9404188, 0.9818673]]
    np.testing.assert_allclose(example("wine").canonical.score_sds, printed, atol=1e-7)
