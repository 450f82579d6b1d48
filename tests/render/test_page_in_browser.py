"""The stock report in a real browser."""

import pandas as pd
import pytest
from browsers import TEXT_SIZES, violations
from playwright.sync_api import expect

import reportgen

DESKTOP, PHONE = {"width": 1280, "height": 800}, {"width": 360, "height": 740}


@pytest.fixture(scope="module")
def report(datasets, tmp_path_factory):
    frame = pd.read_csv(datasets / "iris.csv").rename(columns={"Petal.Width": "petal_width_" * 8})
    frame = frame.replace({"setosa": "S" * 70, "virginica": "שלום 日本語 <b>"})
    out = tmp_path_factory.mktemp("page")
    return reportgen.build(frame, format="html", out=out).folder / "report.html"


@pytest.fixture(scope="module", params=[DESKTOP, PHONE], ids=["desktop", "phone"])
def tab(request, browser, report):
    """Fails if the page logs an error or asks for anything but itself."""
    page, faults = browser.new_page(viewport=request.param), []
    page.on("pageerror", faults.append)
    page.on("console", faults.append)
    page.on("request", lambda r: r.url.startswith(("data:", report.as_uri())) or faults.append(r))
    page.goto(report.as_uri())
    yield page
    page.close()
    assert faults == []


def test_the_page_never_scrolls_sideways(tab):
    overflow = "document.documentElement.scrollWidth - innerWidth"
    tab.evaluate("document.querySelectorAll('.source').forEach(code => code.open = true)")
    assert tab.evaluate(overflow) <= 0
    tab.evaluate("document.querySelectorAll('.source').forEach(code => code.open = false)")


def test_every_link_leads_somewhere_and_every_picture_loads(tab):
    dead = """[...document.querySelectorAll('a[href^="#"]')]
        .map(a => decodeURIComponent(a.hash.slice(1))).filter(id => !document.getElementById(id))"""
    assert tab.evaluate(dead) == []
    assert tab.evaluate("document.images.length") > 15
    assert tab.evaluate("[...document.images].every(image => image.naturalWidth && image.alt)")


def test_code_is_folded_until_it_is_asked_for(tab):
    code = tab.locator("#tbl-box_m + .source")
    expect(code.locator("pre")).to_be_hidden()
    code.locator("summary").click()
    expect(code.locator("pre")).to_contain_text("def box_m(", use_inner_text=True)
    code.locator("summary").click()
    expect(code.locator("pre")).to_be_hidden()


def test_the_contents_lead_to_a_section_and_mark_it(tab):
    link, is_phone = tab.locator('.sidebar a[href="#sec-box_m"]'), tab.viewport_size == PHONE
    if is_phone:
        expect(link).to_be_hidden()
        tab.locator(".sidebar summary").click()
    link.click()
    expect(link).to_have_attribute("aria-current", "location")
    expect(link).to_be_visible(visible=not is_phone)
    covered = tab.locator(".sidebar").bounding_box()["height"] if is_phone else 0
    assert covered <= tab.locator("#sec-box_m").bounding_box()["y"] < 100


@pytest.mark.parametrize("theme", ["dark", "light"])
def test_axe_finds_nothing_in_either_theme(tab, theme):
    tab.emulate_media(color_scheme=theme)
    paper = tab.evaluate("getComputedStyle(document.documentElement).backgroundColor")
    assert (paper == "rgb(255, 255, 255)") == (theme == "light")
    tab.locator(".source").first.evaluate("code => code.open = true")
    assert violations(tab) == []


def test_without_scripts_all_is_there_and_no_button_is_dead(browser, report):
    with browser.new_page(
        viewport={"width": 390, "height": 800}, java_script_enabled=False
    ) as page:
        page.goto(report.as_uri())
        expect(page.locator("button, .more")).to_have_count(0)
        expect(
            page.locator("figure:not(:has(img, table)), figure :is(img, table):not(:visible)")
        ).to_have_count(0)
        assert page.locator(".tools").first.bounding_box()["height"] == 0
        assert min(page.evaluate(TEXT_SIZES)) >= 9


def test_the_page_is_small_and_names_no_folder(report):
    assert report.stat().st_size < 2_000_000
    assert str(report.parent.parent) not in report.read_text("utf-8")
