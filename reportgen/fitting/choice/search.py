"""Choose a rule by cross-validation, and validate the choice by making it again in every fold.

The folds outside one fold are its inner folds. A rule fitted without two folds then serves twice,
so ten folds take 55 fits, not 110.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations_with_replacement, islice

import numpy as np

from reportgen.data.batches import Batch
from reportgen.fitting.choice.grid import Grid, poolings_for
from reportgen.fitting.choice.views import View
from reportgen.fitting.problem import Problem
from reportgen.fitting.rows import even_subsample
from reportgen.fitting.splits import Units
from reportgen.fitting.validation import Folds
from reportgen.stats.accuracy import confusion_matrix, row_losses
from reportgen.stats.clusters import by_first_appearance
from reportgen.stats.permutation import permuted_labels
from reportgen.stats.rules import allocate

NEAR, NEAR_SHARE = 0.5, 0.01
"""A rule is as good as the best within this many standard errors, or this share of its loss."""
PERMUTED_ROWS, PERMUTED_PREDICTORS = 200, 12


@dataclass(frozen=True)
class Candidate:
    view: int
    pooling: float
    shrinkage: float

    @property
    def method(self) -> str:
        return {1.0: "lda", 0.0: "qda"}.get(self.pooling, "rda")


@dataclass(frozen=True)
class Dealing:
    """`chosen` on all folds, by these `losses`, and the choice `without` each fold.

    `deviances` are each row's under the rule that was chosen and fitted without its fold.
    """

    losses: dict[Candidate, float]
    chosen: Candidate
    without: list[Candidate]
    deviances: np.ndarray


@dataclass(frozen=True)
class Search:
    """Each view of the `sample` is tried with its own `poolings`, and with all `shrinkages`."""

    sample: Batch
    views: list[View]
    poolings: list[tuple[float, ...]]
    shrinkages: tuple[float, ...]
    priors: np.ndarray
    costs: np.ndarray | None

    @classmethod
    def of(
        cls, problem: Problem, sample: Batch, views: list[View], shrinkages: tuple[float, ...]
    ) -> "Search":
        poolings = [
            poolings_for(len(view.x), view.x.shape[1], len(problem.priors)) for view in views
        ]
        return cls(sample, views, poolings, shrinkages, problem.priors, problem.costs)

    @cached_property
    def candidates(self) -> list[Candidate]:
        return [
            Candidate(view, pooling, shrinkage)
            for view, poolings in enumerate(self.poolings)
            for pooling in poolings
            for shrinkage in self.shrinkages
        ]

    def run(self, fold: np.ndarray) -> Dealing:
        """`fold` is that of each row of the sample."""
        fold = np.unique(fold, return_inverse=True)[1]
        y, g, candidates = self.sample.y, len(self.priors), self.candidates
        grids = [
            Grid(view.x, y, fold, g, poolings, self.shrinkages)
            for view, poolings in zip(self.views, self.poolings, strict=True)
        ]
        losses = np.concatenate([self._losses(grid) for grid in grids], axis=1)
        deviances, without = np.empty((g, len(y))), []
        for number, inner in enumerate(losses):
            usable = ~np.isnan(inner).any(axis=1)
            without.append(choice := candidates[self._choose(inner, fold != number, usable)])
            rows, found = grids[choice.view].deviances(number)
            rule = [it for it in candidates if it.view == choice.view].index(choice)
            deviances[:, rows] = np.nan_to_num(found[rule], posinf=np.inf)
        outer = losses[fold, :, np.arange(len(y))].T
        chosen = candidates[self._choose(outer, fold >= 0, ~np.isnan(outer).any(axis=1))]
        totals = dict(zip(candidates, outer.sum(axis=1).tolist(), strict=True))
        return Dealing(totals, chosen, without, deviances)

    def _losses(self, grid: Grid) -> np.ndarray:
        """By fold, rule and row: the row's loss when its own fold and that one are left out."""
        k, y = int(grid.fold.max()) + 1, grid.y
        losses = np.empty((k, len(grid.poolings) * len(grid.shrinkages), len(y)))
        table = row_losses(np.bincount(y, minlength=grid.g), self.priors, self.costs)
        for i, j in combinations_with_replacement(range(k), 2):
            rows, deviances = grid.deviances(i, j)
            found = table[y[rows], self._allocate(deviances)]
            found[np.isnan(deviances[:, :, 0]).any(axis=1)] = np.nan
            losses[i + j - grid.fold[rows], :, rows] = found.T
        return losses

    def _allocate(self, deviances: np.ndarray) -> np.ndarray:
        """By rule and row."""
        scores = np.log(self.priors)[:, None, None] - deviances.swapaxes(0, 1) / 2
        with np.errstate(invalid="ignore"):
            classes = allocate(scores.reshape(len(scores), -1), self.costs)
        return classes.reshape(len(deviances), -1)

    def _choose(self, losses: np.ndarray, rows: np.ndarray, usable: np.ndarray) -> int:
        """The simplest of the rules that are as good as the best on these rows."""
        losses = np.nan_to_num(losses[:, rows])
        totals = np.where(usable, losses.sum(axis=1), np.inf)
        behind = losses - losses[totals.argmin()]
        if self.sample.subject is not None:
            subject = by_first_appearance(self.sample.subject)[rows]
            behind = np.array([np.bincount(subject, each) for each in behind])
        margins = np.maximum(NEAR * np.sqrt((behind**2).sum(axis=1)), NEAR_SHARE * totals.min())
        near = totals <= totals.min() + margins + 1e-12
        ranks = [
            (it.pooling < 1, self.views[it.view].extras, it.shrinkage > 0, round(total, 12))
            for it, total in zip(self.candidates, totals.tolist(), strict=True)
        ]
        return int(min(np.flatnonzero(near), key=ranks.__getitem__))

    def permuted(self, k: int, seed: int, count: int) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """The confusion matrix, and the units per class, of the whole search on shuffled classes.

        A part of the rows and of the predictors stands in for a larger sample.
        """
        g, positions = len(self.priors), np.arange(len(self.sample.y))
        rows = even_subsample(replace(self.sample, row=positions), PERMUTED_ROWS, seed)
        views = [
            replace(it, x=it.x[rows.row][:, :: -(-it.x.shape[1] // PERMUTED_PREDICTORS)])
            for it in self.views
        ]
        subject = None if rows.subject is None else by_first_appearance(rows.subject)
        for y in islice(permuted_labels(views[0].x, rows.y, rows.subject, seed), count):
            units = Units(y, subject)
            search = replace(self, sample=replace(rows, y=y), views=views)
            predicted = self._allocate(search.run(units.folds(k, seed)).deviances[None])[0]
            if (per_class := units.per_class(g)).all():
                yield confusion_matrix(y, predicted, g), per_class


@dataclass(frozen=True)
class Nested(Folds):
    """The rows that had a say in the choice are classified by choices made without them.

    The other rows of a large file are classified by `fits`, the chosen rule without each fold.
    """

    search: Search
    dealing: Dealing

    def deviances(self, batch: Batch, distances: np.ndarray) -> np.ndarray:
        deviances, rows = super().deviances(batch, distances), self.search.sample.row
        places = np.searchsorted(rows, batch.row).clip(max=len(rows) - 1)
        had_a_say = rows[places] == batch.row
        deviances[:, had_a_say] = self.dealing.deviances[:, places[had_a_say]]
        return deviances
