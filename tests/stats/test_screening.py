"""The screens stay quiet on sound data of many shapes, and find what is planted."""

import numpy as np
import pytest
from scipy.stats import chi2_contingency

from reportgen.data.batches import Batch
from reportgen.fitting.rows import Held, Rows, thin
from reportgen.fitting.screening import screen_rows
from reportgen.stats.missingness import independence_p

SOUND = {
    "normal": lambda rng, size: rng.normal(size=size),
    "log-normal": lambda rng, size: rng.lognormal(size=size),
    "very skewed": lambda rng, size: rng.lognormal(0, 2, size),
    "heavy-tailed": lambda rng, size: rng.standard_t(5, size),
    "rare counts": lambda rng, size: rng.poisson(0.3, size),
    "ratings": lambda rng, size: rng.integers(0, 6, size),
    "mostly zero": lambda rng, size: rng.lognormal(size=size) * (rng.random(size) < 0.3),
    "counts with zeros": lambda rng, size: rng.poisson(8, size) * (rng.random(size) < 0.8),
}


def screened(x, quota=5_000):
    rows = np.arange(len(x))
    batch = Batch(x.astype(float), rows % 2, rows)
    return screen_rows(Rows(Held(batch)), thin(batch, quota, 0), np.bincount(batch.y))


def measurements(seed, n=100):
    """Five correlated columns near 10, with an SD of 1."""
    rng = np.random.default_rng(seed)
    return 10 + 0.98 * rng.normal(size=(n, 1)) + 0.2 * rng.normal(size=(n, 5))


@pytest.mark.parametrize("shape", SOUND)
def test_sound_data_raises_no_alarm(shape):
    rng = np.random.default_rng(0)
    found = [screened(SOUND[shape](rng, (n, 5))) for n in [30, 100, 400] * 67]
    assert np.mean([len(each.gross_rows) > 0 for each in found]) <= 0.01
    assert np.mean([len(each.placeholders) > 0 for each in found]) <= 0.01


@pytest.mark.parametrize("factors", [[10], [0.1], [2.54], [10] * 8, [10, 100, 1e4, 1e6]])
def test_typos_are_found_and_cannot_mask_each_other(factors):
    def found(seed):
        x = measurements(seed)
        x[: len(factors), 2] *= factors
        return screened(x).gross_rows.tolist() == list(range(len(factors)))

    assert np.mean([found(seed) for seed in range(40)]) >= 0.95


def test_an_impossible_combination_of_ordinary_values_is_found():
    x = measurements(0)
    x[7] = [8.5, 8.5, 11.9, 8.5, 8.5]
    (cell,) = screened(x).cells
    assert (cell["row"], cell["column"], cell["combination"]) == (7, 2, True)
    assert cell["typical"] == pytest.approx(8.5, abs=0.3)


def test_a_mislabelled_row_is_no_gross_outlier():
    x = measurements(0)
    x[::2, 0] += 50
    x[0] = x[1] + 0.01
    assert not len(screened(x).gross_rows)


def test_rows_outside_the_sample_are_screened_too():
    x = measurements(0, 40_000)
    planted = np.arange(5, 40_000, 31)
    x[planted, 1] *= 10
    x[[3, 30_000], 4] *= 100
    found = screened(x, quota=500)
    assert found.gross_rows.tolist() == sorted([3, 30_000, *planted])
    assert len(found.cells) == 1_000
    assert set(found.cells["row"][:2]) == {3, 30_000}


def test_zeros_that_stand_for_missing_are_no_outliers_and_hide_none():
    x = measurements(0)
    x[:20, 3], x[50, 3] = 0, 35
    found = screened(x)
    assert (found.placeholders, found.zeros.tolist()) == ([3], [20])
    assert found.gross_rows.tolist() == [50]


def test_the_test_of_incomplete_rows_is_scipys():
    table = np.array([[26, 47], [54, 3]])
    assert independence_p(*table) == pytest.approx(chi2_contingency(table).pvalue, rel=1e-9)
