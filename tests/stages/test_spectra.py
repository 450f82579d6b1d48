"""Curves for numeric headers, and the false discovery rate."""

import numpy as np
import pytest
from made_up import normal_classes, spectra
from scipy.stats import f_oneway, false_discovery_control

import reportgen

FRAME = spectra([15, 15, 15])


def test_means_coefficients_and_effects_are_drawn_against_the_headers():
    results = reportgen.analyze(FRAME, target="group")
    at, means = np.arange(1100, 1700, 10), FRAME.groupby("group").mean().to_numpy()
    for name, values in (
        ("spectrum", means[0]),
        ("coefficients", np.array(results.canonical.standardized)[:, 0]),
        ("effects", results.anova.eta2),
    ):
        figure = results.figures[name]
        line = max(figure.draw(*figure.arguments).axes[0].lines, key=lambda it: len(it.get_xdata()))
        np.testing.assert_allclose(line.get_xydata(), np.column_stack([at, values]))


@pytest.mark.parametrize(
    ("headers", "drawn"),
    [
        ([f"X{1100 + 2 * j}" for j in range(60)], True),
        ([f"{9.5 - j / 10:.1f} ppm" for j in range(60)], True),
        ([f"x{j}" for j in range(60)], False),
        ([f"gene{1100 + j}" for j in range(60)], False),
        ([str(1000 + 37 * j % 61) for j in range(60)], False),
    ],
)
def test_only_ordered_numbers_make_a_spectrum(headers, drawn):
    frame = FRAME.set_axis([*headers, "group"], axis=1)
    assert (reportgen.analyze(frame, target="group", repeats=1).spectrum is not None) == drawn


def test_the_false_discovery_rate_equals_scipys_and_needs_many_tests():
    frame = spectra([15, 15], seed=3)
    anova = reportgen.analyze(frame, target="group").anova
    x = frame.drop(columns="group")
    q = false_discovery_control(f_oneway(x[:15], x[15:]).pvalue)
    np.testing.assert_allclose(anova.q, q)
    assert set(anova.discoveries) == set(x.columns[q < 0.05]) >= set(anova.significant) != set()
    assert reportgen.analyze(normal_classes([15, 15], 4), target="group").anova.q is None
