"""A gross outlier leaves a figure's axes to the other rows, and shows on the edge."""

import numpy as np
import pytest
from made_up import normal_classes

import reportgen

FIGURES = "scores histograms boxes pairs scatter_matrix profile qq territories biplot pca_scores"


@pytest.fixture(scope="module")
def figures():
    frame = normal_classes([300] * 3, 3, shift=1)
    frame.loc[5, ["x0", "x1"]] = 60.0, 40.0
    return reportgen.analyze(frame, target="group").figures


@pytest.mark.parametrize("name", FIGURES.split())
def test_the_outlier_is_off_the_scale(figures, name):
    figure = figures[name].draw(*figures[name].arguments)
    assert "Off the scale" in [text.get_text() for text in figure.texts]
    heads = [
        (axes, line.get_xydata()[0])
        for axes in figure.axes
        for line in axes.lines
        if line.get_markerfacecolor() == "white" and line.get_marker() in "<>^v"
    ]
    assert heads
    for axes, (x, y) in heads:
        assert np.isclose(x, axes.get_xlim()).any() or np.isclose(y, axes.get_ylim()).any()


def test_sound_data_has_nothing_off_the_scale():
    scores = reportgen.analyze(normal_classes([50] * 3, 3, 1), target="group").figures["scores"]
    assert "Off the scale" not in [text.get_text() for text in scores.draw(*scores.arguments).texts]
