"""The shrinkage in use or, where rows are scarce, how a shrunk rule would have done."""

import numpy as np

from reportgen.blocks import Section
from reportgen.results import Results
from reportgen.study.study import Study


def run(study: Study, results: Results) -> Section:
    facts: dict = {
        "intensity": study.fit.shrinkage,
        "estimated": study.fit.shrinkage > 0 and not isinstance(study.settings.shrinkage, float),
        "rival": None,
    }
    if study.rival:
        judge, confusion = study.rival
        lead = np.trace(confusion) - np.trace(study.tally.counts[f"{study.model.method}_cv"])
        facts["rival"] = {
            "intensity": judge.fit.shrinkage,
            "confusion": confusion,
            "accuracy": np.trace(confusion) / confusion.sum(),
            "better": "shrunk" if lead > 0 else "classical" if lead < 0 else "neither",
        }
    return Section({"shrinkage": facts})
