"""Our short formulas against statsmodels, which takes too long to import."""

import numpy as np
import pytest
from statsmodels.stats.multitest import multipletests
from statsmodels.stats.proportion import proportion_confint

from reportgen.stats.accuracy import wilson_interval
from reportgen.stats.multiplicity import bonferroni, holm


@pytest.mark.parametrize("adjust", [bonferroni, holm])
def test_adjustments_count_only_the_tests_that_were_made(adjust):
    p = (np.random.default_rng(0).random((2, 9)) ** 4).round(2)
    p[0, 3] = p[1, 0] = np.nan
    made, found = ~np.isnan(p), adjust(p)
    np.testing.assert_allclose(found[made], multipletests(p[made], method=adjust.__name__)[1])
    assert np.isnan(found[~made]).all()


@pytest.mark.parametrize(("right", "n"), [(0, 7), (3, 7), (147, 150), (40, 40)])
def test_wilson_interval(right, n):
    expected = proportion_confint(right, n, 0.1, method="wilson")
    assert wilson_interval(right / n, n, 0.1) == pytest.approx(expected)
