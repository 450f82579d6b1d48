"""The PDF, by WeasyPrint and by a browser."""

import re
import subprocess
import sys

import pytest
from authoring import ODD_NAMES, squeezed
from made_up import scattered_classes
from pypdf import PdfReader

import reportgen
from reportgen.render.formats import browser, weasy

FRONT = "title: Flowers\nauthor: Your name\npaper: letter"
FILLER = "Some words to fill the page. " * 25
BODY = (
    "{{ contents() }}\n# First\nA formula, $\\frac{a}{b}$.[^n] More.^[Inline.]\n\n[^n]: A note.\n"
    + "".join(f"\n## Part {n}\n\n{FILLER}{'More. ' * 9 * n}\n" for n in range(1, 16))
    + "\n# Last\nThe end."
)
AWKWARD = f"""
A {"long" * 60} word, and {{{{ {ODD_NAMES[2]!r} }}}}.

```{{python}}
import pandas as pd
pd.set_option("display.max_columns", None)
print("x" * 300)
names = ["{"W" * 90}", "{"many words " * 12}", "日本語" * 15]
pd.DataFrame(1234.5678, names, names + [f"c{{n}}" for n in range(25)])
```

|{"Considerations|" * 14}
|{"-|" * 14}
|{"{{ 'unbroken' * 6 }}|" * 14}

$${" + ".join(["x^2"] * 60)}$$
"""


def test_the_pdf_has_a_title_contents_page_numbers_and_bookmarks(desk, engine):
    path = desk.build(BODY, FRONT, "pdf") / "report.pdf"
    first, reader = path.read_bytes(), PdfReader(path)
    pages = [page.extract_text(extraction_mode="layout").strip() for page in reader.pages]
    assert desk.said == ""
    assert (reader.metadata.title, reader.metadata.author) == ("Flowers", "Your name")
    assert [round(side) for side in reader.pages[0].mediabox[2:]] == [612, 792]
    assert squeezed(pages[0]).startswith("Flowers Your name Contents")
    assert re.search(rf"Last[ .]*{len(pages)}\b", pages[0])
    assert "A note." in "".join(pages)
    assert all(re.search(r"\bPart \d+", squeezed(str(each))) for each in marks(reader)[-16:-1])
    for number, text in enumerate(pages[1:], 2):
        *_, last_line, folio = text.splitlines()
        assert folio.strip() == str(number)
        assert "Part" not in last_line, "a heading ends the page"
    assert (desk.build(BODY, FRONT, "pdf") / "report.pdf").read_bytes() == first


GROUPED = """
```{python}
#| echo: false
from reportgen import Column, Table
groups = [f"Group{n}" for n in range(12) for _ in range(11)]
Table([Column("Group", groups, "text"), Column("Item", ["item"] * len(groups), "text")], stub=2)
```
"""


def test_a_page_of_a_grouped_table_starts_with_a_name(desk, engine):
    pages = PdfReader(desk.build(GROUPED, format="pdf") / "report.pdf").pages
    assert len(pages) > 2
    for page in pages:
        assert re.search(r"Item\s+Group\d", page.extract_text())


def marks(reader, outline=None):
    """The titles of the bookmarks, at any depth."""
    entries = reader.outline if outline is None else outline
    return [t for e in entries for t in (marks(reader, e) if isinstance(e, list) else [e.title])]


def words_outside_the_margins(path, pdftotext):
    boxes = subprocess.run([pdftotext, "-bbox", path, "-"], capture_output=True, encoding="utf-8")
    width = float(re.search(r'<page width="([\d.]+)', boxes.stdout)[1])
    words = re.findall(r'xMin="([-\d.]+)".*?xMax="([\d.]+)".*?>(.*?)<', boxes.stdout)
    assert words
    return [word for left, right, word in words if float(left) < 60 or float(right) > width - 60]


def test_nothing_leaves_the_page(desk, engine, needs):
    path = desk.build(AWKWARD, format="pdf") / "report.pdf"
    assert words_outside_the_margins(path, needs("pdftotext")) == []
    text = "".join(page.extract_text() for page in PdfReader(path).pages)
    assert text.count("1,234.5678") == 3 * 28


def test_the_stock_report_prints_within_its_margins_and_without_its_code(desk, needs):
    desk.relabel(["Iris " + "setosa " * 9, "V" * 50, "日本語"], ["sepal_length_" * 6])
    desk.cli("build", desk.folder / "iris.csv", "--format", "pdf", "--out", desk.out, expect=0)
    assert words_outside_the_margins(desk.out / "report.pdf", needs("pdftotext")) == []
    assert not any(
        "def " in page.extract_text() for page in PdfReader(desk.out / "report.pdf").pages
    )


def test_with_no_printer_the_page_is_written_and_one_line_says_what_to_install(desk, monkeypatch):
    monkeypatch.setitem(sys.modules, "weasyprint", None)
    monkeypatch.setattr(browser, "find", lambda: None)
    done = desk.cli("build", desk.write("text"), "--out", desk.out, expect=0)
    [line] = done.stderr.splitlines()
    assert "Chrome, Edge or Chromium" in line
    assert "Pango" in line
    assert (desk.out / "report.html").exists()
    assert not (desk.out / "report.pdf").exists()


def test_without_pango_in_either_process_an_analysis_goes_to_the_browser(desk, monkeypatch):
    desk.put("weasyprint.py", "print('advice'); raise OSError('cannot load library pango')")
    monkeypatch.syspath_prepend(desk.folder)
    monkeypatch.delitem(sys.modules, "weasyprint", raising=False)
    monkeypatch.setattr(browser, "printed", lambda *_: b"by the browser")
    reportgen.build(scattered_classes([20, 20], 2, 1), target="group", length="brief", out=desk.out)
    assert (desk.out / "report.pdf").read_bytes() == b"by the browser"


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in browser is a shell script")
@pytest.mark.parametrize("user", [0, 1000])
def test_the_browser_keeps_its_sandbox_unless_run_by_root(desk, monkeypatch, user):
    desk.put("chromium", f'#!/bin/sh\necho "$@" > "{desk.folder}/flags"\nexit 7').chmod(0o755)
    monkeypatch.setitem(sys.modules, "weasyprint", None)
    monkeypatch.setenv("PATH", str(desk.folder))
    monkeypatch.setattr("os.geteuid", lambda: user)
    desk.build("text", format="pdf", expect=1)
    flags = (desk.folder / "flags").read_text().split()
    assert ("--no-sandbox" in flags) == (user == 0)
    assert "--disable-background-networking" in flags
    assert "chromium could not print it (it ended with status 7)" in desk.said


def test_many_classes_and_predictors_with_long_names_stay_under_eighty_pages(desk, needs):
    if not weasy.is_available():
        pytest.skip("Pango is not installed")
    stem = "mean_concentration_of_the_serum_marker_at_the_first_visit_"
    frame = scattered_classes([70] * 26, 60, 0.4).rename(columns=lambda n: n.replace("x", stem))
    path = reportgen.build(frame, target="group", format="pdf", out=desk.out).folder / "report.pdf"
    pages = PdfReader(path).pages
    assert 30 < len(pages) < 80
    assert "LD1" in pages[0].extract_text(), "the score plot's text is on the first page"
    assert words_outside_the_margins(path, needs("pdftotext")) == []
