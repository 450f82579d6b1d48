"""The shrinkage in use or, where rows are scarce, how a shrunk rule would have done."""

from reportgen.blocks import Section
from reportgen.fitting.study import Study
from reportgen.results import Results
from reportgen.results.classification import Rival, Shrinkage
from reportgen.stages.classification import succeeds_on_second_look


def run(study: Study, results: Results) -> Section:
    intensity = study.fit.shrinkage
    estimated = intensity > 0 and not isinstance(study.rule.recipe.shrinkage, float)
    facts = Shrinkage(intensity=intensity, estimated=estimated, rival=_rival(study, results))
    return Section({"shrinkage": facts})


def _rival(study: Study, results: Results) -> Rival | None:
    p, df = study.marginals.p, study.marginals.df
    if (
        study.settings.shrinkage is not None
        or study.settings.chooses_rule
        or not 1 < p <= df < 2 * p
    ):
        return None
    shrunk = study.variant(shrinkage="auto")
    test = shrunk.against(study.rule.right)
    is_ahead, is_clear = test.lead > 0, test.p < study.settings.alpha
    return Rival(
        intensity=shrunk.fit.shrinkage,
        confusion=shrunk.confusion.tolist(),
        accuracy=shrunk.validated.accuracy,
        p=test.p,
        better="neither" if not is_clear else "shrunk" if is_ahead else "classical",
        succeeds=succeeds_on_second_look(shrunk, results),
    )
