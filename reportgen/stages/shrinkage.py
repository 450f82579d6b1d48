"""The shrinkage in use or, where rows are scarce, how a shrunk rule would have done."""

import numpy as np

from reportgen.blocks import Section
from reportgen.fitting.study import Study
from reportgen.results import Results
from reportgen.results.classification import Rival, Shrinkage
from reportgen.stages.classification import succeeds_on_second_look


def run(study: Study, results: Results) -> Section:
    rival = None
    if study.rival:
        classifier, confusion = study.rival
        own = study.tally.counts[f"{study.model.method}_cv"]
        classical, shrunk = (each.sum() - np.trace(each) for each in (own, confusion))
        # Even if the two rules never erred on the same row, this much is one standard error.
        clear = abs(classical - shrunk) > np.sqrt(classical + shrunk)
        rival = Rival(
            intensity=classifier.fit.shrinkage,
            confusion=confusion.tolist(),
            accuracy=np.trace(confusion) / confusion.sum(),
            better="neither" if not clear else "shrunk" if shrunk < classical else "classical",
            succeeds=succeeds_on_second_look(study, confusion),
        )
    intensity = study.fit.shrinkage
    estimated = intensity > 0 and not isinstance(study.settings.shrinkage, float)
    facts = Shrinkage(intensity=intensity, estimated=estimated, rival=rival)
    return Section({"shrinkage": facts})
