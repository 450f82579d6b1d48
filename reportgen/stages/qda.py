"""The quadratic rule's confusion matrices."""

from reportgen.blocks import Section
from reportgen.fitting.study import Study
from reportgen.results import Results


def run(study: Study, results: Results) -> Section:
    facts = {
        "log_dets": study.fit.rule("qda").log_dets,
        "confusion": study.tally.counts["qda"],
        "loo_confusion": study.tally.counts.get("qda_cv"),
    }
    return Section({"qda": facts})
