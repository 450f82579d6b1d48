"""`refresh`: what it skips, what it publishes and what it keeps."""

import os
import re
import shutil
from datetime import UTC, datetime, timedelta
from itertools import count, pairwise

import pytest
from feeds import (
    assert_matches_manifest,
    contents,
    kept_page,
    project,
    read,
    rows,
    runs,
    save,
    text,
)
from matplotlib.backends.backend_agg import FigureCanvasAgg

from reportgen.figures.history import Measure, trends
from reportgen.refresh import status

PUBLISHED = ("report.html", "results.json", "model.json", "manifest.json")


@pytest.fixture
def refresh(cli, here):
    project(here)
    words = "refresh", "report.md", "--out", "out"
    return lambda *flags, expect=0: cli(*words, *flags, expect=expect)


def published(out):
    return {name: (out / name).read_bytes() for name in PUBLISHED}


def test_a_month_of_daily_runs(refresh, here, monkeypatch, start_plotting):
    out, data, days = here / "out", here / "data.csv", count(1)
    parts = [rows(300, 0)]

    def day(outcome, *flags, code=0, new_run=True):
        """Run once, and check the exit code, the status, the history and what is published."""
        today = f"2030-06-{next(days):02}T06:00:00Z"
        monkeypatch.setattr(status, "now", lambda: today)
        first = not out.exists()
        before, earlier = (None, []) if first else (published(out), runs(out))
        success = None if first else read(out / "status.json")["last_success"]
        said = refresh("--require", "loo_accuracy >= 0.8", *flags, expect=code).stderr
        now = read(out / "status.json")
        assert (now["outcome"], now["exit_code"], now["last_attempt"]) == (outcome, code, today)
        assert now["last_success"] == (success if code else today)
        assert (now["reason"][:40] in said) if code else now["reason"] is None
        assert len(runs(out)) == len(earlier) + new_run
        assert_matches_manifest(out)
        if outcome != "published":
            assert published(out) == before
            return said
        assert kept_page(runs(out)[-1]) == published(out)["report.html"]
        assert f"There are {sum(map(len, parts))} rows" in text(out / "report.html")
        return read(out / "results.json")["changes"]

    def grow(frame):
        parts.append(frame)
        save(data, *parts)

    save(data, *parts)
    assert day("published") is None
    assert "What changed" not in text(out / "report.html")
    for seed in 1, 2, 3:
        grow(rows(60, seed))
        changes = day("published")
        assert (changes["drift"], changes["rows"]["new"], changes["rows"]["gone"]) == (False, 60, 0)
        assert text(out / "report.html").index("What changed") < text(out / "report.html").index(
            "There are"
        )
        for _ in range(3):
            day("unchanged", new_run=False)

    grow(rows(90, 4, width=1.5))
    assert [shift["predictor"] for shift in day("published")["shifts"]["moved"]] == ["width"]
    day("unchanged", new_run=False)

    grow(rows(2, 5, "d"))
    assert "one or two rows: 'd'" in day("rejected", code=3)
    day("rejected", code=3, new_run=False)
    grow(rows(40, 6, "d"))
    assert day("published")["classes"]["added"] == ["d"]

    whole = data.read_bytes()
    data.write_bytes(whole[: whole.index(b",", len(whole) * 3 // 4)])
    assert "line" in day("failed", code=2)
    day("failed", code=2, new_run=False)
    data.write_bytes(b"".join(whole.splitlines(keepends=True)[:100]))
    assert "more than half" in day("rejected", code=3)
    data.write_bytes(whole)
    day("unchanged", new_run=False)

    grow(rows(600, 7, "a").assign(grade=["a", "b", "c"] * 200))
    assert "loo_accuracy is" in day("rejected", code=3)
    day("rejected", code=3, new_run=False)
    day("rejected", "--accept", code=3)
    parts.pop()
    grow(rows(60, 8))
    assert day("published")["rows"]["new"] == 60

    parts[:] = [part.drop(columns="depth") for part in parts]
    save(data, *parts)
    assert "lost a predictor: 'depth'" in day("rejected", code=3)
    assert day("published", "--accept")["predictors"]["removed"] == ["depth"]
    day("unchanged", new_run=False)
    start_plotting()
    day("published", "--force")
    assert next(days) == 31

    page = (out / "index.html").read_text(encoding="utf-8")
    assert page.count('<img src="data:image/svg+xml') == 2
    links = re.findall(r'<a href="([^"#]+)"', page)
    assert len(links) == len(runs(out)) and all((out / link).is_file() for link in links)
    assert text(out / "index.html").count("Stopped by a gate") == 5
    assert "lost a predictor" in text(out / "index.html")


def test_an_idle_run_goes_by_content_and_touches_only_the_status_and_the_history_page(
    refresh, here
):
    def stamps():
        files = (path for path in (here / "out").rglob("*") if path.is_file())
        return {
            path: path.stat().st_mtime_ns
            for path in files
            if path.name not in ("status.json", "index.html")
        }

    refresh()
    before, data = stamps(), here / "data.csv"
    os.utime(data, (0, 0))
    assert "Nothing has changed" in refresh().stdout
    assert stamps() == before
    data.write_text(data.read_text().replace(",a\n", ",b\n", 1))
    os.utime(data, (0, 0))
    refresh()
    assert len(runs(here / "out")) == 2


def test_the_document_its_includes_the_settings_and_the_version_all_count(
    refresh, here, monkeypatch
):
    document = here / "report.md"
    document.write_text(document.read_text() + '\n{% include "note.md" %}\n')
    (here / "note.md").write_text("First.")

    def rebuilds(*flags):
        return ["Nothing has changed" not in refresh(*flags).stdout for _ in range(2)]

    assert rebuilds() == [True, False]
    (here / "note.md").write_text("Second.")
    assert rebuilds() == [True, False]
    (here / "style.css").write_text("body { color: navy }")
    assert rebuilds() == [True, False]
    document.write_text(document.read_text() + "\nMore.\n")
    assert rebuilds() == [True, False]
    assert rebuilds("--keep", "9") == [False, False]
    assert rebuilds("--priors", "a=0.2,b=0.3,c=0.5") == [True, False]
    monkeypatch.setattr("reportgen.publish.inputs.__version__", "99")
    assert "Wrote" in refresh("--priors", "a=0.2,b=0.3,c=0.5").stdout


def test_another_style_or_bibliography_is_a_change_and_another_spelling_of_a_path_is_not(
    refresh, here
):
    def rebuilds(*flags):
        return "Nothing has changed" not in refresh("--format", "json", *flags).stdout

    for name in "a.bib", "b.bib":
        (here / name).write_text(f"@book{{a, author={{A, B}}, title={{{name}}}, year={{2000}}}}")
        assert rebuilds("--bibliography", name)
    assert not rebuilds("--bibliography", "out/../b.bib")
    assert rebuilds("--bibliography", "b.bib", "--csl", "ieee")


def test_a_lost_class_stops_a_run_until_it_is_accepted(refresh, here):
    refresh()
    save(here / "data.csv", rows(90, 1, "ab"))
    assert "lost a class: 'c'" in refresh(expect=3).stderr
    assert read(runs(here / "out")[-1] / "run.json")["outcome"] == "rejected"
    refresh("--accept")
    assert "One class has gone: c" in text(here / "out/report.html")
    save(here / "data.csv", rows(96, 1, "ab"))
    refresh()


def test_another_unit_stops_a_run_until_it_is_accepted(refresh, here):
    data = rows(90, 0)
    save(here / "data.csv", data.assign(mass=data["mass"].map("{} kg".format)))
    refresh("--format", "json")
    save(here / "data.csv", data.assign(mass=data["mass"].map("{} lb".format)))
    assert "'mass' is now in lb" in refresh("--format", "json", expect=2).stderr
    refresh("--format", "json", "--accept")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("days", [0, 0.03, 0.12, 0.6, 2, 5, 9, 40, 100, 400, 4000])
@pytest.mark.parametrize("columns", [1, 2])
def test_the_history_plot_has_readable_dates_over_any_span(days, columns):
    times = [datetime(2030, 6, 1, 6, tzinfo=UTC) + timedelta(days * part) for part in (0, 0.5, 1)]
    measures = [Measure("Accuracy", [1.0, None, 1.0], True)] * columns
    figure = trends(times, [True, False, True], measures, columns)
    renderer = FigureCanvasAgg(figure).get_renderer()
    labels = figure.axes[0].get_xticklabels()
    assert len({label.get_text() for label in labels}) == len(labels) >= 2
    boxes = [label.get_window_extent(renderer) for label in labels]
    assert all(left.x1 < right.x0 for left, right in pairwise(boxes))
    assert boxes[0].x0 >= 0 and boxes[-1].x1 <= figure.bbox.width


def test_keep_prunes_only_our_own_runs_and_never_the_published_one(refresh, here):
    out = here / "out"
    for _ in range(3):
        refresh("--force", "--format", "json")
    annotated, plain, current = runs(out)
    (annotated / "notes.txt").write_text("mine")
    copy = shutil.copytree(plain, out / "runs/00000 my copy")
    for bound in 1000, 2000:
        refresh("--format", "json", "--keep", "1", "--require", f"rows > {bound}", expect=3)
    assert runs(out)[:-1] == [copy, annotated, current]
    assert runs(out)[-1].name.startswith("00005")
    assert "Run 2" in text(out / "index.html") and plain.name not in (out / "index.html").read_text(
        "utf-8"
    )


@pytest.mark.parametrize("name", ["index.html", "status.json", "runs", "report.html"])
def test_the_users_files_in_the_folder_are_safe(refresh, here, name):
    (here / "out").mkdir()
    (here / "out" / name).write_text("mine")
    assert name in refresh(expect=2).stderr
    assert contents(here / "out")[name] == b"mine"


@pytest.mark.parametrize("name", ["report.html", "manifest.json", "index.html"])
def test_a_deleted_file_comes_back_without_a_new_run(
    refresh, here, name, monkeypatch, start_plotting
):
    if name == "index.html":
        start_plotting()
    monkeypatch.setattr(status, "now", lambda: "2030-06-01T06:00:00Z")
    refresh()
    before = (here / "out" / name).read_bytes()
    (here / "out" / name).unlink()
    refresh()
    assert (here / "out" / name).read_bytes() == before
    assert len(runs(here / "out")) == 1


def test_a_damaged_history_does_not_switch_the_default_gates_off(refresh, here):
    refresh()
    (runs(here / "out")[0] / "census.npz").write_bytes(b"PK\x03\x04")
    assert "--accept" in refresh("--force", expect=1).stderr
    refresh("--force", "--accept")


def test_a_broken_document_reaches_the_status(refresh, here):
    (here / "report.md").write_text("---\ndata: data.csv\ntarget: <b>grde</b>\n---\n")
    refresh(expect=2)
    assert "grde" in read(here / "out/status.json")["reason"]
    assert "<b>grde</b>" in text(here / "out/index.html")


def test_the_history_page_names_no_folder(refresh, here):
    (here / "data.csv").unlink()
    assert str(here) in refresh(expect=2).stderr
    assert "There is no file data.csv." in text(here / "out/index.html")


def test_a_document_without_data_can_be_refreshed(refresh, here, start_plotting):
    start_plotting()
    for words in "One.", "Two.":
        (here / "report.md").write_text(f"---\nformat: html\n---\n{words}\n")
        refresh()
        assert words in text(here / "out/report.html")
    assert "Nothing has changed" in refresh().stdout


def test_a_folder_that_gains_a_file_with_its_columns_in_another_order(cli, here):
    (here / "days").mkdir()
    save(here / "days/2.csv", rows(90, 0))
    words = "refresh", "days", "--target", "grade", "--format", "json"
    cli(*words, expect=0)
    save(here / "days/1.csv", rows(30, 1).iloc[:, ::-1])
    cli(*words, expect=0)
    changes = read(here / "output/days/results.json")["changes"]
    assert (changes["rows"]["new"], changes["rows"]["gone"]) == (30, 0)


def test_files_that_chunks_read_are_inputs_and_those_they_write_are_not(cli, here):
    document = project(here / "project")
    inputs = here / "lookup.csv", here / "project/helper.py", here / "far.txt"
    code = (
        "import helper, pandas\nprint(pandas.read_csv('../lookup.csv'), data.rows_used)\n"
        f"open({inputs[2].as_posix()!r}).close()\n"
        "open('log.txt', 'a').close()\nopen('log.txt').close()"
    )
    document.write_text(document.read_text() + f"\n```{{python}}\n{code}\n```\n")
    for path in inputs:
        path.write_text("1\n")
    words = "refresh", "project/report.md", "--out", "out", "--format", "json"
    cli(*words, expect=0)
    (here / "project/log.txt").write_text("Later.")
    assert "Nothing has changed" in cli(*words, expect=0).stdout
    for path in inputs:
        path.write_text("22\n")
        assert path.name in cli("verify", "out", "--run-code", expect=3).stdout
        assert "Nothing has changed" not in cli(*words, expect=0).stdout
    included = read(here / "out/manifest.json")["includes"]
    assert {name for name, checksum in included.items() if checksum} == {
        "../lookup.csv",
        "../project/helper.py",
        "../far.txt",
    }


def test_outputs_among_the_data_files_are_not_read_as_data(cli, here):
    save(here / "monday.csv", rows(60, 0))
    words = "refresh", "**/*.csv", "--target", "grade", "--out", "out", "--format", "cases"
    cli(*words, expect=0)
    assert "Nothing has changed" in cli(*words, expect=0).stdout
    save(here / "cases.csv", rows(30, 1))
    cli(*words, expect=0)
    assert read(here / "out/results.json")["data"]["rows_used"] == 90
