"""The `figures` format: every figure as SVG and as PNG at 300 dpi."""

import re
from collections.abc import Iterable
from typing import TYPE_CHECKING

from reportgen.figures import Kind
from reportgen.progress import track
from reportgen.render.pictures import Picture

if TYPE_CHECKING:
    from reportgen.render.composing import Job

_KINDS: tuple[Kind, ...] = ("svg", "png")


def write(job: "Job") -> None:
    """The analysis's figures, whether the document places them or not, then those of chunks."""
    results = job.analysis.results()
    figures = results.figures if results else {}
    for figure in figures.values():
        job.drawings.order(figure, _KINDS)
    stock = [Picture(name, "", figure) for name, figure in figures.items()]
    drawn = [each for each in job.manuscript.placed if isinstance(each, Picture) and each.files]
    taken: list[str] = []
    for picture in track(stock + drawn, "Drawing"):
        taken.append(free_name(picture.name or "figure", taken))
        for kind in _KINDS:
            path = job.folder / "figures" / f"{taken[-1]}.{kind}"
            path.parent.mkdir(exist_ok=True)
            path.write_bytes(job.drawings.file(picture, kind)[1])


def free_name(wanted: str, taken: Iterable[str], longest: int = 60) -> str:
    """A name that is safe for a file or a sheet, and differs from the others in more than case."""
    stem = re.sub(r"[^\w-]+", "_", wanted)
    used = {name.casefold() for name in taken}
    endings = ("" if n == 1 else f"-{n}" for n in range(1, len(used) + 2))
    names = (stem[: longest - len(ending)] + ending for ending in endings)
    return next(name for name in names if name.casefold() not in used)
