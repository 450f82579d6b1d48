"""What a run must meet to be published. A gate is parsed, and never evaluated as code."""

from __future__ import annotations

import operator
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from reportgen.errors import CheckFailed, InputError, suggestion
from reportgen.publish.metrics import AGE, METRICS, measure

if TYPE_CHECKING:
    from reportgen.render.length import Length
    from reportgen.results import Results
    from reportgen.results.changes import Changes, Fault

COMPARISONS = {
    ">=": operator.ge,
    "<=": operator.le,
    "==": operator.eq,
    "!=": operator.ne,
    ">": operator.gt,
    "<": operator.lt,
}
MOST_NAMED = 5
ADVICE = "If this is the new normal, run once with --accept."
_GATE = re.compile(
    rf"\s*(?P<metric>\w+)\s*(?P<comparison>{'|'.join(COMPARISONS)})\s*"
    r"(?:(?P<truth>true|false)|(?P<number>[-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)\s*(?P<percent>%?))\s*",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Gate:
    text: str
    metric: str
    comparison: str
    bound: float | bool

    @property
    def is_length(self) -> bool:
        return METRICS[self.metric].is_length


def parse(texts: Iterable[str]) -> tuple[Gate, ...]:
    return tuple(map(_gate, texts))


def reasons(
    required: Sequence[Gate], results: Results | None, length: Length | None, accept: bool = False
) -> list[str]:
    """Why a run may not be published. `accept` lifts the gates that compare it with the last."""
    comparing = [gate for gate in required if METRICS[gate.metric].compares]
    own = list(_failures([gate for gate in required if gate not in comparing], results, length))
    if accept or results is None or not results.changes:
        return own
    changed = [
        *(list(_failures(comparing, results)) or _held(comparing, results.changes)),
        *_losses(results.changes),
        *map(_fault, results.changes.faults[:MOST_NAMED]),
    ]
    return own + (changed and [*changed, ADVICE])


def _failures(
    required: Sequence[Gate], results: Results | None, length: Length | None = None
) -> Iterator[str]:
    """One sentence for each gate that is not met."""
    for gate in required:
        value = measure(gate.metric, results, length)
        if value is None:
            if not METRICS[gate.metric].compares:
                hint = " They are counted in the PDF." * (gate.metric == "pages")
                yield f'"{gate.text}" failed: this run has no {gate.metric}.{hint}'
        elif not COMPARISONS[gate.comparison](value, gate.bound):
            moved = drifted(results) if gate.metric == "drift" else ""
            yield _missed(gate, value) + (f", in {moved}." if moved else ".")
        elif METRICS[gate.metric].kind == "verdict" and results:
            if gate.metric in results.audit.overturned:
                yield f'"{gate.text}" failed: it holds only with the suspect values in the data.'
            elif results.neighbours and gate.metric in results.neighbours.changed:
                yield f'"{gate.text}" failed: it holds only if neighbouring rows are independent.'


def drifted(results: Results | None) -> str:
    """The first few predictors that have drifted, if any have."""
    drifts = results.changes.drifts if results and results.changes else []
    return _named(list(dict.fromkeys(it.predictor for it in drifts)))


def _held(required: Sequence[Gate], changes: Changes) -> Iterator[str]:
    """Each delivery since the published run must pass alone, so that later rows dilute none."""
    for gate in required:
        for delivery in changes.deliveries:
            value = delivery.get(gate.metric)
            if value is not None and not COMPARISONS[gate.comparison](value, gate.bound):
                yield f"{_missed(gate, value)} for the {_arrivals(delivery.brought_by)}."
                break


def overdue(required: Sequence[Gate], days: float) -> list[str]:
    """Why data that has not changed for so many days is too old."""
    return [
        f"{_missed(gate, days)}. Check that the feed still delivers."
        for gate in required
        if gate.metric == AGE and not COMPARISONS[gate.comparison](days, gate.bound)
    ]


def _missed(gate: Gate, value: float | bool) -> str:
    return f'"{gate.text}" failed: {gate.metric} is {_shown(value, gate.bound)}'


def _losses(changes: Changes) -> Iterator[str]:
    """The default gates of `refresh`: the usual signs of a broken export."""
    classes = changes.classes
    sizes = dict(zip(classes.labels, classes.now, strict=True))
    tiny = [label for label in classes.added if sizes[label] <= 2]
    for fault, names in (
        ("lost a class", classes.removed),
        ("lost a predictor", changes.predictors.removed),
        ("gained a class of only one or two rows", tiny),
    ):
        if names:
            yield f"The data {fault}: {_named(names)}."


def _fault(fault: Fault) -> str:
    rows, of, names = fault.rows, fault.of, _named(fault.predictors)
    some = f"{rows:,} of the {of:,} {_arrivals(fault.brought_by)}"
    have = "has" if rows == 1 else "have"
    match fault.kind:
        case "halved":
            return f"The data lost more than half its rows: {of:,} became {rows:,}."
        case "shrunk":
            return f"The data had been growing, and has shrunk: {of:,} rows became {rows:,}."
        case "unusable":
            return f"{some} cannot be used, for lack of a value in {names}."
        case "repeated":
            return f"{some} repeat published rows in every predictor."
        case "stuck":
            return f"{some} have one and the same value of {names}. Check for a stuck sensor."
        case "wild":
            where = ", ".join(map(str, fault.first_rows)) + ", ..." * (rows > len(fault.first_rows))
            fact = f"{have} a value of {names} far outside the published range"
            return f"{some} {fact} (row{'s' * (rows > 1)} {where}). Check the unit."
        case "misclassified":
            share = f"{rows / of:.0%}, against {fault.expected:.0%} before"
            return f"Only {some} can be classified correctly: {share}. Check the labels."
    return f"The cross-validated accuracy fell from {fault.expected:.1%} to {rows / of:.1%}."


def _arrivals(brought_by: int | None) -> str:
    return f"rows that came with run {brought_by}" if brought_by else "new rows"


def _named(names: Sequence[str]) -> str:
    more = f" and {len(names) - MOST_NAMED:,} more" if len(names) > MOST_NAMED else ""
    return ", ".join(map(repr, names[:MOST_NAMED])) + more


def enforce(required: Sequence[Gate], results: Results | None, length: Length | None) -> None:
    if found := reasons(required, results, length):
        raise refusal(*found)


def refusal(*lines: str) -> CheckFailed:
    return CheckFailed("\n".join(["The report was not published.", *lines]))


def _gate(text: str) -> Gate:
    parts = _GATE.fullmatch(text)
    if not parts:
        raise InputError(
            f"--require takes a metric, one of {' '.join(COMPARISONS)} and a value, in quotes, "
            f'as in "loo_accuracy >= 0.9", not {text!r}.'
        )
    name = parts["metric"]
    if name not in METRICS:
        raise InputError(
            f"--require knows no metric {name!r}.{suggestion(name, METRICS)} "
            f"The metrics are {', '.join(METRICS)}."
        )
    kind = METRICS[name].kind
    if kind == "verdict":
        if not parts["truth"] or parts["comparison"] not in ("==", "!="):
            raise InputError(f'{name} is true or false. Write --require "{name} == true".')
        return Gate(text.strip(), name, parts["comparison"], parts["truth"].lower() == "true")
    if parts["truth"]:
        raise InputError(f"{name} is a number, so {text!r} needs a number on the right.")
    bound = float(parts["number"]) / (100 if parts["percent"] else 1)
    if kind == "share" and not 0 <= bound <= 1:
        raise InputError(f"{name} runs from 0 to 1. Write 0.9 or 90%, not {parts['number']}.")
    return Gate(text.strip(), name, parts["comparison"], bound)


def _shown(value: float | bool, bound: float) -> str:
    """Rounded, but not so far that it would seem to equal the bound that it missed."""
    if isinstance(value, int):
        return str(value).lower()
    rounded = f"{value:.4g}"
    return repr(value) if float(rounded) == bound else rounded
