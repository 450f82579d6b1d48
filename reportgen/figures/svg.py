"""Matplotlib's SVG with far fewer elements: smaller to send, and much faster to print."""

import io
import re
from base64 import b64encode
from functools import lru_cache
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.backend_bases import GraphicsContextBase, RendererBase
from matplotlib.backends.backend_mixed import MixedModeRenderer
from matplotlib.backends.backend_svg import RendererSVG
from matplotlib.collections import PathCollection
from matplotlib.colors import to_hex
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.lines import Line2D
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2D, BboxBase, Transform
from PIL import Image

from reportgen.figures.layout import fonts
from reportgen.figures.theme import FONT_STACK

_DENSE = 1500
_RASTER_DPI = 200
# Overlaps within one path do not darken, so a crowd is spread over several.
_MARKERS_PER_PATH = 40
_LARGEST_MARKER = 12
_NO_METADATA = dict.fromkeys(["Creator", "Date", "Format", "Type"])
# All but the root element, up to a style sheet whose rule for `*` would overrule our attributes.
_PREAMBLE = re.compile(r".*?(<svg[^>]*>).*?</defs>", re.DOTALL)
_PATH_DATA = re.compile(r'<path d="M [^"]*"')
_EXCESS = re.compile(r"(?<=\.\d\d)\d+|\n")
_measured = lru_cache(4096)(text_to_path.get_text_width_height_descent)


def write(figure: Figure) -> str:
    """The figure as an SVG document, measured in points."""
    _rasterise_crowds(figure)
    stream = io.StringIO()
    width, height = figure.get_size_inches()
    dpi, figure.dpi = figure.dpi, 72
    try:
        vector = _Renderer(width * 72, height * 72, stream, "", _RASTER_DPI, metadata=_NO_METADATA)
        families = ",".join(f"'{name}'" for name in FONT_STACK)
        vector.writer.start(
            "g", {"font-family": f"{families},sans-serif", "stroke-linejoin": "round"}
        )
        figure.draw(MixedModeRenderer(figure, width, height, _RASTER_DPI, vector))  # type: ignore[arg-type]
        vector.finalize()
    finally:
        figure.dpi = dpi
    document = _PREAMBLE.sub(r"\1", stream.getvalue(), count=1)
    return _PATH_DATA.sub(lambda data: _EXCESS.sub("", data[0]), document)


def _rasterise_crowds(figure: Figure) -> None:
    """Where a figure has many points, a picture of them is smaller and prints faster."""
    counts: dict[Artist, int] = {}
    for artist in (child for axes in figure.axes for child in axes.get_children()):
        if isinstance(artist, PathCollection):
            counts[artist] = np.shape(artist.get_offsets())[0]
        elif isinstance(artist, Line2D) and artist.get_linestyle() == "None":
            counts[artist] = np.shape(artist.get_xydata())[0]
    if sum(counts.values()) > _DENSE:
        for artist in counts:
            # Centroids are not clipped, and stay sharp.
            artist.set_rasterized(artist.get_clip_on())


class _Renderer(RendererSVG):
    def open_group(self, s: str, gid: str | None = None) -> None:
        """No group for each artist: those would be most of the elements."""

    def close_group(self, s: str) -> None:
        pass

    def get_text_width_height_descent(
        self, s: str, prop: FontProperties, ismath: Any
    ) -> tuple[float, float, float]:
        """Matplotlib would measure the same labels again for each figure."""
        return _measured(s, prop.copy(), ismath)

    def draw_path(
        self, gc: GraphicsContextBase, path: Path, transform: Transform, rgbFace: Any = None
    ) -> None:
        """No clip where it would cut nothing: WeasyPrint draws the clip again for each path."""
        box = gc.get_clip_rectangle()
        if box is not None and _lies_within(transform.transform(path.vertices), box, gc):
            gc.set_clip_rectangle(None)
        super().draw_path(gc, path, transform, rgbFace)
        gc.set_clip_rectangle(box)

    def draw_text(
        self,
        gc: GraphicsContextBase,
        x: float,
        y: float,
        s: str,
        prop: FontProperties,
        angle: float,
        ismath: Any = False,
        mtext: Text | None = None,
    ) -> None:
        """Plain text takes its font from the document.

        Formulas are drawn as outlines, since readers lack their fonts. So are scripts that join or
        run right to left, since WeasyPrint sets SVG text one letter at a time.
        """
        if ismath or fonts.shapes(s):
            RendererBase.draw_text(self, gc, x, y, s, prop, angle, ismath, mtext)
            return
        plain = prop.get_style() == "normal" and prop.get_weight() in ("normal", 400)
        if not plain or prop.get_family()[0] != "sans-serif":
            super().draw_text(gc, x, y, s, prop, angle, ismath, mtext)
            return
        attributes = {"font-size": f"{prop.get_size():g}", **_paint("fill", gc.get_rgb())}
        # An anchor keeps the alignment when the reader's font is narrower than ours.
        side = mtext.get_horizontalalignment() if mtext else "left"
        if mtext and side != "left" and (not angle or mtext.get_rotation_mode() == "anchor"):
            anchor = mtext.get_transform().transform(mtext.get_unitless_position())
            along = np.exp(-1j * np.radians(angle))
            ahead = (complex(anchor[0] - x, self.height - anchor[1] - y) / along).real
            x, y = x + ahead * along.real, y + ahead * along.imag
            attributes["text-anchor"] = "end" if side == "right" else "middle"
            attributes["data-dx"] = f"{-ahead:.1f}"  # Where it starts in our font, for the PDF.
        if angle:
            attributes["transform"] = f"rotate({-angle:g} {x:.2f} {y:.2f})"
        self.writer.element("text", s, {"x": f"{x:.2f}", "y": f"{y:.2f}", **attributes})

    def draw_markers(
        self,
        gc: GraphicsContextBase,
        marker_path: Path,
        marker_trans: Transform,
        path: Path,
        trans: Transform,
        rgbFace: Any = None,
    ) -> None:
        """Many markers to a path, each a move and an outline. One on an edge is drawn whole."""
        # A collection of one shape also comes this way, as a huge marker at the page's origin.
        reach = np.abs(marker_trans.transform(marker_path.vertices)).max(initial=0)
        if not reach < _LARGEST_MARKER or gc.get_clip_path()[0] is not None or gc.get_hatch():
            super().draw_markers(gc, marker_path, marker_trans, path, trans, rgbFace)
            return
        places = trans.transform(path.vertices)
        kept = np.isfinite(places).all(axis=1)
        if (box := gc.get_clip_rectangle()) is not None:
            low, high = box.padded(0.01).get_points()
            kept &= ((places >= low) & (places <= high)).all(axis=1)
        start, outline, attributes = _marker(gc, marker_path, marker_trans, rgbFace)
        starts = places[kept] * (1, -1) + (0, self.height) + start
        moves = [f"M{x:.1f} {y:.1f}{outline}" for x, y in starts.tolist()]
        layers = -(-len(moves) // _MARKERS_PER_PATH)
        if layers == 1:
            self.writer.element("path", attrib={"d": "".join(moves), **attributes})
        elif layers:
            self.writer.start("g", attributes)
            for layer in range(layers):
                self.writer.element("path", d="".join(moves[layer::layers]))
            self.writer.end("g")

    def draw_image(
        self, gc: GraphicsContextBase, x: float, y: float, im: Any, transform: Any = None
    ) -> None:
        """A layer of points has few colours. As a palette image it is a third of the size."""
        if transform is not None or gc.get_clip_rectangle() is not None or not im.size:
            super().draw_image(gc, x, y, im, transform)
            return
        stream = io.BytesIO()
        Image.fromarray(im[::-1]).quantize(method=Image.Quantize.FASTOCTREE).save(stream, "png")
        height, width = np.multiply(im.shape[:2], 72 / _RASTER_DPI)
        box = {"x": x, "y": self.height - y - height, "width": width, "height": height}
        link = {"xlink:href": "data:image/png;base64," + b64encode(stream.getvalue()).decode()}
        self.writer.element("image", attrib={k: f"{v:.2f}" for k, v in box.items()} | link)


def _lies_within(vertices: np.ndarray, box: BboxBase, gc: GraphicsContextBase) -> bool:
    low, high = box.padded(-gc.get_linewidth() / 2).get_points()
    return not ((vertices < low) | (vertices > high)).any()


def _marker(
    gc: GraphicsContextBase, shape: Path, transform: Transform, face: Any
) -> tuple[np.ndarray, str, dict[str, str]]:
    """Where a marker's outline starts from its centre, its path data, and its attributes."""
    edge = gc.get_linewidth()
    size, turn = transform.get_matrix()[0, :2]
    disc, square = shape is Path.unit_circle(), shape is Path.unit_rectangle() and not turn
    if (disc or square) and face is not None and not edge:
        # The caps of a stroke of almost no length draw these in a fraction of the characters.
        cap, width = ("round", 2 * size) if disc else ("square", size)
        dot = {"fill": "none", "stroke-linecap": cap, "stroke-width": f"{width:.2f}"}
        return np.zeros(2), "h.1", {**dot, **_paint("stroke", face)}
    stroke = {**_paint("stroke", gc.get_rgb()), "stroke-width": f"{edge:g}"} if edge else {}
    return *_relative(shape, transform), {**_paint("fill", face), **stroke}


def _relative(shape: Path, transform: Transform) -> tuple[np.ndarray, str]:
    """The first point, and path data in which each step starts from the end of the last."""
    letters = {Path.MOVETO: "m", Path.LINETO: "l", Path.CURVE3: "q", Path.CURVE4: "c"}
    steps = []
    transform += Affine2D().scale(1, -1)
    here = start = first = transform.transform(shape.vertices)[0].round(1)
    for vertices, code in shape.iter_segments(transform, simplify=False):
        if code == Path.CLOSEPOLY:
            steps.append("z")
            here = start
            continue
        points = vertices.reshape(-1, 2).round(1)
        steps.append(letters[code] + " ".join(f"{v:zg}" for v in (points - here).round(1).flat))
        here = points[-1]
        start = here if code == Path.MOVETO else start
    return first, "".join(steps).removeprefix("m0 0")


def _paint(part: str, colour: Any) -> dict[str, str]:
    if colour is None:
        return {part: "none"}
    opacity = {f"{part}-opacity": f"{colour[3]:.2f}"} if colour[3:] and colour[3] < 1 else {}
    return {part: to_hex(colour), **opacity}
