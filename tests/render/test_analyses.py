"""Several analyses in one document, and their comparison."""

import json
import re

import pytest
from authoring import IRIS

SEPALS = IRIS + "\nanalyses:\n  sepals: {predictors: [Sepal.Length, Sepal.Width]}"
WEIGHTED = "\nweights: Petal.Width"


def test_each_analysis_has_its_own_sections_numbers_and_labels(desk):
    body = """
{{ section("classification") }}
{{ section("classification", of=sepals) }}
{{ figure("scores", of="sepals") }}

See @tbl-confusion and @tbl-confusion-sepals, on {{ sepals.data.p }} predictors.
"""
    page = desk.page(body, SEPALS)
    # MASS::lda errs on 3 rows with every predictor, and on 30 with the sepals.
    found = re.findall(r"misclassifies (\d+) of 150 \( ?Table (\d+)", page.text)
    assert [errors for errors, _ in found] == ["3", "30"]
    assert f"See Table {found[0][1]} and Table {found[1][1]}, on 2 predictors." in page.texts("p")
    assert page.texts("figcaption")[-1].endswith("From the analysis “sepals”.")


def test_a_caption_calls_an_analysis_by_its_own_title(desk):
    front = IRIS + "\ntitle: Irises\nanalyses:\n  fewer: {drop_rows: '71', title: All *but* one}"
    page = desk.page('{{ table("classes", of=fewer) }}', front)
    assert "From the analysis “All *but* one”." in page.text


def test_the_comparison_is_rs(desk):
    page = desk.page("{{ compare(sepals, results) }}", SEPALS)
    assert "sepals misclassifies 31 of 150 rows and the main analysis 3 of 150" in page.text
    assert "gets right, sepals has 3 and the main analysis has 31" in page.text
    assert "the main analysis is the more accurate (p < .001)" in page.text
    # anova(lm(petals ~ sepals), lm(petals ~ sepals + Species), test = "Wilks")
    assert "Petal.Width to the predictors of sepals significantly improves" in page.text
    assert "partial Λ = 0.141, F(4, 288) = 119.92, p < .001" in page.text


def test_weighted_analyses_can_be_compared(desk):
    page = desk.page("{{ compared(sepals, results).paired.p < 0.001 }}", SEPALS + WEIGHTED)
    assert page.texts("p") == ["True"]


def test_a_comparison_can_be_named_and_quoted_in_the_authors_words(desk):
    body = """
{% set both = compared(sepals, results) %}
{{ both.paired.first_only }}, {{ both.paired.second_only }}, {{ both.paired.p | num }},
{{ both.nested.test.f | fixed }}.

{{ compare(sepals, results, names=["Sepals *only*", "All four"]) }}
"""
    page = desk.page(body, SEPALS)
    assert page.texts("p")[0] == "3, 31, 7.66 × 10−7, 119.92."  # binom.test(3, 34)
    assert "Sepals *only* misclassifies 31 of 150 rows and All four 3 of 150" in page.text
    assert {"Sepals *only*", "All four"} <= set(page.texts("td", "th"))


def test_other_rows_are_compared_where_they_are_shared_and_other_data_not_at_all(desk):
    desk.put("other.csv", (desk.folder / "iris.csv").read_text().replace("5.1,", "5.15,"))
    front = IRIS + "\nanalyses:\n  fewer: {drop_rows: '71,84'}\n  other: {data: other.csv}"
    page = desk.page("{{ compare(results, fewer) }}\n{{ compare(other, results) }}", front)
    assert "compared on the 148 that they share" in page.text
    assert "Their rows cannot be paired" in page.text and "partial" not in page.text

    assert str(desk.folder) not in (desk.out / "manifest.json").read_text()
    assert "analyses/other/results.json was reproduced" in desk.cli("verify", desk.out).stdout
    stored = json.loads((desk.out / "analyses/fewer/results.json").read_text("utf-8"))
    assert stored["data"]["rows_used"] == 148
    desk.put("other.csv", (desk.folder / "iris.csv").read_text())
    assert "changed after the build: other.csv" in desk.cli("verify", desk.out, expect=3).stdout


@pytest.mark.parametrize(
    ("entry", "body", "message"),
    [
        ("a: {predictors: Petal}", "", "line 4: In the analysis 'a': iris.csv has no column"),
        ("a: {alpha: 5}", "", "line 4: In the analysis 'a': alpha takes"),
        ("manova: {alpha: 0.1}", "", "cannot be named 'manova'"),
        ("words: {alpha: 0.1}", "", "cannot be named 'words'"),
        ("a: {alpha: 0.1}", "{{ compare(a, results, names='AB') }}", "one name for each"),
        ("a: {alpha: 0.1}", "{{ table('manova', of='b') }}", "which are results, a"),
    ],
)
def test_a_slip_is_named(desk, entry, body, message):
    assert message in desk.refusal(body, f"{IRIS}\nanalyses:\n  {entry}")
