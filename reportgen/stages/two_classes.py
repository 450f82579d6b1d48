"""What is special to two classes: Fisher's vector, Hotelling's T², sensitivity and specificity."""

import numpy as np

from reportgen.blocks import Column, Section
from reportgen.fitting.study import Study
from reportgen.results import Results
from reportgen.results.classification import Hotelling, TwoClasses
from reportgen.stages.presentation import predictor_table, weight_steps
from reportgen.stats.rules import fisher_two_classes


def run(study: Study, results: Results) -> Section:
    if (yes := study.positive) is None:
        return Section()
    no, sign = 1 - yes, 1 if yes else -1
    vector, cutoff = fisher_two_classes(study.linear_rule)
    vector, cutoff, stakes = sign * vector, sign * cutoff, study.model.priors
    if (costs := study.model.costs) is not None:
        stakes = stakes * [costs[0, 1] - costs[0, 0], costs[1, 0] - costs[1, 1]]
    shift = np.log(stakes[no] / stakes[yes]) if stakes.min() > 0 else np.nan
    if (threshold := study.variant(method="lda").fit.cutoff) is not None:
        shift += threshold.log_odds
    recall, hotelling = results.classification.validated.recall, None
    if (apart := results.distances) and not study.rule.problem.by_subject:
        tests = {name: apart[name][0][1] for name in ("t2", "f", "p")}
        hotelling = Hotelling(**tests, df1=apart.df1, df2=apart.df2)
    facts = TwoClasses(
        negative=study.classes[no],
        positive=study.classes[yes],
        vector=vector.tolist(),
        cutoff=cutoff,
        rule_cutoff=cutoff + shift,
        ld1_cutoff=_on_ld1(study, vector, cutoff + shift),
        shifted=not np.isclose(shift, 0, atol=1e-5),
        sensitivity=recall[yes],
        specificity=recall[no],
        hotelling=hotelling,
    )
    order = np.argsort(-np.abs(study.functions.standardized[:, 0]), kind="stable")
    weights = Column("Weight", vector, steps=weight_steps(study)[:-1])
    table = predictor_table(study, [weights], (fisher_two_classes,), order)
    return Section({"two_classes": facts}, {"fisher": table})


def _on_ld1(study: Study, vector: np.ndarray, cutoff: float) -> float | None:
    """Fisher's vector is LD1's coefficients times the gap between the centroids."""
    raw, sd = study.functions.raw[:, 0], study.marginals.pooled_sd
    weights, ld1 = vector * sd, raw * sd
    gap = weights @ ld1 / (ld1 @ ld1)
    if gap == 0 or not np.allclose(weights / gap, ld1, rtol=0, atol=1e-6):
        return None
    return float(cutoff / gap - study.functions.centre @ raw)
