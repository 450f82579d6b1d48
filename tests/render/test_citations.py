"""Citation styles, awkward BibTeX, and documents in other languages."""

import pytest
from authoring import IRIS

WORKS = r"""
@book{anna, author = {Lee, Anna}, title = {Leaves}, year = 2010, publisher = {P}}
@book{brian, author = {Lee, Brian}, title = {Twigs}, year = 2010, publisher = {P}, edition = 2}
@article{one, author = {Ng, A. and Ode, B. and Poe, C. and Roe, D.}, year = 2020, journal = {J},
  title = {The genus {\textless}i{\textgreater}Acer{\textless}/i{\textgreater}},
  doi = {10.1/a{\_}b}}
@article{two, author = {Ng, A. and Uhl, B. and Poe, C. and Roe, D.}, year = 2020, journal = {J},
  title = {Bark}}
@article{three, author = {Ng, A. and Uhl, B. and Poe, C. and Roe, D.}, year = 2020, journal = {J},
  title = {Roots}}
@misc{page, title = {A page}, howpublished = {\href{https://example.org/a\_b}{Site}}}
@misc{twice, title = {This}}
@misc{twice, title = {That}}
@article{mine, author = {Fisher, Ronald A.}, year = 1936, journal = {My journal},
  title = {The Use of Multiple Measurements in Taxonomic Problems}}
"""


@pytest.fixture
def cite(desk):
    desk.put("works.bib", WORKS)
    return lambda body, front="": desk.page(body, f"bibliography: works.bib\n{front}").texts("p")


def test_apa_tells_namesakes_and_teams_apart(cite):
    assert cite("[@anna; @brian] [@one] [@two; @three]")[0] == (
        "(A. Lee, 2010; B. Lee, 2010) (Ng, Ode, et al., 2020) (Ng, Uhl, et al., 2020a, 2020b)"
    )


def test_the_escapes_of_reference_managers_are_read(cite):
    assert cite("[@one; @page]")[1:] == [
        "Ng, A., Ode, B., Poe, C., & Roe, D. (2020). The genus Acer. J. https://doi.org/10.1/a_b",
        "A page. (n.d.). Site. https://example.org/a_b",
    ]


def test_a_work_under_two_keys_is_listed_once_as_the_author_has_it(cite):
    text, entry = cite("[@fisher1936] [@mine]")
    assert text == "(Fisher, 1936) (Fisher, 1936)"
    assert "My journal" in entry


def test_a_repeated_key_is_refused_only_if_it_is_cited(cite, desk):
    assert "works.bib, line 12" in desk.refusal("[@twice]", "bibliography: works.bib")


def test_several_files_are_read(cite, desk):
    desk.put("more.bib", "@book{more, author = {Wu, X.}, title = {T}, year = 1999}")
    page = desk.page("[@anna; @more]", "bibliography: [works.bib, more.bib]")
    assert "(Lee, 2010; Wu, 1999)" in page.text
    desk.cli("verify", desk.out, expect=0)


@pytest.mark.parametrize(
    ("style", "text", "entry"),
    [
        ("ieee", "[1, p. 3]", "[1] A. Lee, Leaves. P, 2010."),
        ("vancouver", "[1]", "[1] Lee A. Leaves. P; 2010."),
        ("harvard", "(Lee, 2010, p. 3)", "Lee, A. (2010) Leaves. P."),
        ("chicago", "(Lee 2010, 3)", "Lee, Anna. 2010. Leaves. P."),
    ],
)
def test_styles_by_name(cite, needs, style, text, entry):
    needs("pandoc")
    assert cite("[@anna, p. 3]", f"csl: {style}") == [text, entry]


@pytest.mark.parametrize(
    ("style", "text"),
    [
        ("ieee", "Lee [1] and Ng et al. [2] agree [1]."),
        ("vancouver", "Lee [1] and Ng et al. [2] agree [1]."),
        ("chicago", "Lee (2010) and Ng et al. (2020) agree (Lee 2010)."),
    ],
)
def test_a_citation_in_a_sentence_names_its_authors(cite, needs, style, text):
    needs("pandoc")
    assert cite("@anna and @one agree [@anna].", f"csl: {style}")[0] == text


@pytest.mark.parametrize(
    ("style", "text"),
    [("apa", "Lee (2010, p. 3)"), ("ieee", "Lee [1, p. 3]"), ("harvard", "Lee (2010, p. 3)")],
)
def test_a_citation_in_a_sentence_takes_a_page(cite, needs, style, text):
    needs("pandoc")
    assert cite("@anna\n[p. 3] says", f"csl: {style}")[0] == f"{text} says"


def test_other_brackets_after_a_citation_stay(cite):
    body = "# A {#sec-a}\n@anna [sic] @anna [2](#sec-a) @sec-a [3] @anna [^1]\n\n[^1]: N."
    assert cite(body)[0] == "Lee (2010) [sic] Lee (2010) 2 Section 1 [3] Lee (2010) 1"


def test_a_style_file_numbers_a_note_where_it_is_called(cite, desk, needs):
    needs("pandoc")
    style = """<style xmlns="http://purl.org/net/xbiblio/csl" class="in-text" version="1.0">
    <info><title>T</title><id>t</id></info>
    <citation><layout prefix="/" suffix="/"><text variable="citation-number"/></layout></citation>
    <bibliography><layout><text variable="title"/></layout></bibliography></style>"""
    desk.put("own.csl", style)
    assert cite("A^[[@brian]] [@anna]", "csl: own.csl")[:3] == ["A1 /2/", "Twigs", "Leaves"]
    desk.put("own.csl", style.replace("in-text", "note"))
    assert "in footnotes" in desk.cli("build", desk.folder / "report.md", expect=2).stderr


def test_a_german_document_has_german_numbers_and_words_but_for_stock_text(cite, desk):
    body = (
        "{{ data.g | words }}; {{ 4201.75 | fixed(1) }}; {{ 0.973 | pct }}; {{ 0.012 | pvalue }}; "
        "{{ [0.5, 1.5] }}; @tbl-manova; [@page; @brian]\n\n"
        '{% include "sections/manova.md" %}'
    )
    first, *rest = cite(body, f"{IRIS}\nlang: de")
    assert first == (
        "drei; 4.201,8; 97,3 %; p = 0,012; 0,5 und 1,5; Tabelle 1; (Lee, 2010; A page, o. D.)"
    )
    assert "Λ = 0.0234" in " ".join(rest)
    assert "Lee, B. (2010). Twigs (2. Aufl.). P." in rest
    assert desk.said.count("stay English") == 1
