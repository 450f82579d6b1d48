"""Two analyses side by side, as `compare(a, b)` places them in a document."""

from dataclasses import dataclass

import numpy as np

from reportgen.blocks import Column, Table
from reportgen.fitting.assessment import Assessment, PairedTest
from reportgen.results import Results
from reportgen.stats.manova import FTest, wilks


@dataclass(frozen=True)
class PartialLambda:
    """What the `added` predictors of the larger analysis contribute, by the partial Λ."""

    larger: int
    added: list[str]
    test: FTest
    adds: bool


@dataclass(frozen=True)
class Compared:
    """`paired` is on the `shared` rows. `larger` and `better` are 0 for the first and 1 for the
    second analysis.
    """

    table: Table
    shared: int
    same_rows: bool
    paired: PairedTest | None
    better: int | None
    nested: PartialLambda | None


def compare(first: Results, second: Results, names: tuple[str, str]) -> Compared:
    """Rows can be paired only if both analyses classify the same column of the same data."""
    a, b = first.rule, second.rule
    assert a and b
    is_paired = all(first.data[it] == second.data[it] for it in ("checksum", "target"))
    is_paired &= _counting(first) == _counting(second)
    both = _used(a) & _used(b) if is_paired else np.zeros(0, dtype=bool)
    shared, paired, better = int(both.sum()), None, None
    if shared:
        # The test allows for subjects if either analysis has them.
        swap = b.problem.by_subject and not a.problem.by_subject
        one, other = (b, a) if swap else (a, b)
        theirs = one.right  # Rows that are not shared tie, and so do not count.
        theirs[both[_used(one)]] = other.right[both[_used(other)]]
        paired = one.against(theirs)
        if swap:
            paired = PairedTest(paired.second_only, paired.first_only, paired.p, -paired.lead)
        if paired.p < first.settings.alpha:
            better = int(paired.lead < 0)
    same_rows = shared == len(a.actual) == len(b.actual)
    nested = _nested(first, second) if same_rows else None
    return Compared(_table((first, second), names), shared, same_rows, paired, better, nested)


def _counting(results: Results) -> tuple[object, ...]:
    """What decides how rows count. Under counts, the rows left out decide the cases' positions."""
    it = results.settings
    return it.weights, it.counts and (it.counts, it.where, it.drop_rows, it.copies)


def _used(rule: Assessment) -> np.ndarray:
    return rule.problem.units().label >= 0


def _nested(first: Results, second: Results) -> PartialLambda | None:
    """Λ of the larger over Λ of the smaller (Rencher and Christensen, 2012, §6.8)."""
    larger = int(second.data.p > first.data.p)
    full, part = (second, first) if larger else (first, second)
    added = [name for name in full.data.predictors if name not in part.data.predictors]
    if not (added and full.manova and part.manova and len(added) == full.data.p - part.data.p):
        return None
    assert full.rule and part.rule
    moments, kept = (
        full.rule.moments,
        [full.data.predictors.index(it) for it in part.data.predictors],
    )
    is_same = np.allclose(moments.means[:, kept], part.rule.moments.means, rtol=1e-9, atol=0)
    is_classical = not (
        full.settings.uneven_rows
        or full.audit.subject
        or part.audit.subject
        or full.stepwise
        or part.stepwise
    )
    if not (is_same and is_classical) or moments.effective is not None:
        return None
    ratio = max(part.manova.wilks.value / full.manova.wilks.value, 1)
    test = wilks(np.array([ratio - 1]), moments.n - len(kept), len(added), moments.g)
    return PartialLambda(larger, added, test, test.p < first.settings.alpha)


def _table(both: tuple[Results, Results], names: tuple[str, str]) -> Table:
    scored, group = [it.classification.validated for it in both], "Cross-validated"
    return Table(
        [
            Column("Analysis", names, "text"),
            Column("Rule", [it.classification.method.upper() for it in both], "text"),
            Column("Rows", [it.data.rows_used for it in both], "count"),
            Column("Predictors", [it.data.p for it in both], "count"),
            Column("Wilks’ Λ", [it.manova and it.manova.wilks.value for it in both]),
            Column("Errors", [it.errors for it in scored], "count", group=group),
            Column("Accuracy", [it.accuracy for it in scored], "percent", 1, group),
            Column("Balanced", [it.balanced_accuracy for it in scored], "percent", 1, group),
            Column("κ", [it.kappa for it in scored], "fixed", 3, group),
        ]
    )
