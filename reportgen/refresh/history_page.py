"""index.html: the runs of `refresh`, with their rows, accuracy and separation over time."""

import hashlib
import os
import re
from collections.abc import Sequence
from datetime import datetime
from urllib.parse import quote

from reportgen.publish.folder import OutputFolder, in_the_way
from reportgen.refresh.history import RUNS, History, Run

NAME = "index.html"

# It marks the page as ours, and says which runs it lists.
_MARK = re.compile(rb"<!-- reportgen history (\w+) -->")
_FOLDERS = re.compile(r"(?<= )(?:/|[A-Za-z]:\\)(?:[^/\\:]+[/\\])+")
_OPENED = ("report.html", "report.pdf", "report.docx", "results.json")


def require_ours(folder: OutputFolder) -> None:
    if os.path.lexists(folder.path / NAME) and _listed(folder) is None:
        raise in_the_way(folder.path / NAME)


def update(history: History) -> None:
    """Write the page, unless it already lists these runs."""
    digest = hashlib.sha256(repr(history.names()).encode()).hexdigest()[:16]
    if _listed(history.folder) != digest:
        page = f"{_page(history)}<!-- reportgen history {digest} -->\n"
        history.folder.write(NAME, page.encode())


def _listed(folder: OutputFolder) -> str | None:
    path = folder.path / NAME
    mark = path.is_file() and _MARK.search(path.read_bytes())
    return mark[1].decode() if mark else None


def _page(history: History) -> str:
    from reportgen.document.files import Files
    from reportgen.render.formats.html import standalone
    from reportgen.render.template.environment import Environment

    runs, published, links = history.runs(), history.latest("published"), {}
    for run in runs:
        if name := next((n for n in _OPENED if (history.home(run) / n).is_file()), None):
            links[run.number] = quote(f"{RUNS}/{run.name}/{name}")
    stock = Files(None)
    template = stock.stock("history.html")
    assert template
    body = Environment(stock, markdown=False).render(
        template,
        runs=runs[::-1],
        published=published,
        links=links,
        # The page may be public, and a message may name a file by its whole path.
        reasons={run.number: _FOLDERS.sub("", " ".join(run.reasons)) for run in runs},
        figure=_figure([run for run in runs if run.metrics.get("rows")]),
    )
    return standalone("Report history", body)


def _figure(runs: Sequence[Run]) -> str | None:
    """The plots, as a data URL."""
    if not runs:
        return None
    from reportgen.figures.history import Measure, trends
    from reportgen.figures.output import encode
    from reportgen.render.pictures import MEDIA, data_url

    rows, accuracy, wilks = (
        [run.metrics.get(name) for run in runs] for name in ("rows", "loo_accuracy", "wilks_lambda")
    )
    measures = [
        Measure("Rows used", rows, False),
        Measure("Cross-validated accuracy", accuracy, True),
        Measure("Separation (1 − Wilks’ Λ)", [None if w is None else 1 - w for w in wilks], True),
    ]
    figure = trends(
        [datetime.fromisoformat(run.started) for run in runs],
        [run.outcome == "published" for run in runs],
        [measure for measure in measures if set(measure.values) != {None}],
    )
    return data_url(MEDIA["svg"], encode(figure, "svg"))
