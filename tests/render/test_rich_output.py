"""Chunks show objects as Jupyter does, in every format, and the same on every run."""

# ruff: noqa: E501

import io
import sys
import zipfile

import pytest
from authoring import IRIS, Page, squeezed
from pypdf import PdfReader
from test_chunks import chunk

import reportgen

HIDDEN = "data: iris.csv\ncode: hide"
OLS = "import statsmodels.formula.api as smf\nfit = smf.ols('a ~ b', df.set_axis(list('abcde'), axis=1)).fit()\n"


def rows(desk, code):
    page = desk.page(chunk(f"import pandas as pd\n{code}"), HIDDEN)
    cells = []
    for tag, _, pieces in page.elements:
        if tag == "tr":
            cells.append([])
        elif tag in ("th", "td") and (text := squeezed("".join(pieces))):
            cells[-1].append(text)
    return [" | ".join(row) for row in cells]


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        ("pd.Series([7, 7, 9]).value_counts()", ["count", "7 | 2", "9 | 1"]),
        ("pd.DataFrame([[5, 1], [0, 4]])", ["0 | 1", "0 | 5 | 1", "1 | 0 | 4"]),
        ("pd.crosstab(pd.Series([*'aab'], name='Guess'), pd.Series([*'abb'], name='Truth'))", ["Truth", "Guess | a | b", "a | 1 | 1", "b | 0 | 1"]),
        ("pd.DataFrame({'p': [0.04996, 0.3], 'id': [24031554, -1]})", ["p | id", "0.04996 | 24031554", "0.30000 | −1"]),
        ("pd.set_option('display.precision', 2)\npd.DataFrame({'x': [1 / 3]})", ["x", "0.33"]),
        ("pd.options.display.float_format = '{:.0%}'.format\npd.DataFrame({'x': [0.5]})", ["x", "50%"]),
        ("pd.options.display.min_rows = 2\ndf[['Petal.Width']]", ["Petal.Width", "0 | 0.2", "149 | 1.8"]),
        ("pd.DataFrame({'on': pd.to_datetime(['2020-03-01'])})", ["on", "2020-03-01"]),
        ("pd.DataFrame({'a': [1.5]}).style.format('{:.3f} kg')", ["a", "0 | 1.500 kg"]),
    ],
)  # fmt: skip
def test_a_frame_has_the_labels_and_digits_that_pandas_shows(desk, code, expected):
    assert rows(desk, code) == expected


def test_options_reach_later_chunks_and_the_text_but_no_other_build(desk):
    import pandas as pd

    first = chunk("import pandas as pd\npd.options.display.precision = 1\nt = pd.Series([1 / 3])")
    assert desk.page(first + chunk("t") + "{{ table(t) }}").texts("td").count("0.3") == 2
    assert pd.options.display.precision == 6


def test_magics_work_and_the_process_is_left_as_it_was(desk):
    from IPython import get_ipython

    main = sys.modules["__main__"]
    page = desk.page(
        chunk("%matplotlib inline\n%config InlineBackend.figure_format = 'retina'\n!echo one")
        + chunk("%%capture\nprint('never')")
        + chunk("df = df[:120]")
        + chunk("%%time\nn = data.rows_used\nn + 1")
        + "{{ n }}",
        IRIS + "\ncode: hide",
    )
    assert (page.texts("pre"), page.texts("p")) == (["one", "121"], ["120"])
    assert "since it varies: Wall time" in desk.said
    assert get_ipython() is None and sys.modules["__main__"] is main and not hasattr(sys, "ps1")


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ("%matplotlib inline\n\n1 / 0", "line 4: ZeroDivisionError"),
        ("%nothing", "line 2: UsageError"),
        ("%%time\n1 / 0", "line 2: ZeroDivisionError"),
        ("class A:\n    def _repr_html_(self): 1 / 0\nA()", "line 3: ZeroDivisionError"),
    ],
)
def test_a_fault_near_a_magic_or_in_a_display_stops_the_build(desk, code, message):
    assert message in desk.refusal(chunk(code))


def test_a_semicolon_silences_also_before_a_comment_but_not_within_one(desk):
    body = chunk("'é';  # Quiet.") + chunk("1  # Shown;")
    assert desk.page(body, "code: hide").texts("pre") == ["1"]


def test_outputs_can_be_cleared_and_updated(desk):
    code = """
        from IPython.display import clear_output
        print("gone")
        clear_output(wait=True)
        handle = display("old", display_id=True)
        print("10%\\r100%")
        handle.update("new")
    """
    assert desk.page(chunk(code, echo="false")).texts("pre") == ["'new'", "100%"]


def test_rich_objects_reach_every_format(desk, needs):
    needs("pandoc")
    body = chunk(OLS + "fit.summary()") + chunk("""
        import great_tables, plotly.express, sympy
        from IPython.display import HTML, Markdown
        display(df.head(1).style.format(precision=3).highlight_max(color="#abcdef"))
        display(great_tables.GT(df.head(1)).tab_header("Flowers").tab_source_note("By Fisher"))
        display(sympy.sqrt(sympy.Symbol("z")), HTML("<b>Bold</b>\\n\\n    words"), Markdown("*Slanted*"))
        figure = plotly.express.bar(y=[1, 2])
        figure.show()
        figure
    """)  # fmt: skip
    out = desk.build(body, HIDDEN, "html,pdf,docx,md")
    word = zipfile.ZipFile(out / "report.docx").read("word/document.xml").decode()
    html, markdown = ((out / it).read_text("utf-8") for it in ("report.html", "markdown/report.md"))
    pdf = " ".join(page.extract_text() for page in PdfReader(out / "report.pdf").pages)
    for text in html, pdf, word, markdown:
        for words in "R-squared", "6.5262", "5.100", "Flowers", "By Fisher", "Bold", "Slanted":
            assert words in text
        assert (text is html) != ("This figure is interactive" in text)
    assert "#abcdef" in html and "<msqrt>" in html and "<m:rad>" in word and r"\sqrt{z}" in markdown
    assert html.count("* plotly.js v") == 1 and "Only HTML holds" in desk.said
    desk.build(body, HIDDEN)
    assert (out / "report.html").read_text("utf-8") == html


def test_plotly_draws_offline(desk, browser):
    out = desk.build(chunk("import plotly.express as px\npx.bar(y=[1, 2, 3]).show('browser')"))
    tab = browser.new_page(offline=True)
    tab.goto((out / "report.html").as_uri())
    tab.wait_for_function("document.querySelectorAll('.bars .point').length === 3")
    tab.close()


def test_addresses_and_clock_times_do_not_fail_verify(desk):
    code = "import datetime\nprint(object(), datetime.datetime.now(), fit.summary())\nfit"
    out = desk.build(chunk(OLS + code), HIDDEN)
    text = Page((out / "report.html").read_text("utf-8")).text
    assert "0x" not in text and "Date: - " in text and "Time: - " in text
    desk.cli("verify", out, "--run-code")


def test_a_document_named_like_a_stock_file_does_not_replace_it(desk):
    path = desk.put("cautions.md", f"---\n{IRIS}\n---\n{{% include 'sections/findings.md' %}}")
    desk.cli("build", path, "--out", desk.out, "--format", "html")
    assert "98.0%" in (desk.out / "report.html").read_text("utf-8")


def test_in_a_notebook_tables_are_frames_figures_save_and_coefficients_have_names(desk):
    from PIL import Image

    results = reportgen.analyze(desk.folder / "iris.csv", target="Species")
    assert abs(results.coefficients().loc["Petal.Width", "LD1"]) == pytest.approx(2.81046)  # MASS.
    assert list(results.coefficients("classification")) == ["setosa", "versicolor", "virginica"]
    assert results.coefficients("structure").shape == (4, 2)
    frames = {name: table.to_frame() for name, table in results.tables.items()}
    assert frames["anova"].loc["Petal.Length", "F"] == pytest.approx(1180.161, abs=1e-3)  # R's aov.
    results.figures["scores"].savefig(desk.folder / "scores.pdf")
    assert "LD1" in PdfReader(desk.folder / "scores.pdf").pages[0].extract_text()
    results.figures["scores"].savefig(image := io.BytesIO(), format="png", dpi=50)
    assert Image.open(image).info["dpi"][0] == pytest.approx(50, abs=0.1)
