"""What the file holds and the analysis did not use: text columns, and rows with a gap."""

import numpy as np

from reportgen.blocks import Section
from reportgen.data.columns.names import as_argument
from reportgen.fitting.choice.views import bounded_sample, spare_dummies
from reportgen.fitting.rows import take
from reportgen.fitting.study import Study
from reportgen.results import Results
from reportgen.results.audit import LostRows, Overlooked
from reportgen.stats.association import association_p
from reportgen.stats.multiplicity import bonferroni

TEXT_LEVEL = 0.005
"""Stricter than α, as the columns are tested only after the predictors have failed."""
MANY_LOST = 0.25


def run(study: Study, results: Results) -> Section:
    found = results.classification
    is_useful = found.beats_chance and not found.trivial
    texts = {} if is_useful or study.settings.weights else _telling_texts(study)
    facts = Overlooked(
        texts=list(texts),
        texts_p=max(texts.values(), default=None),
        texts_argument=as_argument(*study.settings.include, *texts) if texts else None,
        lost=_lost_rows(study, results),
    )
    return Section({"overlooked": facts})


def _telling_texts(study: Study) -> dict[str, float]:
    """The adjusted p of each text column that goes with the class. A subject gives one row."""
    rows = bounded_sample(study.rule.problem)
    if rows.subject is not None:
        order = np.random.default_rng(study.settings.seed).permutation(len(rows.y))
        drawn = order[np.unique(rows.subject[order], return_index=True)[1]]
        rows = take(rows, np.isin(rows.row, rows.row[drawn]))
    dummies = spare_dummies(study.dataset, rows)
    levels = [it @ np.arange(1, it.shape[1] + 1) for it in dummies.values()]
    p = bonferroni(np.array([association_p(it, rows.y) for it in levels]))
    level = min(TEXT_LEVEL, study.settings.alpha)
    return {name: float(it) for name, it in zip(dummies, p, strict=True) if it < level}


def _lost_rows(study: Study, results: Results) -> LostRows | None:
    data, used = results.data, study.dataset.schema.columns
    gaps = {name: count for name, count in data.missing.items() if name in used}
    if data.incomplete_share < MANY_LOST or results.audit.missing_related or not gaps:
        return None
    column = max(gaps, key=gaps.__getitem__)
    elsewhere = sum(gaps.values()) - gaps[column]
    is_main_cause = len(used) > 1 and 2 * elsewhere < data.rows_incomplete
    return LostRows(column=column, argument=as_argument(column) if is_main_cause else None)
