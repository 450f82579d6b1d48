"""How often the drift test is right, in seeded simulations at 1,000 rows."""

import numpy as np
import pytest
from scipy import stats

from reportgen.stats import drift
from reportgen.stats.fingerprints import Matcher, Seen, fingerprints
from reportgen.stats.moments import marginals_of, merge_marginals

SHARES, PREDICTORS, TRIALS = [0.6, 0.3, 0.1], list("abcde"), 300


def draw(chance, n, noise, shift=0.0):
    y = chance.choice(3, n, p=SHARES)
    x = noise(chance, (n, 5)) + 2.0 * y[:, None]
    x[:, 2] += shift
    return x, y


def normal(chance, shape):
    return chance.normal(size=shape)


def skewed(chance, shape):
    return chance.exponential(size=shape)


def drift_rate(kept, added, noise, shift):
    """The next file holds `kept` of the 1,000 earlier rows, and `added` others."""
    chance, found = np.random.default_rng(0), 0
    for _ in range(TRIALS):
        (old_x, old_y), (new_x, new_y) = (
            draw(chance, 1000, noise),
            draw(chance, added, noise, shift),
        )
        x, y = np.vstack([old_x[:kept], new_x]), np.append(old_y[:kept], new_y)
        seen = Seen.nothing().including(fingerprints(old_x, old_y, PREDICTORS, "xyz"))
        new = Matcher(seen).new(fingerprints(x, y, PREDICTORS, "xyz"))
        shifts = drift.shifts(marginals_of(old_x, old_y, 3), marginals_of(x[new], y[new], 3))
        found += shifts.matters.any()
    return found / TRIALS


@pytest.mark.parametrize("noise", [normal, skewed])
@pytest.mark.parametrize(("kept", "added"), [(0, 1000), (1000, 1000), (1000, 100), (1000, 12)])
def test_false_alarms_are_at_most_5_percent(kept, added, noise):
    assert drift_rate(kept, added, noise, 0) <= 0.05


@pytest.mark.parametrize("noise", [normal, skewed])
@pytest.mark.parametrize(("kept", "added"), [(0, 1000), (1000, 1000), (1000, 200), (800, 200)])
def test_half_a_standard_deviation_is_found_in_95_percent(kept, added, noise):
    assert drift_rate(kept, added, noise, 0.5) >= 0.95


def test_the_fall_in_accuracy_is_fishers_exact_test():
    expected = stats.fisher_exact([[40, 10], [285, 15]], alternative="less").pvalue
    assert drift.fall(285, 300, 40, 50).p == pytest.approx(expected)


def test_batches_do_not_change_what_is_new():
    old, now = np.array([1, 1, 2, 5], np.uint64), np.array([1, 2, 1, 1, 9, 2], np.uint64)
    for cut in range(7):
        matcher = Matcher(Seen.nothing().including(old[: cut % 4]).including(old[cut % 4 :]))
        new = np.concatenate([matcher.new(now[:cut]), matcher.new(now[cut:])])
        assert (new.tolist(), matcher.gone) == ([False] * 3 + [True] * 3, 1)


def test_combined_marginals_equal_those_of_all_rows():
    x, y = draw(np.random.default_rng(0), 50, normal)
    both = merge_marginals(marginals_of(x[:3], y[:3], 3), marginals_of(x[3:], y[3:], 3))
    for k in range(3):
        assert both.means[k] == pytest.approx(x[y == k].mean(axis=0))
        assert both.squares[k] == pytest.approx(x[y == k].var(axis=0) * (y == k).sum())
