"""What the next run needs to know of this one, before any selection of predictors."""

from dataclasses import dataclass, replace

from reportgen.fitting.feed.summary import RowSummary, positions
from reportgen.fitting.feed.traits import Traits
from reportgen.stats.fingerprints import Seen


@dataclass(frozen=True)
class Baseline:
    """The first run, or the last that was accepted, and what has followed it.

    `accepted` are the new rows that were accepted with it, and `recent` the newest rows since.
    `sizes` counts the usable rows of the last few published runs.
    """

    number: int
    rows: RowSummary
    accepted: RowSummary
    recent: RowSummary
    sizes: tuple[int, ...]

    @classmethod
    def starting(cls, number: int, rows: RowSummary) -> "Baseline":
        nothing = RowSummary.nothing(*rows.labelled.means.shape)
        return cls(number, rows, nothing, nothing, (rows.labelled.n,))


@dataclass(frozen=True)
class Snapshot:
    """`seen` has the usable rows with a label, and `others` the rest if they were recorded.

    `waiting` has the rows that came after the published run, by the run that brought them.
    """

    predictors: tuple[str, ...]
    classes: tuple[str, ...]
    rows: RowSummary
    traits: Traits
    seen: Seen
    others: Seen | None
    baseline: Baseline
    waiting: dict[int, Seen]

    def arranged(self, classes: tuple[str, ...], predictors: tuple[str, ...]) -> "Snapshot":
        """With its arrays in the order of another run. Its own names stay."""
        places = positions(classes, self.classes), positions(predictors, self.predictors)
        base = self.baseline
        rows, first, accepted, recent = (
            it.arranged(*places) for it in (self.rows, base.rows, base.accepted, base.recent)
        )
        base = replace(base, rows=first, accepted=accepted, recent=recent)
        return replace(self, rows=rows, traits=self.traits.arranged(places[1]), baseline=base)
