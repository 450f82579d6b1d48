"""index.html: how the last check went, and the runs of `refresh` over time."""

import hashlib
import os
import re
from collections.abc import Collection
from dataclasses import replace
from typing import Any
from urllib.parse import quote

from reportgen import __version__
from reportgen.publish.folder import OutputFolder, in_the_way
from reportgen.publish.gates import ADVICE
from reportgen.refresh import reasons
from reportgen.refresh.history import RUNS, History, Run
from reportgen.refresh.status import Status

NAME = "index.html"
MOST_LISTED = 1_000

# It marks the page as ours, and says what it shows.
_MARK = re.compile(rb"<!-- reportgen history (\w+) -->")
_CHECKED = re.compile(rb'(?<=<span id="checked">)[^<]*')
_OPENED = ("report.html", "report.pdf", "report.docx", "results.json")


def require_ours(folder: OutputFolder) -> None:
    if os.path.lexists(folder.path / NAME) and not _MARK.search(_existing(folder)):
        raise in_the_way(folder.path / NAME)


def update(history: History, status: Status) -> None:
    """Where only the time of the check is new, the page is not drawn again."""
    reason = status.reason if status.exit_code else None
    shown = (
        __version__,
        history.names(),
        history.latest(),
        reason,
        status.report,
        status.data_changed,
    )
    digest = hashlib.sha256(repr(shown).encode()).hexdigest()[:16]
    page, mark = _existing(history.folder), f"<!-- reportgen history {digest} -->\n"
    if not page.endswith(mark.encode()):
        page = (_page(history, status) + mark).encode()
    checked = status.last_attempt[:16].replace("T", " ").encode()
    history.folder.write(NAME, _CHECKED.sub(checked, page, count=1))


def rendered(name: str, **context: Any) -> str:
    """One of the stock HTML templates."""
    from reportgen.document.files import Files
    from reportgen.render.template.environment import Environment

    stock = Files(None)
    template = stock.stock(name)
    assert template
    return str(Environment(stock, markdown=False).render(template, **context))


def _existing(folder: OutputFolder) -> bytes:
    path = folder.path / NAME
    return path.read_bytes() if path.is_file() else b""


def _page(history: History, status: Status) -> str:
    from reportgen.refresh import trends
    from reportgen.render.formats.html import standalone

    names, links = history.names_shown(), {}
    kept = [_cleared(history, run, names) for run in history.runs()]
    for run in kept:
        if name := next((n for n in _OPENED if (history.home(run) / n).is_file()), None):
            links[run.number] = quote(f"{RUNS}/{run.name}/{name}")
    pruned = (_public(run, names) for run in history.pruned())
    runs = sorted({run.name: run for run in (*pruned, *kept)}.values(), key=lambda run: run.number)
    body = rendered(
        "history.html",
        status=status,
        runs=runs[::-1][:MOST_LISTED],
        unlisted=max(len(runs) - MOST_LISTED, 0),
        published=history.latest("published"),
        is_lost=history.is_lost(),
        links=links,
        advice=ADVICE,
        measures=trends.measures(runs),
        predictors=trends.predictors(runs),
    )
    return standalone(f"History of {status.report or 'the report'}", body)


def _public(run: Run, names: Collection[str]) -> Run:
    if run.outcome == "failed":
        return replace(run, reasons=[reasons.of_failure(text, names) for text in run.reasons])
    return replace(run, reasons=list(map(reasons.of_gate, run.reasons)))


def _cleared(history: History, run: Run, names: Collection[str]) -> Run:
    """0.1.0 recorded whole messages."""
    public = _public(run, names)
    if public != run:
        history.amend(public)
    return public
