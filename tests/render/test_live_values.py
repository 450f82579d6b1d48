"""Values in sentences and formulas, and the rule that text stays text."""

import pytest
from authoring import IRIS, ODD_NAMES, Page, squeezed
from hypothesis import given, settings
from hypothesis import strategies as st

from reportgen.blocks import Column, Table
from reportgen.render.markdown.parsing import as_text
from reportgen.render.markup import Markup

PRINTED = {
    "0.0234386 | num": "0.0234",
    "-1234.5678 | num(5)": "−1,234.6",
    "0.99996 | num": "1.00",
    "123456.7 | num": "123,457",
    "0.00001234 | num": "1.23 × 10−5",
    "0 | num": "0",
    "none | num": "—",
    "-0.004 | fixed": "0.00",
    "-0.006 | fixed": "−0.01",
    "0.98 | pct": "98.0%",
    "1 | pct(0)": "100%",
    "0.99999 | pct": "> 99.9%",
    "0.0001 | pct": "< 0.1%",
    "-0.0001 | pct": "> −0.1%",
    "-0.25 | pct": "−25.0%",
    "1000 | count": "1,000",
    "0 | pvalue": "p < .001",
    "0.0123 | pvalue": "p = .012",
    "1 | pvalue": "p > .999",
    "2 | words": "two",
    "12 | words": "12",
    "1 | plural('row')": "1 row",
    "1000 | plural('class', 'classes')": "1,000 classes",
    "'abc' | series('or')": "a, b or c",
    "'abcdefg' | series(most=3)": "a, b and 5 others",
    "0.05": "0.05",
    "-2 / 3": "−0.666667",
    "[1, 2]": "1 and 2",
    "'*a*'": "*a*",
    "'*a*' | safe": "a",
    "{'a_b': 1}['a' ~ '_b']": "1",
    "'*a*' ~ (0.5 | pvalue)": "*a*p = .500",
}


def test_filters_print_as_a_journal_does(desk):
    page = desk.page("".join(f"- {{{{ {expression} }}}}\n" for expression in PRINTED))
    assert dict(zip(PRINTED, page.texts("li"), strict=True)) == PRINTED


def test_results_have_the_names_of_results_json(desk):
    page = desk.page(
        r"""
        {{ data.rows_used }} rows; {{ manova.wilks.p | pvalue }}; {{ data.classes | cls }}.

        {{ data.predictors[:2] | var }}: $\Lambda = \frac{\val{manova.wilks.value | num}}{1}$
        """,
        IRIS + "\nclass_names: {setosa: Bristle}\nlabels: {Sepal.Width: Width (cm)}",
    )
    assert "150 rows; p < .001; Bristle, versicolor and virginica." in page.text
    assert "Sepal.Length and Width:" in page.text
    assert page.formulas() == [r"\Lambda = \frac{0.0234}{1}"]  # R: 0.0234386


def test_maths_code_and_labels_are_never_jinja(desk):
    page = desk.page(
        r"""
        # One {#sec-one}
        $\frac{{a}}{b}$ and `{{ x }}` cost $5, {{ 1 + 1 }} cost $6.
        $$
        x_{{1}}
        + \val{-1234.5 | fixed(1)} \val{0.0000123 | num} \val{0.5 | pct(0)}
        $$
        ```python
        print(f"{{x}} {% y %} {#z}")
        ```
        <!-- {{ nothing }} -->
        """
    )
    assert [*map(squeezed, page.formulas())] == [
        r"\frac{{a}}{b}",
        r"x_{{1}} + -1{,}234.5 1.23 \times 10^{-5} 50\%",
    ]
    assert "{{ x }} cost $5, 2 cost $6." in page.text
    assert page.texts("pre") == ['print(f"{{x}} {% y %} {#z}")']
    assert "nothing" not in page.html.partition("<main ")[2].partition("</main>")[0]


@pytest.mark.parametrize("names", [ODD_NAMES[:4], ODD_NAMES[4:]])
def test_odd_names_stay_text_wherever_they_are_put(desk, names):
    desk.relabel(classes=names[:3], columns=names[3:])
    page = desk.page(
        """
        {% macro said(name) %}**{{ name }}**{% endmacro %}
        {% for name in data.classes + data.predictors[:1] %}
        # {{ name }}

        {{ name }}

        | {{ said(name) | trim }} | {{ "" ~ (name | cls) }} |
        |---|---|
        | {{ [name | var] | join }} | {{ name | code }} |

        {{ table("classes", caption="Of " ~ name) }}
        {% endfor %}
        """,
        IRIS + "\ncode: hide",
    )
    for name in names:
        assert page.texts("p").count(name) == 1
        assert page.texts("td", "th").count(name) >= 4
        assert any(text.endswith(f" {name}") for text in page.texts("h2"))
        assert any(text.endswith(f"Of {name}") for text in page.texts("figcaption"))
    assert len(page.texts("script")) == 1
    assert not page.formulas()


@settings(max_examples=300, derandomize=True, deadline=None, database=None)
@given(st.text(st.sampled_from([*map(chr, range(32, 127)), *"é日−"]), max_size=20))
def test_any_text_survives_markdown(text):
    assert as_text(Markup.escape(text)) == text


def test_a_title_from_a_flag_is_text_and_one_from_the_document_is_markdown(desk):
    assert desk.page("x", "title: '*Iris* {{ 1 + 1 }}'").texts("h1", "title") == ["Iris 2"] * 2
    desk.cli("build", desk.folder / "report.md", "--title", "*a* {{ 1 }}", "--format", "html",
             "--out", desk.out, expect=0)  # fmt: skip
    assert Page((desk.out / "report.html").read_text("utf-8")).texts("h1") == ["*a* {{ 1 }}"]


def test_a_formula_in_the_subtitle_alone_brings_the_maths_font(desk):
    face = '@font-face { font-family: "Report Maths"'
    assert face not in desk.page("x", "subtitle: Plain").html
    assert face in desk.page("x", "subtitle: On $a^2$").html


def test_right_to_left_names_are_isolated(desk):
    assert "\u2068שלום\u2069 (3)" in desk.page("{{ 'שלום' }} (3)").text


def test_a_document_without_chunks_cannot_reach_python(desk):
    assert "unsafe" in desk.refusal("{{ ''.__class__.__mro__ }}")


@pytest.mark.parametrize(
    ("values", "cells", "padding"),
    [
        ([5.006, 3.428, 0.246, -12.5], ["5.006", "3.428", "0.246", "−12.500"], []),
        ([3.0, 144.0, None], ["3", "144", "—"], []),
        ([4207.06, 0.001234, 12.5], ["4,207", "0.001234", "12.50"], [".001234", "1234"]),
        ([float("nan"), float("inf"), -0.0], ["—", "∞", "0"], []),
    ],
)
def test_a_column_lines_up_on_the_decimal_point(values, cells, padding):
    page = Page(f"<main>{Table([Column('x', values)], stub=0)._repr_html_()}</main>")
    assert page.texts("td") == cells
    assert page.values("data-pad") == padding


def test_a_wide_table_is_split_and_loses_no_column():
    columns = [Column(f"c{n}", [n + 1000.125], "fixed", 3) for n in range(30)]
    page = Page(f"<main>{Table([Column('Name', ['row'], 'text'), *columns])._repr_html_()}</main>")
    assert len(page.texts("table")) == page.texts("th").count("row") > 1
    assert page.texts("td") == [f"1,{n:03}.125" for n in range(30)]
