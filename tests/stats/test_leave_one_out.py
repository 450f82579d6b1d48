"""The closed forms against refitting without each row."""

import numpy as np
import pytest
from made_up import arrays, deviances, normal_classes, refitted_confusion

import reportgen
from reportgen.stats.distances import squared_gaps
from reportgen.stats.leave_one_out import linear_leave_one_out, quadratic_leave_one_out
from reportgen.stats.moments import moments_of
from reportgen.stats.rules import linear_rule, quadratic_rule


def refitted(x, y, g, method):
    each = range(len(y))
    return np.hstack(
        [deviances(np.delete(x, i, 0), np.delete(y, i), x[[i]], g, method) for i in each]
    )


def drawn(seed, least):
    rng = np.random.default_rng(seed)
    p, g = rng.integers(1, 5), rng.integers(2, 5)
    sizes = [*rng.integers(least(p), least(p) + 6, size=g - 1), p + 4]
    x, y = arrays(normal_classes(sizes, p, rng.uniform(0, 3), seed, mixed=True))
    return x, y, moments_of(x, y, g)


@pytest.mark.parametrize("seed", range(25))
def test_linear(seed):
    x, y, moments = drawn(seed, lambda p: 1)
    rule = linear_rule(moments)
    gaps = squared_gaps(rule.centroids)
    found = linear_leave_one_out(rule.squared_distances(x), y, moments.counts, gaps)
    np.testing.assert_allclose(found, refitted(x, y, moments.g, "lda"), rtol=1e-7, atol=1e-9)


@pytest.mark.parametrize("seed", range(25))
def test_quadratic(seed):
    x, y, moments = drawn(seed, lambda p: p + 2)
    rule = quadratic_rule(moments)
    found = quadratic_leave_one_out(rule.squared_distances(x), y, moments.counts, rule)
    np.testing.assert_allclose(found, refitted(x, y, moments.g, "qda"), rtol=1e-6, atol=1e-9)


@pytest.mark.parametrize("method", ["lda", "qda"])
def test_the_reported_confusion_matrix(method):
    frame = normal_classes([25, 12, 18], 3, shift=1, spread=[1, 2, 1])
    expected = refitted_confusion(*arrays(frame), np.arange(55), method=method)
    assert reportgen.analyze(frame, target="group")[method].loo_confusion == expected
