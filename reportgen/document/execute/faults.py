"""A chunk's exception, as a message that stops the build or as a traceback on the page."""

import builtins
import traceback
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from reportgen.document.chunks import Chunk
from reportgen.document.execute.volatile import steady
from reportgen.document.files import where
from reportgen.errors import suggestion

_WIDTH = 75


def explained(error: BaseException, chunk: Chunk, namespace: Mapping[str, Any]) -> str:
    """One line, with its place in the document and the name that may have been meant."""
    frames = traceback.extract_tb(error.__traceback__)
    lines = [frame.lineno for frame in frames if frame.filename == chunk.file]
    message = " ".join(str(error).split())
    if isinstance(error, SyntaxError) and error.filename == chunk.file:
        lines, message = [error.lineno], error.msg
    columns = getattr(namespace.get("df"), "columns", None)
    if isinstance(error, NameError):
        message += "." + suggestion(error.name or "", [*namespace, "results", *dir(builtins)])
    elif isinstance(error, AttributeError) and error.obj is not None:
        message += "." + suggestion(error.name or "", dir(error.obj))
    elif isinstance(error, KeyError) and error.args and columns is not None:
        message += "." + suggestion(str(error.args[0]), map(str, columns))
    line = (lines[-1] if lines else None) or chunk.line
    return f"{where(chunk.file, line)}: {type(error).__name__}: {message}"


def as_traceback(error: BaseException, cells: Sequence[Chunk]) -> str:
    """In Jupyter's form, through the `cells` that have run. Libraries' frames hold local paths."""
    name = type(error).__name__
    frames = traceback.extract_tb(error.__traceback__)
    return "\n".join(
        [
            "-" * _WIDTH,
            name + " Traceback (most recent call last)".rjust(_WIDTH - len(name)),
            *(line for frame in frames for line in _excerpt(frame, cells)),
            f"{name}: {steady(str(error))}\n",
        ]
    )


def _excerpt(frame: traceback.FrameSummary, cells: Sequence[Chunk]) -> Iterator[str]:
    """The lines around a frame's own. Code that the document does not show stays out of it."""
    for number, cell in enumerate(cells, 1):
        code = cell.code.lstrip("\n")
        lines = code.rstrip().split("\n")
        at = (frame.lineno or 0) - cell.code_line - (len(cell.code) - len(code)) + 1
        if cell.file == frame.filename and 1 <= at <= len(lines):
            yield f"Cell In[{number}], line {at}" + f", in {frame.name}" * (
                frame.name != "<module>"
            )
            shown = range(max(at - 3, 1), min(at + 2, len(lines)) + 1)
            for each in shown if cell.include and cell.echo is not False else ():
                mark = f"> {each}".rjust(7, "-") if each == at else f"{each:7}"
                yield f"{mark} {lines[each - 1]}"
            yield ""
            return
