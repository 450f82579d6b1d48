"""What a run must meet to be published. A gate is parsed, and never evaluated as code."""

from __future__ import annotations

import operator
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from reportgen.errors import CheckFailed, InputError, suggestion
from reportgen.publish.metrics import METRICS, measure

if TYPE_CHECKING:
    from reportgen.render.length import Length
    from reportgen.results import Results
    from reportgen.results.changes import Changes

COMPARISONS = {
    ">=": operator.ge,
    "<=": operator.le,
    "==": operator.eq,
    "!=": operator.ne,
    ">": operator.gt,
    "<": operator.lt,
}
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
    changed = [*_failures(comparing, results), *_losses(results.changes)]
    return own + (changed and [*changed, "If this is the new normal, run once with --accept."])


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
            yield f'"{gate.text}" failed: {gate.metric} is {_shown(value, gate.bound)}.'


def _losses(changes: Changes) -> Iterator[str]:
    """The default gates of `refresh`: the usual signs of a broken export."""
    rows, classes = changes.rows, changes.classes
    sizes = dict(zip(classes.labels, classes.now, strict=True))
    tiny = [label for label in classes.added if sizes[label] <= 2]
    for fault, names in (
        ("lost a class", classes.removed),
        ("lost a predictor", changes.predictors.removed),
        ("gained a class of only one or two rows", tiny),
    ):
        if names:
            more = f" and {len(names) - 5:,} more" if len(names) > 5 else ""
            yield f"The data {fault}: {', '.join(map(repr, names[:5]))}{more}."
    if rows.now < rows.before / 2:
        yield f"The data lost more than half its rows: {rows.before:,} became {rows.now:,}."


def enforce(required: Sequence[Gate], results: Results | None, length: Length | None) -> None:
    if found := reasons(required, results, length):
        raise refusal(*found)


def on_the_analysis(required: Sequence[Gate]) -> list[Gate]:
    return [gate for gate in required if not METRICS[gate.metric].is_length]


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
