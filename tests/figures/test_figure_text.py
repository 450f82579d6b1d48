"""No label overlaps another, leaves its figure or loses its identity, whatever the data."""

import re
from itertools import combinations
from xml.etree import ElementTree

import numpy as np
import pytest
from every_figure import LONG, SHAPES, every_figure, numbered
from hypothesis import given, settings
from hypothesis import strategies as st
from matplotlib.backends.backend_agg import FigureCanvasAgg

from reportgen.figures import theme
from reportgen.figures.layout import fonts, labels, scales
from reportgen.figures.output import encode

pytestmark = pytest.mark.filterwarnings("error", "ignore:Glyph .* missing from font")
repeatable = settings(max_examples=150, derandomize=True, database=None, deadline=None)


def texts_of(figure):
    texts = list(figure.texts)
    for axes in figure.axes:
        ticks = [*axes.get_xticklabels(), *axes.get_yticklabels()]
        texts += [*ticks, axes.xaxis.label, axes.yaxis.label]
        texts += [child for child in axes.get_children() if hasattr(child, "get_text")]
    return [text for text in texts if text.get_text() and text.get_visible()]


def flaws_of(figure):
    renderer = FigureCanvasAgg(figure).get_renderer()
    boxes = [(text.get_text(), text.get_window_extent(renderer)) for text in texts_of(figure)]
    page = figure.bbox.padded(0.01)
    for text, box in boxes:
        if not (page.contains(*box.min) and page.contains(*box.max)):
            yield f"{text!r} is cut"
    corners = np.array([box.padded(-0.1).extents for _, box in boxes])
    meets = (corners[:, None, :2] < corners[:, 2:]).all(axis=2)
    for first, second in zip(*np.nonzero(np.triu(meets & meets.T, 1)), strict=True):
        yield f"{boxes[first][0]!r} overlaps {boxes[second][0]!r}"
    for axes in figure.axes:
        for text in [*figure.texts, *axes.get_xticklabels(), *axes.get_yticklabels()]:
            if axes.bbox.padded(-0.5).overlaps(text.get_window_extent(renderer)):
                yield f"{text.get_text()!r} is on a panel"
        for axis in (axes.xaxis, axes.yaxis):
            shown = [label.get_text() for label in axis.get_ticklabels()]
            if len(set(shown)) < len(shown):
                yield f"ticks repeat: {shown}"
    width, height = figure.get_size_inches()
    if width > 6.501 or height > 7.6:
        yield f"it measures {width:.1f} by {height:.1f} in"


@pytest.mark.parametrize("shape", SHAPES)
def test_labels_are_whole_and_apart(shape):
    flaws = []
    for name, block in every_figure(*SHAPES[shape]).items():
        figure = block.draw(*block.arguments)
        with theme.style():
            fonts.cover(figure)
            flaws += [f"{name}: {flaw}" for flaw in flaws_of(figure)]
    assert not flaws


def test_odd_names_stay_text_and_numbers_have_real_minus_signs():
    for name, block in every_figure(*SHAPES["odd_text_tiny_values"]).items():
        root = ElementTree.fromstring(encode(block.draw(*block.arguments), "svg"))
        words = "\n".join(text.text for text in root.iterfind(".//{*}text"))
        assert root.find(".//{*}script") is None
        assert not re.search(r"-\d|−0(\.0+)?$|nan", words, re.MULTILINE), name
        if name not in ("scree", "calibration"):
            assert all(odd in words for odd in ["$10_$20", "_other", "<script>", "東京都"]), name


def test_a_name_wraps_before_it_is_shortened():
    assert labels.fit(["Solar wind speed (km/s)"], 85, 2, 8) == ["Solar wind speed\n(km/s)"]
    assert labels.fit(["Intensity (flux units)"], 70, 2, 8) == ["Intensity\n(flux units)"]
    assert labels.fit(["body_mass_in_grams"], 65, 2, 8) == ["body_mass_in_\ngrams"]


@pytest.mark.parametrize("lines", [1, 2])
def test_shortened_names_keep_the_words_that_differ(lines):
    places = ["north", "south", "east"]
    fitted = labels.fit([f"{LONG} {place} {LONG}" for place in places], 110, lines, 8)
    assert all(place in text for place, text in zip(places, fitted, strict=True))
    assert all(text.startswith("Con") for text in fitted)


pieces = st.sampled_from([LONG, "W" * 30, "観測所" * 9, " ", "_", "a", "b", "1", "\t", "-"])


@repeatable
@given(
    st.lists(st.lists(pieces, min_size=1, max_size=5).map("".join), max_size=12, unique=True),
    st.integers(45, 200),
    st.integers(1, 3),
)
def test_any_names_fit_and_stay_distinct(names, width, lines):
    fitted = labels.fit(names, width, lines, 8)
    assert len(set(fitted)) == len(names)
    assert all(fonts.width(text, 8) <= width + 1e-6 for text in fitted)
    assert all(text.count("\n") < lines for text in fitted)


def test_a_direction_override_in_a_name_is_dropped():
    assert labels.fit(["a\u202eb"], 90, 1, 8) == ["ab"]


def test_numbered_long_names_keep_their_numbers():
    fitted = labels.fit(numbered(LONG, 200), 90, 1, 8)
    assert all(text.endswith(str(number)) for number, text in enumerate(fitted, 1))


def read_back(label, notes):
    """The value that a reader takes from a tick label and the notes in the axis title."""
    plain = str.maketrans("−⁻⁰¹²³⁴⁵⁶⁷⁸⁹", "--0123456789", ",")
    value = float(label.translate(plain))
    for note in (note.translate(plain) for note in notes):
        value = value * 10.0 ** int(note[3:]) if note[0] == "×" else value + float(note)
    return value


@repeatable
@given(
    st.floats(1, 10),
    st.integers(-100, 100),
    st.floats(-10, 10),
    st.integers(-1, 10),
    st.integers(80, 430),
    st.booleans(),
)
def test_ticks_say_the_truth_in_any_units(size, power, centre, distance, length, upright):
    span = size * 10.0**power
    low = centre * 10.0**distance * span
    ticks = scales.around("x", [low, low + span]).ticks(length, upright)
    assert ticks.labels and (len(ticks.labels) >= 2 or length < 150)
    assert max(map(len, ticks.labels)) <= 8
    for place, label in zip(ticks.positions, ticks.labels, strict=True):
        assert read_back(label, ticks.notes) == pytest.approx(place, rel=0, abs=span / 1000)
    for (a, first), (b, second) in combinations(zip(ticks.positions, ticks.labels, strict=True), 2):
        needed = 8 if upright else (fonts.width(first, 8) + fonts.width(second, 8)) / 2
        assert (b - a) / (ticks.limits[1] - ticks.limits[0]) * length > needed
