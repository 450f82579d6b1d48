"""Work for the second process while the first is still loading SciPy and analysing."""

import marshal
from collections.abc import Callable, Mapping
from typing import TYPE_CHECKING

from reportgen.blocks import Figure
from reportgen.document import Document
from reportgen.document.files import Files, Text, stock_names
from reportgen.render.pictures import Drawings

if TYPE_CHECKING:
    from pandas import DataFrame

    from reportgen.render.template.environment import Compiled
    from reportgen.results import Results

Watch = Callable[[Mapping[str, Figure]], None]
Analyse = Callable[["DataFrame | None", Watch | None], "Results"]
"""Analyses the data, or a frame prepared from it, and shows `Watch` the figures as they come."""


def with_head_start(
    analyse: Analyse, document: Document, drawings: Drawings, compiled: "Compiled"
) -> "Callable[[DataFrame | None], Results]":
    """An analysis that orders the figures which the document names, and fills `compiled`."""
    runner = drawings.warm()
    ticket = runner.submit(stock_code)
    text = "".join(each.content for each in document.files().included(document.body))

    def order(figures: Mapping[str, Figure]) -> None:
        for name, figure in figures.items():
            if f'figure("{name}"' in text:
                drawings.order(figure)

    def analysed(prepared: "DataFrame | None") -> "Results":
        results = analyse(prepared, order)
        if runner.is_done(ticket):  # Otherwise compiling here is quicker than waiting.
            for name, content, code in marshal.loads(runner.result(ticket)):
                compiled[Text(name, content, stock=True)] = code
        return results

    return analysed


def stock_code() -> bytes:
    """The stock sections and captions, compiled."""
    from reportgen.render.template import captions
    from reportgen.render.template.environment import Environment

    environment = Environment(Files(None))
    texts = [Files.stock(name) for name in stock_names() if name.endswith(".md")]
    for caption in captions.read(environment.files).values():
        sources = [source for source in (caption.words, caption.alt) if "{" in source]
        texts += [Text(caption.file.name, source, stock=True) for source in sources]
    for text in filter(None, texts):
        environment.template(text)
    compiled = environment.compiled.items()
    return marshal.dumps([(text.name, text.content, code) for text, code in compiled])
