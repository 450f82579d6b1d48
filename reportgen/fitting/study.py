"""Everything that the passes found. Stages read this, and never the data file."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from reportgen.blocks import Name
from reportgen.data.audit.overlap import Overlap
from reportgen.data.batches import Batch
from reportgen.data.dataset import Dataset
from reportgen.fitting.fit import Fit
from reportgen.fitting.rows import Rows, thin
from reportgen.fitting.screening import Screening, screen_rows
from reportgen.fitting.short_names import short_names
from reportgen.fitting.tally import Classifier, Tally
from reportgen.model.stored import Model
from reportgen.settings import Settings
from reportgen.stats.anova import Anova, anova
from reportgen.stats.canonical import Canonical
from reportgen.stats.moments import Marginals, Moments
from reportgen.stats.support import TooWide

OUTLIER_LEVEL = 0.001
PLOTTED_ROWS = 3_000


@dataclass(frozen=True)
class TestFile:
    name: str
    checksum: str
    rows_read: int
    overlap: Overlap


@dataclass(frozen=True)
class Study:
    """Arrays here hold only the predictors of the final model, except `candidate_sample`.

    `rival` is the shrunk rule with its cross-validated confusion matrix, where rows are scarce.
    `held_units` counts the independent rows or subjects of the holdout.
    """

    dataset: Dataset
    settings: Settings
    whole_class_names: list[str]
    marginals: Marginals
    candidate_sample: Batch
    classifier: Classifier
    tally: Tally
    rival: tuple[Classifier, np.ndarray] | None
    test_file: TestFile | None
    held_units: int

    @property
    def fit(self) -> Fit:
        return self.classifier.fit

    @property
    def model(self) -> Model:
        return self.classifier.model

    @property
    def functions(self) -> Canonical:
        return self.classifier.functions

    @property
    def classes(self) -> tuple[str, ...]:
        return self.model.schema.classes

    @property
    def predictors(self) -> tuple[str, ...]:
        return self.model.schema.predictors

    @property
    def moments(self) -> Moments:
        """What the classical tests need. Asking for it makes a stage unavailable on wide data."""
        if self.marginals.wide or not isinstance(self.marginals, Moments):
            raise TooWide(self.marginals.p, self.marginals.df)
        return self.marginals

    @cached_property
    def sample(self) -> Batch:
        """All rows of a small file; otherwise a seeded draw of bounded size from each class."""
        return self._narrow(self.candidate_sample)

    @cached_property
    def plotted(self) -> np.ndarray:
        """Positions in `sample` of the rows that scatter plots show."""
        sample = self.sample
        if len(sample.y) <= PLOTTED_ROWS:
            return np.arange(len(sample.y))
        drawn = thin(sample, PLOTTED_ROWS // self.marginals.g, self.settings.seed)
        return np.searchsorted(sample.row, drawn.row)

    @cached_property
    def validated_scores(self) -> np.ndarray:
        """The sample's cross-validated log scores under the chosen rule, a row per class."""
        return self.classifier.validated_scores(self.candidate_sample)

    @cached_property
    def anova(self) -> Anova:
        return anova(self.marginals)

    @cached_property
    def ranking(self) -> np.ndarray:
        """The predictors, from the largest univariate F to the smallest."""
        return np.argsort(-self.anova.f, kind="stable")

    @cached_property
    def screening(self) -> Screening:
        """Its columns are those of `candidate_sample`."""
        return screen_rows(self._rows, self.candidate_sample, self.marginals.counts)

    @cached_property
    def gross(self) -> np.ndarray:
        """Which rows of `sample` hold a gross outlier."""
        return np.isin(self.sample.row, self.screening.gross_rows)

    @property
    def _rows(self) -> Rows:
        held_out = self.classifier.held_out
        return Rows(self.dataset, None if held_out is None else ~held_out)

    def fitted_rows(self) -> Batch:
        """Every row that the model was fitted to, in memory. This takes a pass over the data."""
        return self._narrow(self._rows.gather())

    def _narrow(self, rows: Batch) -> Batch:
        return Batch(self.fit.narrow(rows.x), rows.y, rows.row, None)

    def telling(self, most: int) -> np.ndarray:
        """The `most` predictors with the largest F, in file order."""
        return np.sort(self.ranking[:most])

    def largest(self, most: int) -> list[int]:
        """The `most` classes with the most rows, in their usual order."""
        return sorted(np.argsort(-self.marginals.counts, kind="stable")[:most].tolist())

    def labels(self, columns: Iterable[int] | None = None) -> list[str]:
        """How tables and figures name these predictors, or all of them."""
        names = self.predictors if columns is None else [self.predictors[j] for j in columns]
        return self.labels_of(names)

    def labels_of(self, names: Sequence[str]) -> list[str]:
        labels = (self.dataset.labels.get(name, name) for name in names)
        return [self.shortened.get(label, label) for label in labels]

    @cached_property
    def class_names(self) -> list[str]:
        return [self.shortened.get(name, name) for name in self.whole_class_names]

    @cached_property
    def shortened(self) -> dict[str, Name]:
        columns = self.dataset.schema.target, *self.dataset.schema.predictors
        labels = (self.dataset.labels.get(name, name) for name in columns)
        return short_names([*self.whole_class_names, *labels])
