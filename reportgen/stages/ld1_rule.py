"""The rule that needs only LD1 and a ruler."""

import numpy as np

from reportgen.blocks import Section
from reportgen.fitting.study import Study
from reportgen.results import Results
from reportgen.results.classification import Ld1Rule
from reportgen.stages.presentation import confusion_table
from reportgen.stats.canonical import allocate_by_cutoffs, midpoints


def run(study: Study, results: Results) -> Section:
    n, confusion = study.moments.n, study.tally.counts["ld1"]
    weighted = study.tally.counts.get("ld1_weighted", confusion)
    facts = Ld1Rule(
        cutoffs=midpoints(study.functions.centroids[:, 0]).tolist(),
        confusion=confusion.tolist(),
        errors=n - np.trace(confusion),
        accuracy=np.trace(weighted) / weighted.sum(),
    )
    table = confusion_table(study, confusion, (midpoints, allocate_by_cutoffs))
    return Section({"ld1_rule": facts}, {"ld1_rule": table})
