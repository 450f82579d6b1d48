"""What was found in the data that would have misled the analysis, and what was done about it."""

import numpy as np

from reportgen.blocks import Section
from reportgen.data.audit.overlap import Overlap
from reportgen.data.columns.names import as_argument
from reportgen.fitting.study import Study
from reportgen.results import Results
from reportgen.results.audit import Audit, GiveawayFacts
from reportgen.stages import robustness


def run(study: Study, results: Results) -> Section:
    dataset = study.dataset
    overlap = study.test_file.overlap if study.test_file else Overlap(0, 0)
    used = dataset.schema.columns
    outliers, missingness = robustness.gross_outliers(study), robustness.missingness(study)
    zeros = robustness.zeros(study)
    refits = [it.refit for it in (outliers, zeros) if it and it.refit and it.refit.changed]
    influential = bool(outliers and outliers.refit and outliers.refit.changed)
    facts = Audit(
        subject=dataset.subject,
        subject_detected=dataset.subject_detected,
        subject_unused=dataset.subject_unused,
        subject_within=dataset.subject_within,
        copies=dataset.copies,
        rows_dropped=dataset.rows_dropped,
        rows_outside=dataset.rows_outside,
        test_outside=overlap.outside,
        rows_filtered=dataset.rows_filtered,
        giveaways=[
            GiveawayFacts(column=name, kind=kind, used=name in used, argument=as_argument(name))
            for name, kind in dataset.giveaways.items()
        ],
        column_marks={name: list(marks) for name, marks in dataset.schema.column_marks.items()},
        test_copies=overlap.rows,
        test_subject_rows=overlap.subject_rows,
        outliers=outliers,
        influential=(np.unique(dataset.file_rows(study.screening.gross_rows)) + 1).tolist()
        if influential
        else [],
        overturned=list(dict.fromkeys(claim for it in refits for claim in it.changed)),
        refit=refits[0] if refits else None,
        placeholders=robustness.placeholders(study),
        zeros=zeros,
        missingness=missingness,
        missing_related=missingness is not None and missingness.related,
    )
    return Section({"audit": facts}, {"gross": robustness.gross_table(study)} if outliers else {})
