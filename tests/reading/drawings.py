"""What can be read off a figure's SVG: its words, and its marks in the units of its axes."""

import re
from collections import defaultdict
from copy import copy
from itertools import pairwise
from xml.etree import ElementTree

import numpy as np

SVG = "{http://www.w3.org/2000/svg}"


def _colour(element):
    return element.get("stroke") or element.get("fill")


def _starts(path):
    return [(float(x), float(y)) for x, y in re.findall(r"M([\d.]+) ([\d.]+)", path.get("d"))]


def _centres(path):
    """Of its markers, each of which is a first corner and steps from there."""
    first = path.get("d").split("M")[1]
    steps = np.array([(0, 0), *re.findall(r"l([-\d.]+) ([-\d.]+)", first)], float).cumsum(axis=0)
    return list(_starts(path) + (steps.min(axis=0) + steps.max(axis=0)) / 2)


class Drawing:
    def __init__(self, svg):
        self._root = ElementTree.fromstring(svg)
        self._marks = list(self._root.find(f"{SVG}g"))
        self._texts = list(self._root.iter(f"{SVG}text"))
        self.words = ["".join(text.itertext()) for text in self._texts]

    def matching(self, pattern):
        return [word for word in self.words if re.fullmatch(pattern, word)]

    def panels(self):
        """Each panel as a drawing, with its own words. Like the figure, each starts with white."""
        starts = [at for at, it in enumerate(self._marks) if it.get("style") == "fill: #ffffff"]
        for start, end in pairwise([*starts[1:], None]):
            panel = copy(self)
            panel._marks = self._marks[start:end]
            panel.words = ["".join(it.itertext()) for it in panel._marks if it in self._texts]
            yield panel

    def _scale(self, axis):
        """From places on the first panel's axis, "x" or "y", to the values that its ticks give."""
        at, stroke = (0, "l0 3") if axis == "x" else (1, "l-3 0")
        ticks = [
            (_starts(tick)[0][at], float(label.text.replace("−", "-")))
            for tick, label in pairwise(self._marks)
            if tick.get("d", "").endswith(stroke)
        ]
        return np.poly1d(np.polyfit(*np.transpose(ticks[:2]), 1))

    def points(self):
        """Each class's points, by the name that the key gives to their colour."""
        places = defaultdict(list)
        for group in (it for it in self._marks if it.tag == f"{SVG}g"):
            places[_colour(group)] += [place for path in group for place in _centres(path)]
        keys = {_colour(path): _starts(path) for path in self._root.iterfind(f"{SVG}g/{SVG}path")}
        x, y = self._scale("x"), self._scale("y")
        return {
            self._word_beside(*keys[colour][0]): np.array([(x(a), y(b)) for a, b in found])
            for colour, found in places.items()
        }

    def _word_beside(self, x, y):
        gaps = [np.hypot(float(t.get("x")) - x - 10, float(t.get("y")) - y) for t in self._texts]
        return "".join(self._texts[np.argmin(gaps)].itertext())

    def curves(self):
        """The lines of more than ten points, each as its x and y values."""
        x, y = self._scale("x"), self._scale("y")
        lines = (re.findall(r"[ML] (\S+) (\S+)", path.get("d")) for path in self._inside())
        places = (np.array(line, float).T for line in lines if len(line) > 10)
        return [(x(across), y(up)) for across, up in places]

    def heights(self):
        """The y values of the round markers that belong to no class."""
        (path,) = (it for it in self._marks if it.get("stroke-linecap") == "round")
        return self._scale("y")([up for _, up in _starts(path)])

    def _inside(self):
        """The lines and shapes, but for the white grounds."""
        paths = (path for it in self._marks for path in it.iter(f"{SVG}path"))
        return [path for path in paths if path.get("style") not in (None, "fill: #ffffff")]

    def spans(self):
        """Where each horizontal bar or box starts and ends, in the order drawn."""
        boxes = (
            re.fullmatch(r"M (\S+) \S+ L (\S+) \S+ L [^L]+L [^L]+z", p.get("d"))
            for p in self._inside()
        )
        x = self._scale("x")
        return np.array([x([float(box[1]), float(box[2])]) for box in boxes if box])

    def bars(self):
        """The signed lengths of the horizontal bars."""
        return [end - start for start, end in self.spans()]
