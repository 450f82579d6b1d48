"""How a run's rows vary, which tells how far later ones may differ by chance."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from reportgen.data.batches import Batch
from reportgen.fitting.feed.summary import picked
from reportgen.stats.clusters import intraclass_correlation
from reportgen.stats.moments import Marginals, marginals_of


@dataclass(frozen=True)
class Traits:
    """The arrays are by predictor. `kurtosis` is NaN for one whose spread is not to be tested.

    A likeness is the correlation between two rows of one subject: in a predictor, in their
    class, or in being classified correctly. `persistence` is the share of rows that have the
    value of the row before.
    """

    low: np.ndarray
    high: np.ndarray
    kurtosis: np.ndarray
    persistence: np.ndarray
    likeness: np.ndarray
    class_likeness: float = 0.0
    hit_likeness: float = 0.0

    @classmethod
    def of(
        cls, sample: Batch, low: np.ndarray, high: np.ndarray, persistence: np.ndarray
    ) -> "Traits":
        """From a sample of complete rows."""
        g = sample.y.max() + 1
        residuals = sample.x - marginals_of(sample.x, sample.y, g).means[sample.y]
        with np.errstate(divide="ignore", invalid="ignore"):
            kurtosis = ((residuals / residuals.std(axis=0)) ** 4).mean(axis=0)
        # Where one value has half the rows, a few rows can well have no spread at all.
        is_coarse = (sample.x == np.median(sample.x, axis=0)).mean(axis=0) >= 0.5
        kurtosis, likeness = np.where(is_coarse, np.nan, kurtosis), np.zeros(len(low))
        if sample.subject is not None:
            likeness = intraclass_correlation(residuals, sample.subject)
        return cls(low, high, kurtosis, persistence, likeness)

    def with_outcomes(self, y: np.ndarray, hits: np.ndarray, subject: np.ndarray) -> "Traits":
        """With the likeness of subjects' rows, of which the rule gets the `hits` right."""
        outcomes = np.column_stack([hits, y == np.bincount(y).argmax()])
        of_hits, of_classes = intraclass_correlation(outcomes.astype(float), subject)
        return replace(self, class_likeness=of_classes, hit_likeness=of_hits)

    @classmethod
    def assumed(cls, rows: Marginals) -> "Traits":
        """Where only means and spreads were recorded."""
        centre, reach, unknown = rows.grand_mean, 4 * rows.total_sd, np.full(rows.p, np.nan)
        return cls(centre - reach, centre + reach, unknown, unknown, np.zeros(rows.p))

    def arranged(self, predictors: np.ndarray) -> "Traits":
        arrays: dict[str, Any] = {
            name: picked(getattr(self, name), predictors, np.nan)
            for name in ("low", "high", "kurtosis", "persistence")
        }
        return replace(self, likeness=picked(self.likeness, predictors, 0), **arrays)
