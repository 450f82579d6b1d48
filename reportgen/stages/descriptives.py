"""Means and standard deviations by class."""

import numpy as np

from reportgen.blocks import Column, Section
from reportgen.fitting.study import Study
from reportgen.results import Results
from reportgen.results.data import Contrast, Descriptives
from reportgen.stages.presentation import column_classes, predictor_table, unit_steps
from reportgen.stats.moments import centre, class_sds


def run(study: Study, results: Results) -> Section:
    moments = study.marginals
    sds = class_sds(moments)
    ranges = np.ptp(moments.means, axis=0) / moments.pooled_sd

    def contrast(j: int) -> Contrast:
        means = moments.means[:, j]
        return Contrast(
            predictor=study.predictors[j],
            gap=ranges[j],
            low=study.classes[means.argmin()],
            high=study.classes[means.argmax()],
            low_mean=means.min(),
            high_mean=means.max(),
        )

    facts = Descriptives(
        grand_mean=moments.grand_mean.tolist(),
        total_sds=moments.total_sd.tolist(),
        pooled_sds=moments.pooled_sd.tolist(),
        means=moments.means.tolist(),
        sds=sds.tolist(),
        strongest=contrast(int(study.ranking[0])),
        weakest=contrast(int(study.ranking[-1])),
        widest=contrast(int(ranges.argmax())),
        narrowest=contrast(int(ranges.argmin())),
    )
    groups = [*zip(study.class_names, moments.means, sds, strict=True)]
    columns = [
        Column(heading, values, group=name, steps=unit_steps(study))
        for name, mean, sd in [*groups, ("All rows", moments.grand_mean, moments.total_sd)]
        for heading, values in (("Mean", mean), ("SD", sd))
    ]
    shown = [2 * k + half for k in [*column_classes(study), moments.g] for half in (0, 1)]
    table = predictor_table(study, columns, (centre, class_sds), shown=shown)
    return Section({"descriptives": facts}, {"descriptives": table})
