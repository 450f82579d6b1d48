"""Whether the headlines hold once rows that resemble their neighbours count as fewer."""

from dataclasses import replace

import numpy as np

from reportgen.blocks import Section
from reportgen.fitting.assessment import Assessment, assess
from reportgen.fitting.chance import chance_test
from reportgen.fitting.choice.views import spare_dummies
from reportgen.fitting.means import means_test
from reportgen.fitting.study import Study
from reportgen.fitting.validation import FOLDS
from reportgen.results import Results
from reportgen.results.robustness import Claim, Neighbours
from reportgen.stages.refits import ACCURACY_MOVES, turns
from reportgen.stats.anova import anova
from reportgen.stats.serial import SerialBlocks, serial_blocks
from reportgen.stats.support import Unsupported

MOST_COLUMNS = 30


def run(study: Study, results: Results) -> Section:
    settings, dataset = study.settings, study.dataset
    is_declared = settings.subject is not None or dataset.subject or dataset.subject_unused
    has_claim = study.separated or results.classification.beats_chance
    if is_declared or settings.uneven_rows or settings.counts or not has_claim:
        return Section()
    blocks = _blocks(study)
    return Section({"neighbours": blocks and _by_block(study, results, blocks)})


def _blocks(study: Study) -> SerialBlocks | None:
    """A text column that was not used may explain the likeness. Reading it takes a pass."""
    rows, contrast = study.sample, study.functions.centroids[:, 0]
    x = rows.x[:, :: -(-study.marginals.p // MOST_COLUMNS)]
    blocks = serial_blocks(x, rows.y, contrast)
    if blocks and (dummies := spare_dummies(study.dataset, rows)):
        return serial_blocks(np.hstack([x, *dummies.values()]), rows.y, contrast)
    return blocks


def _rule_by_block(study: Study, blocks: SerialBlocks) -> Assessment:
    """A shrunk linear rule stands in for one that needs more rows than the blocks leave it."""
    rows, recipe = study.candidate_sample, replace(study.rule.recipe, repeats=1, most_folds=FOLDS)
    problem = study.rule.problem.on(rows.x, rows.y, blocks.block)
    try:
        return assess(problem, recipe)
    except Unsupported:
        return assess(problem, replace(recipe, method="lda", shrinkage="auto"))


def _by_block(study: Study, results: Results, blocks: SerialBlocks) -> Neighbours:
    """A difference in one predictor counts too, since a few blocks allow few permutations."""
    alpha, before = study.settings.alpha, results.classification
    rule = _rule_by_block(study, blocks)
    means, changed = means_test(rule), list[Claim]()
    p = min(np.nanmin(anova(means.effective).p) * rule.moments.p, 1)
    p = min(p, means.statistics["wilks"].p) if means.statistics else p
    if study.separated and turns(study.means_test.statistics["wilks"].p, p, alpha):
        changed.append("separated")
    by_row, balanced = before.validated.balanced_accuracy, rule.validated.balanced_accuracy
    flatters = before.beats_chance and by_row - balanced >= ACCURACY_MOVES
    is_halved = flatters and 2 * balanced < by_row + before.guessing
    in_doubt = is_halved or (before.beats_chance and p >= alpha)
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
