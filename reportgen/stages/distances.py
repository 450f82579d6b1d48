"""Which classes lie close together, and which far apart."""

import numpy as np

from reportgen.blocks import Column, Section, Table
from reportgen.fitting.study import Study
from reportgen.results import Results
from reportgen.results.separation import DistancesFacts, Pair
from reportgen.stages.presentation import first, named
from reportgen.stats.distances import class_distances
from reportgen.stats.multiplicity import bonferroni

PAGE_PAIRS = 21


def run(study: Study, results: Results) -> Section:
    moments = study.moments
    found = class_distances(moments, study.functions.centroids)
    a, b = pairs = np.triu_indices(moments.g, 1)
    squared, p = found.squared[pairs], bonferroni(found.p[pairs])

    def pair(at: int) -> Pair:
        classes = named(study.classes, [a[at], b[at]])
        return Pair(classes=classes, distance=np.sqrt(squared[at]), p=p[at])

    facts = DistancesFacts(
        **vars(found),
        pairs=len(p),
        different=(p < study.settings.alpha).sum(),
        closest=pair(int(squared.argmin())),
        farthest=pair(int(squared.argmax())),
    )
    columns = [
        Column("Class", named(study.class_names, a), "text"),
        Column("Against", named(study.class_names, b), "text"),
        Column("D", np.sqrt(squared), "fixed", 2),
        Column("D²", squared, "fixed", 2),
        Column("F", found.f[pairs], "fixed", 2),
        Column("p", p, "p"),
    ]
    table = Table(
        columns, 2, first(np.argsort(squared, kind="stable"), PAGE_PAIRS), None, (class_distances,)
    )
    return Section({"distances": facts}, {"distances": table})
