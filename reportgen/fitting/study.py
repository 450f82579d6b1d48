"""Everything that the passes found. Stages read this, and never the data file."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import numpy as np

from reportgen.blocks import Name
from reportgen.data.audit.overlap import Overlap
from reportgen.data.batches import Batch
from reportgen.data.dataset import Dataset
from reportgen.fitting.assessment import Assessment, assess
from reportgen.fitting.fit import Fit, Recipe
from reportgen.fitting.means import MeansTest, means_test
from reportgen.fitting.rows import complete, sum_moments, thin
from reportgen.fitting.screening import Screening, screen_rows
from reportgen.fitting.tally import Tally
from reportgen.model.stored import Model
from reportgen.settings import Settings
from reportgen.short_names import short_names
from reportgen.stats.anova import Anova, anova
from reportgen.stats.canonical import Canonical
from reportgen.stats.moments import Marginals, Moments
from reportgen.stats.rules import LinearRule
from reportgen.stats.support import TooWide, Unsupported

OUTLIER_LEVEL = 0.001
PLOTTED_ROWS = 3_000


@dataclass(frozen=True)
class TestFile:
    name: str
    checksum: str
    rows_read: int
    overlap: Overlap


@dataclass(frozen=True)
class PlainData:
    """The data without the logs and squares that `--method best` chose.

    `predictors` and `sample` lack the text columns that it chose, too.
    """

    dataset: Dataset
    predictors: tuple[str, ...]
    sample: Batch


@dataclass(frozen=True)
class Study:
    """Arrays here hold only the predictors of the final model, except `candidate_sample`.

    `rule` is the one that the report uses, and `held_units` counts the independent rows or
    subjects of the holdout.
    """

    dataset: Dataset
    settings: Settings
    whole_class_names: list[str]
    positive: int | None
    rule: Assessment
    model: Model
    tally: Tally
    test_file: TestFile | None
    held_units: int
    plain: PlainData
    _assessed: dict[Recipe, Assessment | Unsupported] = field(default_factory=dict)

    def variant(self, **changes: Any) -> Assessment:
        """The rule with a changed recipe, on the same rows. Raises `Unsupported`."""
        recipe = replace(self.rule.recipe, **changes)
        if recipe == self.rule.recipe:
            return self.rule
        if recipe not in self._assessed:
            try:
                self._assessed[recipe] = assess(self.rule.problem, recipe)
            except Unsupported as error:
                self._assessed[recipe] = error.with_traceback(None)
        if isinstance(found := self._assessed[recipe], Unsupported):
            raise found
        return found

    @property
    def fit(self) -> Fit:
        return self.rule.fit

    @property
    def marginals(self) -> Marginals:
        return self.rule.moments

    @property
    def functions(self) -> Canonical:
        return self.rule.functions

    @property
    def candidate_sample(self) -> Batch:
        return self.rule.problem.sample

    @property
    def linear_rule(self) -> LinearRule:
        rule = self.variant(method="lda").fit.rule
        assert isinstance(rule, LinearRule)
        return rule

    @cached_property
    def means_test(self) -> MeansTest:
        return means_test(self.rule)

    @property
    def separated(self) -> bool | None:
        return self.means_test.rejects(self.settings.alpha)

    @property
    def classes(self) -> tuple[str, ...]:
        return self.model.schema.classes

    @property
    def predictors(self) -> tuple[str, ...]:
        return self.model.schema.predictors

    @cached_property
    def term_names(self) -> list[str]:
        return self.model.schema.term_names(self.rule.terms)

    @property
    def moments(self) -> Moments:
        """What the classical tests need. Asking for it makes a stage unavailable on wide data."""
        if self.marginals.wide or not isinstance(self.marginals, Moments):
            raise TooWide(self.marginals.p, self.marginals.df)
        return self.marginals

    @cached_property
    def sample(self) -> Batch:
        """All rows of a small file; otherwise a seeded draw of bounded size from each class.

        Gaps are filled in, so that every row can be plotted.
        """
        sample = self._narrow(self.candidate_sample)
        return replace(sample, x=self.model.filled(sample.x))

    @cached_property
    def complete_sample(self) -> Batch:
        """The rows of `sample` that had no gap, which alone can test an assumption."""
        return self._narrow(complete(self.candidate_sample))

    @cached_property
    def plotted(self) -> np.ndarray:
        """Positions in `sample` of the rows that scatter plots show."""
        sample = self.sample
        if len(sample.y) <= PLOTTED_ROWS:
            return np.arange(len(sample.y))
        drawn = thin(sample, PLOTTED_ROWS // self.marginals.g, self.settings.seed)
        return np.searchsorted(sample.row, drawn.row)

    @cached_property
    def plotted_cases(self) -> np.ndarray:
        """For each of those, its number in the file and its cross-validated class."""
        predicted = self.rule.validated_classes(self.sample, self.validated_scores)
        numbers = self.dataset.file_rows(self.sample.row) + 1
        return np.column_stack([numbers, predicted])[self.plotted]

    @cached_property
    def validated_scores(self) -> np.ndarray:
        """The sample's cross-validated log scores under the chosen rule, a row per class."""
        return self.rule.validated_scores(self.candidate_sample)

    @cached_property
    def anova(self) -> Anova:
        """With subjects, F and p are theirs, and the sums of squares those of the rows."""
        tests = anova(self.means_test.effective)
        return replace(anova(self.marginals), f=tests.f, p=tests.p)

    @cached_property
    def ranking(self) -> np.ndarray:
        """The predictors, from the largest η² to the smallest."""
        return np.argsort(-self.anova.eta2, kind="stable")

    @cached_property
    def screening(self) -> Screening:
        """Its columns are those of `candidate_sample`."""
        return screen_rows(self.rule.problem.rows, self.candidate_sample, self.marginals.counts)

    @cached_property
    def gross(self) -> np.ndarray:
        """Which rows of `sample` hold a gross outlier."""
        return np.isin(self.sample.row, self.screening.gross_rows)

    def fitted_rows(self) -> Batch:
        """Every row that the model was fitted to, in memory. This takes a pass over the data."""
        return self._narrow(self.rule.problem.rows.gather())

    def score_moments(self) -> Moments:
        """Of the discriminant scores of every fitted row. This takes a pass over the data."""
        scores = partial(_scores, self.fit.columns, self.functions)
        return sum_moments(self.rule.problem.rows, self.marginals.g, scores, pool=True)

    def _narrow(self, rows: Batch) -> Batch:
        return replace(rows, x=self.fit.narrow(rows.x))

    def telling(self, most: int) -> np.ndarray:
        """The `most` predictors with the largest η², in file order."""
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
        columns = self.dataset.schema.target, *self.dataset.schema.predictors, *self.term_names
        labels = (self.dataset.labels.get(name, name) for name in columns)
        return short_names([*self.whole_class_names, *labels])


def _scores(columns: np.ndarray, functions: Canonical, x: np.ndarray) -> np.ndarray:
    return functions.scores(x[:, columns])
