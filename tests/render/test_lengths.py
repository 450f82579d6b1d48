"""The three lengths of the stock report, and what a page keeps of a large table."""

import re
import subprocess

import numpy as np
import pandas as pd
import pytest
from authoring import Page
from made_up import normal_classes, scattered_classes

import reportgen

MOST_PAGES = {"brief": 2, "paper": 8, "full": 24}


def built(frame, folder, **options):
    report = reportgen.build(frame, target="group", format="html", out=folder, **options)
    return report.results, Page((folder / "report.html").read_text("utf-8"))


def exhibit(page, label):
    html = re.search(rf'<figure[^>]* id="{label}".*?</figure>', page.html, re.DOTALL)[0]
    return Page(f"<main>{html}</main>")


@pytest.mark.parametrize("length", MOST_PAGES)
@pytest.mark.parametrize(
    ("name", "target"), [("iris", "Species"), ("penguins", "species"), ("penguins", "sex")]
)
def test_each_length_keeps_to_its_pages_and_fills_them(
    cli, needs, datasets, tmp_path, name, target, length
):
    flags = "--target", target, "--length", length, "--format", "pdf", "--out", tmp_path
    cli("build", datasets / f"{name}.csv", *flags, expect=0)
    words = [needs("pdftotext"), "-bbox", tmp_path / "report.pdf", "-"]
    pages = subprocess.run(words, capture_output=True, check=True).stdout.decode().split("<page ")
    assert len(pages[1:]) <= MOST_PAGES[length]
    height, foot = 842, 774
    for number, page in enumerate(pages[1:-1], 1):
        ends = [float(y) for y in re.findall(r'yMax="([\d.]+)"', page)]
        assert foot - max(y for y in ends if y < foot + 5) < height / 3, number


@pytest.mark.parametrize("length", ["brief", "paper"])
def test_init_and_refresh_give_the_same_text_as_build(cli, datasets, here, length):
    data = datasets / "iris.csv", "--target", "Species", "--length", length
    cli("init", *data, "--out", "mine", expect=0)
    cli("build", "mine/report.md", "--format", "html", "--out", "own", expect=0)
    for command in "build", "refresh":
        cli(command, *data, "--author", "Your name", "--format", "html", "--out", command, expect=0)
    texts = {
        Page((here / it / "report.html").read_text("utf-8")).text
        for it in ("own", "build", "refresh")
    }
    assert len(texts) == 1 and "Sums of squares and cross-products" not in texts.pop()


def test_a_document_with_its_own_sections_says_that_length_does_not_choose_them(desk):
    desk.write("# Mine\n\nWords.")
    said = desk.cli(
        "build",
        desk.folder / "report.md",
        "--length",
        "brief",
        "--format",
        "html",
        "--out",
        desk.out,
    )
    assert "keeps its own sections" in said.output


@pytest.mark.parametrize("shift", [1.5, -1.5])
@pytest.mark.parametrize("options", [{}, {"priors": "c00=0.2,c01=0.8"}, {"threshold": 0.2}])
def test_the_printed_rule_for_two_classes_classifies_as_the_model_does(tmp_path, shift, options):
    frame = normal_classes([70, 40], 3, shift, mixed=True)
    results, page = built(frame, tmp_path, length="brief", **options)
    text = page.text.replace("−", "-")
    score = frame.eval(re.search(r"LD1 = (.*?x2)", text)[1].replace("×", "*"))
    high, cutoff, low = re.search(
        r"to (\w+) if LD1 exceeds (\S+), and otherwise to (\w+)", text
    ).groups()
    by_hand = pd.crosstab(frame.group, np.where(score > float(cutoff), high, low))
    assert by_hand.to_numpy().tolist() == results.lda.confusion


def test_a_rule_that_shrinkage_turns_is_not_given_as_a_cut_on_ld1(tmp_path):
    frame = normal_classes([70, 40], 3, 1.5, mixed=True)
    _, page = built(frame, tmp_path, length="brief", shrinkage=0.5)
    assert "LD1 exceeds" not in page.text and "tbl-classification_functions" in page.values("id")


def test_two_classes_have_one_rule_and_one_confusion_matrix_from_validation(tmp_path):
    _, page = built(normal_classes([70, 40], 3, 1.5), tmp_path)
    repeats = "fisher classification_functions raw_coefficients ld1_rule sequential_tests distances"
    labels = {f"tbl-{name}" for name in repeats.split()} | {"fig-confusion", "fig-allocation"}
    assert not labels & {*page.values("id")}
    assert page.text.count("LD1 exceeds") == 1


def test_an_author_who_cites_what_a_section_omits_gets_it_once(desk):
    body = """
        See @fig-allocation and @tbl-means.

        {% include "sections/classification.md" %}
        {% include "sections/sscp.md" %}
        {{ table("means") }}
    """
    desk.build(body, "data: iris.csv\ntarget: Species")
    text = Page((desk.out / "report.html").read_text("utf-8")).text
    assert text.count("went in cross-validation") == text.count("The grand mean, and") == 1
    assert "shaded by their share" not in text


def test_wide_data_says_once_what_is_missing_and_offers_no_cut_rule(tmp_path):
    results, page = built(normal_classes([12, 12], 60, 5), tmp_path)
    assert page.text.count("not available") == page.text.count("xlsx") == 1
    assert "by hand" not in page.text and "LD1 exceeds" not in page.text
    assert results.descriptives.weakest.predictor in exhibit(page, "tbl-descriptives").texts("th")


def test_ten_classes_with_long_names_keep_their_confusion_matrix_in_one_piece(tmp_path):
    frame = scattered_classes([15] * 10, 3, 2)
    _, page = built(frame.assign(group="Chrysanthemum_" + frame.group), tmp_path, length="brief")
    table = exhibit(page, "tbl-validated_confusion")
    assert len(table.texts("table")) == 1 and table.text.count("Chrysanthemum") == 10
    assert sum(cell.isdigit() for cell in table.texts("td")) == 10 * 11


def test_a_cut_table_keeps_the_classes_that_the_text_cites(tmp_path):
    results, page = built(scattered_classes(np.arange(8, 42), 2, 3), tmp_path)
    most = results.descriptives.strongest
    assert {most.low, most.high} <= {*exhibit(page, "tbl-descriptives").texts("th")}
    assert results.data.smallest in exhibit(page, "tbl-classes").texts("th")
    assert f"{results.distances.farthest.distance:.2f}" in exhibit(page, "tbl-distances").texts(
        "td"
    )
