"""What `--method rda` or `--method best` chose, and from what."""

import numpy as np

from reportgen.blocks import Column, Section, Table
from reportgen.fitting.choice.search import Candidate, Nested
from reportgen.fitting.choice.views import View
from reportgen.fitting.study import Study
from reportgen.results import Results
from reportgen.results.choice import Choice
from reportgen.stats.rules import regularized_rule

VIEWS = {
    (False, False): "As they are",
    (True, False): "Skewed ones in logs",
    (False, True): "With the text columns",
    (True, True): "With logs and text columns",
}


def run(study: Study, results: Results) -> Section:
    if not isinstance(nested := study.rule.validation, Nested):
        return Section()
    chosen, search = nested.dealing.chosen, nested.search
    view = search.views[chosen.view]
    facts = Choice(
        asked="best" if study.settings.method == "best" else "rda",
        candidates=len(search.candidates),
        rows=len(search.sample.y),
        linear_only=all(it.method == "lda" for it in search.candidates),
        pooling=chosen.pooling,
        shrinkage=chosen.shrinkage,
        logs=view.logged,
        texts=list(view.texts),
        squares=list(view.squares),
        agreeing=sum(_family(it) == _family(chosen) for it in nested.dealing.without),
    )
    return Section({"choice": facts}, {"choice": _table(nested, nested.search.costs is not None)})


def _described(view: View) -> str:
    return VIEWS[bool(view.logs), bool(view.texts)] + ", plus squares" * bool(view.squares)


def _family(candidate: Candidate) -> tuple[int, bool]:
    return candidate.view, candidate.pooling < 1


def _table(nested: Nested, has_costs: bool) -> Table:
    """The best linear and the best quadratic rule of each view, and the chosen one."""
    dealing, losses = nested.dealing, nested.dealing.losses
    usable = sorted((it for it in losses if not np.isnan(losses[it])), key=losses.__getitem__)
    leaders = {_family(it): it for it in reversed(usable)}.values()
    rules = sorted({*leaders, dealing.chosen}, key=list(losses).index)
    views = [nested.search.views[it.view] for it in rules]
    loss = [losses[it] for it in rules]
    columns = [
        Column("Predictors", [_described(it) for it in views], "text"),
        Column(
            "Rule",
            [it.method.upper() + ", chosen" * (it == dealing.chosen) for it in rules],
            "text",
        ),
        Column("Pooling λ", [it.pooling for it in rules], "fixed", 2),
        Column("Shrinkage γ", [it.shrinkage for it in rules], "fixed", 2),
        Column("Expected cost", loss, digits=3)
        if has_costs
        else Column("Prior-weighted error", loss, "percent", 1),
    ]
    return Table(columns, 2, computed_by=(regularized_rule,))
