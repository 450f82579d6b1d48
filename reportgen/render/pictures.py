"""The pictures of a document: figures to draw, figures already drawn, and image files."""

import base64
import sys
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from functools import partial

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


class Drawings(ExitStack):
    """Has figures drawn in the second process as they are ordered, and keeps what was drawn."""

    def __init__(self, kinds: tuple[Kind, ...]) -> None:
        super().__init__()
        self.kinds = kinds
        self.worker: Worker | None = None
        self._tasks: dict[tuple[int, Kind], Task[bytes]] = {}

    def start(self) -> Worker:
        """The worker loads Matplotlib and the fonts before the first figure comes."""
        if self.worker is None:
            self.worker = self.enter_context(Worker())
            self.worker.submit(_warm_up)
        return self.worker

    def order(self, figure: Figure, kinds: tuple[Kind, ...] | None = None) -> None:
        """A user's own figure is drawn here: in the worker, its module would run again."""
        ours = getattr(figure.draw, "__module__", "").startswith("reportgen.figures.")
        for kind in kinds or self.kinds:
            if (id(figure), kind) not in self._tasks:
                work = partial(drawn, figure, kind)
                self._tasks[id(figure), kind] = self.start().submit(work) if ours else Task(work)

    def order_all(self, figures: Mapping[str, Figure]) -> None:
        for figure in figures.values():
            self.order(figure)

    def file(self, picture: Picture, kind: Kind) -> tuple[str, bytes]:
        """The suffix and bytes of a picture, in this kind if it has a choice."""
        if picture.figure is None:
            files = picture.files or {}
            return (kind, files[kind]) if kind in files else next(iter(files.items()))
        self.order(picture.figure, (kind,))
        wanted = self._tasks[id(picture.figure), kind]
        self._help_until(wanted)
        return kind, wanted.result()

    def keep_only(self, placed: Iterable[object]) -> None:
        """Forget what was drawn for earlier pages, and is not among these blocks."""
        wanted = {id(block.figure) for block in placed if isinstance(block, Picture)}
        self._tasks = {key: task for key, task in self._tasks.items() if key[0] in wanted}

    def _help_until(self, wanted: Task[bytes]) -> None:
        """Rather than wait, draw from the far end of the queue, if that repays the import."""
        waiting = [task for task in self._tasks.values() if task.remote and not task.is_done]
        left_to_worker = 2 if "matplotlib.figure" in sys.modules else _WORTH_AN_IMPORT
        while len(waiting) > left_to_worker and not wanted.is_done:
            waiting.pop().result(here=True)
            waiting, left_to_worker = [task for task in waiting if not task.is_done], 2


def _warm_up() -> bytes:
    from reportgen.figures import curves

    return drawn(Figure(curves.scree, ([2.0, 1.0],)), "svg")


def drawn(figure: Figure, kind: Kind) -> bytes:
    from reportgen.figures.output import encode

    return encode(figure.draw(*figure.arguments), kind)


def data_url(media: str, content: bytes) -> str:
    return f"data:{media};base64,{base64.b64encode(content).decode()}"
