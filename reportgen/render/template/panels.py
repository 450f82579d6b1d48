"""The captions of a chunk's outputs, and the block that sets them side by side."""

from collections.abc import Callable
from itertools import count

from reportgen.document.chunks import Chunk
from reportgen.render.markup import Markup


class Panels:
    """Gives each figure or table of one chunk its caption and label, in turn."""

    def __init__(self, chunk: Chunk, filled_in: Callable[[str], Markup]) -> None:
        self._chunk, self._filled_in = chunk, filled_in
        self._counts = {"fig-": count(), "tbl-": count()}
        self._captions = {"fig-": chunk.fig_cap, "tbl-": chunk.tbl_cap}
        self._subcaptions = {"fig-": chunk.fig_subcap, "tbl-": chunk.tbl_subcap}

    def next(self, prefix: str) -> tuple[Markup, str]:
        at, label = next(self._counts[prefix]), self._label(prefix)
        captions = self._subcaptions[prefix] or self._captions[prefix]
        if self._subcaptions[prefix] or len(captions) > 1:
            typed = "".join(captions[at : at + 1])
            return self._filled_in(typed), f"{label or f'{prefix}{self._chunk.line}'}-{at + 1}"
        return self._filled_in("".join(captions)), label

    def of_markdown(self, markdown: Markup) -> Markup:
        """Markdown that a chunk wrote is a table or a figure if the chunk says so."""
        for prefix, kind in ("tbl-", ".table"), ("fig-", ".figure"):
            if self._label(prefix) or self._captions[prefix]:
                return _block([kind], markdown, *self.next(prefix))
        return markdown

    def around(self, outputs: Markup) -> Markup:
        chunk = self._chunk
        layout = {"": chunk.layout, "-ncol": chunk.layout_ncol, "-nrow": chunk.layout_nrow}
        attributes = [f'layout{key}="{value}"' for key, value in layout.items() if value]
        for prefix, kind in ("fig-", ".figure"), ("tbl-", ".table"):
            if self._subcaptions[prefix]:
                caption = self._filled_in(" ".join(self._captions[prefix]))
                return _block([kind, *attributes], outputs, caption, self._label(prefix))
        return _block(attributes, outputs, Markup(), "") if attributes else outputs

    def _label(self, prefix: str) -> str:
        return self._chunk.label if self._chunk.label.startswith(prefix) else ""


def _block(attributes: list[str], content: Markup, caption: Markup, label: str) -> Markup:
    typed = " ".join([f"#{label}", *attributes] if label else attributes)
    return Markup(f"\n\n::: {{{typed}}}\n\n{content}\n\n{caption}\n\n:::\n\n")
