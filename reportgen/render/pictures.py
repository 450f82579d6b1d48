"""The pictures of a document: figures to draw, figures already drawn, and image files."""

import base64
import sys
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from functools import cached_property, partial
from typing import NamedTuple

from reportgen.blocks import Figure, Picture
from reportgen.figures import Kind
from reportgen.parallel import Task, Worker

MEDIA = {
    "svg": "image/svg+xml",
    "png": "image/png",
    "jpg": "image/jpeg",
    "jpeg": "image/jpeg",
    "gif": "image/gif",
    "webp": "image/webp",
}
_WORTH_AN_IMPORT = 10
"""Importing Matplotlib takes as long as the worker needs for this many figures."""


class Drawing(NamedTuple):
    """A file's bytes. Where its rows lie is kept apart, since only the page may hold that."""

    content: bytes
    spots: Mapping[str, object]


class Drawings(ExitStack):
    """Has figures drawn in the second process as they are ordered, and keeps what was drawn."""

    def __init__(self, kinds: tuple[Kind, ...]) -> None:
        super().__init__()
        self.kinds = kinds
        self._tasks: dict[tuple[int, Kind], Task[Drawing]] = {}

    @cached_property
    def worker(self) -> Worker:
        return self.enter_context(Worker())

    def warm_up(self) -> None:
        """Have the worker load Matplotlib and the fonts before the first figure comes."""
        self.worker.submit(_warm_up)

    def order(self, figure: Figure, kinds: tuple[Kind, ...] | None = None) -> None:
        """A user's own figure is drawn here: in the worker, its module would run again."""
        ours = getattr(figure.draw, "__module__", "").startswith("reportgen.figures.")
        for kind in kinds or self.kinds:
            if (id(figure), kind) not in self._tasks:
                work = partial(drawn, figure, kind)
                self._tasks[id(figure), kind] = self.worker.submit(work) if ours else Task(work)

    def order_all(self, figures: Mapping[str, Figure]) -> None:
        for figure in figures.values():
            self.order(figure)
            if figure.on_phone and "svg" in self.kinds:
                self.order(figure.on_phone, ("svg",))

    def file(self, picture: Picture, kind: Kind) -> tuple[str, bytes]:
        """The suffix and bytes of a picture, in this kind if it has a choice."""
        if picture.figure is None:
            files = picture.files or {}
            return (kind, files[kind]) if kind in files else next(iter(files.items()))
        return kind, self.drawing(picture.figure, kind).content

    def drawing(self, figure: Figure, kind: Kind) -> Drawing:
        self.order(figure, (kind,))
        wanted = self._tasks[id(figure), kind]
        self._help_until(wanted)
        return wanted.result()

    def keep_only(self, placed: Iterable[object]) -> None:
        """Forget the figures that are not among these blocks, and do not draw them."""
        figures = [block.figure for block in placed if isinstance(block, Picture) and block.figure]
        wanted = {id(each) for figure in figures for each in (figure, figure.on_phone)}
        for key in [key for key in self._tasks if key[0] not in wanted]:
            if remote := self._tasks.pop(key).remote:
                remote.cancel()

    def _help_until(self, wanted: Task[Drawing]) -> None:
        """Rather than wait, draw from the far end of the queue, if that repays the import."""
        waiting = [task for task in self._tasks.values() if task.remote and not task.is_done]
        left_to_worker = 2 if "matplotlib.figure" in sys.modules else _WORTH_AN_IMPORT
        while len(waiting) > left_to_worker and not wanted.is_done:
            waiting.pop().result(here=True)
            waiting, left_to_worker = [task for task in waiting if not task.is_done], 2


def _warm_up() -> Drawing:
    from reportgen.figures import curves

    return drawn(Figure(curves.scree, ([2.0, 1.0],)), "svg")


def drawn(figure: Figure, kind: Kind) -> Drawing:
    from reportgen.figures import output, spots

    chart = figure.draw(*figure.arguments)
    return Drawing(output.encode(chart, kind), spots.of(chart) if kind == "svg" else {})


def data_url(media: str, content: bytes) -> str:
    return f"data:{media};base64,{base64.b64encode(content).decode()}"
