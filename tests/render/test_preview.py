"""`preview`, on a loopback port of its own, with a real browser."""

import os
import threading
import time
from contextlib import contextmanager
from http.client import HTTPConnection
from queue import Queue
from urllib.parse import urlsplit

import psutil
import pytest
from authoring import IRIS, Page
from playwright.sync_api import expect

from reportgen.preview import serve

expect.set_options(timeout=60_000)

PARAGRAPHS = "".join(f"Paragraph {n}.\n\n" for n in range(200))
COUNTED = "```{python}\nopen('runs.txt', 'a').write('x')\ndf = df.head(120)\n```\n"


@pytest.fixture
def previewing(desk, monkeypatch):
    @contextmanager
    def start(port=0):
        addresses, stop = Queue(), threading.Event()
        monkeypatch.setattr("webbrowser.open", addresses.put)
        arguments = str(desk.folder / "report.md"), {}
        thread = threading.Thread(target=serve, args=arguments, kwargs={"stop": stop, "port": port})
        thread.start()
        try:
            yield addresses.get(timeout=30)
        finally:
            stop.set()
            thread.join()

    return start


def get(address, path="/", **headers):
    connection = HTTPConnection(urlsplit(address).netloc)
    connection.request("GET", path, headers=headers)
    with connection.getresponse() as response:
        return response.status, response.read().decode()


def shown(address):
    return Page(get(address)[1])


def test_a_save_reaches_the_browser_and_keeps_its_place(desk, previewing, browser):
    desk.write(f"# Old\n{PARAGRAPHS}")
    with previewing() as address:
        tab = browser.new_page()
        tab.goto(address)
        expect(tab.locator("main p")).to_have_count(200)
        tab.evaluate("scrollTo(0, 2000)")

        desk.write(f"# New\n{PARAGRAPHS}The end.")
        expect(tab.locator("main p").last).to_have_text("The end.")
        expect(tab.locator(".sidebar li")).to_have_text("1 New")
        assert tab.evaluate("scrollY") == 2000

        desk.write(f"# New\n{{{{ <b>oops }}}}\n{PARAGRAPHS}")
        expect(tab.get_by_role("alert")).to_contain_text("report.md, line 2: unexpected '<'")

        desk.write(f"# New\n{PARAGRAPHS}")
        expect(tab.get_by_role("alert")).to_have_count(0)
        expect(tab.locator("main p")).to_have_count(200)

        desk.put("custom.css", "h1 { color: rgb(1, 2, 3) }")
        expect(tab.locator("h1")).to_have_css("color", "rgb(1, 2, 3)")
        tab.wait_for_function("scrollY === 2000")
        tab.close()


def test_changed_data_is_never_served_stale(desk, previewing):
    desk.write("{{ descriptives.means[0][0] | fixed(3) }}", IRIS)
    data = desk.folder / "iris.csv"
    with previewing() as address:
        assert shown(address).texts("p") == ["5.006"]
        before = data.stat()
        data.write_bytes(data.read_bytes().replace(b"5.1,", b"9.1,", 1))
        os.utime(data, ns=(before.st_atime_ns, before.st_mtime_ns))
        assert shown(address).texts("p") == ["5.086"]


def test_chunks_run_again_only_when_they_could_show_something_else(desk, previewing):
    rows, runs = "{{ data.rows_used }}\n", desk.folder / "runs.txt"
    desk.write(COUNTED + rows, IRIS)
    with previewing() as address:
        assert "120" in shown(address).texts("p")
        desk.write(f"More words.\n{COUNTED}{rows}", IRIS + "\nauthor: Your name")
        assert shown(address).texts("p")[:3] == ["Your name", "More words.", "120"]
        assert runs.read_text() == "x"
        desk.write(rows + COUNTED, IRIS)
        assert "150" in shown(address).texts("p")
        desk.write(COUNTED.replace("120", "130") + rows, IRIS)
        assert "130" in shown(address).texts("p")
        desk.write(rows, IRIS)
        assert shown(address).texts("p") == ["150"]


def test_a_document_caught_empty_in_mid_save_costs_neither_the_page_nor_the_chunks(
    desk, previewing
):
    desk.write(f"Words.\n{COUNTED}", IRIS)
    with previewing() as address:
        assert "Words." in shown(address).texts("p")
        (desk.folder / "report.md").write_text("")
        assert {"Words.", "report.md is empty."} <= set(shown(address).texts("p"))
        desk.write(f"More words.\n{COUNTED}", IRIS)
        assert "More words." in shown(address).texts("p")
    assert (desk.folder / "runs.txt").read_text() == "x"


def test_a_file_that_a_chunk_reads_is_followed(desk, previewing, browser):
    desk.put("extra/word.txt", "one")
    desk.write("```{python}\n#| echo: false\nprint(open('extra/word.txt').read())\n```")
    with previewing() as address:
        tab = browser.new_page()
        tab.goto(address)
        desk.put("extra/word.txt", "two")
        expect(tab.locator("pre")).to_have_text("two")
        tab.close()


def test_a_file_that_a_chunk_reads_is_never_served_stale(desk, previewing):
    """Python sees the first being opened. A library opens the second unobserved."""
    readings = "open('word.md').read(), pyarrow.OSFile('word.txt').read().decode()"
    desk.put("word.md", "one")
    desk.put("word.txt", "one")
    desk.write(f"```{{python}}\n#| echo: false\nimport pyarrow\nprint({readings})\n```")
    with previewing() as address:
        assert shown(address).texts("pre") == ["one one"]
        for name, expected in ("word.md", "two one"), ("word.txt", "two two"):
            desk.put(name, "two")
            assert shown(address).texts("pre") == [expected]


def test_only_the_page_is_served_and_only_to_this_machine(desk, previewing):
    desk.write("text")
    with previewing() as address:
        assert urlsplit(address).hostname == "127.0.0.1"
        assert shown(address).texts("p") == ["text"]
        assert get(address, "/iris.csv")[0] == 404
        assert get(address, Host="example.org")[0] == 403
        port = urlsplit(address).port
        taken = desk.cli("preview", desk.folder / "report.md", "--port", port, expect=2)
        assert f"Cannot use port {port}" in taken.stderr
    with previewing(port) as again:  # The port is free again at once.
        assert again == address and get(again, "/iris.csv")[0] == 404


def said(text):
    return f"document.body.innerText.includes({text!r})"


def test_the_heading_stays_put_and_folds_stay_open(desk, previewing, tab):
    def save(mark, above="", front="", expected="true"):
        body = "".join(f"{{% include 'sections/{name}.md' %}}\n" for name in ("manova", "anova"))
        desk.write(f"{above}\n{body}\n# Mine\n{mark}\n\n{PARAGRAPHS}", f"{IRIS}\n{front}")
        tab.wait_for(f"{said(mark)} && {expected}")

    top = "document.getElementById('mine').getBoundingClientRect().top"
    opened = "[...document.querySelectorAll('main details')].map((fold) => fold.open)"
    desk.write("Empty.", IRIS)
    with previewing() as address:
        tab.goto(address)
        save("First.")
        tab.evaluate("document.querySelector('main summary').click()")
        folds = tab.evaluate(opened)
        assert folds[0] and not folds[-1]
        tab.evaluate(f"scrollBy({{top: {top} - 200, behavior: 'instant'}})")
        figure, stays = "{{ figure('scores') }}", f"Math.abs({top} - 200) < 2"
        for mark, above, front in [
            ("A figure.", figure, ""),
            ("No code.", figure, "code: hide"),
            ("Stepwise.", "", "stepwise: true"),
        ]:
            save(mark, above, front)
            assert tab.evaluate(top) == pytest.approx(200, abs=2), mark
        desk.put("custom.css", "main p { margin-bottom: 3em } h1 { color: rgb(1, 2, 3) }")
        red = "getComputedStyle(document.querySelector('h1')).color === 'rgb(1, 2, 3)'"
        save("A new style.", figure, "", f"{red} && {stays}")
        assert tab.evaluate(opened) == folds


@pytest.mark.parametrize("tab", ["chromium-laptop", "firefox-laptop"], indirect=True)
def test_a_save_ends_an_endless_chunk_and_warnings_can_be_closed(desk, previewing, tab):
    desk.write("```{python}\nopen('began.txt', 'w')\nwhile True:\n    pass\n```")
    warns = "```{python}\n#| echo: false\nimport warnings\nwarnings.warn('%s')\n```\n"
    with previewing() as address:
        tab.goto(address)
        tab.wait_for(said("Building…"))
        until((desk.folder / "began.txt").exists)
        desk.write(warns % "Careful" + "Mended.")
        tab.wait_for(f"{said('Mended.')} && {said('Careful')} && !{said('Building…')}")
        tab.evaluate("document.querySelector('#preview button').click()")
        desk.write(warns % "Careful" + "Again.")
        tab.wait_for(said("Again."))
        assert not tab.evaluate(said("Careful"))
        desk.write(warns % "Another")
        tab.wait_for(said("Another"))


def until(is_so):
    for _ in range(1200):
        if is_so():
            return
        time.sleep(0.05)
    pytest.fail("It never came about.")


def test_a_save_during_a_build_is_no_error_and_stopping_ends_a_chunk(desk, previewing, capsys):
    waits = "```{python}\nimport os, pathlib\npathlib.Path('pid').write_text(str(os.getpid()))\n"
    waits += "while not os.path.exists('%s'): pass\n```\n"
    desk.write(waits % "go" + "One.")
    pid = desk.folder / "pid"
    with previewing() as address:
        until(pid.exists)
        desk.write(waits % "go" + "Two.")
        desk.put("go", "")
        assert "Two." in shown(address).texts("p")
        pid.unlink()
        desk.write(waits % "never")
        until(lambda: pid.exists() and pid.read_text())
    assert not psutil.pid_exists(int(pid.read_text()))
    assert "changed while" not in capsys.readouterr().err


@pytest.mark.parametrize("name", ["new.txt", "far/off/new.txt"])
def test_creating_a_missing_file_clears_the_error(desk, previewing, browser, name):
    desk.write(
        f"```{{python}}\nopen('runs.txt', 'a').write('x')\nprint(open({name!r}).read())\n```"
    )
    with previewing() as address:
        tab = browser.new_page()
        tab.goto(address)
        expect(tab.get_by_role("alert")).to_contain_text("FileNotFoundError")
        desk.put(name, "found")
        expect(tab.locator("pre.output")).to_have_text("found")
        expect(tab.get_by_role("alert")).to_have_count(0)
        tab.close()


@pytest.mark.parametrize("after", ["", "{% if 1 %}{% endif %}", "{% endfor %}"])
def test_an_unclosed_block_is_reported_where_it_opens(desk, after):
    start = "{% for x in [1] %}" if "endfor" in after else "Words."
    said = desk.refusal(f"{start}\n{{% if true %}}\n{PARAGRAPHS}{after}")
    assert "line 2: this block is never closed: add {% endif %}." in said
