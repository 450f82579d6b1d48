"""The stages in order, and the only code that writes their output into the results."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

from reportgen.blocks import Figure, Section, Unavailable
from reportgen.data.dataset import Dataset
from reportgen.data.sources.source import Source
from reportgen.data.threads import one_blas_thread
from reportgen.fitting.passes import run_passes
from reportgen.fitting.study import Study
from reportgen.progress import track
from reportgen.results import Results
from reportgen.results.record import plain
from reportgen.settings import Settings
from reportgen.stages import (
    Stage,
    alternatives,
    anova,
    audit,
    box_m,
    canonical,
    cases,
    choice,
    classification,
    comparison,
    data,
    decision,
    descriptives,
    diagnostics,
    distances,
    exploration,
    ld1_rule,
    lda,
    manova,
    matrices,
    neighbours,
    normality,
    outcome,
    overlooked,
    pairwise,
    pca,
    posteriors,
    qda,
    separation,
    shrinkage,
    spectrum,
    sscp,
    stepwise,
    test,
    two_classes,
)
from reportgen.stats.support import Unsupported

__all__ = ["STAGES", "Stage", "run"]

# Two stages are late because they import scipy.stats and statsmodels, which is slow. Meanwhile the
# figures of the others can be drawn. The outcome needs them all.
STAGES = (
    Stage("data", data.run),
    Stage("audit", audit.run),
    Stage("descriptives", descriptives.run),
    Stage("spectrum", spectrum.run),
    Stage("normality", normality.run, late=True),
    Stage("box_m", box_m.run),
    Stage("diagnostics", diagnostics.run),
    Stage("sscp", sscp.run),
    Stage("manova", manova.run, late=True),
    Stage("distances", distances.run),
    Stage("stepwise", stepwise.run),
    Stage("canonical", canonical.run),
    Stage("lda", lda.run),
    Stage("qda", qda.run),
    Stage("classification", classification.run),
    Stage("two_classes", two_classes.run),
    Stage("separation", separation.run),
    Stage("shrinkage", shrinkage.run),
    Stage("comparison", comparison.run),
    Stage("choice", choice.run),
    Stage("alternatives", alternatives.run),
    Stage("overlooked", overlooked.run),
    Stage("neighbours", neighbours.run),
    Stage("posteriors", posteriors.run),
    Stage("decision", decision.run),
    Stage("ld1_rule", ld1_rule.run),
    Stage("test", test.run),
    Stage("anova", anova.run),
    Stage("pairwise", pairwise.run),
    Stage("exploration", exploration.run),
    Stage("pca", pca.run),
    Stage("matrices", matrices.run),
    Stage("cases", cases.run),
    Stage("outcome", outcome.run, late=True),
)


def run(
    dataset: Dataset,
    settings: Settings,
    stages: Sequence[Stage] = STAGES,
    sources: Mapping[str, Source] | None = None,
    watch: Callable[[Mapping[str, Figure]], None] | None = None,
    export: Callable[[Study], None] | None = None,
) -> Results:
    """Analyse a data set. `watch` sees each stage's figures as soon as there are any.

    `export` is called last, and may pass over the rows again.
    """
    with one_blas_thread():
        study = run_passes(dataset, settings, sources or {})
        rows = study.fitted_rows() if "r" in settings.format else None
        results = Results(settings, study.model, rows, study.rule if settings.analyses else None)
        results.facts.update(dict.fromkeys(["changes", *(stage.name for stage in stages)]))
        sections = {}
        for stage in track(_running_order(stages), "Analysing"):
            sections[stage.name] = section = _run_stage(stage, study, results)
            if watch:
                watch(section.figures)
        if export:
            export(study)
    for section in (sections[stage.name] for stage in stages):
        _move_to_end(results.tables, section.tables)
        _move_to_end(results.figures, section.figures)
    return results


def _running_order(stages: Sequence[Stage]) -> list[Stage]:
    end = max((at for at, stage in enumerate(stages) if stage.late), default=0)
    return [*sorted(stages[:end], key=lambda stage: stage.late), *stages[end:]]


def _run_stage(stage: Stage, study: Study, results: Results) -> Section:
    try:
        section = stage.run(study, results)
    except Unsupported as error:
        reason = error.reason(study.class_names, study.labels())
        results.unavailable[stage.name] = Unavailable(error.cause, reason)
        return Section()
    results.facts.update(plain(section.facts))
    results.tables.update(section.tables)
    results.figures.update(section.figures)
    return section


def _move_to_end(held: dict[str, Any], names: Iterable[str]) -> None:
    held.update({name: held.pop(name) for name in names if name in held})
