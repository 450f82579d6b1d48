"""One bounded sample, with its predictors as they are, in logs, and beside texts and squares."""

from dataclasses import dataclass, field, replace
from itertools import pairwise

import numpy as np

from reportgen.data.batches import Batch
from reportgen.data.columns.pooling import enough_rows
from reportgen.data.columns.transforms import Transform, apply
from reportgen.data.dataset import Dataset
from reportgen.fitting.problem import Problem
from reportgen.fitting.rows import subsample, take
from reportgen.stats.factors import Factors

MOST_ROWS = 5_000
SKEWED = 1.0
MOST_DUMMIES = 100
ROWS_PER_LEVEL = 5
MOST_SQUARES, ROWS_PER_PREDICTOR = 100, 10
SQUARABLE = 1e-30, 1e30
"""Outside these standard deviations, the moments of a square could leave the range of floats."""


@dataclass(frozen=True)
class View:
    """The sample's predictors after these `logs`, followed by the dummies of these `texts`.

    `factors` has the positions of each text's dummies. The `squares`, by their centres, come last.
    """

    x: np.ndarray
    logs: tuple[Transform, ...] = ()
    texts: tuple[str, ...] = ()
    factors: Factors = ()
    squares: dict[str, float] = field(default_factory=dict)

    @property
    def extras(self) -> int:
        return bool(self.logs) + bool(self.texts) + bool(self.squares)

    @property
    def logged(self) -> list[str]:
        return [column for it in self.logs for column in it.columns]


def bounded_sample(problem: Problem) -> Batch:
    """All rows of a small file, or some in the classes' proportions. In the file's order."""
    if len(problem.sample.y) <= MOST_ROWS:
        return problem.sample
    drawn = subsample(problem.sample, problem.summary.counts, MOST_ROWS, problem.seed)
    return take(problem.sample, np.isin(problem.sample.row, drawn.row))


def views_of(dataset: Dataset, sample: Batch) -> list[View]:
    """The plain view first, then those with logs, with texts and with both, where there are any."""
    views = [View(sample.x)]
    if (logged := _logged(dataset, sample.x)).logs:
        views.append(logged)
    if dummies := spare_dummies(dataset, sample):
        texts, added = tuple(dummies), list(dummies.values())
        ends = np.cumsum([it.shape[1] for it in (sample.x, *added)]).tolist()
        factors = tuple(tuple(range(*pair)) for pair in pairwise(ends))
        views += [View(np.hstack([it.x, *added]), it.logs, texts, factors) for it in views]
    return views


def with_squares(dataset: Dataset, views: list[View]) -> list[View]:
    """The views, and those with the most logs again, with each measurement's square added.

    A square lets a predictor's effect bend for one more coefficient, where QDA needs a matrix for
    each class. It is taken about a round number near the mean, so the classes have no say.
    """
    last, centres, added = views[-1], {}, []
    for (column, level), values in zip(dataset.schema.terms, last.x.T, strict=False):
        sd = values.std()
        if level is None and SQUARABLE[0] < sd < SQUARABLE[1] and len(np.unique(values)) > 2:
            centres[column] = round(float(values.mean()), -int(np.floor(np.log10(sd / 2))))
            added.append(np.square(values - centres[column]))
    room = min(MOST_SQUARES, len(last.x) // ROWS_PER_PREDICTOR - last.x.shape[1])
    if not 0 < len(added) <= room:
        return views
    bent = [it for it in views if it.logs == last.logs]
    return views + [replace(it, x=np.column_stack([it.x, *added]), squares=centres) for it in bent]


def _logged(dataset: Dataset, x: np.ndarray) -> View:
    """Logs that lessen a skew to the right. The classes have no say, so no fold is given away."""
    if dataset.schema.transforms:
        return View(x)
    logged, skews, columns = x.copy(), _skewness(x), dict[str, list[str]]()
    for at in np.flatnonzero(skews > SKEWED):
        column, level = dataset.schema.terms[at]
        if level is None and (lowest := dataset.spare.lowest(column)) >= 0:
            kind = "log" if lowest else "log1p"
            values = apply(kind, x[:, at])[0]
            if abs(_skewness(values)) < 0.9 * skews[at]:
                logged[:, at] = values
                columns.setdefault(kind, []).append(column)
    return View(logged, tuple(Transform(kind, tuple(it)) for kind, it in sorted(columns.items())))


def _skewness(x: np.ndarray) -> np.ndarray:
    z = (x - x.mean(axis=0)) / x.std(axis=0).clip(1e-300)
    return np.asarray((z * z * z).mean(axis=0))


def spare_dummies(dataset: Dataset, sample: Batch) -> dict[str, np.ndarray]:
    """Columns with the fewest levels come first. One that settles the class alone is a label."""
    found, room = {}, min(MOST_DUMMIES, len(sample.y) // ROWS_PER_LEVEL)
    texts = {name: _pooled(codes) for name, codes in dataset.spare.texts(sample.row).items()}
    for name in sorted(texts, key=lambda name: len(np.unique(texts[name]))):
        levels, codes = np.unique(texts[name], return_inverse=True)
        is_label = len(np.unique(sample.y * len(levels) + codes)) == len(levels)
        if 1 < len(levels) <= room + 1 and not is_label and name != dataset.subject:
            others = np.delete(np.arange(len(levels)), np.bincount(codes).argmax())
            found[name] = (codes[:, None] == others).astype(float)
            room -= len(others)
    return {name: found[name] for name in texts if name in found}


def _pooled(codes: np.ndarray) -> np.ndarray:
    """Rare levels as one, as `--include` would have them."""
    _, levels, counts = np.unique(codes, return_inverse=True, return_counts=True)
    return np.where(counts[levels] < enough_rows(len(codes)), -1, levels)
