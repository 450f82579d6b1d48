"""How a run's rows vary, which tells how far later ones may differ by chance."""

from dataclasses import dataclass, replace

import numpy as np

from reportgen.data.batches import Batch
from reportgen.fitting.feed.summary import picked
from reportgen.stats.clusters import intraclass_correlation
from reportgen.stats.moments import Marginals, marginals_of


@dataclass(frozen=True)
class Traits:
    """The arrays are by predictor. `kurtosis` is NaN for one whose spread is not to be tested.

    A likeness is the correlation between two rows of one subject: in a predictor, in their
    class, or in being classified correctly.
    """

    low: np.ndarray
    high: np.ndarray
    kurtosis: np.ndarray
    likeness: np.ndarray
    class_likeness: float = 0.0
    hit_likeness: float = 0.0

    @classmethod
    def of(cls, sample: Batch, hits: np.ndarray, low: np.ndarray, high: np.ndarray) -> "Traits":
        """From a sample of complete rows, of which the rule gets the `hits` right."""
        g = sample.y.max() + 1
        residuals = sample.x - marginals_of(sample.x, sample.y, g).means[sample.y]
        with np.errstate(divide="ignore", invalid="ignore"):
            kurtosis = ((residuals / residuals.std(axis=0)) ** 4).mean(axis=0)
        # Where one value has half the rows, a few rows can well have no spread at all.
        is_coarse = (sample.x == np.median(sample.x, axis=0)).mean(axis=0) >= 0.5
        traits = cls(low, high, np.where(is_coarse, np.nan, kurtosis), np.zeros(len(low)))
        if sample.subject is None:
            return traits
        outcomes = np.column_stack([hits, sample.y == np.bincount(sample.y).argmax()])
        of_hits, of_classes = intraclass_correlation(outcomes.astype(float), sample.subject)
        likeness = intraclass_correlation(residuals, sample.subject)
        return replace(traits, likeness=likeness, class_likeness=of_classes, hit_likeness=of_hits)

    @classmethod
    def assumed(cls, rows: Marginals) -> "Traits":
        """Where only means and spreads were recorded."""
        centre, reach = rows.grand_mean, 4 * rows.total_sd
        return cls(centre - reach, centre + reach, np.full(rows.p, np.nan), np.zeros(rows.p))

    def arranged(self, predictors: np.ndarray) -> "Traits":
        low, high, kurtosis = (
            picked(it, predictors, np.nan) for it in (self.low, self.high, self.kurtosis)
        )
        likeness = picked(self.likeness, predictors, 0)
        return replace(self, low=low, high=high, kurtosis=kurtosis, likeness=likeness)
