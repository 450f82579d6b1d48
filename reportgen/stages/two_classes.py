"""What is special to two classes: Fisher's vector, Hotelling's T², sensitivity and specificity."""

import numpy as np

from reportgen.blocks import Column, Section
from reportgen.fitting.study import Study
from reportgen.results import Results
from reportgen.results.classification import Hotelling, TwoClasses
from reportgen.stages.presentation import predictor_table, weight_steps
from reportgen.stats.rules import fisher_two_classes


def run(study: Study, results: Results) -> Section:
    if study.marginals.g != 2:
        return Section()
    vector, cutoff = fisher_two_classes(study.fit.lda)
    stakes = study.model.priors
    if (costs := study.model.costs) is not None:
        stakes = stakes * [costs[0, 1] - costs[0, 0], costs[1, 0] - costs[1, 1]]
    specificity, sensitivity = results.classification.validated.recall
    hotelling = None
    if apart := results.distances:
        t2, f, p = apart.t2[0][1], apart.f[0][1], apart.p[0][1]
        hotelling = Hotelling(t2=t2, f=f, p=p, df1=apart.df1, df2=apart.df2)
    facts = TwoClasses(
        negative=study.classes[0],
        positive=study.classes[1],
        vector=vector.tolist(),
        cutoff=cutoff,
        rule_cutoff=cutoff + np.log(stakes[0] / stakes[1]) if stakes.min() > 0 else None,
        shifted=not np.isclose(*stakes),
        sensitivity=sensitivity,
        specificity=specificity,
        hotelling=hotelling,
    )
    order = np.argsort(-np.abs(study.functions.standardized[:, 0]), kind="stable")
    weights = Column("Weight", vector, steps=weight_steps(study)[:-1])
    table = predictor_table(study, [weights], (fisher_two_classes,), order)
    return Section({"two_classes": facts}, {"fisher": table})
