"""The `figures` format: every figure as SVG and as PNG at 300 dpi."""

import re
from collections.abc import Iterable
from pathlib import Path

from reportgen.blocks import Picture
from reportgen.figures import Kind
from reportgen.progress import track
from reportgen.render.renderer import Rendering

_KINDS: tuple[Kind, ...] = ("svg", "png")


def write(rendering: Rendering, folder: Path) -> None:
    """The analysis's figures, whether the document places them or not, then its others."""
    results = rendering.results
    figures = results.figures if results else {}
    for figure in figures.values():
        rendering.drawings.order(figure, _KINDS)
    stock = [Picture(name, "", figure) for name, figure in figures.items()]
    ids = set(map(id, figures.values()))
    others = [
        each
        for each in rendering.manuscript.placed
        if isinstance(each, Picture) and (each.files or each.figure) and id(each.figure) not in ids
    ]
    taken: list[str] = []
    for picture in track(stock + others, "Drawing"):
        taken.append(free_name(picture.name or "figure", taken))
        for kind in _KINDS:
            suffix, content = rendering.drawings.file(picture, kind)  # An image has only its own.
            path = folder / "figures" / f"{taken[-1]}.{suffix}"
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(content)


def free_name(wanted: str, taken: Iterable[str], longest: int = 60) -> str:
    """A name that is safe for a file or a sheet, and differs from the others in more than case."""
    stem = re.sub(r"[^\w-]+", "_", wanted)
    used = {name.casefold() for name in taken}
    endings = ("" if n == 1 else f"-{n}" for n in range(1, len(used) + 2))
    names = (stem[: longest - len(ending)] + ending for ending in endings)
    return next(name for name in names if name.casefold() not in used)
