"""How tables, figures and results show themselves in a notebook."""

import os
from collections.abc import Mapping
from html import escape
from typing import TYPE_CHECKING, Any

from reportgen.blocks import Figure, Table
from reportgen.render.formats.terminal import findings
from reportgen.render.pictures import MEDIA, data_url, drawn
from reportgen.render.tables import html as tables

if TYPE_CHECKING:
    from pandas import DataFrame

    from reportgen.results import Results

# Colours are left to the notebook's theme.
_STYLE = """<style>
.reportgen table { border-top: 1.5px solid; border-bottom: 1.5px solid; margin: 0 0 1em; }
.reportgen th, .reportgen td { text-align: left; font-variant-numeric: tabular-nums; }
.reportgen [align=right] { text-align: right; white-space: nowrap; }
.reportgen .groups th { text-align: center; }
.reportgen [data-pad]::after { content: attr(data-pad); visibility: hidden; }
</style>"""


def html(value: "Table | Figure | Results") -> str:
    if isinstance(value, Table):
        return f'{_STYLE}<div class="reportgen">{tables.html(value)}</div>'
    if isinstance(value, Figure):
        source = data_url(MEDIA["svg"], drawn(value, "svg").content)
        return f'<img src="{source}" alt="A figure of the analysis" style="max-width:100%">'
    return _findings(value)


def frame(table: Table) -> "DataFrame":
    """Spanning headings are the upper level of the columns."""
    import pandas as pd

    stubs, columns = table.columns[: table.stub], table.columns[table.stub :]
    found = pd.DataFrame({at: list(column.values) for at, column in enumerate(columns)})
    found.columns = pd.Index([column.heading for column in columns])
    if any(column.group for column in columns):
        pairs = [(it.group, it.heading) if it.group else (it.heading, "") for it in columns]
        found.columns = pd.MultiIndex.from_tuples(pairs)
    if stubs:
        index = pd.MultiIndex.from_arrays([list(it.values) for it in stubs])
        index = index.set_names([it.heading or None for it in stubs])
        found = found.reindex(range(len(index)))
        found.index = index if len(stubs) > 1 else index.get_level_values(0)
    return found


def save(figure: Figure, path: "str | os.PathLike[str]", options: Mapping[str, Any]) -> None:
    from reportgen.figures.output import saving

    drawing = figure.draw(*figure.arguments)
    with saving(drawing):
        drawing.savefig(path, **{"dpi": 300, **options})


def _findings(results: "Results") -> str:
    """The findings, and the names of what else there is to look at."""
    # A notebook would typeset what stands between two dollar signs, but not across elements.
    lines = escape(findings(results)).replace("$", "<span>$</span>").splitlines()
    parts = {
        "results": results.facts,
        "results.tables": results.tables,
        "results.figures": results.figures,
    }
    names = "".join(
        f"<details><summary>Names in {part}</summary>{escape(', '.join(held))}</details>"
        for part, held in parts.items()
    )
    return "".join(f"<p>{line}</p>" for line in lines) + names
