"""What index.html, status.json and a run's own files say, and what they keep to themselves."""

import errno
import json
from itertools import count
from pathlib import Path

import pytest
from feeds import contents, project, read, rows, runs, save, text

from reportgen.refresh import status
from reportgen.refresh.reasons import of_failure


@pytest.fixture
def refresh(cli, here, monkeypatch):
    """Each call is a day later, from 1 June."""
    project(here)
    days = count(1)

    def run(*flags, expect=0):
        today = f"2030-06-{next(days):02}T06:00:00Z"
        monkeypatch.setattr(status, "now", lambda: today)
        return cli("refresh", "report.md", "--out", "out", *flags, expect=expect)

    return run


def test_each_outage_is_listed_and_the_warning_ends_with_it(refresh, here):
    data, page = here / "data.csv", here / "out/index.html"
    refresh("--title", "Grades")
    for _ in range(2):
        data.rename(here / "away")
        refresh(expect=2)
        refresh(expect=2)
        assert "The last check failed" in text(page)
        (here / "away").rename(data)
        refresh("--title", "Grades")
        assert "The last check failed" not in text(page)
    refresh("--title", "Grades")
    assert "History of Grades" in text(page) and "last check was on 2030-06-08 06:00" in text(page)
    assert text(page).count("There is no file data.csv. Back to normal on") == 2


def test_a_dead_feed_fails_its_gate_even_if_it_is_exported_anew(refresh, here):
    gate = "--require", "days_unchanged < 2"
    refresh(*gate)
    refresh(*gate)
    assert "days_unchanged is 2" in refresh(*gate, expect=3).stderr
    save(here / "data.csv", rows(90, 0)[::-1])
    refresh(*gate, expect=3)
    now = read(here / "out/status.json")
    assert (now["outcome"], now["last_success"][:10]) == ("stale", "2030-06-02")
    assert (now["data_changed"][:10], now["metrics"]["days_unchanged"]) == ("2030-06-01", 3)
    assert now["metrics"]["rows"] == 90 and now["duration_seconds"] is not None
    save(here / "data.csv", rows(93, 0))
    refresh(*gate)
    assert "The data is too old" not in text(here / "out/index.html")


def test_a_kept_page_says_which_run_it_is_and_still_verifies(refresh, cli, here):
    refresh()
    cli("verify", runs(here / "out")[0], expect=0)
    save(here / "data.csv", rows(90, 1, "ab"))
    refresh(expect=3)
    old, stopped = (run / "report.html" for run in runs(here / "out"))
    assert "Run 1, of 2030-06-01 06:00 UTC. This is a kept copy" in text(old)
    assert "Run 2, of 2030-06-02 06:00 UTC, was not published" in text(stopped)
    assert 'href="../../index.html"' in stopped.read_text("utf-8")
    assert "Run 1" not in text(here / "out/report.html")


def test_names_keep_their_slashes(refresh, here, start_plotting):
    start_plotting()
    frame = rows(90, 0).rename(columns={"mass": "Mass / g", "width": "Bill length / mm"})
    save(here / "data.csv", frame)
    refresh()
    save(here / "data.csv", frame[["depth", "grade"]])
    refresh(expect=3)
    assert "'Mass / g', 'Bill length / mm'" in text(here / "out/index.html")


def logs(out):
    paths = out / "index.html", out / "status.json", *out.glob("runs/*/run.json")
    return " ".join(text(path) for path in paths)


@pytest.mark.parametrize(
    "line",
    [
        "1,2,3,a,Surname",
        "1,Surname",
        "1,2,Surname,a",
        '1,2,3,"Surname',
        "1,2,3,Surname",
        "1,2,O'Surname. Jr,a",
    ],
)
def test_cells_stay_on_the_terminal(refresh, here, line):
    refresh()
    lines = (here / "data.csv").read_text().splitlines()
    (here / "data.csv").write_text("\n".join([*lines[:50], line, *lines[50:], ""]))
    said = refresh(expect=None)
    assert said.exit_code in (2, 3) and "Surname" not in logs(here / "out")
    assert "Surname" in said.stderr or "quote" in said.stderr
    assert str(here) not in logs(here / "out")


@pytest.mark.parametrize(
    ("message", "public"),
    [
        ("There is no file /home/ann o'hara/my data/a.csv. Try b.", "There is no file a.csv."),
        (r"Permission denied: C:\Users\Ann Lee\out\a.pdf", "Permission denied: a.pdf"),
        ("Cannot write to '/srv/x'.", "Cannot write to […]."),
        ("r.md, line 9: ValueError: bad Ann", "r.md, line 9: ValueError."),
        ("r.md, line 9: Exception: Ann", "r.md, line 9: Exception."),
        ("r.ipynb, cell 2, line 1: ArrowInvalid: Ann", "r.ipynb, cell 2, line 1: ArrowInvalid."),
        ("The folder /srv/in is empty. Try '/srv/in/*/*.csv'.", "The folder in is empty."),
        ("Column 'w' has -71.5 in row 3, and more.", "Column 'w' has […] in row 3, and more."),
        ("b.csv lacks 'Mass / g' and 'Ann'.", "b.csv lacks 'Mass / g' and […]."),
        ("https://example.org/a/b.csv gave 503.", "https://example.org/a/b.csv gave 503."),
    ],
)
def test_what_is_left_of_a_message(message, public):
    assert of_failure(message, ["Mass / g"]) == public == of_failure(public, ["Mass / g"])


def test_a_bug_in_recording_a_failure_is_not_hidden(refresh, here, monkeypatch):
    (here / "data.csv").unlink()
    monkeypatch.setattr("reportgen.refresh.trends.measures", lambda runs: 1 / 0)
    with pytest.raises(ZeroDivisionError) as bug:
        refresh()
    assert "There is no file" in str(bug.value.__context__)
    assert read(here / "out/status.json")["exit_code"] == 2


def test_whole_messages_are_cleared_from_an_existing_history(refresh, here):
    refresh()
    refresh("--sep", ";", expect=2)
    record = runs(here / "out")[-1] / "run.json"
    old = {"reasons": ["Line 9 of /srv/ann/data.csv has 5 cells: '1,2,3,a,Surname'. Mend it."]}
    record.write_text(json.dumps(read(record) | old))
    refresh()
    assert "Line 9 of data.csv has 5 cells" in text(here / "out/index.html")
    assert "Surname" not in logs(here / "out") and "/srv" not in logs(here / "out")


def test_keep_frees_a_full_disk_and_keeps_the_records(refresh, here, monkeypatch):
    out = here / "out"
    for n in 90, 93, 96, 99:
        save(here / "data.csv", rows(n, 0))
        refresh()
    full, write, mkdir = sum(map(len, contents(out).values())), Path.write_bytes, Path.mkdir

    def unless_full(action):
        def call(path, *arguments, **options):
            if not path.is_dir() and sum(map(len, contents(out).values())) >= full:
                raise OSError(errno.ENOSPC, "No space left on device")
            return action(path, *arguments, **options)

        return call

    monkeypatch.setattr(Path, "write_bytes", unless_full(write))
    monkeypatch.setattr(Path, "mkdir", unless_full(mkdir))
    save(here / "data.csv", rows(102, 0))
    refresh(expect=1)
    refresh("--keep", "1")
    assert [run.name[:5] for run in runs(out)] == ["00005"]
    assert "Run 1 2030-06-01 06:00 Published 90" in text(out / "index.html")
