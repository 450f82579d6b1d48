"""Quarto documents, notebooks, and LaTeX as people type it."""

# ruff: noqa: E501

import base64
import io
import json
import subprocess
import zipfile

import pytest
from authoring import IRIS, Page, squeezed
from PIL import Image


def built(desk, name, text, format="html", expect=0):
    words = "build", desk.put(name, text), "--out", desk.out, "--format", format
    desk.said = squeezed(desk.cli(*words, expect=expect).stderr)
    return None if expect else Page((desk.out / "report.html").read_text(encoding="utf-8"))


def qmd(desk, text, **options):
    return built(desk, "work.qmd", text, **options)


def notebook(desk, *cells, **options):
    cells = [{"cell_type": kind, "source": text, **dict(*more)} for kind, text, *more in cells]
    return built(desk, "lab.ipynb", json.dumps({"cells": cells}), **options)


def png():
    Image.new("RGB", (40, 30), "teal").save(content := io.BytesIO(), "png")
    return content.getvalue()


@pytest.mark.parametrize(
    ("body", "read"),
    [
        ("::: callout-warning\nMind.\n:::", "Warning Mind."),
        ("::: {#tip-a .callout-tip}\n## Seeds\nSet one.\n:::\n@tip-a", "Tip 1: Seeds Set one. Tip 1"),
        ("::: {#thm-a}\n## Bayes\nTrue.\n:::\n\n@thm-a", "Theorem 1 (Bayes) True. Theorem 1"),
        ("::: proof\n::: {.hidden}\nno\n:::\nPlain.\n:::", "Proof. Plain."),
        ("a [b]{.content-hidden} [c]{.content-visible when-format=html}", "a c"),
        ("::: {.content-hidden}\n<div>\nx[^n]\n</div>\n:::\nkept\n\n[^n]: note", "kept"),
        ("- a\n\n  ::: {.hidden}\n  ```{python}\n  print(1)\n  ```\n  x\n  :::\n- b", "a b"),
        ("---\nkey: true\n---\n::: {.content-visible when-meta=key}\n{{< meta key >}}\n:::", "true"),
        ("`{python} 6 * 7` and `{python} '*as typed*'`", "42 and *as typed*"),
        ("# One\n\n## Two {#sec-b}", "One Two"),
        ("---\nnumber-sections: true\n---\n# One {#sec-a}\n[Part @sec-a], [-@sec-a]", "1 One Part 1, 1"),
        ("+---+---+\n| a | b |\n+===+===+\n| c | d |\n| e |   |\n+---+---+", "ab c ed"),
        ("$$\n\n\\def\\a{x}\n\n$$\n\n$$\n\n\\a\n\n$$ {#eq-a}\n\n@eq-a", "x(1) Equation 1"),
        ("Table: Above {#tbl-a}\n\n| a |\n|---|\n| b |", "Table 1. Above a b"),
        ("1--2... `--x` and @name", "1–2… --x and @name"),
        ("---\ndate: 2024-03-05\n---", "March 5, 2024"),
        ("---\nexecute:\n  echo: false\n  error: true\n---\n```{python}\n1/0\n```", "-" * 75 + " ZeroDivisionError Traceback (most recent call last) Cell In[1], line 1 ZeroDivisionError: division by zero"),
        ("---\ndate: 2024-03-05\nlang: de\nkeywords: [a]\n---\n::: callout-note\nx\n:::\n::: proof\ny\n:::", "5. März 2024 Schlüsselwörter: a Hinweis x Beweis. y"),
        ("---\ndate: 2024-03-02\ndate-format: dddd, [the] Do [of] MMM YY\ndescription: Of it\n---", "Saturday, the 2nd of Mar 24 Of it"),
        ("::: {.callout-tip appearance=simple}\nBare\n:::", "Bare"),
        ("---\ncrossref: {tbl-prefix: tab., tbl-title: T}\n---\n| a |\n|---|\n\n: C {#tbl-a}\n\n@tbl-a", "T 1. C a tab. 1"),
        ("---\nnumber-sections: true\nnumber-depth: 1\n---\n# A\n## B\n# C {.appendix}", "1 A B 2 C"),
        ("\\[a \\label{a}\\]\n\n\\[b \\label{b}\\]\n\n\\eqref{b}", "a b(1) (1)"),
        ("# Set up\n\n[Set up], [else], a\\ b, {{< kbd Ctrl-S >}}", "Set up Set up, [else], a b, Ctrl-S"),
        ("Text\n\n---------\nA     B\nin    cm\n----- ---\nx     1\ny\n\nz     2\n---------", "Text A inB cm x y1 z2"),
        ("```{python}\n#| echo: fenced\n#| eval: false\n1\n```\n```{{python}}\n2\n```", "```{python} #| eval: false 1 ``` ```{python} 2 ```"),
        ("```{python}\n6 * 7  # <1>\n```\n1. Multiply.", "6 * 7 (1) Multiply. 42"),
        ("```{python}\n#| echo: false\n#| label: tbl-a\n#| tbl-cap: Printed\nprint(1)\n```\n@tbl-a", "Table 1. Printed 1 Table 1"),
        ("```{python}\n#| lst-label: lst-a\n#| lst-cap: Code\nx = 1\n```\n@lst-a", "Listing 1: Code x = 1 Listing 1"),
        ("```{python}\n# | echo: false\n# | output: asis\nprint('# *Made*')\n```", "Made"),
        ("```{python sum, echo=FALSE, tbl.cap='A, b'}\n1 + 1\n```", "A, b 2"),
        ("```{python}\n#| code-fold: true\n#| code-summary: Show **it**\nx = 1\n```", "Show itx = 1"),
        ("---\ndate: 10/14/2025\n---", "October 14, 2025"),
        ("---\ndate: 03/04/2025\n---", "03/04/2025"),
        ("---\nnumber-sections: true\n---\n## A {#sec-a}\n#### B\n### C\n[Part -@sec-a]\n\n# D {-}", "1 A 1.0.1 B 1.1 C Part 1 D"),
        ("---\ntbl-cap-location: bottom\n---\n| a |\n|---|\n\n: C {#tbl-a}", "a Table 1. C"),
        ("**A : **b **c:**d **e**, f **g** 2 ** 3 ** 4", "A : b c:d e, f g 2 ** 3 ** 4"),
        ("```{python}\n#| echo: false\n#| label: tbl-a\n#| tbl-cap: All\nfrom IPython.display import HTML\nHTML('Size <table><td></table><table><tr><td>x</table> Note')\n```", "Table 1. All Size x Note"),
    ],
)  # fmt: skip
def test_a_quarto_document_reads_as_it_should(desk, body, read):
    assert qmd(desk, body).text == f"work {read}"


def test_authors_are_matched_to_their_affiliations(desk):
    front = """
    ---
    author:
      - {name: Ana, affiliations: [{id: p, name: Porto}]}
      - {name: {given: Tom, family: Berg}, affiliations: [Lund, {ref: p}]}
    ---
    """
    assert qmd(desk, front).texts("p") == ["Ana¹ and Tom Berg²˒¹", "¹Porto", "²Lund"]


def test_lettered_lists_keep_their_letters(desk, needs):
    page = qmd(desk, "(b) one\n    i) inner\n(c) two\n\nSee part\n(a) above.", format="html,pdf")
    command = [needs("pdftotext"), "-layout", desk.out / "report.pdf", "-"]
    assert "b. one i. inner c. two" in squeezed(subprocess.check_output(command, text=True))
    lists = [attrs for tag, attrs, _ in page.elements if tag == "ol"]
    assert lists == [{"type": "a", "start": "2"}, {"type": "i", "start": "1"}]
    assert page.texts("p")[-1] == "See part (a) above."


def test_lists_start_below_a_heading_count_on_and_hold_their_chunks(desk):
    body = "# H\n\n(a) Run\n\n    ```{python}\n    1 + 1\n    ```\n\n    and see.\n\nOr\n\n(@) x\n\nand\n\n(@) y"
    page = qmd(desk, body)
    assert page.texts("li")[-3:] == ["Run 1 + 1 2 and see.", "x", "y"]
    assert page.texts("pre") == ["1 + 1", "2"] and page.values("start") == ["1", "1", "2"]


def test_labelled_examples_are_numbered_and_can_be_mentioned(desk):
    body = "See (@b).\n\n(@a) x\n(@) y\n\nThen `@a` and me@a.\n\n(@b) z\n\nSo (@a) holds, and @b."
    page = qmd(desk, body)
    assert page.texts("li")[-3:] == ["x", "y", "z"] and page.values("start") == ["1", "3"]
    assert page.texts("p")[-3:] == ["See (3).", "Then @a and me@a.", "So (1) holds, and 3."]


def test_a_task_has_a_box_and_no_bullet(desk, needs):
    qmd(desk, "- [x] done\n- [ ] open\n- plain", format="html,pdf")
    command = [needs("pdftotext"), "-layout", desk.out / "report.pdf", "-"]
    assert "☒ done ☐ open • plain" in (
        text := squeezed(subprocess.check_output(command, text=True))
    )
    assert text.count("•") == 1


def test_a_row_of_types_stands_in_brackets_after_the_names(desk):
    html = "<table><thead><tr><th>a<th>day<tr><td>i64<td>date</thead><tr><td>1<td>x</table>"
    page = qmd(desk, f"```{{python}}\nimport IPython\nIPython.display.HTML({html!r})\n```")
    assert page.texts("th")[:2] == ["a (i64)", "day (date)"]


def test_characters_that_no_font_has_are_named(desk):
    desk.build("An unassigned \u0378.", format="pdf")
    assert "The PDF has boxes in place of '\\u0378'" in desk.said
    desk.build("Only αβγ.", format="pdf")
    assert "boxes" not in desk.said


def test_values_show_as_in_jupyter_and_are_exported_whole(desk):
    import openpyxl

    code = """
    ```{python}
    #| echo: false
    import pandas as pd
    pd.options.display.min_rows = pd.options.display.max_columns = 2
    frame = pd.DataFrame({"a": [1234.5] * 60 + [None], "b": 0, "c": "x"})
    display(frame, frame[["b"]].head(1), frame.b.head(1))
    ```
    """
    page = qmd(desk, code, format="html,xlsx")
    cells = [squeezed("".join(words)) for tag, _, words in page.elements if tag in ("th", "td")]
    assert squeezed(" ".join(cells)) == "a ... c 0 1234.5 ... x ... ... ... ... 60 NaN ... x b 0 0"
    assert "61 rows × 3 columns" in page.text and page.texts("pre") == ["0 0 Name: b, dtype: int64"]
    book = openpyxl.load_workbook(desk.out / "tables.xlsx")
    assert sum(row.count(1234.5) for sheet in book for row in sheet.values) == 60


def test_nested_labels_are_those_of_pandas_and_a_wide_frame_stays_whole(desk):
    code = """
    ```{python}
    #| echo: false
    import pandas as pd
    rows = pd.MultiIndex.from_tuples(map(tuple, ["apx", "apy", "bpx", "aqx"]))
    columns = pd.MultiIndex.from_product([["M"], [*"AB"], [*"uv"]], names=[None, "kind", None])
    display(pd.DataFrame(0, rows, columns), pd.DataFrame([[["s", "t"]] + [10**9] * 15]))
    ```
    """
    page = qmd(desk, code)
    rows = [row.replace("0", "") for row in page.texts("tr")]
    assert rows[:7] == ["M", "kindAB", "uvuv", "apx", "y", "bpx", "aqx"]
    assert len(page.texts("table")) == 2 and "[s, t]" in page.texts("td")


def test_a_traceback_has_the_authors_lines_and_no_path(desk):
    first = "```{python}\nimport json\ndef read():\n    json.loads('')\n```\n"
    said = qmd(desk, first + "```{python}\n#| error: true\nread()\n```").texts("pre")[-1]
    assert "Cell In[2], line 1 ----> 1 read() Cell In[1], line 3, in read 1 import json" in said
    assert "----> 3 json.loads('') JSONDecodeError" in said and ".py" not in said


def test_only_a_label_numbers_a_chunks_figures(desk):
    """A figure that was left empty is none."""
    draw = "import matplotlib.pyplot as plt\nplt.subplots(); plt.figure(); plt.subplots();\n```\n"
    body = f"```{{python}}\n#| fig-cap: [A, B]\n{draw}```{{python}}\n#| label: fig-a\n#| fig-cap: C\n{draw}"
    page = qmd(desk, body)
    assert page.texts("figcaption") == ["Figure 1. C"]
    assert page.texts("p") == ["A", "B", "(a)", "(b)"]


def test_citations_are_chicagos_or_else_apas(desk, needs, monkeypatch):
    desk.put(
        "a.bib",
        "@book{a, author={Ann Ash}, title={A}, year=2001}\n@book{b, author={Bo Birch}, title={B}, year=2002}",
    )
    body = "---\nbibliography: a.bib\nnocite: '@*'\n%s---\n[@a, p. 3]"
    with monkeypatch.context() as without_pandoc:
        without_pandoc.setenv("PATH", "")
        qmd(desk, body % "csl: chicago\n", expect=1)
        said = qmd(desk, body % "").text
    assert "(Ash, 2001, p. 3) References Ash, A. (2001). A. Birch, B. (2002). B." in said
    assert "install pandoc" in desk.said and "in APA style instead" in desk.said
    needs("pandoc")
    said = qmd(desk, body % "").text
    assert "(Ash 2001, 3) References Ash, Ann. 2001. A. Birch, Bo. 2002. B." in said


def test_a_raw_image_is_embedded_or_named_however_it_is_typed(desk):
    (desk.folder / "a.png").write_bytes(png())
    page = qmd(
        desk, "<IMG SRC='a.png'> <img src=a.png width=9> <img src=https://example.org/b.png>"
    )
    assert page.pictures() == [png()] * 2 and "[Image: https://example.org/b.png]" in page.text


def test_word_has_the_images_and_numbers_of_the_page(desk, needs):
    needs("pandoc")
    (desk.folder / "a b.png").write_bytes(png())
    body = '![](a b.png) `[c](d e.png)` <img src = "a b.png" style="width: 96px">\n\n- 1. inner'
    page = qmd(desk, body, format="html,docx")
    assert page.pictures() == [png()] * 2 and page.texts("code") == ["[c](d e.png)"]
    with zipfile.ZipFile(desk.out / "report.docx") as word:
        text, lists = (word.read(f"word/{it}.xml").decode() for it in ("document", "numbering"))
    assert text.count("<w:drawing>") == 2 and 'cx="914400"' in text  # One inch.
    assert "lowerLetter" not in lists


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        (r"\begin{cases} a \\[2mm] b \end{cases}", "{ab"),
        ("\\begin{aligned} a &= b \\\\\n\n&= c \\end{aligned}", "a=b=c"),
        (r"\text{95\% if $x>0$}", "95% if x>0"),
        (r"\Bigl\{ \big\langle \mathbbm{1} \hspace*{2mm}", "{⟨𝟙"),
    ],
)
def test_a_formula_has_its_signs_and_no_others(desk, typed, read):
    assert qmd(desk, f"$${typed}$$").texts("math") == [read]


def test_a_hyphen_in_a_formula_costs_the_pdf_nothing():
    from reportgen.render.markdown.maths import drawn

    with_hyphen, without = (drawn(rf"1 + 2 + p\text{{{it}value}}", True) for it in ("-", ""))
    assert with_hyphen.width > without.width


def test_the_parts_of_a_figure_are_lettered(desk):
    (desk.folder / "a.png").write_bytes(png())
    page = qmd(
        desk,
        """
        ::: {#fig-pair layout-ncol=2}
        ![Left](a.png){#fig-left}
        ![Right](a.png){#fig-right}

        Both
        :::

        ![No number](a.png)

        ```{python}
        #| label: tbl-two
        #| echo: false
        #| tbl-cap: Frames
        #| tbl-subcap: [First, Second]
        import pandas as pd
        display(pd.DataFrame({"x": [1]}), pd.DataFrame({"y": [2]}))
        ```

        @fig-right, @tbl-two-1
        """,
    )
    assert page.texts("figcaption") == ["Figure 1. Both", "Table 1. Frames"]
    assert page.texts("p") == [
        *("(a) Left", "(b) Right", "No number", "(a) First", "(b) Second"),
        "Figure 1 (b), Table 1 (a)",
    ]


def test_each_format_has_its_own_text_and_numbers(desk, needs):
    needs("pandoc"), needs("pdftotext")
    table = "| a |\n|---|\n| b |\n\n: {0} {{#tbl-{0}}}\n"
    blocks = [
        f"::: {{.content-visible when-format={name}}}\n{table.format(name)}:::\n"
        for name in ("html", "pdf", "docx")
    ]
    body = "".join(blocks) + "\n\\newpage\n\n::: callout-note\nLast\n:::\n" + table.format("all")
    page = qmd(desk, body, format="html,pdf,docx,md")
    assert page.texts("figcaption") == ["Table 1. html", "Table 2. all"]
    printed = subprocess.check_output(["pdftotext", desk.out / "report.pdf", "-"], text=True)
    first, second, _ = map(squeezed, printed.split("\f"))
    assert "Table 1. pdf" in first and "html" not in first and "Table 2. all" in second
    word = zipfile.ZipFile(desk.out / "report.docx").read("word/document.xml").decode()
    assert '"Callout"' in word and '"PageBreak"' in word and "docx<" in word and "pdf<" not in word
    markdown = squeezed((desk.out / "markdown/report.md").read_text(encoding="utf-8"))
    assert "> **Note** > > Last" in markdown and "**Table 1.** all" in markdown


def test_hidden_tables_are_not_exported(desk):
    import openpyxl

    body = '{{ table("manova") }}\n::: {.content-hidden}\n```{python}\ndf.head(1).assign(x="answer")\n```\n:::'
    book = openpyxl.load_workbook(desk.build(body, IRIS, format="xlsx") / "tables.xlsx")
    assert not any("answer" in row for sheet in book for row in sheet.values)


def test_the_code_appendix_has_no_hidden_chunks_or_inline_values(desk):
    hidden = "::: {.content-hidden}\n```{python}\nanswer = 2\n```\n:::"
    page = desk.page(f"```{{python}}\nx = 1\n```\n{hidden}\n`{{python}} x`", "code: appendix")
    assert page.texts("pre") == ["x = 1"]


def test_tabs_show_one_at_a_time(desk, browser):
    qmd(desk, "::: panel-tabset\n## Ash\nPinnate\n\n## Oak\nLobed\n:::")
    page = browser.new_page()
    page.goto((desk.out / "report.html").as_uri())
    assert squeezed(page.inner_text(".tabset")) == "AshOak Pinnate"
    page.get_by_role("button", name="Oak").click()
    assert squeezed(page.inner_text(".tabset")) == "AshOak Lobed"


def test_latex_as_people_type_it(desk):
    page = desk.page(
        r"""
        \newcommand{\norm}[1]{{\lVert#1\rVert}}
        \(\norm{x}\), \[y^2\], \[1\], \eqref{eq:b}

        \begin{align}
        a &= b \label{eq:a} \\
        c &= d \label{eq:b}
        \end{align}

        | cost ($) | price ($) |
        |--|--|
        | $P(A|B)$ | 0.93 |

            \newpage
        """
    )
    assert [squeezed(formula) for formula in page.formulas()] == [
        *(r"{\lVert x\rVert}", "y^2", r"\begin{align} a &= b \end{align}"),
        *(r"\begin{align} c &= d \end{align}", "P(A|B)"),
    ]
    assert "[1], (2)" in page.text and page.texts("pre") == [r"\newpage"]
    assert page.texts("th", "td") == ["cost ($)", "price ($)", "P(A|B)", "0.93"]


@pytest.mark.parametrize(
    ("body", "note"),
    [
        ("---\ntheme: x\nformat:\n  html:\n    css: y\n---\n```{python}\n#| column: page\n```", "no effect here: css, theme, column."),
        ("```{python}\n#| vscode: {languageId: python}\n```", "no effect here: vscode."),
        ("---\nfontsize: 1.1em\n---", "no effect here: fontsize: 1.1em."),
        ("a `{r} x`", "line 1: {r} is not understood"),
        ("a\n\n{{< video x >}}", "line 3: {{< video is not understood"),
        ("a \\marginpar{b}", "line 1: \\marginpar is not understood"),
        ("::: aside\nopen", "line 1: this block has no closing"),
        ("| a |\n|---|\n| b | c |", "line 3: this row has more cells"),
        ("![badge](https://example.org/a.svg)", "line 1: this image is not fetched"),
    ],
)  # fmt: skip
def test_what_has_no_effect_is_noted(desk, body, note):
    qmd(desk, body)
    assert note in desk.said


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("---\ntagret: x\n---", "line 2: There is no setting 'tagret'. Did you mean 'target'?"),
        ("::: {.content-hidden when-fromat=pdf}\nx\n:::", "line 1: the conditions are"),
        ("# Answers {.content-hidden}", "Put a ::: block around it"),
        ("\\def\\a{\\a\\a}\n$\\a$", "line 1: the macro \\a never ends"),
        ("::: {layout-ncol=0}\nx\n:::", "line 1: layout-ncol takes"),
        ("a\n\\ref{gone}", "line 2: nothing in the document is labelled 'gone'"),
        ("a\n`{python} gone`", "line 2: NameError"),
    ],
)
def test_a_fault_is_refused(desk, body, message):
    qmd(desk, body, expect=2)
    assert message in desk.said


def test_an_included_file_runs_its_chunks(desk):
    desk.put("_part.qmd", "```{python}\n#| include: false\nn = 3\n```")
    assert qmd(desk, "{{< include _part.qmd >}}\n\n`{python} n`").text == "work 3"


def test_a_notebook_builds_and_verifies(desk):
    pasted = {"attachments": {"a.png": {"image/png": base64.b64encode(png()).decode()}}}
    page = notebook(
        desk,
        ("markdown", ["# Lab {{1}}\n", "{{1, 2}} and {# open"]),
        ("code", "print('''```''')", {"metadata": {"tags": ["remove-input"]}}),
        ("markdown", "shut #}\n\n<div>\n$ x_1 $\n</div>\n\n![](attachment:a.png)", pasted),
    )
    assert page.text == "Lab {{1}} {{1, 2}} and {# open ``` shut #} x1"
    assert png() in page.pictures()
    desk.cli("verify", desk.out, "--run-code", expect=0)


def test_a_notebook_that_names_data_is_jinja(desk):
    cells = ("raw", f"---\n{IRIS}\n---"), ("markdown", "{{ data.rows_used }} rows")
    assert notebook(desk, *cells).texts("p") == ["150 rows"]


def test_a_fault_in_a_notebook_names_its_cell(desk):
    notebook(desk, ("markdown", "# T\n\ntext"), ("code", "a = 1\nb"), expect=2)
    assert "lab.ipynb, cell 2, line 2: NameError" in desk.said
    built(desk, "lab.ipynb", "[]", expect=2)
    assert "lab.ipynb is not a notebook" in desk.said


def test_an_included_script_is_code_and_an_included_front_matter_is_no_text(desk):
    desk.put("fit.py", "# Fit\nname = '{{O_3}}'")
    desk.put("_part.qmd", "---\ntitle: Part\n---\n\nWords.")
    page = qmd(desk, "{{< include _part.qmd >}}\n\n{{< include fit.py >}}")
    assert page.text == "work Words. # Fit name = '{{O_3}}'" and len(page.texts("pre")) == 1
    assert "no effect here: title in _part.qmd" in desk.said


def test_html_neither_swallows_a_block_nor_starts_a_quotation(desk):
    page = qmd(desk, '<details>\n```yaml\na: 1\n```\n</details>\n\n<a\n  href="b"\n  >Link</a>')
    assert page.texts("pre") == ["a: 1"] and page.text == "work a: 1 Link"


def test_a_displayed_image_has_its_width(desk):
    (desk.folder / "a.png").write_bytes(png())
    code = f"from IPython.display import Image\nImage({str(desk.folder / 'a.png')!r}, width=77)"
    notebook(desk, ("code", code))
    assert 'style="width:77px"' in (desk.out / "report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("text", ["```\nleft open", "> ```\nleft open\n```"])
def test_a_code_block_does_not_swallow_the_next_cell(desk, text):
    page = notebook(desk, ("markdown", text), ("code", "print(6 * 7)"))
    assert page.texts("pre") == ["left open", "print(6 * 7)", "42"]


def test_an_option_in_code_stays_on_one_line_of_the_pdf(desk, needs):
    desk.build("\n\n".join(f"{'an ' * n}`--drop-rows` too" for n in range(25, 45)), format="pdf")
    text = subprocess.check_output([needs("pdftotext"), "-raw", desk.out / "report.pdf", "-"])
    assert text.count(b"--drop-rows") == 20
