"""The outcome of an analysis: the facts of `results.json`, and the tables, figures and model."""

import json
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

from reportgen.blocks import Displayable, Figure, Table, Unavailable
from reportgen.results.assumptions import BoxMFacts, Diagnostics, Normality
from reportgen.results.audit import Audit, Overlooked
from reportgen.results.changes import Changes
from reportgen.results.choice import Alternatives, Choice
from reportgen.results.classification import (
    Classification,
    Comparison,
    Ld1Rule,
    Lda,
    Posteriors,
    Qda,
    Shrinkage,
    Test,
    TwoClasses,
)
from reportgen.results.data import Cases, Data, Descriptives, Exploration, Matrices, Pca, Spectrum
from reportgen.results.decision import Decision
from reportgen.results.outcome import OutcomeFacts, Verdicts
from reportgen.results.record import Facts
from reportgen.results.robustness import Neighbours
from reportgen.results.separation import (
    AnovaFacts,
    CanonicalFacts,
    DistancesFacts,
    Manova,
    Pairwise,
    Separation,
    Sscp,
    Stepwise,
)
from reportgen.settings import Settings

if TYPE_CHECKING:
    from pandas import DataFrame

    from reportgen.data.batches import Batch
    from reportgen.fitting.assessment import Assessment
    from reportgen.model.stored import Model

FORMAT = 1


class Blocks:
    """The stock blocks of facts. Those that admit None can be unavailable, or may not apply."""

    changes: Changes | None
    data: Data
    audit: Audit
    descriptives: Descriptives
    spectrum: Spectrum | None
    normality: Normality | None
    box_m: BoxMFacts | None
    diagnostics: Diagnostics | None
    sscp: Sscp | None
    manova: Manova | None
    distances: DistancesFacts | None
    stepwise: Stepwise | None
    canonical: CanonicalFacts
    lda: Lda
    qda: Qda | None
    separation: Separation
    classification: Classification
    two_classes: TwoClasses | None
    shrinkage: Shrinkage
    comparison: Comparison | None
    choice: Choice | None
    alternatives: Alternatives | None
    overlooked: Overlooked
    neighbours: Neighbours | None
    posteriors: Posteriors
    decision: Decision | None
    ld1_rule: Ld1Rule | None
    test: Test | None
    anova: AnovaFacts
    pairwise: Pairwise | None
    exploration: Exploration
    pca: Pca
    matrices: Matrices | None
    cases: Cases
    verdicts: Verdicts
    outcome: OutcomeFacts


@dataclass(frozen=True, repr=False)
class Results(Blocks, Displayable):
    """`results.manova.wilks.p` and `results["manova"]["wilks"]["p"]` both read the facts."""

    settings: Settings
    model: "Model"
    rows: "Batch | None" = None  # Only the R script needs the fitted rows themselves.
    rule: "Assessment | None" = None  # Only `compare` needs each row's prediction.
    analyses: dict[str, "Results"] = field(default_factory=Facts)
    facts: Facts = field(default_factory=Facts)
    tables: dict[str, Table] = field(default_factory=Facts)
    figures: dict[str, Figure] = field(default_factory=Facts)
    unavailable: dict[str, Unavailable] = field(default_factory=Facts)

    if not TYPE_CHECKING:  # A type checker knows `Blocks`, and takes other names as keys only.

        def __getattr__(self, name: str) -> Any:
            return getattr(self.__dict__.get("facts", Facts()), name)

    def __getitem__(self, name: str) -> Any:
        return self.facts[name]

    def __contains__(self, name: str) -> bool:
        return name in self.facts

    def __dir__(self) -> list[str]:
        return [*self.facts, *super().__dir__()]

    def __repr__(self) -> str:
        return f"<Results: {', '.join(self.facts)}>"

    def coefficients(
        self, kind: Literal["raw", "standardized", "structure", "classification"] = "raw"
    ) -> "DataFrame":
        """A row per predictor, and a column per discriminant function or, for the classification
        functions, per class. The raw and the classification ones end with their constants.
        """
        import pandas as pd

        canonical, lda, schema = self.canonical, self.lda, self.model.schema
        names = list(self.data.predictors)
        if kind == "classification":
            rows = [*zip(*lda.coefficients, strict=True), lda.constants]
            return pd.DataFrame(rows, [*names, "(constant)"], list(schema.classes))
        functions = [f"LD{number + 1}" for number in range(len(canonical.constants))]
        if kind == "raw":
            rows = [*canonical.raw, canonical.constants]
            return pd.DataFrame(rows, [*names, "(constant)"], functions)
        if kind not in ("standardized", "structure"):
            raise ValueError(f"Give raw, standardized, structure or classification, not {kind!r}.")
        return pd.DataFrame(canonical[kind], names, functions)

    def to_json(self) -> str:
        """The text of `results.json`: strict JSON, unrounded, one block to a line."""
        reasons = {name: item.reason for name, item in self.unavailable.items()}
        blocks = {"format": FORMAT, **self.facts, "unavailable": reasons}
        lines = (
            json.dumps({name: block}, ensure_ascii=False, allow_nan=False)[1:-1]
            for name, block in blocks.items()
        )
        return "{\n" + ",\n".join(lines) + "\n}\n"
