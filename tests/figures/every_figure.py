"""Every kind of figure, drawn from made-up rows of any shape."""

import numpy as np

from reportgen.blocks import Figure
from reportgen.figures import bars, curves, distributions, heatmaps, quantiles, scatter
from reportgen.figures.points import Points

LONG = "Concentration of dissolved inorganic nitrogen in the upper water column at station"
ODD = [
    "$10_$20",
    "_other",
    "<script>",
    "東京都の観測所",
    "מדידה ראשונה",
    "القياس الثاني",
    "a\x1b&b\nc हिन्दी",
]


def make_rows(counts, columns, seed=0):
    """Normal classes whose means differ."""
    random = np.random.default_rng(seed)
    y = random.permutation(np.repeat(np.arange(len(counts)), counts))
    means = random.normal(size=(len(counts), columns)) * (1 + len(counts) ** 0.5 / 2)
    return means[y] + random.normal(size=(len(y), columns)), y, means


def every_figure(classes, counts, names, units=(1, 0)):
    """The figures by name. `units` is a factor and an offset for the raw predictors."""
    g, p = len(classes), len(names)
    z, y, means = make_rows(counts, max(p, 2))
    raw = z * units[0] + units[1]
    raw[y == 0, 0] = raw[0, 0]

    def points(x, axes):
        return Points(x[:, : len(axes)], y, classes, axes)

    def first(most):
        return list(range(min(g, most)))

    plane, centroids = points(z, ["LD1 (81.2%)", "LD2 (18.8%)"]), means[:, :2]
    distances = ((plane.x[:, None] - centroids) ** 2).sum(axis=2)
    weights = np.exp(-distances / 2)
    posterior = weights / weights.sum(axis=1, keepdims=True)
    predicted = posterior.argmax(axis=1)
    confusion = np.bincount(y * g + predicted, minlength=g * g).reshape(g, g)
    (x0, y0), (x1, y1) = plane.x.min(axis=0) - 1, plane.x.max(axis=0) + 1
    mesh = np.stack(np.meshgrid(np.linspace(x0, x1, 120), np.linspace(y0, y1, 120)), axis=2)
    regions = ((mesh[:, :, None] - centroids) ** 2).sum(axis=3).argmin(axis=2)
    rates = np.linspace(0, 1, 200)
    loadings = np.random.default_rng(1).uniform(-0.7, 0.7, (p, 2))
    m = min(p, 10)
    square = np.atleast_2d(np.corrcoef(z[:, :m].T))
    squares = np.array([square * (1 + k / 3) for k in first(6)])
    own = np.column_stack([z[:, 0], posterior[np.arange(len(y)), y]])
    residuals = points(z - means[y], names[:3])
    pairs = [(a, b) for b in range(min(p, 4)) for a in range(b)][:4]
    plots = quantiles.plots(residuals, distances[np.arange(len(y)), y], 2)
    calls = {
        "qq": (distributions.qq, residuals, plots),
        "histograms": (distributions.histograms, plane, centroids, first(8)),
        "strip": (distributions.strip, points(z, ["LD1"]), means[:, 0], [means[:2, 0].mean()]),
        "boxes": (distributions.boxes, points(raw, names[:6]), first(12)),
        "posteriors": (distributions.posteriors, points(posterior, classes), first(12)),
        "scores": (scatter.scores, plane, centroids),
        "pairs": (scatter.pairs, points(raw, names), pairs),
        "matrix": (scatter.matrix, points(raw, names[:4])),
        "biplot": (scatter.biplot, plane, loadings[:8], names[:8]),
        "territories": (scatter.territories, plane, centroids, (x0, x1, y0, y1), regions),
        "fit": (scatter.fit, points(own, ["LD1", "Posterior of the actual class"]), predicted != y),
        "matrices": (heatmaps.matrices, squares, classes[:6], names[:m], "Covariance"),
        "grid": (heatmaps.grid, means.T[: min(p, 12), :26], names[:12], classes[:26], "Mean (SD)"),
        "confusion": (heatmaps.confusion, confusion, classes),
        "coefficients": (
            bars.coefficients,
            loadings[:12] * 2,
            loadings[:12],
            names[:12],
            ["LD1", "LD2"][: g - 1],
        ),
        "effects": (bars.effects, loadings[:12, 0] ** 2, names[:12]),
        "allocation": (bars.allocation, confusion, classes, first(30)),
        "roc": (
            curves.roc,
            [(rates, rates ** (1 / (3 + 2 * k))) for k in range(g)],
            [1 - 1 / (4 + 2 * k) for k in range(g)],
            classes,
            first(8),
        ),
        "calibration": (curves.calibration, np.outer(rates, [1, 0.9, 0.8, 1]), g - 1),
        "profile": (curves.profile, points(z, names[:5])),
        "scree": (curves.scree, np.linalg.eigvalsh(square)[::-1]),
    }
    if p == 1:
        del calls["pairs"], calls["matrix"]
    return {name: Figure(draw, tuple(arguments)) for name, (draw, *arguments) in calls.items()}


def numbered(stem, count):
    return [f"{stem}{number}" for number in range(1, count + 1)]


STORM = [
    "Flare intensity",
    "Geomagnetic index (Kp)",
    "Solar wind speed (km/s)",
    "Solar wind density",
    "Flare duration (min)",
]
SHAPES = {
    "plain": (["No disruption", "Minor disruption", "Severe disruption"], [560, 390, 50], STORM),
    "two_classes_one_predictor": (["0", "1"], [30, 3], ["x"]),
    "odd_text_tiny_values": (ODD, [35, 20, 1, 3, 0, 14, 2], ODD, (1e-9, 0)),
    "long_names_offset": (
        [f"{LONG} {place} of the survey" for place in ("north", "south", "east", "west")],
        [40, 30, 20, 1],
        numbered(LONG.replace(" ", "_") + "_", 14),
        (0.01, 1e7),
    ),
    "26_long_classes": (numbered(LONG + " ", 26), [12] * 26, numbered("W" * 40, 16), (1e12, 0)),
    "200_classes": (numbered("Class ", 200), [4] * 200, numbered("V", 12), (3000, 50000)),
}
