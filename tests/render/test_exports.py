"""Word, Markdown, Excel, figure files and the R script."""

import re
import subprocess
from zipfile import ZipFile

import openpyxl
import pytest
from authoring import IRIS, ODD_NAMES, Page
from markdown_it import MarkdownIt
from PIL import Image

BODY = r"""
# Tests {#sec-tests}

@tbl-classes has {{ data.classes | cls }} [@fisher1936].[^n] With $\alpha$:

$$\Lambda = \frac{a}{b}$$

{{ table("classes") }}
{{ figure("coefficients") }}

| Name | Share | Size | Code |
|---|--:|--:|---|
| {{ data.classes[0] }} | 12.5% | −1,200.5 | 007 |

: Typed {#tbl-typed}

[^n]: A note.
"""
NAMES = sorted([ODD_NAMES[0], "=1+1", ODD_NAMES[2] + ODD_NAMES[3]])


@pytest.fixture
def odd(desk):
    desk.relabel(classes=NAMES)
    return desk


def test_word_gets_real_headings_tables_equations_and_notes(odd, needs):
    needs("pandoc")
    path = odd.build(BODY, IRIS + "\npaper: letter\ntitle: A & B", "docx") / "report.docx"
    with ZipFile(path) as archive:
        xml = archive.read("word/document.xml").decode()
        assert "A note." in archive.read("word/footnotes.xml").decode()
        assert any(name.endswith(".png") for name in archive.namelist())
        assert {entry.date_time[0] for entry in archive.infolist()} == {1980}
        assert "dcterms:created" not in archive.read("docProps/core.xml").decode()
    assert (xml.count("<w:tbl>"), xml.count("<m:oMath>")) == (2, 2)
    assert "<m:f>" in xml
    assert 'w:val="Heading1"' in xml
    assert 'w:w="12240"' in xml
    back = subprocess.run(["pandoc", path, "-t", "plain", "--wrap=none"], capture_output=True)
    assert all(name in back.stdout.decode() for name in [*NAMES, "Fisher, 1936"])


def test_without_pandoc_the_other_formats_are_still_written(desk, monkeypatch):
    monkeypatch.setenv("PATH", str(desk.folder))
    desk.build("text", format="html,docx", expect=1)
    assert "install pandoc" in desk.said
    assert (desk.out / "report.html").exists()


def test_markdown_reads_back_the_same_and_has_its_figures(odd):
    folder = odd.build(BODY, IRIS, "md") / "markdown"
    text = (folder / "report.md").read_text("utf-8")
    page = Page(
        f"<main>{MarkdownIt('commonmark', {'xhtmlOut': False}).enable('table').render(text)}</main>"
    )
    assert page.texts("h2") == ["1 Tests", "References"]
    assert page.texts("i")[:3] == NAMES
    assert set(NAMES) <= set(page.texts("td"))
    assert "$$\n\\Lambda = \\frac{a}{b}\n$$" in text
    assert "[^1]: A note." in text
    assert [b"<svg" in (folder / name).read_bytes() for name in page.values("src")] == [True]


def test_the_workbook_has_every_table_with_numbers_as_numbers(odd):
    import reportgen

    book = openpyxl.load_workbook(odd.build(BODY, IRIS, "xlsx") / "tables.xlsx")
    tables = reportgen.analyze(odd.folder / "report.md").tables
    assert len(book.sheetnames) == len(tables) + 2
    assert list(book["Contents"].values)[2] == ("typed", "Table 2", "Typed")
    assert list(book["typed"].values)[1] == (NAMES[0], 0.125, -1200.5, "007")
    labels = [row[0] for row in book["classes"].iter_rows(min_row=2)]
    assert [(cell.value, cell.data_type) for cell in labels] == [(name, "s") for name in NAMES]
    assert book["manova"]["B3"].value == pytest.approx(0.0234386306509, rel=1e-9)  # Wilks, in R.


def test_the_workbook_does_not_take_a_decimal_comma_for_a_thousands_mark(desk):
    body = "|a|b|c|\n|-|-|-|\n|x|{{ 1.234 | fixed(3) }}|12|"
    book = openpyxl.load_workbook(desk.build(body, "lang: de", "xlsx") / "tables.xlsx")
    assert list(book["table"].values)[1] == ("x", "1,234", 12)


def test_word_takes_no_picture_that_the_page_does_not_hold(desk, needs):
    needs("pandoc")
    Image.new("RGB", (9, 9)).save(path := desk.folder / "a.png")
    body = f'<iframe src="{path.as_uri()}"></iframe>\n\nSee <img src="a.png">'
    with ZipFile(desk.build(body, format="docx") / "report.docx") as archive:
        assert archive.read("word/document.xml").count(b"<w:drawing>") == 1


def test_a_table_that_the_page_abridges_is_whole_in_the_workbook(desk):
    desk.build("```{python}\ndf\n```", "data: iris.csv", "html,xlsx")
    assert "Showing 10 of 150 rows." in (desk.out / "report.html").read_text("utf-8")
    assert openpyxl.load_workbook(desk.out / "tables.xlsx")["table"].max_row == 151


def test_figures_are_written_as_svg_and_300_dpi_png(desk):
    import reportgen
    from reportgen.blocks import Section
    from reportgen.pipeline import Stage

    def keep_one(study, results):
        for name in results.figures.keys() - {"coefficients"}:
            del results.figures[name]
        return Section()

    chunk = "```{python}\n#| label: fig-mine\ndf.plot()\n```"
    chunk += '\n{{ figure("coefficients", of=less) }}'
    stages, front = [Stage("fewer", keep_one)], IRIS + "\nanalyses: {less: {drop_rows: '1'}}"
    reportgen.build(desk.write(chunk, front), format="figures", out=desk.out, stages=stages)
    assert sorted(path.name for path in (desk.out / "figures").iterdir()) == [
        f"{name}.{kind}"
        for name in ("coefficients-2", "coefficients", "mine")
        for kind in ("png", "svg")
    ]
    with Image.open(desk.out / "figures/mine.png") as image:
        assert round(image.info["dpi"][0]) == 300


def test_every_format_has_the_same_bytes_in_another_folder(odd, needs):
    needs("pandoc")
    first = odd.build(BODY, IRIS, "html,docx,md,xlsx,r").rename(odd.folder / "first")
    second = odd.build(BODY, IRIS, "html,docx,md,xlsx,r")
    for path in first.rglob("*.*"):
        assert path.read_bytes() == (second / path.relative_to(first)).read_bytes(), path.name


def run_r(needs, script):
    return subprocess.run([needs("Rscript"), script], capture_output=True, encoding="utf-8")


@pytest.mark.parametrize(
    ("settings", "checks"),
    [
        ("priors: equal", 11),
        ("holdout: 0.3\ncosts: costs.csv\nmethod: qda", 11),
        ("predictors: [Petal.Width]", 9),
        ("stepwise: true", 9),
        ("shrinkage: 0.2", 8),
    ],
)
def test_r_confirms_the_numbers(desk, needs, settings, checks):
    desk.put(
        "costs.csv", ",setosa,versicolor,virginica\nsetosa,0,1,1\nversicolor,1,0,9\nvirginica,1,1,0"
    )
    done = run_r(needs, desk.build("text", f"{IRIS}\n{settings}", "r") / "check.R")
    assert done.returncode == 0, done.stdout + done.stderr
    assert len(re.findall("^match", done.stdout, re.MULTILINE)) == checks


def test_r_fails_when_a_number_is_altered_and_takes_labels_as_text(desk, needs):
    desk.relabel(classes=['a"); stop("b', "c\\", "日本"])
    script = desk.build("text", IRIS, "r") / "check.R"
    assert run_r(needs, script).returncode == 0
    script.write_text(script.read_text().replace("0.02343863", "0.02353863"))
    done = run_r(needs, script)
    assert done.returncode == 1
    assert re.findall("^DIFFER +(.*?):", done.stdout, re.MULTILINE) == ["Wilks statistic"]


def test_results_tables_and_figures_show_themselves_in_a_notebook(odd):
    import reportgen

    results = reportgen.analyze(odd.folder / "iris.csv")
    assert "box_m" in results._repr_html_()
    assert "98.0%" in Page(f"<main>{results._repr_html_()}</main>").text  # MASS: 3 errors in 150.
    assert set(NAMES) <= set(
        Page(f"<main>{results.tables['classes']._repr_html_()}</main>").texts("th")
    )
    [picture] = Page(f"<main>{results.figures['coefficients']._repr_html_()}</main>").pictures()
    assert b"Petal.Width" in picture
