"""Bring typed tables to the one form that the parser knows, with no cell lost."""

import re
from functools import partial
from itertools import pairwise

from reportgen.document.syntax import CODE, DOLLARS, INLINE_MATHS
from reportgen.render.markdown.extensions.edition import Edition, rewritten

_PIPED = r"^[^\n|]*\|[^\n]*\n(?P<rule>(?=[^\n]*-)[ \t>:-]*\|[ \t:|-]*)(?:\n[^\n|]*\|[^\n]*)*$"
_GRID = r"^\+[-=:+]+\+[ ]*\n(?:[|+][^\n]*\n)+?\+[-=:+]+\+[ ]*$(?!\n[|+])"
_RULE = r"[ ]*--+(?:[ ]+--+)+[ ]*"
_SIMPLE = rf"(?<=\n\n)(?P<head>[^\n]*\w[^\n]*)\n(?P<rule>{_RULE})(?P<body>(?:\n[^\n]*\S[^\n]*)+)"
_MULTILINE = rf"""(?<=\n\n)[ ]*---+[ ]*\n(?P<head>(?:[^\n]+\n)+?)(?P<rule>{_RULE})\n
    (?P<body>.+?)\n[ ]*---+[ ]*$"""
_VERBATIM = re.compile(rf"{CODE}|{DOLLARS}|{INLINE_MATHS}|\\\(.+?\\\)")
_PIPE = re.compile(r"(?<!\\)\|")


def normalised(markdown: str, edition: Edition) -> str:
    if edition.flavour.pandoc:
        markdown = rewritten(_GRID, _grid, markdown)
        markdown = rewritten(_MULTILINE, partial(_ruled, r"\n\s*\n"), markdown)
        markdown = rewritten(_SIMPLE, partial(_ruled, r"\n"), markdown)
    return rewritten(_PIPED, partial(_piped, edition), markdown)


def _piped(edition: Edition, table: re.Match[str]) -> str:
    """A | in maths or code belongs to it, if the row would otherwise have too many cells."""
    columns, rows = _width(table["rule"]), []
    for row in table[0].split("\n"):
        is_wide = _width(row) > columns
        rows.append(_VERBATIM.sub(partial(_escaped, is_wide, edition.flavour.pandoc), row))
        if _width(rows[-1].rstrip(" |")) > columns:
            edition.note(row, "this row has more cells than its table, so the last are left out.")
    return "\n".join(rows)


def _escaped(is_wide: bool, pandoc: bool, span: re.Match[str]) -> str:
    """The parser takes one backslash from before each pipe. To pandoc, \\| is a norm's bar."""
    text = span[0].replace(r"\|", r"\\|") if pandoc and not span["code"] else span[0]
    return _PIPE.sub(r"\\|", text) if is_wide else text


def _width(row: str) -> int:
    return len(_PIPE.split(row.strip(" \t>").removeprefix("|").removesuffix("|")))


def _grid(table: re.Match[str]) -> str:
    """One with cells that span others stays as it was typed."""
    borders = re.findall(r"^\+.*", table[0], re.MULTILINE)
    bands = [band.strip().split("\n") for band in re.split(r"(?m)^\+.*", table[0])[1:-1]]
    cells = [[_PIPE.split(line.strip()[1:-1]) for line in band] for band in bands]
    heading = next((border for border in borders if "=" in border), None)
    rules = (heading or borders[0]).strip()[1:-1].replace("=", "-").split("+")
    if any(len(line) != len(rules) for band in cells for line in band):
        return table[0]
    rows = [[*map(_cell, zip(*band, strict=True))] for band in cells]
    return _joined([rows.pop(0) if heading else [""] * len(rules), rules, *rows])


def _cell(lines: tuple[str, ...]) -> str:
    text = "\n".join(line.strip() for line in lines).strip()
    if re.match("[-*] +\\S", text):
        items = (" ".join(item.split()) for item in re.split("(?m)^[-*] ", text)[1:])
        return f"<ul><li>{'</li><li>'.join(items)}</li></ul>"
    return re.sub(r"\n\n+|\\\n|\n(?=[-*] )", "<br>", text).replace("\n", " ")


def _ruled(between_rows: str, table: re.Match[str]) -> str:
    """Columns are marked by runs of dashes, and aligned as their headings stand over those."""
    heading, runs = table["head"], [*re.finditer("-+", table["rule"])]
    starts = [0, *(run.start() for run in runs[1:]), None]
    rows = [
        [_cell(tuple(line[a:b] for line in row.splitlines())) for a, b in pairwise(starts)]
        for row in [heading, *re.split(between_rows, table["body"].strip("\n"))]
        if not re.fullmatch("[ -]*---[ -]*", row)
    ]
    sides = [
        "--:" if heading[run.start() : run.start() + 1] == " " and name else "---"
        for run, name in zip(runs, rows[0], strict=True)
    ]
    return _joined([rows[0], sides, *rows[1:]])


def _joined(rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in rows)
