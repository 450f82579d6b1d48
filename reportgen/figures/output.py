"""A Matplotlib figure as bytes, which are the same on every run."""

from __future__ import annotations

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from reportgen.figures import Kind, theme
from reportgen.figures.layout import fonts

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@contextmanager
def saving(figure: Figure) -> Iterator[None]:
    """The style and the fonts with which a figure is saved."""
    # Saving a figure that has no layout engine would give it the default one.
    with theme.style(theme.FIXED_LAYOUT), warnings.catch_warnings():
        # No installed font has the character. The reader's browser may.
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        warnings.filterwarnings("ignore", "Matplotlib currently does not support")
        warnings.filterwarnings("ignore", "This figure includes Axes that are not compatible")
        fonts.cover(figure)
        yield


def encode(figure: Figure, kind: Kind) -> bytes:
    """SVG with its text left as text, or PNG at 300 dpi."""
    with saving(figure):
        if kind == "svg":
            from reportgen.figures import svg

            return svg.write(figure).encode()
        stream = io.BytesIO()
        figure.savefig(stream, format="png", dpi=300, metadata={"Software": None})
        return stream.getvalue()
