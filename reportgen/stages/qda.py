"""The quadratic rule's confusion matrices."""

from reportgen.blocks import Section
from reportgen.fitting.study import Study
from reportgen.results import Results
from reportgen.results.classification import Qda
from reportgen.results.record import plain


def run(study: Study, results: Results) -> Section:
    facts = Qda(
        log_dets=study.fit.rule("qda").log_dets.tolist(),
        confusion=study.tally.counts["qda"].tolist(),
        loo_confusion=plain(study.tally.counts.get("qda_cv")),
    )
    return Section({"qda": facts})
