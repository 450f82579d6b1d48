"""A Matplotlib figure as bytes, which are the same on every run."""

from __future__ import annotations

import io
import warnings
from typing import TYPE_CHECKING, Literal

from reportgen.figures import fonts, theme

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Kind = Literal["svg", "png"]


def encode(figure: Figure, kind: Kind) -> bytes:
    """SVG with its text left as text, or PNG at 300 dpi."""
    with theme.style(), warnings.catch_warnings():
        # No installed font has the character. The reader's browser may.
        warnings.filterwarnings("ignore", "Glyph .* missing from font")
        stream = io.BytesIO()
        if kind == "svg":
            figure.savefig(stream, format="svg", dpi=200, metadata={"Date": None})
        else:
            figure.savefig(stream, format="png", dpi=300, metadata={"Software": None})
        return stream.getvalue()
