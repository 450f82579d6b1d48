"""The pictures of a document: figures to draw, figures already drawn, and image files."""

import base64
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from functools import partial

from reportgen.blocks import Figure
from reportgen.errands.runner import Runner
from reportgen.figures import Kind

MEDIA = {
    "svg": "image/svg+xml",
    "png": "image/png",
    "jpg": "image/jpeg",
    "jpeg": "image/jpeg",
    "gif": "image/gif",
    "webp": "image/webp",
}


@dataclass(frozen=True)
class Picture:
    """A `figure` still to be drawn, or `files`: its bytes by suffix."""

    name: str
    alt: str
    figure: Figure | None = None
    files: Mapping[str, bytes] | None = None


class Drawings(ExitStack):
    """Orders each figure as it is placed, and keeps what was drawn."""

    def __init__(self, kinds: tuple[Kind, ...]) -> None:
        super().__init__()
        self.kinds = kinds
        self._runner: Runner | None = None
        self._tickets: dict[tuple[int, Kind], tuple[Figure, int]] = {}

    @property
    def is_warm(self) -> bool:
        return self._runner is not None

    def warm(self) -> Runner:
        """Start the worker that draws, so that it is ready when the analysis is."""
        if self._runner is None:
            self._runner = self.enter_context(Runner())
        return self._runner

    def order(self, figure: Figure, kinds: tuple[Kind, ...] | None = None) -> None:
        """A user's own figure is drawn here: in the worker, its module would run again."""
        ours = getattr(figure.draw, "__module__", "").startswith("reportgen.figures.")
        for kind in kinds or self.kinds:
            if (id(figure), kind) not in self._tickets:
                ticket = self.warm().submit(partial(drawn, figure, kind), portable=ours)
                self._tickets[id(figure), kind] = figure, ticket

    def file(self, picture: Picture, kind: Kind) -> tuple[str, bytes]:
        """The suffix and bytes of a picture, in this kind if it has a choice."""
        if picture.figure is None:
            files = picture.files or {}
            return (kind, files[kind]) if kind in files else next(iter(files.items()))
        self.order(picture.figure, (kind,))
        _, ticket = self._tickets[id(picture.figure), kind]
        return kind, self.warm().result(ticket)

    def forget(self) -> None:
        self._tickets.clear()


def drawn(figure: Figure, kind: Kind) -> bytes:
    from reportgen.figures.output import encode

    return encode(figure.draw(*figure.arguments), kind)


def data_url(media: str, content: bytes) -> str:
    return f"data:{media};base64,{base64.b64encode(content).decode()}"
