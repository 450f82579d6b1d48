"""Where a figure has drawn each row, so that a page can say which one the reader points at."""

import numpy as np
from matplotlib.artist import Artist
from matplotlib.figure import Figure

from reportgen.figures.characters import printable
from reportgen.figures.points import Points


class Spots(Artist):
    """Stays with the panel that shows these points, and draws nothing."""

    def __init__(self, points: Points) -> None:
        super().__init__()
        self.points = points
        self.set_in_layout(False)


def of(figure: Figure) -> dict[str, list[int] | list[str]]:
    """Columns with an entry per marker. Places are thousandths of the figure, from its top left."""
    parts, classes = [], []
    for axes in figure.axes:
        for points in (each.points for each in axes.artists if isinstance(each, Spots)):
            if points.cases is None:
                continue
            inside = axes.transLimits.transform(points.x[:, :2])
            if points.gross is not None:
                inside[points.gross] = inside[points.gross].clip(0, 1)
            x, y = 1000 * (axes.transAxes - figure.transFigure).transform(inside).T
            is_drawn = ((inside >= 0) & (inside <= 1)).all(axis=1)
            parts.append(np.column_stack([points.cases, points.y, x, 1000 - y])[is_drawn])
            classes = [printable(name) for name in points.classes]
    if not parts:
        return {}
    columns = np.concatenate(parts).round().astype(int).T.tolist()
    names = "row", "predicted", "actual", "x", "y"
    return {"classes": classes, **dict(zip(names, columns, strict=True))}
