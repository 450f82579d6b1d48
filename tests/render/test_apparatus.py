"""Numbering, cross-references, notes, images and citations."""

# ruff: noqa: E501

import pytest
from authoring import IRIS

DOT = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"/>'
LIBRARY = r"""
@article{gorman, author = {Gorman, Kristen B. and Williams, Tony D. and Fraser, William R.},
  title = {Dimorphism in {A}ntarctic penguins}, journal = {PLoS ONE}, volume = 9, number = 3,
  pages = {1--14}, year = 2014, doi = {10.1371/a\_b}}
@book{jw, author = {Richard A. Johnson and Jean-Luc van M{\"u}ller}, title = {Methods & more},
  edition = 2, publisher = {Pearson}, year = 2007}
@incollection{late, author = {Ames, B.}, title = {Zebras?}, booktitle = {Animals},
  editor = {Cole, D. and Eve, F.}, pages = {3-9}, publisher = {Press}, year = 2020}
@misc{early, author = {Ames, B.}, title = {Ants}, year = 2020, url = {https://example.org/a}}
@misc{who, author = {{World Health Organization}}, title = {Facts}}
@phdthesis{thesis, author = {Zed, Y.}, title = {On z}, school = {A University}, year = 1999}
@book{uncited, author = {No, One}, title = {Never}, year = 1900}
"""


def test_numbers_follow_the_order_of_the_document(desk):
    page = desk.page(
        """
        # Findings {.unnumbered}
        ## Part
        # A {#sec-a}
        See @sec-c, @sec-b, @sec-z, @tbl-manova, @tbl-typed, @eq-e and [@tbl-typed]{{ see("sec-a") }}{{ see("sec-gone") }}.

        | x |
        |---|
        | 1 |

        : Typed {#tbl-typed}

        ## B {#sec-b}
        {{ table("manova", caption="With $\\beta$") }}
        {{ table("manova") }}
        $$ e $$ {#eq-e}

        # Aside {-}
        # C {#sec-c}
        # Extra {.appendix}
        ## Z {#sec-z}
        """,
        IRIS,
    )
    assert page.texts("h2", "h3") == [
        *("Findings", "Part", "1 A", "1.1 B", "Aside", "2 C", "A Extra", "A.1 Z")
    ]
    assert (
        "See Section 2, Section 1.1, Appendix A.1, Table 2, Table 1, Equation 1 and (Table 1) "
        "(Section 1)."
    ) in page.text
    assert page.texts("figcaption")[:2] == ["Table 1. Typed", "Table 2. With β"]
    assert len(set(page.values("id"))) == len(page.values("id"))
    assert {link[1:] for link in page.values("href") if link[0] == "#"} <= set(page.values("id"))


def test_see_takes_any_label(desk):
    page = desk.page('# A {#Methods}\nHere{{ see("Methods") }}{{ see("gone") }}.')
    assert page.texts("p") == ["Here (Section 1)."]


def test_a_work_cited_beside_a_cross_reference_is_listed(desk):
    page = desk.page("# A {#sec-a}\n[@sec-a; @fisher1936]")
    assert page.texts("p")[0] == "(Section 1; Fisher, 1936)"
    assert page.texts("h2") == ["1 A", "References"]
    assert "ref-fisher1936" in page.values("id")


def test_the_title_block_keeps_values_as_typed(desk):
    front = "author: [A, B]\nstudent-number: 007\ncourse: 1.10\ndate: 2027-01-02\nabstract: '*So*.'"
    assert desk.page("x", "title: T\n" + front).texts("header") == [
        "T A and B Student number 007 · 1.10 · 2027-01-02 Abstract So."
    ]


def test_images_are_embedded_and_notes_are_listed(desk):
    desk.put("my pictures/dot.svg", DOT)
    page = desk.page(
        """
        @fig-dot[^n]

        ![A *dot*](<my pictures/dot.svg>){#fig-dot width=50%}

        [^n]: A note on @fig-dot.
        """
    )
    assert page.pictures() == [DOT.encode()]
    assert (page.values("alt"), page.values("style")) == (["A dot"], ["width:50%"])
    assert page.texts("figcaption") == ["Figure 1. A dot"]
    assert page.texts("li") == ["A note on Figure 1. ↑"]


def test_an_image_written_in_html_is_embedded_too(desk):
    desk.put("dot.svg", DOT)
    assert desk.page('<img alt="x" src="dot.svg" width="20">').pictures() == [DOT.encode()]


def test_citations_and_references_are_in_apa_style(desk):
    desk.put("works.bib", LIBRARY)
    page = desk.page(
        """
        @jw and [@jw; @gorman], [see @gorman, p. 3], [-@jw], [@late; @early], @who, @thesis.
        Write to me@example.org or \\@me.
        """,
        "bibliography: works.bib",
    )
    cited, *references = page.texts("p")
    assert cited == (
        "Johnson and van Müller (2007) and (Gorman et al., 2014; Johnson & van Müller, 2007), "
        "(see Gorman et al., 2014, p. 3), (2007), (Ames, 2020a, 2020b), "
        "World Health Organization (n.d.), Zed (1999). Write to me@example.org or @me."
    )
    assert page.texts("h2") == ["References"]
    assert references == [
        "Ames, B. (2020a). Ants. https://example.org/a",
        "Ames, B. (2020b). Zebras? In D. Cole & F. Eve (Eds.), Animals (pp. 3–9). Press.",
        "Gorman, K. B., Williams, T. D., & Fraser, W. R. (2014). Dimorphism in Antarctic penguins. "
        "PLoS ONE, 9(3), 1–14. https://doi.org/10.1371/a_b",
        "Johnson, R. A., & van Müller, J.-L. (2007). Methods & more (2nd ed.). Pearson.",
        "World Health Organization. (n.d.). Facts.",
        "Zed, Y. (1999). On z [Doctoral dissertation, A University].",
    ]


def test_the_authors_works_join_the_stock_ones(desk):
    desk.put("works.bib", LIBRARY)
    page = desk.page("[@jw; @fisher1936]\n\n{{ references() }}", "bibliography: works.bib")
    assert [text.split(",")[0] for text in page.texts("p")] == ["(Fisher", "Fisher", "Johnson"]
    assert not page.texts("h2")


@pytest.mark.parametrize(
    ("front", "body", "message"),
    [
        ("title: T\ntarge: x", "", "line 3: There is no setting 'targe'. Did you mean 'target'?"),
        ("alpha: 5", "", "line 2: alpha takes a number between 0 and 1"),
        ("title: A: B", "", "line 2: this is not valid YAML"),
        ("title: A\ntitle: B", "", "line 3: 'title' is given twice"),
        ("title: T\nabstract: |\n  a\n  {{ b }}", "", "line 5: there is no value named 'b'"),
        (IRIS, "a\n{{ manva.wilks }}", "line 6: there is no value named 'manva'. Did you mean 'manova'?"),
        (IRIS, "{{ data.rows_use }}", "line 5: this value has no part named 'rows_use'. Did you mean 'rows_used'?"),
        (IRIS, "{{ table('manov') }}", "line 5: this analysis has no table 'manov'. Did you mean 'manova'?"),
        (IRIS, "$\\val{dta}$", "line 5: there is no value named 'dta'"),
        ("", "\n{{ 1 | pvalu }}", "line 1: No filter named 'pvalu'. Did you mean 'pvalue'?"),
        ("", "a\n{{ 'a' | num }}", "line 2: TypeError"),
        ("", "```\n{{\n```\n{{ 1 +\n", "line 4: unexpected"),
        ("", "{% include 'sections/boxm.md' %}", "line 1: there is no file 'sections/boxm.md' to include. Did you mean 'sections/box_m.md'?"),
        ("", "a\n{% include 'sections/box_m.md' %}", "line 2: there is no value named 'box_m'. This document has no analysis"),
        ("", "{% include 'report.md' %}", "line 1: this file includes itself"),
        ("", "# A {#sec-one}\n@sec-on", "line 2: nothing in the document is labelled 'sec-on'. Did you mean 'sec-one'?"),
        ("", "# A {#sec-a}\n# B {#sec-a}", "line 1: the label 'sec-a' is used twice"),
        ("", "a\n[@fisher1963]", "line 2: there is no reference 'fisher1963'. Did you mean 'fisher1936'?"),
        ("", "a\nb[^gone]", "line 2: add the note"),
        ("title: '{{ 1 }}'\ndate: {{ 1 }}", "", "line 3: put a value that starts with a brace"),
        ("", "a\n![x](gone.png)", "line 2: there is no image 'gone.png'"),
        ("", "![x](https://example.org/a.png)", "line 1: the report must work offline"),
        ("", "a\n$\\alhpa$", "line 2: cannot set the formula $\\alhpa$: \\alhpa is not a known command"),
        ("", "a\n$\\frac{a}{b$", "line 2: cannot set the formula $\\frac{a}{b$: its braces do not match"),
    ],
)  # fmt: skip
def test_a_fault_is_reported_with_its_line(desk, front, body, message):
    assert f"report.md, {message}" in desk.refusal(body, front)


def test_a_fault_in_another_file_names_that_file(desk):
    desk.put("parts/mine.md", "a\nb {{ nothing }}")
    assert "parts/mine.md, line 2:" in desk.refusal("{% include 'parts/mine.md' %}")
    desk.put("broken.png", "not a picture")
    assert "broken.png cannot be read as an image" in desk.refusal("![x](broken.png)")
    desk.put("works.bib", "@book{a, title = {A}}\n@book{b, title = {B}\n@book{c, title = {C}}")
    assert "works.bib, line 2:" in desk.refusal("@a", "bibliography: works.bib")


def test_hyphens_become_dashes_but_not_in_flags_code_or_values(desk):
    page = desk.page('pp. 3--4 -- yes---no; --priors, `1--2`, {{ "5--6" }}, 7\\--8')
    assert page.texts("p") == ["pp. 3–4 – yes—no; --priors, 1--2, 5--6, 7--8"]
