"""`init`, `copy`, and files that override the stock ones."""

import re
from dataclasses import fields

import pytest
from authoring import IRIS, ODD_NAMES, Page

from reportgen.document import load
from reportgen.settings import Settings


def test_init_writes_a_document_that_builds_and_can_be_cut_down(desk):
    desk.cli("init", desk.folder / "iris.csv", "--out", desk.folder / "study", expect=0)
    path = desk.folder / "study/report.md"
    text = path.read_text("utf-8")
    assert "data: ../iris.csv\ncredit:" in text
    assert "target: Species\n" in text
    assert {item.name for item in fields(Settings)} == set(re.findall(r"^#?(\w+):", text, re.M))

    def built():
        desk.cli("build", path, "--format", "html", "--out", desk.out, expect=0)
        return Page((desk.out / "report.html").read_text("utf-8"))

    whole = built()
    assert "Your words" not in whole.html
    path.write_text(re.sub(r".*sections/(box_m|normality)\.md.*\n", "", text), "utf-8")
    cut = built()
    assert "sec-box_m" in set(whole.values("id")) - set(cut.values("id"))
    assert {link[1:] for link in cut.values("href") if link[0] == "#"} <= set(cut.values("id"))
    numbers = [int(n) for n in re.findall(r"<b>Table\s(\d+)\.", cut.html)]
    assert numbers == list(range(1, len(numbers) + 1))


def test_init_keeps_the_settings_that_it_was_given_however_odd(desk):
    desk.relabel(classes=ODD_NAMES[:3], columns=[*ODD_NAMES[3:7], "kind: #1"])
    desk.cli(
        *("init", desk.folder / "iris.csv", "--out", desk.folder, "--target", "kind: #1"),
        *("--priors", "equal", "--student-number", "007", "--author", "O'Neil, A.", "--stepwise"),
        expect=0,
    )
    path = desk.folder / "report.md"
    path.write_text(path.read_text("utf-8").replace("\n#  ", "\n  "), "utf-8")
    settings = load(path, {"priors": "proportional"}).settings
    assert (settings.target, settings.student_number) == ("kind: #1", "007")
    assert (settings.author, settings.stepwise) == (("O'Neil, A.",), True)
    assert settings.priors == "proportional"
    assert settings.class_names == {name: name for name in ODD_NAMES[:3]}
    assert settings.labels == {name: name for name in ODD_NAMES[3:7]}


def test_init_and_copy_never_overwrite(desk):
    mine = [desk.put(name, "mine") for name in ("report.md", "style.css")]
    assert (
        "exists"
        in desk.cli("init", desk.folder / "iris.csv", "--out", desk.folder, expect=2).stderr
    )
    assert "exists" in desk.cli("copy", "style.css", "--out", desk.folder, expect=2).stderr
    assert [path.read_text() for path in mine] == ["mine", "mine"]


def test_a_copied_section_overrides_the_stock_one(desk):
    body = "{% include 'sections/box_m.md' %}"
    stock = desk.page(body, IRIS).text
    assert "sections/box_m.md" in desk.cli("copy", expect=0).stdout.split()
    assert "Did you mean 'box_m'?" in desk.cli("copy", "boxm", expect=2).stderr
    desk.cli("copy", "box_m", "--out", desk.folder, expect=0)
    assert desk.page(body, IRIS).text == stock
    hiding = "```{python}\n#| include: false\nbox_m = data = 1\n```\n"
    assert desk.page(hiding + body, IRIS).text == stock
    desk.put("sections/box_m.md", "M is {{ box_m.m | fixed(3) }}.")
    assert desk.page(body, IRIS).texts("p") == ["M is 146.663."]
    (desk.folder / "sections/box_m.md").rename(desk.folder / "box_m.md")
    assert desk.page(body, IRIS).texts("p") == ["M is 146.663."]


def test_an_included_file_or_a_comment_does_not_run_into_the_next_line(desk):
    desk.put("part.md", "No line break here")
    page = desk.page("{% include 'part.md' %}\n# Next <!-- later -->\nText")
    assert page.texts("p", "h2") == ["No line break here", "1 Next", "Text"]


def test_the_style_and_single_captions_can_be_overridden(desk):
    desk.put("style.css", "p > a { color: red }")
    desk.put("captions.yaml", "tables:\n  manova: Mine, on {{ data.rows_used }} rows")
    page = desk.page("{{ table('manova') }}{{ table('box_m') }}", IRIS)
    assert "p > a { color: red }" in page.html
    assert ".sidebar {" not in page.html
    mine, stock = page.texts("figcaption")
    assert mine == "Table 1. Mine, on 150 rows"
    assert "Box’s" in stock


@pytest.mark.parametrize(
    "line",
    [
        "predictors: [Sepal.Lenght]",
        "class_names: {setsa: Bristle}",
        "priors: {setosa: 1}",
        "require: loo_accuracy >= 90",
        "test: absent.csv",
        "costs: ~nobody-of-this-name/costs.csv",
    ],
)
def test_a_setting_that_does_not_fit_the_data_is_named_with_its_line(cli, here, datasets, line):
    front = f"data: {(datasets / 'iris.csv').as_posix()}\ntarget: Species\n{line}"
    (here / "report.md").write_text(f"---\n{front}\n---\n{{{{ data.rows_used }}}}\n")
    said = cli("build", "report.md", "--format", "html", expect=2).stderr
    assert said.startswith("Error: report.md, line 4: ")


def test_an_r_markdown_file_is_read_as_a_document(cli, here):
    (here / "essay.Rmd").write_text("Words, and more.\n\n```{r}\nx <- 1\n```\n")
    assert "line 3: only {python} chunks run" in cli("build", "essay.Rmd", expect=2).stderr
