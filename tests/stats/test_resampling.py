"""Permutations, the bootstrap and the tests by subject: against brute force, and in simulation.

REPORTGEN_TEST_TRIALS sets the number of simulated sets, and `-s` shows the rates.
"""

import os
from itertools import combinations, islice

import numpy as np
import pandas as pd
import pytest
from made_up import arrays, assessed, normal_classes
from scipy.stats import binom, f_oneway, ttest_ind, ttest_rel
from statsmodels.formula.api import ols
from statsmodels.stats.anova import anova_lm

import reportgen
from reportgen.fitting.chance import chance_test
from reportgen.fitting.means import means_test
from reportgen.stats.accuracy import chance_bound
from reportgen.stats.anova import anova
from reportgen.stats.clusters import has_interaction
from reportgen.stats.permutation import permuted_labels, sequential_test

TRIALS = int(os.environ.get("REPORTGEN_TEST_TRIALS", "40"))


def clustered(seed, subjects=16, crossed=False, rows=None):
    """Noise in which the rows of a subject are much alike."""
    rng = np.random.default_rng(seed)
    subject = np.repeat(np.arange(subjects), rows or rng.integers(2, 12, subjects))
    x = 2 * rng.normal(size=(subjects, 3))[subject] + rng.normal(size=(len(subject), 3))
    return x, (np.arange(len(x)) if crossed else subject) % 2, subject


def is_about(rate, name, most=0.05):
    """Whether so many rejections are likely enough at a true rate of `most`."""
    print(f"\n{name}: {rate:.1%} of {TRIALS}")
    return binom.sf(round(rate * TRIALS) - 1, TRIALS, most) > 0.01


@pytest.mark.parametrize("crossed", [False, True])
def test_clustered_noise_is_rarely_called_anything(crossed):
    rules = [assessed(*clustered(seed, crossed=crossed)) for seed in range(TRIALS)]
    tests = [means_test(rule) for rule in rules]
    assert is_about(np.mean([test.rejects(0.05) for test in tests]), "separated")
    assert is_about(np.mean([anova(test.effective).p[0] < 0.05 for test in tests]), "one ANOVA")
    assert is_about(np.mean([chance_test(rule, 0.05).p < 0.05 for rule in rules]), "beats chance")


def varying(seed, subjects=12, sizes=(5, 5), spread=2):
    """Each subject has its own level, and its own effect of the class, which averages zero."""
    rng = np.random.default_rng(seed)
    y = np.tile(np.repeat(range(len(sizes)), sizes), subjects)
    subject = np.repeat(range(subjects), sum(sizes))
    own = spread * rng.normal(size=(subjects, len(sizes), 3))[subject, y]
    return rng.normal(size=(subjects, 3))[subject] + own + rng.normal(size=own.shape), y, subject


def test_nor_is_an_effect_that_varies_by_subject_and_averages_zero():
    rules = [assessed(*varying(seed)) for seed in range(TRIALS)]
    assert is_about(np.mean([means_test(it).rejects(0.05) for it in rules]), "varying, separated")
    assert is_about(np.mean([chance_test(it, 0.05).p < 0.05 for it in rules]), "varying, chance")


def test_rotations_of_one_predictor_give_the_paired_t_test():
    x, y, subject = varying(2, subjects=5, sizes=(12, 3))
    x = x[:, :1] + 3 * y[:, None]
    means = pd.Series(x[:, 0]).groupby([subject, y]).mean().unstack()
    exact, found = ttest_rel(means[0], means[1]).pvalue, means_test(assessed(x, y, subject))
    assert found.rotated and 0.01 < exact < 0.3
    assert found.statistics["wilks"].p == pytest.approx(exact, abs=3 * np.sqrt(exact / 2000))


def test_the_interaction_is_that_of_a_two_way_anova():
    for seed in range(30):
        x, y, subject = varying(seed, subjects=6, sizes=(4, 2, 3), spread=0.4)
        frame = pd.DataFrame({"x": x[:, 0], "y": y, "subject": subject})
        table = anova_lm(ols("x ~ C(y) * C(subject)", frame).fit())
        assert has_interaction(x[:, :1], y, subject) == (table["PR(>F)"].iloc[2] < 0.1)


@pytest.mark.parametrize(
    ("sizes", "p", "stepwise"),
    [([30, 30], 10, False), ([60, 30, 10], 6, False), ([20, 20], 6, True)],
)
def test_noise_rarely_beats_chance(sizes, p, stepwise):
    sets = (arrays(normal_classes(sizes, p, 0, seed)) for seed in range(TRIALS))
    found = [chance_test(assessed(x, y, stepwise=stepwise), 0.05).p < 0.05 for x, y in sets]
    assert is_about(np.mean(found), f"{sizes} beats chance")


def test_nor_does_noise_where_a_sample_stands_in_for_a_small_class():
    sets = (arrays(normal_classes([1_500, 60], 17, 0, seed)) for seed in range(TRIALS))
    rules = (assessed(x, y, method="qda", priors=np.full(2, 0.5)) for x, y in sets)
    assert is_about(np.mean([chance_test(it, 0.05).p < 0.05 for it in rules]), "QDA beats chance")


def test_a_rare_class_two_sd_away_beats_chance():
    sets = (arrays(normal_classes([950, 50], 3, 2, seed)) for seed in range(20))
    assert all(chance_test(assessed(x, y), 0.05).p < 0.05 for x, y in sets)


def test_qda_is_permuted_where_a_sample_has_too_few_rows_of_a_class_for_its_predictors():
    x, y = arrays(normal_classes([2_000, 90], 22, spread=[1, 1.28]))
    x = np.column_stack([np.arange(len(y)) % 40 == 0, x])  # Constant in most small classes.
    found = chance_test(assessed(x, y, method="qda"), 0.05)
    assert found.p < 0.05 and found.permutations == 399


def test_stopping_early_keeps_the_level():
    """By chance, the share of shuffles that reach the observed value is uniform."""
    rng, shares = np.random.default_rng(0), (np.arange(600) + 0.5) / 4_000
    found = [sequential_test(1, rng.random(399) < share, 99, 399, 0.05) for share in shares]
    assert 0.044 < sum(it.p < 0.05 for it in found) / 4_000 <= 0.051
    assert np.mean([it.permutations for it in found[:60]]) < 160


def test_the_permutation_p_is_that_of_all_relabellings():
    x, y, subject = clustered(3, subjects=8)
    x[:, 0] += 4 * y

    def wilks(labels):
        within = x - pd.DataFrame(x).groupby(labels).transform("mean").to_numpy()
        return np.linalg.det(np.cov(within.T)) / np.linalg.det(np.cov(x.T))

    every = [wilks(np.isin(subject, chosen)) for chosen in combinations(range(8), 4)]
    exact = np.mean(np.array(every) <= wilks(y) * (1 + 1e-9))
    found = means_test(assessed(x, y, subject)).statistics["wilks"].p
    assert found == pytest.approx(exact, abs=3 * np.sqrt(exact / 2000))


def test_permutations_keep_what_belongs_together():
    y, subject = np.array([0, 0, 1, 1, 1, 0, 1, 0, 1, 1]), np.array([7, 7, 3, 3, 3, 5, 5, 9, 9, 9])
    drawn = np.array(list(islice(permuted_labels(np.zeros((10, 1)), y, subject, 0), 200)))
    assert {tuple(row) for row in drawn[:, :5]} == {(0, 0, 1, 1, 1), (1, 1, 0, 0, 0)}
    assert {tuple(row) for row in drawn[:, 5:7]} == {(0, 1), (1, 0)}
    assert {tuple(row) for row in drawn[:, 7:]} == {(0, 1, 1), (1, 0, 1), (1, 1, 0)}


def test_balanced_designs_give_the_tests_on_the_subjects_means():
    x, y, subject = clustered(0, rows=4)
    means = x.reshape(-1, 4, 3).mean(axis=1)
    found = anova(means_test(assessed(x, y, subject)).effective).p
    assert found == pytest.approx(f_oneway(means[::2], means[1::2]).pvalue, rel=1e-4)
    x, y, subject = clustered(0, rows=2, crossed=True)
    found = anova(means_test(assessed(x, y, subject)).effective).p
    assert found == pytest.approx(ttest_rel(x[::2], x[1::2]).pvalue, rel=1e-4)


def test_unequal_classes_of_subjects_give_welchs_statistic():
    x, _, subject = clustered(0, rows=4)
    means = x.reshape(-1, 4, 3).mean(axis=1)
    found = anova(means_test(assessed(x, (subject >= 11).astype(int), subject)).effective).f
    welch = ttest_ind(means[:11], means[11:], equal_var=False).statistic
    assert found == pytest.approx(welch**2, rel=1e-4)


def test_the_bound_is_above_the_exact_chance_of_guessing():
    confusion = np.array([[27, 3], [4, 6]])
    first, second = np.meshgrid(np.arange(31), np.arange(11))
    chances = binom.pmf(first, 30, 31 / 40) * binom.pmf(second, 10, 9 / 40)
    exact = chances[first / 30 + second / 10 >= 1.5 - 1e-12].sum()
    assert exact < chance_bound(confusion, np.array([30, 10])) < 20 * exact


def test_the_bootstrap_agrees_with_refitting():
    frame = normal_classes([40, 40], 3, shift=1)
    frame.loc[40:, "x1"] += 0.9
    found = reportgen.analyze(frame, target="group").canonical
    x, rng, draws = arrays(frame)[0], np.random.default_rng(9), []
    for _ in range(1000):
        a, b = x[rng.integers(40, size=40)], x[40 + rng.integers(40, size=40)]
        pooled = (np.cov(a.T) + np.cov(b.T)) / 2
        raw = np.linalg.solve(pooled, b.mean(axis=0) - a.mean(axis=0))
        draws.append(raw * np.sqrt(np.diag(pooled) / (raw @ pooled @ raw)))
    leads = np.bincount(np.abs(draws).argmax(axis=1), minlength=3) / 1000
    assert 0.1 < leads[0] < 0.9 and found.bootstrap.leads == pytest.approx(leads, abs=0.1)
    ends = np.quantile(draws, [0.025, 0.975], axis=0)
    assert np.array([found.bootstrap.low, found.bootstrap.high]) == pytest.approx(ends, abs=0.12)
