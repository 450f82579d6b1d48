"""The `r` format: a script that recomputes the headline numbers, and the rows that it reads."""

import json
from pathlib import Path
from typing import Any

import numpy as np

from reportgen.render.markup import Markup
from reportgen.render.renderer import Rendering
from reportgen.render.template.environment import Environment


def write(rendering: Rendering, folder: Path) -> None:
    """The rows hold numbers alone, so that no label can become a formula or be misread."""
    results, template = rendering.results, rendering.manuscript.files.stock("check.R")
    assert results is not None and results.rows is not None and template is not None
    environment = Environment(rendering.manuscript.files, markdown=False)
    environment.filters["r"] = _vector
    (folder / "check.R").write_bytes(environment.render(template, **results.facts).encode())
    rows = results.rows
    with (folder / "check.csv").open("w", encoding="ascii", newline="\n") as file:
        print("class", *(f"x{j + 1}" for j in range(rows.x.shape[1])), sep=",", file=file)
        for label, values in zip(rows.y + 1, rows.x, strict=True):
            print(label, *values.tolist(), sep=",", file=file)


def _vector(value: Any) -> Markup:
    """A value as R source, in ASCII. A matrix is given row by row."""
    items = [_literal(item) for item in np.array(value, dtype=object).ravel()]
    if len(items) == 1:
        return Markup(items[0])
    each = max(96 // (max(map(len, items)) + 2), 1)
    lines = [", ".join(items[at : at + each]) for at in range(0, len(items), each)]
    return Markup(
        "c({})".format(lines[0] if len(lines) == 1 else "\n  " + ",\n  ".join(lines) + "\n")
    )


def _literal(item: Any) -> str:
    if not isinstance(item, str):
        return "NA" if item is None else f"{item:.10g}"
    letters = (
        json.dumps(letter)[1:-1] if " " <= letter <= "~" else f"\\U{{{ord(letter) or 32:x}}}"
        for letter in item
    )
    return '"' + "".join(letters) + '"'
