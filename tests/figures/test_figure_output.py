"""The bytes of a figure: the same every time, small, and alike in PNG, a browser and print."""

import io
import subprocess

import matplotlib
import numpy as np
import pytest
from every_figure import ODD, SHAPES, STORM, every_figure
from matplotlib.figure import Figure
from PIL import Image, ImageFilter

from reportgen.figures import bars, theme
from reportgen.figures.layout import fonts
from reportgen.figures.output import encode
from reportgen.render.pictures import data_url

pytestmark = pytest.mark.filterwarnings("error::UserWarning", "error::RuntimeWarning")


def drawn(block, kind):
    return encode(block.draw(*block.arguments), kind)


def authors_figure():
    with theme.style():
        figure = Figure()
        left, right = figure.subplots(1, 2)
        left.plot(np.arange(50), np.arange(50) ** 2, "o", label=r"$\sqrt{\alpha}$", markersize=5)
        left.set(xlim=(10.5, 30.5), yscale="log")
        left.legend()
        right.bar(["one", "two"], [1, 2])
        right.fill_between([0.3, 0.7], 2, 3, color="black")
        right.set_title("Bold", fontweight="bold")
        figure.tight_layout()
    return figure


@pytest.fixture(scope="module")
def samples():
    """Figures that between them use every way of writing SVG."""
    odd = every_figure(ODD[:3] + ODD[4:6], [150, 100, 30, 20, 5], ODD[:3] + ODD[4:6])
    dense = every_figure(["a", "b"], [3000, 1000], ["x", "y"])["pairs"]
    blocks = [odd["territories"], odd["boxes"], odd["confusion"], dense]
    single_bars = bars.allocation(np.array([[5, 0], [1, 3]]), ["a", "b"], [0, 1])
    return [*(block.draw(*block.arguments) for block in blocks), single_bars, authors_figure()]


def assert_looks_like(picture, figure):
    """Compare blurred images, which forgives antialiasing but not a missing or moved mark."""
    size = tuple((figure.get_size_inches() * 48).astype(int))
    first, second = (
        Image.open(io.BytesIO(content)).convert("RGB").resize(size, Image.Resampling.BOX)
        for content in (picture, encode(figure, "png"))
    )
    blur = ImageFilter.GaussianBlur(1.5)
    assert np.abs(np.subtract(first.filter(blur), second.filter(blur), dtype=int)).max() < 36


def test_a_browser_shows_what_the_png_shows(samples, needs):
    from playwright.sync_api import sync_playwright

    path = needs("chromium", "chromium-browser", "google-chrome")
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=path) as browser,
    ):
        page = browser.new_page(device_scale_factor=3)
        for figure in samples:
            page.set_content(f'<img src="{data_url("image/svg+xml", encode(figure, "svg"))}">')
            assert_looks_like(page.locator("img").screenshot(), figure)


def test_print_shows_what_the_png_shows(samples, needs):
    command = [needs("pdftoppm"), "-r", "300", "-"]
    try:
        from weasyprint import HTML
    except OSError:
        pytest.skip("Pango is not installed")
    for figure in samples:
        width, height = figure.get_size_inches()
        page = f"""<style>@page {{ size: {width}in {height}in; margin: 0 }}
            img {{ position: absolute; top: 0; left: 0 }}</style>
            <img src="{data_url("image/svg+xml", encode(figure, "svg"))}">"""
        pdf = HTML(string=page).write_pdf()
        picture = subprocess.run(command, input=pdf, capture_output=True, check=True).stdout
        assert_looks_like(picture, figure)


@pytest.mark.parametrize("kind", ["svg", "png"])
def test_the_users_settings_neither_change_our_bytes_nor_are_changed(kind, monkeypatch):
    block = every_figure(*SHAPES["plain"])["scores"]
    expected = drawn(block, kind)
    monkeypatch.setenv("SOURCE_DATE_EPOCH", "86400")
    theirs = {
        "axes.grid": True,
        "figure.autolayout": True,
        "figure.facecolor": "black",
        "font.family": "serif",
        "path.simplify_threshold": 1.0,
        "savefig.bbox": "tight",
        "svg.fonttype": "path",
        "text.usetex": True,
        "xtick.minor.visible": True,
    }
    with matplotlib.rc_context(theirs):
        before = dict(dict.items(matplotlib.rcParams))
        assert drawn(block, kind) == expected
        assert dict(dict.items(matplotlib.rcParams)) == before


def test_png_is_300_dpi():
    image = Image.open(io.BytesIO(drawn(every_figure(*SHAPES["plain"])["scores"], "png")))
    assert image.info["dpi"] == pytest.approx((300, 300), abs=0.01)
    assert image.width == pytest.approx(1950, abs=1)


@pytest.mark.parametrize(("rows", "limit"), [(1000, 700_000), (4000, 900_000)])
def test_figures_are_small_and_only_dense_points_are_pixels(rows, limit):
    blocks = every_figure(["a", "b", "c"], [rows // 2, rows // 4, rows // 4], STORM)
    files = {name: drawn(block, "svg") for name, block in blocks.items()}
    assert sum(map(len, files.values())) < limit
    assert max(content.count(b"<") for content in files.values()) < 450
    assert (b"<image" in files["scores"]) == (rows > 1000)
    assert b">LD1 (81.2%)</text>" in files["scores"]


def test_an_authors_crowded_scatter_becomes_pixels():
    figure = Figure()
    x, y, colour = np.random.default_rng(0).normal(size=(3, 20_000))
    figure.subplots().scatter(x, y, c=colour, s=4)
    assert encode(figure, "svg").count(b"<") < 100


def test_an_author_may_tighten_a_heatmap_and_add_an_inset():
    with theme.style():
        figure = Figure()
        figure.colorbar(figure.subplots().imshow([[1, 2]]), label="Depth")
        figure.tight_layout()
        figure.add_axes((0.1, 0.7, 0.2, 0.2))
    assert b">Depth</text>" in encode(figure, "svg")


def bar_chart(name):
    with theme.style():
        figure = Figure((2, 1))
        figure.subplots().bar([name], [1])
    return figure


@pytest.mark.parametrize("draw", [bar_chart, lambda name: bars.effects([0.5], [name])])
def test_an_installed_font_fills_in_for_missing_letters(draw):
    if fonts.width("東", 1) > 1.1:
        pytest.skip("no Chinese or Japanese font is installed")
    # Placeholder boxes would be the same for both names.
    assert encode(draw("東京"), "png") != encode(draw("大阪"), "png")


def test_a_letter_that_no_font_has_is_left_to_the_browser():
    assert "\U0010fff0".encode() in encode(bars.effects([0.5], ["\U0010fff0"]), "svg")
