"""The shape of a formula, as a browser, the PDF and a word processor get it."""

import re
import zipfile
from xml.etree.ElementTree import fromstring

import pytest

from reportgen.render.markdown.maths import BadFormula, drawn, mathml


def rows(latex):
    table = fromstring(mathml(latex, True)).iter("mtr")
    return [[("".join(cell.itertext()), cell.get("class")) for cell in row] for row in table]


def test_a_power_belongs_to_the_whole_matrix():
    latex = r"\begin{pmatrix} a & b \end{pmatrix}^T"
    base, power = fromstring(mathml(latex, True)).find(".//msup")
    assert ("".join(base.itertext()), power.text) == ("(ab)", "T")
    assert drawn(latex, True).width > drawn(latex[:-2], True).width


def test_lines_without_an_environment_are_stacked():
    assert rows(r"a = 1 \\ b = 2 \\") == [[("a=1", None)], [("b=2", None)]]


def test_equations_side_by_side_stand_apart():
    pairs, pair = (rf"\begin{{align}} a &= 1 {it} b \end{{align}}" for it in ("&", ""))
    assert drawn(pairs, True).width - drawn(pair, True).width > 1


def test_an_empty_row_does_not_push_a_formula_off_the_page():
    plain = r"\begin{align} a &= 1 \\ b &= 2 \end{align}"
    spaced = plain.replace(r"\\", r"\\\\")
    assert drawn(spaced, True).depth == drawn(plain, True).depth < 2
    with pytest.raises(BadFormula):
        drawn("{}", True)


def test_the_rules_of_an_array_stand_where_they_were_typed():
    latex = r"\begin{array}{|cc|c|} 1 & 2 & 3 \\ \hline 4 & 5 \\ \hline \end{array}"
    lined = "rule-top rule-bottom"
    assert rows(latex) == [
        [("1", None), ("2", "rule-right"), ("3", None)],
        [("4", lined), ("5", f"rule-right {lined}"), ("", lined)],
    ]
    ruled, bare = (drawn(it, True).svg for it in (latex, re.sub(r"\||\\hline", "", latex)))
    assert ruled.count(b"<rect") - bare.count(b"<rect") == 3
    with pytest.raises(BadFormula, match="start of a row"):
        mathml(r"a \hline b", True)


def test_word_gets_no_sign_that_libreoffice_misreads(desk, needs):
    needs("pandoc")
    latex = r"h &= (AB)^{-1} P(a|b) \binom{n}{k} \\ &\in [0, 1) \left[ \underbrace{c}_{d} \right]"
    work = desk.put("work.qmd", rf"\begin{{align}} {latex} \end{{align}}")
    desk.cli("build", work, "--out", desk.out, "--format", "docx")
    with zipfile.ZipFile(desk.out / "report.docx") as word:
        equation = fromstring(word.read("word/document.xml")).find(".//{*}oMath")

    def texts(path):
        return ["".join(found.itertext()) for found in equation.findall(path)]

    assert texts(".//{*}sSup/{*}e")[0].strip("()\u200c") == "AB" and texts(".//{*}groupChr") == [
        "c"
    ]
    assert {"|", "[", ")"} <= set(texts(".//{*}nor/../..")) and "&" not in texts(".")[0]
    assert not texts(".//{*}f")
    order = [it.tag.rpartition("}")[2] for it in equation.find(".//{*}dPr")]
    assert order[:3] == ["begChr", "sepChr", "endChr"]
