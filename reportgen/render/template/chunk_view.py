"""A chunk's code and outputs as Markdown, with their captions, labels and layout."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from itertools import count

from reportgen.blocks import Picture, Table
from reportgen.document.chunks import Chunk
from reportgen.document.execute.outputs import Markdown, Output
from reportgen.render.language import Language
from reportgen.render.listings import ANNOTATION, Listing
from reportgen.render.markup import Markup

_CLASSES = {"tbl-": ".table", "fig-": ".figure"}
_TYPES = {"tbl-": Table, "fig-": Picture}


class ChunkView:
    """`place` gives the marker of a block, and `filled_in` a caption with its live values."""

    def __init__(
        self, chunk: Chunk, place: Callable[..., Markup], filled_in: Callable[[str], Markup]
    ) -> None:
        self._chunk, self._place, self._filled_in = chunk, place, filled_in
        self._counts = {"fig-": count(), "tbl-": count()}
        self._captions = {"fig-": chunk.fig_cap, "tbl-": chunk.tbl_cap}
        self._subcaptions = {"fig-": chunk.fig_subcap, "tbl-": chunk.tbl_subcap}

    def code(self, language: Language) -> Markup:
        chunk = self._chunk
        summary = (chunk.code_summary or language.term("Code")) if chunk.code_fold else ""
        code = self._place(Listing(chunk.listed, "python", summary, chunk.code_fold))
        if not chunk.lst_label:
            return code
        return _div([], Markup(f"# {self._filled_in(chunk.lst_cap)}") + code, "", chunk.lst_label)

    def outputs(self, outputs: Sequence[Output], is_echoed: bool) -> Markup:
        """Those of annotated code are marked, so that the list of its notes can go before them."""
        chunk = self._chunk
        if not outputs:
            return Markup()
        named = [prefix for prefix in _CLASSES if self._label(prefix) or self._captions[prefix]]
        has_parts = chunk.as_jupyter and sum(isinstance(it, Picture) for it in outputs) > 1
        if has_parts and self._label("fig-") and len(chunk.fig_cap) < 2:
            self._subcaptions["fig-"] = chunk.fig_subcap or ("",)
        if len(named) == 1 and self._are_one(outputs, named[0]):
            bare = replace(chunk, label="", fig_cap=(), tbl_cap=())
            content = ChunkView(bare, self._place, self._filled_in).outputs(outputs, False)
            content = _div([_CLASSES[named[0]]], content, *self._next(named[0]))
        else:
            wanting = [it for it in named if not any(isinstance(o, _TYPES[it]) for o in outputs)]
            content = self._laid_out(Markup("\n").join(self._output(o, wanting) for o in outputs))
        is_annotated = is_echoed and ANNOTATION.search(chunk.code)
        return _div([".annotated"], content) if is_annotated else content

    def _are_one(self, outputs: Sequence[Output], prefix: str) -> bool:
        """Whether one caption covers them all: text, or the tables and words of a summary."""
        if self._subcaptions[prefix] or len(self._captions[prefix]) > 1:
            return False
        if not self._chunk.as_jupyter:
            return all(isinstance(it, str) for it in outputs)
        is_summary = prefix == "tbl-" and sum(type(it) is not str for it in outputs) > 1
        return is_summary or not any(isinstance(it, _TYPES[prefix]) for it in outputs)

    def _output(self, output: Output, wanting: Sequence[str]) -> Markup:
        """Markdown takes the next caption of a kind for which the chunk has shown nothing else."""
        chunk = self._chunk
        if isinstance(output, Markdown) or (isinstance(output, str) and chunk.output == "asis"):
            text = Markup(f"\n\n{output}\n\n")
            return _div([_CLASSES[wanting[0]]], text, *self._next(wanting[0])) if wanting else text
        if isinstance(output, str):
            return self._place(Listing(output))
        if isinstance(output, Table):
            return self._place(output, *self._next("tbl-"))
        caption, label = self._next("fig-")
        alt = Markup.escape(chunk.fig_alt) or caption or "A figure drawn by the author's code"
        name = (label or chunk.label).removeprefix("fig-")
        return self._place(replace(output, name=name, alt=alt), caption, label)

    def _next(self, prefix: str) -> tuple[Markup, str]:
        """The caption and label of the next figure or table."""
        at, label = next(self._counts[prefix]), self._label(prefix)
        captions = self._subcaptions[prefix] or self._captions[prefix]
        if self._subcaptions[prefix]:  # A part needs a label for its letter.
            label = label or f"{prefix}{self._chunk.line}"
        if self._subcaptions[prefix] or len(captions) > 1:
            return self._filled_in("".join(captions[at : at + 1])), label and f"{label}-{at + 1}"
        return self._filled_in("".join(captions)), label

    def _laid_out(self, outputs: Markup) -> Markup:
        chunk = self._chunk
        layout = {"": chunk.layout, "-ncol": chunk.layout_ncol, "-nrow": chunk.layout_nrow}
        attributes = [f'layout{key}="{value}"' for key, value in layout.items() if value]
        for prefix, kind in _CLASSES.items():
            if self._subcaptions[prefix]:
                caption = self._filled_in(" ".join(self._captions[prefix]))
                return _div([kind, *attributes], outputs, caption, self._label(prefix))
        return _div(attributes, outputs) if attributes else outputs

    def _label(self, prefix: str) -> str:
        return self._chunk.label if self._chunk.label.startswith(prefix) else ""


def _div(attributes: list[str], content: Markup, caption: str = "", label: str = "") -> Markup:
    typed = " ".join([f"#{label}", *attributes] if label else attributes)
    return Markup(f"\n\n::: {{{typed}}}\n\n{content}\n\n{caption}\n\n:::\n\n")
