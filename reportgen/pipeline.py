"""The stages in order, and the only code that writes their output into the results."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from threadpoolctl import threadpool_limits

from reportgen.blocks import Figure, Section, Unavailable
from reportgen.data.dataset import Dataset
from reportgen.data.sources.source import Source
from reportgen.fitting.passes import run_passes
from reportgen.fitting.study import Study
from reportgen.progress import track
from reportgen.results import Results, plain
from reportgen.settings import Settings
from reportgen.stages import (
    anova,
    box_m,
    canonical,
    cases,
    classification,
    comparison,
    data,
    descriptives,
    diagnostics,
    distances,
    exploration,
    ld1_rule,
    lda,
    manova,
    matrices,
    normality,
    pairwise,
    pca,
    posteriors,
    qda,
    separation,
    shrinkage,
    sscp,
    stepwise,
    test,
    two_classes,
)
from reportgen.stats.support import Unsupported


@dataclass(frozen=True)
class Stage:
    """One step of the report. If the data cannot support it, the block `name` is null."""

    name: str
    run: Callable[[Study, Results], Section]


STAGES = (
    Stage("data", data.run),
    Stage("descriptives", descriptives.run),
    Stage("shrinkage", shrinkage.run),
    Stage("stepwise", stepwise.run),
    Stage("box_m", box_m.run),
    Stage("diagnostics", diagnostics.run),
    Stage("sscp", sscp.run),
    Stage("canonical", canonical.run),
    Stage("lda", lda.run),
    Stage("qda", qda.run),
    Stage("separation", separation.run),
    Stage("posteriors", posteriors.run),
    Stage("ld1_rule", ld1_rule.run),
    Stage("exploration", exploration.run),
    Stage("pca", pca.run),
    Stage("matrices", matrices.run),
    Stage("cases", cases.run),
    # These load scipy.stats and statsmodels. Meanwhile the figures above can be drawn.
    Stage("normality", normality.run),
    Stage("manova", manova.run),
    Stage("distances", distances.run),
    Stage("classification", classification.run),
    Stage("two_classes", two_classes.run),
    Stage("comparison", comparison.run),
    Stage("test", test.run),
    Stage("anova", anova.run),
    Stage("pairwise", pairwise.run),
)

VERDICTS = (
    "separated",
    "functions",
    "top_predictor",
    "normal",
    "equal_covariances",
    "beats_chance",
    "better_rule",
)


def run(
    dataset: Dataset,
    settings: Settings,
    stages: Sequence[Stage] = STAGES,
    sources: Mapping[str, Source] | None = None,
    watch: Callable[[Mapping[str, Figure]], None] | None = None,
) -> Results:
    """Analyse a data set. `watch` sees each stage's figures as soon as there are any.

    One BLAS thread keeps the last digits the same on any number of cores.
    """
    with threadpool_limits(1):
        study = run_passes(dataset, settings, sources or {})
        rows = study.fitted_rows() if "r" in settings.format else None
        results = Results(settings, study.model, rows)
        results.facts.update(verdicts=plain(dict.fromkeys(VERDICTS)), changes=None)
        for stage in track(stages, "Analysing"):
            results.facts[stage.name] = None
            try:
                section = stage.run(study, results)
            except Unsupported as error:
                reason = error.reason(study.class_names, study.labels())
                results.unavailable[stage.name] = Unavailable(error.cause, reason)
            else:
                results.facts.update(plain(section.facts))
                results.facts["verdicts"].update(plain(section.verdicts))
                results.tables.update(section.tables)
                results.figures.update(section.figures)
                if watch:
                    watch(section.figures)
    return results
