"""What was read, what was used, and what was left out."""

import numpy as np

from reportgen.blocks import Column, Section
from reportgen.fitting.study import Study
from reportgen.results import Results
from reportgen.results.data import Data, DroppedFacts, TransformFacts
from reportgen.stages.presentation import class_table, named

IMBALANCE = 3
"""Classes are imbalanced when the largest is this many times the smallest."""
MANY_ROWS = 10_000
"""From here on, trivial effects are significant, and the wording leans on their size."""
PAGE_VARIABLES, PAGE_SHORT_NAMES, PAGE_FILES = 15, 40, 20


def run(study: Study, results: Results) -> Section:
    dataset, moments, counts = study.dataset, study.marginals, study.marginals.counts
    held_out = np.array(dataset.counts) - counts
    unusable = set(range(len(dataset.schema.predictors))) - set(study.fit.candidates.tolist())
    files = dataset.files if len(dataset.files) > 1 else {}
    facts = Data(
        name=dataset.name,
        checksum=dataset.checksum,
        files=files,
        files_listed=min(len(files), PAGE_FILES),
        target=dataset.schema.target,
        predictors=list(study.predictors),
        terms=study.term_names,
        indicators=named(study.predictors, _is_two_valued(study)),
        labels=dataset.labels,
        classes=list(study.classes),
        class_names=study.whole_class_names,
        short_names={name: each.short for name, each in study.shortened.items()},
        short_names_listed=min(len(study.shortened), PAGE_SHORT_NAMES),
        predictors_listed=moments.p <= PAGE_VARIABLES,
        counts=counts.tolist(),
        shares=moments.masses / moments.n,
        p=moments.p,
        g=moments.g,
        df=moments.df,
        rows_read=dataset.rows_read,
        rows_used=moments.n,
        rows_incomplete=sum(dataset.incomplete),
        weight=dataset.weight,
        rows_weightless=dataset.rows_weightless,
        rows_partial=sum(dataset.partial),
        rows_effective=None if moments.effective is None else moments.effective.sum(),
        rows_unlabelled=dataset.rows_unlabelled,
        rows_without_class=dataset.rows_unlabelled + dataset.incomplete[-1],
        rows_held_out=held_out.sum(),
        rows_sampled=len(study.sample.y),
        rows_plotted=len(study.plotted),
        incomplete=list(dataset.incomplete[:-1]),
        incomplete_share=sum(dataset.incomplete)
        / (sum(dataset.counts) + dataset.rows_unlabelled + sum(dataset.incomplete)),
        missing=dataset.missing,
        dropped=[
            *(DroppedFacts(**vars(each)) for each in dataset.dropped),
            *(
                DroppedFacts(column=dataset.schema.predictors[j], reason="collinear")
                for j in sorted(unusable)
            ),
        ],
        automatic=dataset.automatic,
        code_like=[name for name in dataset.code_like if name in study.predictors],
        durations=list(dataset.durations),
        rows_hidden=dataset.hidden_rows,
        merged=dataset.merged,
        levels={name: list(levels) for name, levels in study.model.schema.levels.items()},
        pooled={name: list(levels) for name, levels in study.model.schema.pooled.items()},
        transforms=[
            TransformFacts(kind=it.kind, columns=list(it.columns))
            for it in dataset.schema.transforms
        ],
        largest=study.classes[moments.masses.argmax()],
        smallest=study.classes[moments.masses.argmin()],
        imbalanced=moments.masses.max() >= IMBALANCE * moments.masses.min(),
        many_rows=moments.effective_total >= MANY_ROWS,
        wide=moments.wide,
    )
    columns = [
        Column("Rows used", counts, "count"),
        Column("Weighted share" if study.settings.weights else "Share", facts.shares, "percent", 1),
        Column("Prior", study.model.priors, "fixed", 3),
    ]
    if moments.effective is not None:
        columns.insert(1, Column("Counted in tests", moments.effective.round(), "count"))
    if study.settings.class_names:
        columns.insert(0, Column("Label in the data", study.classes, "text"))
    for heading, rows in (("Incomplete", dataset.incomplete[:-1]), ("Held out", held_out)):
        if any(rows):
            columns.append(Column(heading, rows, "count", group="Rows not used"))
    return Section({"data": facts}, {"classes": class_table(study, columns, ())})


def _is_two_valued(study: Study) -> np.ndarray:
    x = study.fit.narrow(study.candidate_sample.x)
    return np.asarray(~((x > np.nanmin(x, axis=0)) & (x < np.nanmax(x, axis=0))).any(axis=0))
