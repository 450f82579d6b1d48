"""For a new row of a normal class, the index is uniform between 0 and 1."""

import numpy as np
import pytest
from made_up import arrays, normal_classes
from scipy.stats import kstest

from reportgen.stats.atypicality import pooled_atypicality, separate_atypicality
from reportgen.stats.moments import moments_of
from reportgen.stats.rules import linear_rule, quadratic_rule


@pytest.mark.parametrize(
    ("fit", "law"), [(linear_rule, pooled_atypicality), (quadratic_rule, separate_atypicality)]
)
def test_uniform_in_small_samples(fit, law):
    indices = []
    for seed in range(1_000):
        x, y = arrays(normal_classes([7, 8], 3, shift=2, seed=seed))
        moments = moments_of(x[1:], y[1:], 2)
        indices.append(law(moments.counts, 3).of(fit(moments).squared_distances(x[:1]))[0, 0])
    assert kstest(np.array(indices), "uniform").pvalue > 0.01
