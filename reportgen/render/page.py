"""The measures of the printed page, in points, which the PDF and the Word file share."""

from dataclasses import dataclass

from reportgen.parsers import points
from reportgen.settings import Settings

_PAPER = {"a4": (595.3, 841.9), "letter": (612.0, 792.0)}
_MARGIN, _FOOT = points("22mm"), points("24mm")
_USUAL_LINE = _PAPER["a4"][0] - 2 * _MARGIN


@dataclass(frozen=True)
class Page:
    width: float
    height: float
    margin: float
    foot: float

    @classmethod
    def of(cls, settings: Settings) -> "Page":
        margin = points(settings.margin) if settings.margin else None
        return cls(*_PAPER[settings.paper], margin or _MARGIN, margin or _FOOT)

    @property
    def line(self) -> float:
        return self.width - 2 * self.margin

    def fitted(self, usual: float, scale: float) -> float:
        """A size for tables and code, which grows with the text only while they fit the line."""
        return usual * min(scale, self.line / _USUAL_LINE)
