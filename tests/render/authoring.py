"""Write a document, build it through the command line, and read what came out."""

import base64
import os
import shutil
import sys
import textwrap
from dataclasses import dataclass
from html.parser import HTMLParser
from pathlib import Path

import pytest

from reportgen.render.formats import weasy

IRIS = "data: iris.csv\ntarget: Species"
ODD_NAMES = [
    "$10_$20 {{7*7}}",
    "<script>alert(1)</script>",
    "_other | *日本語*",
    "<b>w</b> & [x](y) `z`",
    "=1+1",
    "1. @fisher1936 {#sec-x} \\val{1} [^1]",
    '"it\'s" -- (c) &amp; ~~no~~',
    "a <!--reportgen placed 0-->",
]


class Page(HTMLParser):
    """`texts("td")` gives the text of each such element; `text` is all that a reader sees."""

    def __init__(self, html):
        super().__init__()
        self.html, self.elements, self._open = html, [], []
        self.feed(html)
        self.text = self.texts("main")[0]

    def handle_starttag(self, tag, attrs):
        self.elements.append((tag, dict(attrs), []))
        if tag not in ("img", "br", "hr", "meta", "link", "source", "wbr"):
            self._open.append(self.elements[-1])

    def handle_endtag(self, tag):
        assert self._open.pop()[0] == tag, f"</{tag}> closes the wrong element"

    def handle_data(self, data):
        for _, _, pieces in self._open:
            pieces.append(data)

    def texts(self, *tags):
        return [squeezed("".join(pieces)) for tag, _, pieces in self.elements if tag in tags]

    def values(self, attribute):
        return [attrs[attribute] for _, attrs, _ in self.elements if attribute in attrs]

    def formulas(self):
        return self.values("alttext")

    def pictures(self):
        return [base64.b64decode(source.partition(",")[2]) for source in self.values("src")]


def squeezed(text):
    return " ".join(text.split())


@dataclass
class Desk:
    """A folder with the iris data in it."""

    folder: Path
    cli: object
    said: str = ""

    @property
    def out(self):
        return self.folder / "out"

    def put(self, name, text):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
        return path

    def write(self, body, front=""):
        front = f"---\n{textwrap.dedent(front).strip()}\n---\n" if front else ""
        return self.put("report.md", front + textwrap.dedent(body).lstrip("\n"))

    def build(self, body, front="", format="html", expect=0):
        words = "build", self.write(body, front), "--out", self.out, "--format", format
        self.said = squeezed(self.cli(*words, expect=expect).stderr)
        return self.out

    def page(self, body, front=""):
        return Page((self.build(body, front) / "report.html").read_text(encoding="utf-8"))

    def refusal(self, body, front=""):
        self.build(body, front, expect=2)
        assert not (self.out / "report.html").exists()
        return self.said

    def relabel(self, classes=(), columns=()):
        """Give the iris data other names."""
        import pandas as pd

        frame = pd.read_csv(self.folder / "iris.csv")
        frame = frame.replace(dict(zip(frame.Species.unique(), classes, strict=False)))
        frame = frame.rename(columns=dict(zip(frame.columns, columns, strict=False)))
        frame.to_csv(self.folder / "iris.csv", index=False)


@pytest.fixture
def desk(tmp_path, cli, datasets):
    shutil.copy(datasets / "iris.csv", tmp_path)
    return Desk(tmp_path, cli)


@pytest.fixture(scope="module")
def browser(needs):
    from playwright.sync_api import sync_playwright

    program = needs("chromium", "chromium-browser", "google-chrome")
    as_root = hasattr(os, "geteuid") and os.geteuid() == 0
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, chromium_sandbox=not as_root)


@pytest.fixture(params=["weasyprint", "browser"])
def engine(request, monkeypatch, needs):
    if request.param == "browser":
        needs("chromium", "chromium-browser", "google-chrome")
        monkeypatch.setitem(sys.modules, "weasyprint", None)
    elif not weasy.is_available():
        pytest.skip("Pango is not installed")
