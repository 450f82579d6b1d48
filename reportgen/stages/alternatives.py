"""What would do better than the report's rule, and how the yardsticks of `--compare` do."""

import shlex
from collections.abc import Sequence

from reportgen.blocks import Column, Section, Table
from reportgen.fitting.choice.trials import Trial, try_alternatives
from reportgen.fitting.choice.views import bounded_sample
from reportgen.fitting.choice.yardsticks import try_yardsticks
from reportgen.fitting.study import Study
from reportgen.parsers import join_names
from reportgen.results import Results
from reportgen.results.choice import Alternative, Alternatives
from reportgen.stages.classification import loss_of

GAIN, SMALL_GAIN, LARGE_CUT = 0.03, 0.01, 1 / 3
"""A gain is sizeable from `GAIN` on, or from `SMALL_GAIN` if it saves this share of the loss."""

NAMES = {
    "single": "The best single predictor",
    "logs": "Skewed predictors in logs",
    "texts": "Text columns added",
    "shrinkage": "Shrinkage",
    "lda": "LDA",
    "qda": "QDA",
    "logistic": "Logistic regression",
    "forest": "Random forest",
}


def run(study: Study, results: Results) -> Section:
    settings, rule = study.settings, study.rule
    advises = not (settings.chooses_rule or settings.threshold or settings.uneven_rows)
    tried = _judged(study, try_alternatives(rule, study.dataset, settings) if advises else [])
    yardsticks = _judged(study, try_yardsticks(rule) if settings.compare else [])
    if not tried and not yardsticks:
        return Section()
    facts = Alternatives(
        rows=len(bounded_sample(rule.problem).y),
        weighted=settings.priors != "proportional" or study.model.costs is not None,
        tried=tried,
        advised=min((it for it in tried if it.is_clear), key=lambda it: it.loss, default=None),
        yardsticks=yardsticks,
    )
    groups = {"alternatives": tried, "yardsticks": yardsticks}
    tables = {name: _table(study, rules, facts.weighted) for name, rules in groups.items() if rules}
    return Section({"alternatives": facts}, tables)


def _judged(study: Study, trials: Sequence[Trial]) -> list[Alternative]:
    """A rule that only guesses is never advised, though it may lose less than one that overfits."""
    level, costs, judged = study.settings.alpha / max(len(trials), 1), study.model.costs, []
    unit = 1 if costs is None else costs.sum() / (costs.size - len(costs))
    for trial in trials:
        loss, own_loss = loss_of(trial.found), loss_of(trial.own)
        needed = min(GAIN * unit, max(SMALL_GAIN * unit, LARGE_CUT * own_loss))
        columns, options = _command(study, trial)
        judged.append(
            Alternative(
                kind=trial.kind,
                columns=columns,
                options=shlex.join(options) or None,
                accuracy=trial.found.accuracy,
                own_accuracy=trial.own.accuracy,
                loss=loss,
                own_loss=own_loss,
                p=min(trial.p * len(trials), 1.0),
                is_clear=own_loss - loss >= needed and max(trial.p, trial.chance) < level,
            )
        )
    return judged


def _command(study: Study, trial: Trial) -> tuple[list[str], list[str]]:
    """The columns that a trial is about, and the options that build its report."""
    if (view := trial.view) is None:
        return [], []
    if trial.kind == "single":
        column = study.dataset.schema.predictors[trial.column]
        return [column], ["--predictors", join_names([column])]
    if view.texts:
        return list(view.texts), ["--include", join_names([*study.settings.include, *view.texts])]
    if view.logs:
        typed = (("--transform", f"{it.kind}:{join_names(it.columns)}") for it in view.logs)
        return view.logged, [word for pair in typed for word in pair]
    return [], ["--shrinkage", "auto"] if trial.kind == "shrinkage" else ["--method", trial.kind]


def _table(study: Study, rules: Sequence[Alternative], weighted: bool) -> Table:
    columns = [
        Column("Rule", [NAMES[it.kind] for it in rules], "text"),
        Column("This rule", [it.accuracy for it in rules], "percent", 1, "Accuracy"),
        Column("The report’s", [it.own_accuracy for it in rules], "percent", 1, "Accuracy"),
    ]
    if weighted:
        losses = {
            "This rule": [it.loss for it in rules],
            "The report’s": [it.own_loss for it in rules],
        }
        columns += [
            Column(name, values, "percent", 1, "Prior-weighted error")
            if study.model.costs is None
            else Column(name, values, "number", 3, "Expected cost")
            for name, values in losses.items()
        ]
    columns += [
        Column("Adjusted p", [it.p for it in rules], "p"),
        Column("Clear gain", ["Yes" if it.is_clear else "No" for it in rules], "text"),
    ]
    return Table(columns)
