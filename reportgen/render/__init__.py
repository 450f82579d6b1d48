"""From a document and its results to Markdown, to HTML, and on to the other formats."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from reportgen.render.composing import Composed, compose
    from reportgen.render.formats.terminal import findings

__all__ = ["Composed", "compose", "findings"]


def __getattr__(name: str) -> Any:
    """Importing one small module of this package must not load Jinja and Markdown."""
    if name not in __all__:
        raise AttributeError(name)
    return getattr(
        import_module(".formats.terminal" if name == "findings" else ".composing", __name__), name
    )
