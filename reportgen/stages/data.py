"""What was read, what was used, and what was left out."""

import numpy as np

from reportgen.blocks import Column, Section
from reportgen.fitting.study import Study
from reportgen.results import Results
from reportgen.stages.presentation import class_table

IMBALANCE = 3
"""Classes are imbalanced when the largest is this many times the smallest."""
MANY_ROWS = 10_000
"""From here on, trivial effects are significant, and the wording leans on their size."""


def run(study: Study, results: Results) -> Section:
    dataset, moments, counts = study.dataset, study.marginals, study.marginals.counts
    held_out = np.array(dataset.counts) - counts
    unusable = set(range(len(dataset.schema.predictors))) - set(study.fit.candidates.tolist())
    facts = {
        "name": dataset.name,
        "checksum": dataset.checksum,
        "target": dataset.schema.target,
        "predictors": study.predictors,
        "labels": dataset.labels,
        "classes": study.classes,
        "class_names": study.whole_class_names,
        "short_names": {name: each.short for name, each in study.shortened.items()},
        "counts": counts,
        "shares": counts / moments.n,
        "p": moments.p,
        "g": moments.g,
        "df": moments.df,
        "rows_read": dataset.rows_read,
        "rows_used": moments.n,
        "rows_incomplete": sum(dataset.incomplete),
        "rows_unlabelled": dataset.rows_unlabelled,
        "rows_held_out": held_out.sum(),
        "rows_sampled": len(study.sample.y),
        "rows_plotted": len(study.plotted),
        "incomplete": dataset.incomplete[:-1],
        "missing": dataset.missing,
        "dropped": [
            *dataset.dropped,
            *(
                {"column": dataset.schema.predictors[j], "reason": "collinear"}
                for j in sorted(unusable)
            ),
        ],
        "automatic": dataset.automatic,
        "code_like": [name for name in dataset.code_like if name in study.predictors],
        "merged": dataset.merged,
        "levels": study.model.schema.levels,
        "largest": study.classes[counts.argmax()],
        "smallest": study.classes[counts.argmin()],
        "imbalanced": counts.max() >= IMBALANCE * counts.min(),
        "many_rows": moments.n >= MANY_ROWS,
        "wide": moments.wide,
    }
    columns = [
        Column("Rows used", counts, "count"),
        Column("Share", counts / moments.n, "percent", 1),
        Column("Prior", study.model.priors, "fixed", 3),
    ]
    if study.settings.class_names:
        columns.insert(0, Column("Label in the data", study.classes, "text"))
    for heading, rows in (("Incomplete", dataset.incomplete[:-1]), ("Held out", held_out)):
        if any(rows):
            columns.append(Column(heading, rows, "count", group="Rows not used"))
    return Section({"data": facts}, {"classes": class_table(study, columns, ())})
