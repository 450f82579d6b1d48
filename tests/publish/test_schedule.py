"""`schedule`: each entry is read back as its scheduler would read it."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import pytest
import yaml
from feeds import contents, read, rows, save

AWKWARD = """50% "up" it's $HOME ${{ x }} \\\\ \\% <é> &; #"""
PERIODS = ("hour", "day", "weekday", "week", "month")
URL = "https://reader:hunter2@data.invalid/feed.csv?token=sesame"


@pytest.fixture
def entry(cli, here):
    save(here / "my data.csv", rows(30, 0))

    def printed(system, *flags, source="my data.csv", expect=0):
        settings = "--target", "grade", "--title", AWKWARD, "--format", "json"
        return cli("schedule", source, "--for", system, *settings, *flags, expect=expect).output

    return printed


def test_the_cron_entry_runs_from_any_folder(entry, here, needs):
    text = entry("cron", "--require", "rows >= 10", "--out", "the site")
    assert list(contents(here)) == ["my data.csv"]
    *time, command = text.splitlines()[-1].split(" ", 5)
    assert time == ["0", "6", "*", "*", "*"]
    assert not re.search(r"(?<!\\)%|\\\\", command)  # What cron would cut at, or might shorten.
    subprocess.run([needs("sh"), "-c", command.replace("\\%", "%")], cwd="/", check=True)
    settings = read(here / "the site/manifest.json")["settings"]
    assert (settings["title"], settings["require"]) == (AWKWARD, ["rows >= 10"])


def test_the_cron_entry_finds_a_users_own_pandoc(entry, here, monkeypatch):
    (pandoc := here / "my tools/pandoc").parent.mkdir()
    pandoc.touch(0o755)
    monkeypatch.setenv("PATH", str(pandoc.parent))
    name, _, folders = shlex.split(entry("cron").splitlines()[-1])[5].partition("=")
    assert name == "PATH" and shutil.which("pandoc", path=folders) == str(pandoc)


def test_a_command_too_long_for_cron_goes_into_a_script(entry, here, needs):
    *_, advice, script, line = entry("cron", "--abstract", "é" * 450, "--out", "site").splitlines()
    assert len(line.encode()) < 1000 and "~/.reportgen-site.sh" in advice
    (here / ".reportgen-site.sh").write_text(script.removeprefix("# "), "utf-8")
    command = [needs("sh"), "-c", line.split(" ", 5)[-1]]
    subprocess.run(command, cwd="/", env={**os.environ, "HOME": str(here)}, check=True)
    settings = read(here / "site/manifest.json")["settings"]
    assert (settings["title"], settings["abstract"]) == (AWKWARD, "é" * 450)


def test_databases_and_tokens_in_an_entry(entry, here, monkeypatch):
    query = "--query", "select 1"
    assert f"sqlite:///{here}/plant.db" in entry("cron", *query, source="sqlite:///plant.db")
    text = entry("cron", *query, source="postgresql+psycopg://reader:hunter2@db.invalid/plant")
    assert "hunter2" not in text and '"$REPORTGEN_SOURCE"' in text
    assert "needs --query" in entry("cron", source="sqlite:///plant.db", expect=2)
    monkeypatch.setenv("REPORTGEN_TOKEN_DATA_INVALID", "sesame")
    text = entry("github", source="https://data.invalid/feed.csv")
    assert "secrets.REPORTGEN_TOKEN_DATA_INVALID" in text and "sesame" not in text


def test_cron_periods(entry):
    lines = (entry("cron", "--every", every, "--at", "7:05").splitlines()[-1] for every in PERIODS)
    assert [" ".join(line.split()[:5]) for line in lines] == [
        "5 * * * *",
        "5 7 * * *",
        "5 7 * * 1-5",
        "5 7 * * 1",
        "5 7 1 * *",
    ]


@pytest.mark.parametrize(
    ("every", "source"), [*((p, "my data.csv") for p in PERIODS), ("day", URL)]
)
def test_systemd_accepts_the_units(entry, here, needs, every, source):
    text = entry("systemd", "--every", every, source=source)
    _, *parts = re.split(r"(?m)^# ~/\.config/systemd/user/(.+)\n", text)
    for name, unit in zip(parts[::2], parts[1::2], strict=True):
        (here / name).write_text(unit, encoding="utf-8")
    command = [needs("systemd-analyze"), "verify", *(here / name for name in parts[::2])]
    done = subprocess.run(command, capture_output=True, text=True)
    assert (done.returncode, len(parts)) == (0, 4), done.stderr
    assert "reportgen" not in done.stderr
    words = shlex.split(re.search("ExecStart=(.*)", text)[1])
    assert AWKWARD.replace("%", "%%").replace("$", "$$") in words


@pytest.mark.parametrize("source", ["my data.csv", URL])
def test_actionlint_accepts_the_workflow(entry, needs, source):
    text = entry("github", "--every", "week", source=source)
    done = subprocess.run([needs("actionlint"), "-"], input=text.encode(), capture_output=True)
    assert done.returncode == 0, done.stdout


def test_the_workflow_has_paths_within_the_repository(entry, here):
    steps = yaml.safe_load(entry("github"))["jobs"]["refresh"]["steps"]
    command = next(step["run"] for step in steps if step.get("name") == "Refresh the report")
    words = shlex.split(command)
    assert words[:3] == ["reportgen", "refresh", "my data.csv"] and AWKWARD in words
    assert words[-2:] == ["--out", "output/my data"] and "${{" not in command
    assert "repository" in entry("github", "--out", here.parent, expect=2)


def windows_words(line):
    """Split as Microsoft's C runtime does."""
    for word in re.findall(r'"(?:\\.|[^"\\])*"|\S+', line):
        inner = word[1:-1] if word[0] == '"' else word
        yield re.sub(r'(\\*)\1\\"', r'\1"', inner)


@pytest.mark.parametrize("every", PERIODS)
def test_the_windows_task_is_xml_that_holds_the_arguments(entry, here, every):
    text = entry("windows", "--every", every)
    task = ElementTree.fromstring(re.search(r"(?s)@'\n(.*)\n'@", text)[1])
    assert text.isascii() and task.findtext(".//{*}Command") == sys.executable
    words = list(windows_words(task.findtext(".//{*}Arguments")))
    assert AWKWARD in words and str(here / "my data.csv") in words
    unit = {"hour": "Day", "day": "Day", "month": "Month"}.get(every, "Week")
    assert task.find(f".//{{*}}ScheduleBy{unit}") is not None
    assert (task.find(".//{*}Repetition") is not None) == (every == "hour")


@pytest.mark.parametrize("system", ["cron", "systemd", "github", "windows"])
def test_credentials_are_left_to_the_environment(entry, system):
    text = entry(system, source=URL)
    assert "hunter2" not in text and "sesame" not in text
    assert text.count("REPORTGEN_SOURCE") >= 2


def test_mistakes_are_found_before_they_are_scheduled(entry):
    assert "Did you mean 'my data.csv'" in entry("cron", source="my dta.csv", expect=2)
    assert "Did you mean 'mass'?" in entry("cron", "--exclude", "mas", expect=2)
    assert "no metric" in entry("cron", "--require", "speed > 1", expect=2)
    assert "--at" in entry("cron", "--at", "25:00", expect=2)
    assert "line break" in entry("cron", "--abstract", "a\nb", expect=2)
    further = f"{{b: {{test: '{URL}'}}}}"
    said = entry("cron", "--analyses", further, expect=2)
    assert "in a document" in said and "hunter2" not in said


def test_no_text_can_start_a_line_of_the_workflow(entry, here):
    assert "line break" in entry("github", "--subtitle", "a\u2028b", expect=2)
    (here / "a.md").write_text('---\ndata: my data.csv\nout: "x\\n      - run: echo"\n---\n')
    assert "line break" in entry("github", source="a.md", expect=2)
