"""Working with the page: points, lists of cases, saving, and finding one's way."""

import base64
import csv
import io
import json
import re
import zlib

import numpy as np
import pandas as pd
import pytest
from browsers import TEXT_SIZES, violations
from PIL import Image

import reportgen

FORMULA = '=1+1, "é" <b>'
DOCUMENT = """---
data: iris.csv
target: Species
---

## Plots

{{ figure("scores") }}

{{ figure("biplot") }}

{{ figure("covariances") }}

## Tables

{{ table("misclassified") }}

{{ table("centroids") }}

| Name | Value |
| --- | --- |
| 1,000 | −1,234.5 |
| =a | 3.165 × 10¹⁷ |
| c | 12.5% |
| d | — |

: Typed. {#tbl-typed}

## End
"""
# From the picture itself: the virginica that lies farthest out, which by MASS is row 119.
OUTERMOST = """(() => {
    const image = document.querySelector("%s img");
    image.scrollIntoView({block: "center"});
    const source = atob(image.currentSrc.split(",")[1]);
    const svg = new DOMParser().parseFromString(source, "image/svg+xml");
    const {width, height} = svg.rootElement.viewBox.baseVal;
    const paths = [...svg.querySelectorAll("g[fill='#882255'] > path")]
        .map(it => it.getAttribute("d"));
    const places = [...paths.join("").matchAll(/M([\\d.]+) ([\\d.]+)/g)]
        .map(it => [it[1] / width, it[2] / height]);
    const [x, y] = places.sort((a, b) => Math.abs(b[0] - 0.5) - Math.abs(a[0] - 0.5))[0];
    const frame = image.closest(".picture");
    frame.scrollLeft = x * image.width - frame.clientWidth / 2;
    const box = image.getBoundingClientRect();
    return [box.left + x * box.width, box.top + y * box.height];
})()"""
CATCH_DOWNLOADS = """HTMLAnchorElement.prototype.click = async function () {
    const reader = new FileReader();
    reader.onload = () => (window.saved = [this.download, reader.result]);
    reader.readAsDataURL(await (await fetch(this.href)).blob());
}; window.saved = null"""


@pytest.fixture(scope="module")
def report(datasets, tmp_path_factory):
    folder = tmp_path_factory.mktemp("tools")
    iris = pd.read_csv(datasets / "iris.csv").replace(
        {"virginica": "virginica " + FORMULA, "setosa": FORMULA}
    )
    iris.to_csv(folder / "iris.csv", index=False)
    (folder / "report.md").write_text(DOCUMENT, encoding="utf-8")
    return (
        reportgen.build(folder / "report.md", format="html", out=folder / "out").folder
        / "report.html"
    )


@pytest.fixture
def page(tab, report):
    tab.goto(report.as_uri())
    tab.wait_for(
        "document.querySelector('.cases a') && document.querySelector('#tbl-typed button')"
    )
    return tab


def found(selector):
    return f"document.querySelector({json.dumps(selector)})"


def box(page, selector):
    return page.evaluate(f"{found(selector)}.getBoundingClientRect().toJSON()")


def click(page, selector, scroll=True):
    if scroll:
        page.evaluate(f"{found(selector)}.scrollIntoView({{block: 'center'}})")
    at = box(page, selector)
    page.click(at["x"] + at["width"] / 2, at["y"] + at["height"] / 2)


def tip(page):
    page.wait_for(found(".tip"))
    return page.evaluate(found(".tip") + ".innerText")


def wait_until_seen(page, selector):
    page.wait_for(f"""(it => it && it.top > 40 && it.bottom < innerHeight
        && it.left >= 0 && it.right <= innerWidth)(
        {found(selector)}?.getBoundingClientRect())""")


def saved(page, button):
    page.evaluate(CATCH_DOWNLOADS)
    click(page, button)
    page.wait_for("window.saved")
    name, url = page.evaluate("window.saved")
    return name, base64.b64decode(url.rpartition(",")[2])


def packed(html, attribute):
    found = re.findall(rf'data-{attribute}="[^",]*,([^"]*)"', html)
    return [json.loads(zlib.decompress(base64.b64decode(each))) for each in found]


def test_a_point_tells_its_row_also_when_enlarged(page):
    name = f"virginica {FORMULA}"
    told = f"Row 119\nClass: {name}\nPredicted in cross-validation: {name}"
    page.hover(*page.evaluate(OUTERMOST % "#fig-scores"))
    assert tip(page).strip() == told
    page.hover(5, 300)
    page.wait_for("!" + found(".tip"))

    usual = box(page, "#fig-scores img")["width"]
    click(page, "#fig-scores [aria-label^=Enlarge]")
    page.wait_for(f"{found('dialog img')}?.getBoundingClientRect().width > {1.3 * usual}")
    page.click(*page.evaluate(OUTERMOST % "dialog"))
    page.wait_for(found("dialog .tip.pinned"))
    assert tip(page).strip() == told
    page.press("Escape")
    page.wait_for("!" + found("dialog, .tip"))


def test_a_listed_case_leads_to_its_point_and_back(page):
    """MASS misclassifies row 71, a versicolor, as virginica."""
    click(page, "[data-row='71'] a")
    wait_until_seen(page, "#fig-scores .ring")
    assert re.match(r"Row 71 · Table\s1\nClass: versicolor\n.*: virginica", tip(page))
    page.wait_for(found("#fig-biplot .ring"))
    wait_until_seen(page, ".tip")
    click(page, ".tip a", scroll=False)
    wait_until_seen(page, "tr.chosen[data-row='71']")
    page.wait_for("document.activeElement.textContent == '71'")
    page.evaluate("history.back()")
    wait_until_seen(page, "#fig-scores .ring")


def test_tables_and_figures_are_copied_and_saved(page):
    name, content = saved(page, "#tbl-centroids [aria-label^=Save]")
    frame = pd.read_csv(io.BytesIO(content), index_col=0)
    assert (name, content[:3]) == ("centroids.csv", b"\xef\xbb\xbf")
    assert list(frame.index) == [f"'{FORMULA}", "versicolor", f"virginica {FORMULA}"]
    ld1 = frame.filter(like="LD1").iloc[:, 0]
    assert list(ld1 * np.sign(ld1.iloc[0])) == pytest.approx(
        [7.607600, -1.825049, -5.782550]
    )  # MASS

    click(page, "#tbl-typed [aria-label^=Copy]")
    page.wait_for(found("#tbl-typed output") + ".value == 'Copied'")
    page.evaluate("document.body.appendChild(document.createElement('textarea')).focus()")
    page.press("Control", "v")
    page.wait_for(found("textarea") + ".value")
    pasted = page.evaluate(found("textarea") + ".value").splitlines()
    assert list(csv.reader(pasted, delimiter="\t")) == [
        ["Name", "Value"], ["1,000", "-1234.5"], ["'=a", "3.165e17"], ["c", "0.125"], ["d", ""],
    ]  # fmt: skip

    name, content = saved(page, "#fig-scores [aria-label^='Save SVG']")
    assert name == "scores.svg" and b'width="468pt"' in content
    name, content = saved(page, "#fig-scores [aria-label^='Save PNG']")
    image = Image.open(io.BytesIO(content))
    assert (name, image.width) == ("scores.png", 6.5 * 300)
    assert image.convert("L").getextrema() == (0, 255)


def test_one_can_skip_the_contents_use_them_and_go_back(page):
    page.press("Tab")
    assert box(page, ".skip:focus")["top"] >= 0
    page.press("Enter")
    page.press("Tab")
    assert page.evaluate("Boolean(document.activeElement.closest('main'))")

    page.evaluate("scrollTo(0, 600)")
    before = box(page, "#fig-biplot")["top"]
    if page.width < 1000:
        click(page, ".sidebar summary", scroll=False)
        assert box(page, "#fig-biplot")["top"] == before
    click(page, ".sidebar li:last-child a", scroll=False)
    page.wait_for("scrollY > 900")
    page.evaluate("history.back()")
    page.wait_for(f"Math.abs({found('#fig-biplot')}.getBoundingClientRect().top - {before}) < 2")


def test_figures_are_legible_and_axe_finds_nothing_in_either_theme(page):
    assert min(page.evaluate(TEXT_SIZES)) >= 9
    assert box(page, "#fig-scores img")["right"] < page.width
    assert page.evaluate("document.documentElement.scrollWidth") <= page.width
    click(page, "[data-row='71'] a")
    assert tip(page)
    assert violations(page) == []
    # Firefox cannot be told to prefer dark, so the theme's condition is lifted.
    page.evaluate("""[...document.styleSheets[0].cssRules]
        .find(rule => rule.conditionText?.includes("dark")).media.mediaText = "screen" """)
    assert violations(page) == []
    click(page, "#fig-biplot [aria-label^=Enlarge]")
    page.wait_for(found("dialog[open]"))
    assert violations(page) == []


def test_a_tap_tells_the_row_and_a_file_is_really_saved(browser, report):
    with browser.new_page(
        viewport={"width": 390, "height": 800}, has_touch=True, is_mobile=True
    ) as page:
        page.goto(report.as_uri())
        x, y = page.evaluate(OUTERMOST % "#fig-scores")
        page.touchscreen.tap(x + 3, y)
        assert page.locator(".tip").inner_text().startswith("Row 119")
        with page.expect_download() as download:
            page.get_by_label("Save CSV: Table 1").tap()
        assert sorted(pd.read_csv(download.value.path()).Row) == [71, 84, 134]


def test_the_page_has_statistics_whole_but_only_the_rows_that_it_draws_or_lists(desk):
    random = np.random.default_rng(0)
    frame = (
        pd.DataFrame(random.normal(size=(4000, 45))).add_prefix("x").assign(kind=["a", "b"] * 2000)
    )
    frame.loc[:9, "x0"] = None
    frame.to_csv(desk.folder / "noise.csv", index=False)
    body = """
        {{ figure("scores") }}

        {{ table("misclassified") }}

        {{ table("raw_coefficients") }}

        ```{python}
        import pandas as pd
        pd.DataFrame({"secret": range(100)})
        ```
    """
    page = desk.page(body, "data: noise.csv\ntarget: kind")
    cases, coefficients, own = packed(page.html, "cells")
    assert "of 46 rows" in page.text
    assert (len(cases), len(own)) == (1 + 15, 1 + 10)
    assert {row[0] for row in coefficients} >= set(frame.columns[:45])
    for spots in packed(page.html, "spots")[:2]:
        assert len(set(spots["row"])) == 3000 and min(spots["row"]) > 10
        assert [spots["classes"][k] for k in spots["actual"]] == list(
            frame.kind[np.subtract(spots["row"], 1)]
        )


@pytest.mark.parametrize(
    ("name", "css", "is_dark"),
    [
        ("custom.css", "h2 { font-size: 2em; }", True),
        ("custom.css", "h2 { color: navy; }", False),
        ("style.css", "body { margin: 2em; }", False),
        ("dark.css", "", False),
    ],
)
def test_an_authors_colours_keep_their_white_page_and_the_tools(desk, name, css, is_dark):
    desk.put(name, css)
    html = desk.page("Text.").html
    assert ("prefers-color-scheme" in html, ".enlarged {" in html) == (is_dark, True)
