"""How sure the rule is, and how well its posteriors rank the rows. All cross-validated."""

import numpy as np
from scipy.special import pdtrc

from reportgen.blocks import Column, Figure, Section
from reportgen.figures import curves, distributions, scatter
from reportgen.fitting.rows import class_shares
from reportgen.fitting.study import Study
from reportgen.results import Results
from reportgen.results.classification import Posteriors
from reportgen.stages.presentation import PAGE_CLASSES, class_table, plotted_points, sample_points
from reportgen.stats.accuracy import Roc, roc
from reportgen.stats.rules import log_odds, posteriors

SURE = 0.9
FEWEST_ERRORS = 3
OVERCONFIDENT = 0.05
"""Sure rows may be right this much less often than their posteriors say before it is reported."""


def run(study: Study, results: Results) -> Section:
    y, scores = study.sample.y, study.validated_scores
    shares = class_shares(study.sample)
    weights = study.marginals.masses[y] * shares
    chances = posteriors(scores)
    own, top = chances[y, np.arange(len(y))], chances.max(axis=0)
    rocs = [roc(odds, y == k, weights) for k, odds in enumerate(log_odds(scores))]
    auc, sure = np.array([curve.auc for curve in rocs]), top >= SURE
    right = claimed = np.nan
    if sure.any():
        right = np.average((chances.argmax(axis=0) == y)[sure], weights=weights[sure])
        claimed = np.average(top[sure], weights=weights[sure])
    facts = Posteriors(
        auc=auc.tolist(),
        lowest_auc=study.classes[auc.argmin()],
        all_high=auc.min() > 0.999,
        some_low=auc.min() < 0.5,
        threshold=SURE,
        sure_rows=round(weights[sure].sum()),
        sure_share=np.average(sure, weights=weights),
        sure_accuracy=right,
        overconfident=claimed - right > OVERCONFIDENT and _is_excess(study, sure, chances),
    )
    columns = [
        Column("Mean posterior of the actual class", np.bincount(y, own * shares), "fixed", 3),
        Column("AUC", auc, "fixed", 3),
    ]
    wrong = study.rule.validated_classes(study.sample, scores) != y
    fit = np.column_stack([study.functions.scores(study.sample.x, 1), own])
    fit_points = plotted_points(study, fit, ["LD1", "Posterior of the actual class"])
    shown = study.largest(PAGE_CLASSES) if study.positive is None else [study.positive]
    boxed = study.largest(12)
    figures = {
        "posteriors": Figure(
            distributions.posteriors,
            (sample_points(study, chances.T, study.class_names), boxed),
            classes=len(boxed),
        ),
        "roc": Figure(
            curves.roc,
            ([_corners(curve) for curve in rocs], auc, study.class_names, shown),
            classes=len(shown),
        ),
        "fit": Figure(scatter.fit, (fit_points, wrong[study.plotted])),
    }
    table = class_table(study, columns, (posteriors, roc))
    return Section({"posteriors": facts}, {"auc": table}, figures)


def _is_excess(study: Study, sure: np.ndarray, chances: np.ndarray) -> bool:
    """Whether the sure rows have several errors, and significantly more than they claim."""
    errors = np.count_nonzero((chances.argmax(axis=0) != study.sample.y)[sure])
    expected = (1 - chances.max(axis=0))[sure].sum()
    return bool(errors >= FEWEST_ERRORS and pdtrc(errors - 1, expected) < study.settings.alpha)


def _corners(curve: Roc) -> tuple[np.ndarray, np.ndarray]:
    """The curve without the points that lie too close to their neighbours to be seen."""
    travelled = np.floor((curve.false_positive + curve.true_positive) * 500)
    moved = np.flatnonzero(np.diff(travelled))
    kept = np.unique([0, *moved, *(moved + 1)])
    return curve.false_positive[kept], curve.true_positive[kept]
