"""Which classes lie close together, and which far apart."""

from dataclasses import replace

import numpy as np

from reportgen.blocks import Column, Section, Table
from reportgen.fitting.study import Study
from reportgen.results import Results
from reportgen.results.separation import DistancesFacts, Pair
from reportgen.stages.presentation import first, named
from reportgen.stats.distances import Distances, class_distances
from reportgen.stats.moments import Moments
from reportgen.stats.multiplicity import bonferroni
from reportgen.stats.rules import linear_rule

PAGE_PAIRS = 21


def run(study: Study, results: Results) -> Section:
    moments = study.moments
    found = _distances(study)
    a, b = pairs = np.triu_indices(moments.g, 1)
    squared, p = found.squared[pairs], bonferroni(found.p[pairs])

    def pair(at: int) -> Pair:
        classes = named(study.classes, [a[at], b[at]])
        return Pair(classes=classes, distance=np.sqrt(squared[at]), p=p[at])

    facts = DistancesFacts(
        **vars(found),
        pairs=len(p),
        different=None if np.isnan(p).any() else (p < study.settings.alpha).sum(),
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


def _distances(study: Study) -> Distances:
    """The distances are always those of the rows, and the tests those of the effective ones."""
    found, test = class_distances(study.moments, study.functions.centroids), study.means_test
    if test.effective is study.marginals:
        return found
    untested = np.full_like(found.p, np.nan)
    tests = replace(found, t2=untested, f=untested, p=untested)
    if isinstance(test.effective, Moments):
        tests = class_distances(test.effective, linear_rule(test.effective).centroids)
    if study.marginals.g == 2 and study.rule.problem.by_subject:  # This is the overall test again.
        overall = np.where(np.eye(2), 1, test.statistics["wilks"].p)
        tests = replace(tests, f=untested, p=overall)
    return replace(tests, squared=found.squared)
