"""The facts on other rules: those tried as advice, and those that a search chose among."""

from typing import Literal

from reportgen.results.record import Record


class Alternative(Record):
    kind: str
    columns: list[str]
    options: str | None
    accuracy: float
    own_accuracy: float
    loss: float
    own_loss: float
    p: float
    is_clear: bool


class Alternatives(Record):
    """Other rules on `rows` rows, each beside the report's own on the same folds. `kind` is single,
    logs, texts, shrinkage, lda, qda, logistic or forest. `loss` is the prior-weighted error or the
    expected cost, which is the test's subject if `weighted`. `p` allows for the number of rules.
    `advised` has the least loss of those `tried` whose gain `is_clear`.
    """

    rows: int
    weighted: bool
    tried: list[Alternative]
    advised: Alternative | None
    yardsticks: list[Alternative]


class Choice(Record):
    """With `--method rda` or `best`: what was chosen from so many `candidates` on `rows` rows, and
    in how many outer folds the choice had the same columns and shape of boundary (`agreeing`).
    """

    asked: Literal["rda", "best"]
    candidates: int
    rows: int
    linear_only: bool
    pooling: float
    shrinkage: float
    logs: list[str]
    texts: list[str]
    squares: list[str]
    agreeing: int
