"""How often the drift tests are right, in seeded simulations after 1,000 rows.

`python tests/publish/test_drift.py` prints the rates that the manual gives.
"""

from dataclasses import replace

import numpy as np
import pytest
from scipy import linalg, stats

from reportgen.data.batches import Batch
from reportgen.fitting.feed.snapshot import Baseline, Snapshot
from reportgen.fitting.feed.summary import RowSummary
from reportgen.fitting.feed.traits import Traits
from reportgen.stages.drifts import drifts
from reportgen.stats import drift
from reportgen.stats.clusters import intraclass_correlation
from reportgen.stats.fingerprints import Matcher, Seen
from reportgen.stats.moments import between, marginals_of, merge_marginals, moments_of, within

SHARES, PREDICTORS, PER_SUBJECT = [0.6, 0.3, 0.1], tuple("abcde"), 10


def draw(chance, n, noise):
    """With subjects, half of the variance is theirs, and each stays in one class."""
    y, subject = chance.choice(3, n, p=SHARES), None
    x = chance.exponential(size=(n, 5)) - 1 if noise == "skewed" else chance.normal(size=(n, 5))
    if noise == "subjects":
        subject = np.arange(n) // PER_SUBJECT
        x, y = (x + chance.normal(size=(n, 5))[subject]) / np.sqrt(2), y[subject]
    return Batch(x + np.outer(y, [2, 1, 0, 0, 0]), y, np.arange(n), subject)


def third(batch, change):
    return replace(batch, x=np.where(np.arange(5) == 2, change(batch.x), batch.x))


def unlabelled(batch):
    return replace(batch, y=np.full(len(batch.y), -1))


CHANGES = {
    "none": lambda it: it,
    "none, no labels": unlabelled,
    "mean": lambda it: third(it, lambda x: x + 0.5),
    "mean, no labels": lambda it: unlabelled(third(it, lambda x: x + 0.5)),
    "spread": lambda it: third(it, lambda x: 2 * x),
    "missing": lambda it: third(it, lambda x: np.where(it.row[:, None] % 5, x, np.nan)),
}


def summary(batch):
    size = 1 if batch.subject is None else PER_SUBJECT
    return replace(RowSummary.of(batch, 3, False), per_subject=size)


def drift_rate(added, noise, change, trials=100):
    """The baseline is another 1,000 rows."""
    chance, found = np.random.default_rng(0), 0
    for _ in range(trials):
        first, old, new = (draw(chance, n, noise) for n in (1000, 1000, added))
        traits = Traits.of(old, old.x.min(axis=0), old.x.max(axis=0), np.zeros(5))
        if old.subject is not None:
            traits = traits.with_outcomes(old.y, old.y == 0, old.subject)
        start, seen = Baseline.starting(1, summary(first)), Seen.nothing()
        run = Snapshot(PREDICTORS, tuple("xyz"), summary(old), traits, seen, seen, start, {})
        found += bool(drifts(run, run, [(None, summary(CHANGES[change](new)))], True))
    return found / trials


@pytest.mark.parametrize("noise", ["normal", "skewed", "subjects"])
@pytest.mark.parametrize(
    ("added", "change"), [(1000, "none"), (30, "none"), (100, "none, no labels")]
)
def test_false_alarms_are_rare(added, noise, change):
    assert drift_rate(added, noise, change) <= 0.04


@pytest.mark.parametrize("change", ["mean", "mean, no labels", "spread", "missing"])
def test_each_kind_of_change_is_found_in_200_rows(change):
    assert drift_rate(200, "normal", change) >= 0.95


def test_the_likeness_within_subjects_is_that_of_the_analysis_of_variance():
    batch = draw(np.random.default_rng(0), 200, "subjects")
    f = stats.f_oneway(*batch.x.reshape(20, PER_SUBJECT, 5)).statistic
    expected = (f - 1) / (f + PER_SUBJECT - 1)
    assert intraclass_correlation(batch.x, batch.subject) == pytest.approx(expected)


def test_the_spread_of_one_normal_class_has_the_usual_f_test():
    x, y = np.random.default_rng(0).normal(size=(90, 1)), np.zeros(90, np.intp)
    found = drift.spreads(
        marginals_of(x[:50], y[:50], 1), marginals_of(2 * x[50:], y[50:], 1), np.array([3])
    )
    assert found.p.item() == pytest.approx(
        2 * stats.f.sf(4 * x[50:].var(ddof=1) / x[:50].var(ddof=1), 39, 49)
    )


@pytest.mark.parametrize("k", [0, 1])
def test_the_p_value_of_a_turn_is_about_uniform_when_nothing_changes(k):
    chance, found = np.random.default_rng(0), []
    centres = np.array([[0, 0, 0, 0], [1.5, 0, 0, 0], [0.5, 1.5, 0, 0]])
    for _ in range(300):
        ys, vectors = chance.choice(3, (2, 1000), p=SHARES), []
        for y in ys:
            x = chance.normal(size=(1000, 4)) + centres[y]
            moments = moments_of(x, y, 3)
            roots, axes = linalg.eigh(between(moments), within(moments))
            vectors.append(axes[:, -1 - k])
        angle = drift.turns(within(moments_of(x @ np.transpose(vectors), y, 3))).item()
        found.append(drift.turn_p(angle, k, roots[:-3:-1], 4, 2 / 1000))
    assert np.mean(np.array(found) < 0.05) <= 0.09 and 0.35 < np.median(found) < 0.65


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
    batch = draw(np.random.default_rng(0), 50, "normal")
    x, y = batch.x, batch.y
    both = merge_marginals(marginals_of(x[:3], y[:3], 3), marginals_of(x[3:], y[3:], 3))
    for k in range(3):
        assert both.means[k] == pytest.approx(x[y == k].mean(axis=0))
        assert both.squares[k] == pytest.approx(x[y == k].var(axis=0) * (y == k).sum())


if __name__ == "__main__":
    for noise in "normal", "skewed", "subjects":
        for change in CHANGES:
            trials = 1000 if change.startswith("none") else 200
            rates = (drift_rate(added, noise, change, trials) for added in (30, 200, 1000))
            print(f"{noise:9}{change:16}", *(f"{rate:7.1%}" for rate in rates), flush=True)
