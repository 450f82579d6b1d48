"""Pictures of the classes, on the functions and on the predictors."""

from collections.abc import Callable
from itertools import combinations

import numpy as np
from scipy.special import ndtr

from reportgen.blocks import Figure, Section
from reportgen.figures import distributions, scatter
from reportgen.figures.points import Points
from reportgen.figures.theme import PHONE_WIDTH
from reportgen.fitting.study import Study
from reportgen.results import Results
from reportgen.results.separation import Separation
from reportgen.stages.presentation import (
    PAGE_CLASSES,
    function_names,
    named,
    plotted_points,
    sample_points,
)
from reportgen.stats.canonical import midpoints
from reportgen.stats.rules import allocate, log_scores

GRID = 300
FLAT = 0.9
"""With this share of the separation on LD1, the other functions add little."""


def run(study: Study, results: Results) -> Section:
    functions, p = study.functions, study.marginals.p
    drawn = min(len(functions.eigenvalues), 2)
    scores, centroids = functions.scores(study.sample.x, drawn), functions.centroids[:, :drawn]
    names, shares = function_names(drawn), results.canonical.shares
    order = np.argsort(centroids[:, 0], kind="stable")
    gaps = np.diff(centroids[order, 0])
    facts = Separation(
        order=named(study.classes, order),
        tightest=named(study.classes, order[gaps.argmin() :][:2]),
        gap=gaps.min(),
        overlap=ndtr(-gaps.min() / 2),
        plane_share=min(round(sum(shares[:2]), 12), 1),
        flat=shares[0] >= FLAT,
    )
    # Indicators are drawn only where nothing else can be, for a document that asks for the figure.
    measured = study.ranking[~np.isin(study.predictors, results.data.indicators)[study.ranking]]
    boxed = (measured if len(measured) else study.ranking)[:6]
    paired = (measured if len(measured) > 1 else study.ranking)[:3]
    stacked, classes = study.largest(PAGE_CLASSES), study.largest(12)
    boxes = sample_points(study, study.sample.x[:, boxed], study.labels(boxed))
    figures = {
        "histograms": Figure(
            distributions.histograms,
            (sample_points(study, scores, names), centroids, stacked),
            classes=len(stacked),
        ),
        "boxes": Figure(
            distributions.boxes, (boxes, classes), predictors=len(boxed), classes=len(classes)
        ),
    }
    if p > 1:
        points = plotted_points(study, study.sample.x[:, paired], study.labels(paired))
        figures["pairs"] = Figure(
            scatter.pairs,
            (points, list(combinations(range(len(paired)), 2))),
            predictors=len(paired),
        )
    if drawn == 1:
        line = centroids[:, 0]
        points = plotted_points(study, scores, names)
        cutoffs = _rule_cutoff(results, scores) if len(line) == 2 else midpoints(line)
        figures["scores"] = _main_figure(distributions.strip, points, line, cutoffs)
    else:
        axes = [f"{name} ({share:.1%})" for name, share in zip(names, shares, strict=False)]
        figures |= _plane_figures(study, plotted_points(study, scores, axes), centroids)
    return Section({"separation": facts}, figures=figures)


def _rule_cutoff(results: Results, scores: np.ndarray) -> list[float]:
    """Where the linear rule cuts LD1, unless that is beyond the rows and would squeeze them."""
    cutoff = results.two_classes.ld1_cutoff if results.two_classes else None
    return [cutoff] if cutoff is not None and scores.min() <= cutoff <= scores.max() else []


def _main_figure(draw: Callable[..., object], *arguments: object) -> Figure:
    """It must be seen whole on any screen, which is worth drawing it twice."""
    return Figure(draw, arguments, on_phone=Figure(draw, (*arguments, PHONE_WIDTH)))


def _plane_figures(study: Study, points: Points, centroids: np.ndarray) -> dict[str, Figure]:
    structure = study.functions.structure[:, :2]
    longest = np.argsort(-(structure**2).sum(axis=1), kind="stable")[:8]
    low, high = points.usual.x.min(axis=0), points.usual.x.max(axis=0)
    low, high = low - 0.05 * (high - low), high + 0.05 * (high - low)
    size = GRID if len(centroids) <= 30 else GRID // 2
    across, up = (np.linspace(low, high, size).T[:, None] - centroids.T[:, :, None]) ** 2
    priors, costs = study.model.priors, study.model.costs
    regions = [allocate(log_scores(across + line[:, None], priors), costs) for line in up.T]
    extent = (low[0], high[0], low[1], high[1])
    return {
        "scores": _main_figure(scatter.scores, points, centroids),
        "biplot": Figure(
            scatter.biplot,
            (points, structure[longest], study.labels(longest)),
            predictors=len(longest),
        ),
        "territories": Figure(scatter.territories, (points, centroids, extent, np.array(regions))),
    }
