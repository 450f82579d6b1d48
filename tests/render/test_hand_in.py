"""The rules of a hand-in: the page, the length, the code at the end, and the Word file."""

import re
import subprocess
import sys
from xml.etree import ElementTree
from zipfile import ZipFile

import pytest
from authoring import IRIS, squeezed
from PIL import Image
from pypdf import PdfReader

from reportgen.render.formats import weasy

RULES = """\
title: Flowers
cover: true
header: A "B" & C
footer: "{{ words }} words"
fontsize: 14pt
linestretch: 2
margin: 2in
"""
TEXT = "# One\n\n" + "A line of five words. " * 60


def part(folder, name):
    with ZipFile(folder / "report.docx") as archive:
        return archive.read(f"word/{name}.xml").decode()


def style(folder, name):
    return re.search(rf'w:styleId="{name}".*?</w:style>', part(folder, "styles"), re.DOTALL)[0]


def test_the_pdf_follows_the_rules(desk, engine, needs):
    path = desk.build(TEXT, RULES, "pdf") / "report.pdf"
    cover, *pages = (squeezed(page.extract_text()) for page in PdfReader(path).pages)
    assert cover == "Flowers"
    assert pages and all("A “B” & C" in page and "301 words" in page for page in pages)
    command = [needs("pdftotext"), "-bbox", "-f", "2", "-l", "2", path, "-"]
    boxes = subprocess.run(command, capture_output=True, encoding="utf-8").stdout
    words = re.findall(r'xMin="([\d.]+)" yMin="([\d.]+)".*>(?:A|line|of|five|words\.)<', boxes)
    tops = sorted({float(top) for _, top in words})
    assert min(float(left) for left, _ in words) == pytest.approx(144, abs=1)
    assert tops[3] - tops[2] == pytest.approx(14 * 1.2 * 2, abs=0.8)


def test_the_pdf_is_tagged_with_alt_text(desk, engine):
    path = desk.build('# A\n{{ figure("scree", alt="Two bars") }}', IRIS, "pdf") / "report.pdf"
    root = PdfReader(path).root_object

    def alts(element):
        element = element.get_object()
        if isinstance(element, list):
            return [alt for each in element for alt in alts(each)]
        if not isinstance(element, dict):
            return []
        return [element.get("/Alt"), *(alts(element["/K"]) if "/K" in element else [])]

    assert root["/MarkInfo"]["/Marked"]
    assert "Two bars" in alts(root["/StructTreeRoot"])


def test_hebrew_and_arabic_labels_keep_their_own_letters(desk, engine, needs):
    path = desk.build('{{ ["שלום", "مرحبا"] | cls }}', "title: T", "pdf") / "report.pdf"
    fonts = subprocess.run([needs("pdftotext"), path, "-"], capture_output=True, encoding="utf-8")
    assert set("שלוםمرحبا") <= set(fonts.stdout)
    if sys.modules.get("weasyprint"):
        names = [font["/BaseFont"] for font in fonts_of(path)]
        assert not any("Oblique" in name for name in names), "that font has no Arabic"


def fonts_of(path):
    return [font.get_object() for font in PdfReader(path).pages[0]["/Resources"]["/Font"].values()]


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in browser is a shell script")
@pytest.mark.parametrize(
    "manner", ["{write}; exec sleep 170", "({write}) &"], ids=["stays", "leaves"]
)
def test_a_browser_is_done_when_its_file_is_whole(desk, monkeypatch, manner):
    from pypdf import PdfWriter

    from reportgen.render.formats import browser

    blank = PdfWriter()
    blank.add_blank_page(100, 100)
    blank.write(pdf := desk.folder / "blank.pdf")
    find = 'for a; do case $a in --print-to-pdf=*) t="${a#*=}";; esac; done'
    write = f'head -c 50 "{pdf}" > "$t"; sleep 0.3; cat "{pdf}" > "$t"'
    program = desk.put("browser", f"#!/bin/sh\n{find}\n{manner.format(write=write)}")
    program.chmod(0o755)
    monkeypatch.setitem(sys.modules, "weasyprint", None)
    monkeypatch.setattr(browser, "find", lambda: str(program))
    assert PdfReader(desk.build("text", format="pdf") / "report.pdf").pages[0].mediabox.width == 100


def test_words_are_those_of_the_running_text(desk):
    page = desk.page(
        """
        # Two words
        Then {{ words }} more $x$ - here.[^n]

        | not | counted |
        |-|-|
        | a | b |

        [^n]: A note.

        # Extra {.appendix}
        Not these.
        """,
        "title: Nor this",
    )
    assert "Then 8 more" in page.text


def test_pages_are_a_live_value_and_a_gate(desk, engine):
    body = "It has {{ pages }} pages.\n\n\\newpage\n\nTwo.\n\n\\newpage\n\nThree."
    words = "build", desk.write(body), "--out", desk.out, "--require"
    assert "pages is 3" in desk.cli(*words, "pages <= 2", expect=3).stderr
    assert not (desk.out / "report.pdf").exists()
    assert "6 words. The PDF has 3 pages." in desk.cli(*words, "words == 6", expect=0).stdout
    assert "It has 3 pages." in squeezed(PdfReader(desk.out / "report.pdf").pages[0].extract_text())
    desk.cli("verify", desk.out, expect=0)


def test_the_code_appendix_has_the_chunks_and_a_script_that_runs(desk, monkeypatch, capsys):
    body = "Text [@fisher1936].\n```{python}\n#| prepare: true\ndf = df.iloc[10:]\n```\n"
    body += "```{python}\n#| echo: false\nsecret = 1\n```\n"
    page = desk.page(body, IRIS + "\ncode: appendix")
    assert page.texts("h2") == ["References", "A Code"]
    assert page.texts("pre")[0] == "df = df.iloc[10:]"
    assert "secret" not in page.text
    desk.cli("verify", desk.out, "--run-code", expect=0)
    script = "".join([pieces for tag, _, pieces in page.elements if tag == "pre"][-1])
    monkeypatch.chdir(desk.folder)
    exec(script, {})
    assert "Rows used: 140" in capsys.readouterr().out


def test_the_code_appendix_has_a_label_names_its_outputs_and_covers_each_analysis(
    desk, monkeypatch, capsys
):
    body = 'See @sec-code.\n{{ table("manova") }}\n```{python}\n#| label: tbl-few\ndf.head()\n```\n'
    page = desk.page(body, IRIS + "\ncode: appendix\nanalyses: {fewer: {drop_rows: '1,2'}}")
    assert "See Appendix A." in page.text
    assert page.texts("pre")[0] == "# Table 2 df.head()"
    monkeypatch.chdir(desk.folder)
    exec("".join([pieces for tag, _, pieces in page.elements if tag == "pre"][-1]), {})
    printed = re.findall(r"Analysis: (\w+)\nRows used: (\d+)", capsys.readouterr().out)
    assert printed == [("main", "150"), ("fewer", "148")]


def test_the_author_keeps_the_label_of_the_code_appendix(desk):
    page = desk.page("# Mine {#sec-code}\nSee @sec-code.", IRIS + "\ncode: appendix")
    assert "See Section 1." in page.text


def test_word_follows_the_rules(desk, needs):
    needs("pandoc")
    folder = desk.build(TEXT, RULES, "docx")
    assert "A “B” &amp; C" in part(folder, "header")
    assert "301 words" in part(folder, "footer")
    assert re.search(r'w:left="2880".*<w:titlePg/>', part(folder, "document"))
    assert '<w:sz w:val="28"' in style(folder, "Normal")
    assert 'w:line="480"' in style(folder, "BodyText")


def test_word_has_fields_and_tells_code_from_output(desk, needs):
    needs("pandoc")
    body = "{{ contents() }}\n# A\nSee @tbl-a.\n\n|x|\n|-|\n|1|\n\n: T {#tbl-a}\n\n$$x$$ {#eq-x}\n"
    xml = part(desk.build(body + "\n```{python}\nprint(6 * 7)\n```", format="docx"), "document")
    fields = re.findall(r"<w:instrText[^>]*> (\w+ \S+)", xml)
    heading, table = re.findall(r'w:name="(_Ref\d+)"', xml)
    assert fields == ["TOC \\o", f"PAGEREF {heading}", f"REF {table}", "SEQ Table", "SEQ Equation"]
    assert xml.count('"begin"') == xml.count('"end"') == 5
    assert re.search(r'"SourceCode".*print.*"CodeOutput".*>42<', xml, re.DOTALL)
    assert not re.search("[\ufdd0-\ufdd3]", xml)


def test_without_the_field_that_only_word_sees_the_contents_are_page_references(desk, needs):
    """LibreOffice computes those on opening, where no TOC field is around them."""
    needs("pandoc")
    xml = part(desk.build("{{ contents() }}\n# 1st\n# " + "Long " * 12, format="docx"), "document")
    seen = re.sub(r'<mc:Choice Requires="w15">.*?</mc:Choice>', "", xml)
    fields = re.findall(r"<w:instrText[^>]*> (\w+ \S+)", seen)
    assert fields == [f"PAGEREF {name}" for name in re.findall(r'w:name="(_Ref\d+)"', xml)]
    assert len(fields) == seen.count('"begin"') == seen.count('"end"') == 2


def test_word_sets_a_layout_side_by_side_and_fits_each_picture(desk, needs):
    needs("pandoc")
    Image.new("RGB", (2000, 1000)).save(desk.folder / "a.webp")
    desk.put("b.svg", '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 900 300"/>')
    body = """
        ::: {#fig-two layout="[1, 2]"}
        ![Left](a.webp)

        ![Right](b.svg)

        Both
        :::

        ![Narrow](a.webp){width=25%}

        ![Wide](a.webp)
        """
    xml = part(desk.build(body, "paper: letter\nmargin: 2in", "docx"), "document")
    cells = ElementTree.fromstring(xml).findall(".//{*}tr/{*}tc")
    assert ["".join(cell.itertext()).strip() for cell in cells] == ["(a) Left", "(b) Right"]
    sizes = [
        int(emus) / 12700
        for pair in re.findall(r'extent cx="(\d+)" cy="(\d+)"', xml)
        for emus in pair
    ]
    # The line has 324 points, and each cell gives 10 to the gutter.
    assert sizes == pytest.approx([98, 49, 206, 68.7, 81, 40.5, 324, 162], abs=0.5)
    assert xml.count("<a:blip r:embed") == 4


def test_word_rules_off_each_group_of_columns_and_keeps_a_short_table_whole(desk, needs):
    needs("pandoc")
    chunk = "import pandas as pd\npd.DataFrame({(g, c): range(14) for g in 'AB' for c in 'xy'})"
    xml = part(desk.build(f"```{{python}}\n{chunk}\n```", format="docx"), "document")
    groups, _, *rows, last = re.findall(r"<w:tr>.*?</w:tr>", xml, re.DOTALL)
    assert re.findall(r'"TableGroup".*?>(\w)</w:t>', groups, re.DOTALL) == ["A", "B"]
    assert groups.count('<w:bottom w:val="nil"/>') == groups.count("<w:tc>")
    assert ["TableTextKept" in row for row in [*rows, last]] == [True] * 13 + [False]


def test_word_does_not_repeat_a_note_that_is_called_twice(desk, needs):
    needs("pandoc")
    folder = desk.build("A[^n] and B[^n].\n\n[^n]: Once.", format="docx")
    assert part(folder, "footnotes").count("Once.") == 1


def test_a_reference_document_gives_its_styles_and_its_page(desk, needs):
    needs("pandoc")
    (desk.build("text", RULES, "docx") / "report.docx").rename(desk.folder / "course.docx")
    folder = desk.build("# Mine", "reference_doc: course.docx", "docx")
    assert '<w:sz w:val="28"' in style(folder, "Normal")
    assert 'w:left="2880"' in part(folder, "document")
    assert "A “B” &amp; C" in part(folder, "header")
    desk.build("text", "reference_doc: iris.csv", "docx", expect=2)
    assert "iris.csv is none" in desk.said


@pytest.mark.skipif(sys.platform == "win32", reason="the stand-in pandoc is a shell script")
def test_an_old_pandoc_is_refused_with_the_remedy(desk, monkeypatch):
    desk.put("pandoc", "#!/bin/sh\necho pandoc 2.9.2.1").chmod(0o755)
    monkeypatch.setenv("PATH", str(desk.folder))
    desk.build("text", format="html,docx", expect=1)
    assert "this is pandoc 2.9, and 2.17 or later is needed. Install" in desk.said


@pytest.mark.parametrize("line", ["margin: 3", "fontsize: huge", "csl: mla", "lang: xx"])
def test_a_bad_setting_is_refused_with_its_line(desk, line):
    assert f"line 2: {line.partition(':')[0]}" in desk.refusal("text", line)


@pytest.mark.parametrize("margin", ["22mm", "25mm", "1in"])
def test_a_footnote_is_on_the_page_that_calls_it(desk, margin):
    if not weasy.is_available():
        pytest.skip("Pango is not installed")
    body = "".join(
        f"Call{n}.^[Note{n}.] " + "More words. " * 9 * (n % 4) + "\n\n" for n in range(40)
    )
    body = "Alone.^[A single\nline.]\n\n\\newpage\n\n" + body
    folder = desk.build(body, f"fontsize: 12pt\nlinestretch: 1.5\nmargin: {margin}", "pdf")
    pages = [page.extract_text() for page in PdfReader(folder / "report.pdf").pages]
    assert "A single line." in pages[0]
    calls, notes = ([re.findall(rf"{it}(\d+)", page) for page in pages] for it in ("Call", "Note"))
    assert calls == notes and sum(map(len, calls)) == 40


def test_the_reference_list_has_the_size_that_was_asked_for(desk, engine, needs):
    path = desk.build("Fisher, in [@fisher1936].", "fontsize: 12pt", "pdf") / "report.pdf"
    command = [needs("pdftotext"), "-bbox", path, "-"]
    boxes = subprocess.run(command, capture_output=True, encoding="utf-8").stdout
    found = re.findall(r'xMin="([\d.]+)".*xMax="([\d.]+)".*>Fisher,<', boxes)
    in_text, in_list = (float(right) - float(left) for left, right in found)
    assert in_list == pytest.approx(in_text, rel=0.02)
