"""Figures put their marks where the statistics say. Expected values are R's, or brute force."""

import io

import numpy as np
import pytest
from every_figure import SHAPES, every_figure, make_rows
from matplotlib.colors import to_hex
from matplotlib.path import Path
from PIL import Image

from reportgen.figures import bars, distributions, heatmaps, quantiles, scatter, theme
from reportgen.figures.output import encode
from reportgen.figures.points import Points

pytestmark = pytest.mark.filterwarnings("error")


def one_class(values):
    return Points(np.array(values, float)[:, None], np.zeros(len(values), int), ["a"], ["x"])


def qq(points, distances, df):
    return distributions.qq(points, quantiles.plots(points, distances, df))


def marked(axes, marker):
    return [line for line in axes.lines if line.get_marker() == marker]


@pytest.mark.parametrize(
    ("df", "from_r"),
    [
        (1, [2.45436928e-08, 14.7157164]),
        (2, [0.000250015626, 17.9743936]),
        (60, [27.8622123, 108.585152]),
        (5000, [4642.02206, 5374.52625]),
    ],
)
def test_chi_square_quantiles(df, from_r):
    """The ends of qchisq(ppoints(4000), df)."""
    x = qq(one_class(range(4000)), np.arange(4000.0), df).axes[1].lines[-1].get_xdata()
    assert [x[0], x[-1]] == pytest.approx(from_r, rel=1e-7)


def test_qq_plot_matches_qqnorm():
    (line,) = marked(qq(one_class([3, 1, 2, 9, 4]), None, 1).axes[0], "o")
    assert line.get_xdata() == pytest.approx([-1.17976112, -0.49720057, 0, 0.49720057, 1.17976112])
    assert list(line.get_ydata()) == [1, 2, 3, 4, 9]


def test_a_thinned_qq_plot_keeps_its_tails():
    (line,) = marked(qq(one_class(range(1000)), None, 1).axes[0], "o")
    x, y = line.get_data()
    assert len(y) < 100 and {*range(5), *range(995, 1000)} <= set(y)
    assert (x[0], x[-1]) == pytest.approx((-3.2905267, 3.2905267))


@pytest.mark.parametrize(("factor", "offset"), [(1, 0), (1e-9, 0), (1, 1e7)])
def test_an_ellipse_is_the_90_percent_contour(factor, offset):
    x = make_rows([200], 2)[0] @ [[1, 0.8], [0, 3]]
    points = Points(x * factor + offset, np.zeros(200, int), ["a"], ["x", "y"])
    (outline,) = scatter.scores(points, None).axes[0].collections[0].get_paths()
    away = (outline.vertices - offset) / factor - x.mean(axis=0)
    distances = (away @ np.linalg.inv(np.cov(x.T)) * away).sum(axis=1)
    assert distances == pytest.approx(4.6051702, rel=1e-6)


def test_a_box_shows_quartiles_mean_and_outlier():
    (axes,) = distributions.boxes(one_class([1, 2, 3, 4, 5, 6, 7, 8, 30]), [0]).axes
    whisker, median = ({x for x in line.get_xdata() if x == x} for line in marked(axes, "None"))
    assert (whisker, median) == ({1, 8}, {5})
    assert set(axes.collections[0].get_paths()[0].vertices[:, 0]) == {3, 7}
    assert marked(axes, "D")[0].get_xdata() == pytest.approx([7.3333333])
    assert list(marked(axes, "o")[0].get_xdata()) == [30]


def test_territories_cover_their_cells():
    x, y = np.meshgrid(np.linspace(-4, 4, 81), np.linspace(0, 3, 81))
    regions = np.where(np.hypot(x - 1, y - 1.5) < 1, 1, np.where(y > 2.7, 2, 0))
    points = Points(np.zeros((3, 2)), np.arange(3), "abc", ["x", "y"])
    patches = scatter.territories(points, points.x, (-4, 4, 0, 3), regions).axes[0].patches
    for place, index in [((-3.99, 0.01), 0), ((0.25, 1.5), 1), ((-0.1, 1.5), 0), ((3.99, 2.99), 2)]:
        outlines = [patch.get_path().to_polygons() for patch in patches]
        inside = [sum(Path(ring).contains_point(place) for ring in rings) % 2 for rings in outlines]
        assert inside == [k == index for k in range(3)]


def test_a_biplot_has_true_angles_and_lengths():
    points = Points(np.array([[9.0, 1], [-2, -1]]), np.arange(2), "ab", ["x", "y"])
    (axes,) = scatter.biplot(points, np.array([[0.3, 0.4], [-1, 0]]), ["p", "q"]).axes
    origin = axes.transData.transform((0, 0))
    across, up = axes.transData.transform((1, 1)) - origin
    assert across == pytest.approx(up)
    outlines = [path.vertices for path in axes.collections[0].get_paths()]
    first, second = (outline[np.hypot(*outline.T).argmax()] for outline in outlines)
    radius = np.nanmax(marked(axes, "None")[0].get_xdata())
    assert [*first / radius, *second / radius] == pytest.approx([0.3, 0.4, -1, 0])


def test_heatmaps_share_one_scale_and_keep_rows_as_rows():
    first = np.array([[1.0, -0.5], [0.25, 2.0]])
    left, right = heatmaps.matrices([first, first * 2], ["A", "B"], ["x", "y"], "Covariance").axes
    written = {text.get_position(): text.get_text() for text in left.texts}
    assert written == {(0, 0): "1.00", (1, 0): "−0.50", (0, 1): "0.25", (1, 1): "2.00"}
    ours, theirs = (
        list(map(to_hex, axes.collections[0].get_facecolor())) for axes in (left, right)
    )
    assert ours[3] == theirs[0] != ours[0]


def test_confusion_is_shaded_by_share_of_the_row():
    (axes,) = heatmaps.confusion(np.array([[9000, 1000], [1, 9]]), ["a", "b"]).axes
    colours = list(map(to_hex, axes.collections[0].get_facecolor()))
    assert colours[0] == colours[3] != colours[1] == colours[2]
    assert [text.get_text() for text in axes.texts] == ["9,000", "1,000", "1", "9"]


def test_allocation_starts_with_the_right_class_and_never_rounds_up_to_all():
    (axes,) = bars.allocation(np.array([[999, 1], [3, 1]]), ["a", "b"], [0, 1]).axes
    assert [text.get_text() for text in axes.texts] == ["99%", "25%", "75%"]


def test_no_benchmark_runs_through_an_effect_size():
    (axes,) = bars.effects([0.9, 0.05, 0.0001], ["a", "b", "c"]).axes
    assert [text.get_text() for text in axes.texts] == ["0.900", "0.050", "< 0.001"]
    assert min(text.get_position()[0] for text in axes.texts) > 0.14


def test_a_class_keeps_its_look_and_the_smallest_is_on_top():
    looks = {(theme.symbol(k, 1)["marker"], theme.colour(k)) for k in range(3)}
    blocks = every_figure(["a", "b", "c"], [30, 5, 60], ["x", "y", "z"])
    for name in ["qq", "strip", "scores", "pairs", "matrix", "biplot", "fit", "profile"]:
        lines = blocks[name].draw(*blocks[name].arguments).axes[0].lines
        dots = [(line.get_marker(), line.get_color()) for line in lines if line.get_alpha()]
        assert set(dots) == looks, name
        assert [colour for _, colour in dots] == [theme.colour(k) for k in (2, 0, 1)], name


def test_200_classes_all_look_different_and_leave_room_for_the_plot():
    assert len({str(theme.symbol(index, 4)) for index in range(200)}) == 200
    block = every_figure(*SHAPES["200_classes"])["scores"]
    figure = block.draw(*block.arguments)
    assert figure.axes[0].get_position().height > 0.65
    assert len(figure.axes[0].texts) > 20


def test_values_that_do_not_vary_or_exist_still_draw():
    flat = Points(np.full((4, 2), 7.0), np.array([0, 0, 0, 1]), ["a", "b"], ["x", "y"])
    assert scatter.pairs(flat, [(0, 1)]).axes[0].get_xlim() == pytest.approx((6.3, 7.7))
    assert len(qq(flat, np.full(4, np.nan), 2).axes) == 3
    (axes,) = heatmaps.grid(np.array([[0, np.nan]]), ["x"], ["a", "b"], "Mean").axes
    assert [text.get_text() for text in axes.texts] == ["0.00"]


def test_short_arrows_get_a_smaller_circle_which_the_legend_names():
    points = Points(np.array([[9.0, 1], [-2, -1]]), np.arange(2), "ab", ["x", "y"])
    figure = scatter.biplot(points, np.array([[0.03, 0.0], [0, 0.08]]), ["p", "q"])
    (axes,) = figure.axes
    lengths = [np.hypot(*path.vertices.T).max() for path in axes.collections[0].get_paths()]
    radius = np.nanmax(marked(axes, "None")[0].get_xdata())
    assert np.divide(lengths, radius) == pytest.approx([0.3, 0.8])
    assert "Correlation of 0.1" in [text.get_text() for text in figure.texts]


@pytest.mark.parametrize("page", [theme.WIDTH, theme.PHONE_WIDTH])
def test_twelve_classes_on_one_spot_have_their_own_colours_and_names(page):
    names, y = [f"Class {k}" for k in range(12)], np.arange(240) % 12
    x = np.random.default_rng(0).normal(size=(240, 2))
    figure = scatter.scores(Points(x, y, names, ["x", "y"]), None, page)
    assert figure.get_figwidth() * 72 == pytest.approx(page)
    assert {text.get_text() for text in figure.axes[0].texts} == set(names)
    assert len({line.get_color() for line in figure.axes[0].lines if line.get_alpha()}) == 12


def test_a_thousand_errors_are_no_black_blot():
    x, y = np.random.default_rng(0).normal(0.4, 0.1, (3000, 2)), np.arange(3000) % 2
    figure = scatter.fit(Points(x, y, "ab", ["x", "y"]), x[:, 1] < 0.4)
    pixels = np.array(Image.open(io.BytesIO(encode(figure, "png"))).convert("RGB"))
    height, width, _ = pixels.shape
    middle = pixels[height // 4 : 3 * height // 4, width // 4 : 3 * width // 4]
    assert (middle.max(axis=2) < 80).mean() < 0.001
