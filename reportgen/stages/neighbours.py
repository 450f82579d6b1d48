"""Whether the headlines hold once rows that resemble their neighbours count as fewer."""

from dataclasses import replace

import numpy as np

from reportgen.blocks import Section
from reportgen.fitting.assessment import assess
from reportgen.fitting.chance import chance_test
from reportgen.fitting.means import means_test
from reportgen.fitting.study import Study
from reportgen.fitting.validation import FOLDS
from reportgen.results import Results
from reportgen.results.robustness import Claim, Neighbours
from reportgen.stages.refits import ACCURACY_MOVES, turns
from reportgen.stats.anova import anova
from reportgen.stats.serial import Blocks, serial_blocks
from reportgen.stats.support import Unsupported

MOST_COLUMNS = 30


def run(study: Study, results: Results) -> Section:
    settings, dataset = study.settings, study.dataset
    is_declared = settings.subject is not None or dataset.subject or dataset.subject_unused
    has_claim = study.separated or results.classification.beats_chance
    if is_declared or settings.uneven_rows or settings.counts or not has_claim:
        return Section()
    x = study.sample.x[:, :: -(-study.marginals.p // MOST_COLUMNS)]
    blocks = serial_blocks(x, study.sample.y, study.functions.centroids[:, 0])
    try:
        return Section({"neighbours": blocks and _by_block(study, results, blocks)})
    except Unsupported:
        return Section()


def _by_block(study: Study, results: Results, blocks: Blocks) -> Neighbours:
    """A difference in one predictor counts too, since a few blocks allow few permutations."""
    rows, alpha, before = study.candidate_sample, study.settings.alpha, results.classification
    problem = study.rule.problem.on(rows.x, rows.y, blocks.block)
    rule = assess(problem, replace(study.rule.recipe, repeats=1, most_folds=FOLDS))
    means, changed = means_test(rule), list[Claim]()
    p = min(np.nanmin(anova(means.effective).p) * rule.moments.p, 1)
    p = min(p, means.statistics["wilks"].p) if means.statistics else p
    if study.separated and turns(study.means_test.statistics["wilks"].p, p, alpha):
        changed.append("separated")
    balanced = rule.validated.balanced_accuracy
    flatters = (
        before.beats_chance and before.validated.balanced_accuracy - balanced >= ACCURACY_MOVES
    )
    in_doubt = flatters or (before.beats_chance and p >= alpha)
    if in_doubt and turns(before.chance_p, chance_test(rule, alpha).p, alpha):
        changed.append("beats_chance")
    return Neighbours(
        correlation=blocks.correlation,
        blocks=int(blocks.block[-1]) + 1,
        p=p,
        balanced_accuracy=balanced,
        flatters=flatters,
        changed=changed,
    )
