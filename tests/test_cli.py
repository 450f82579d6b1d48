"""The command line, the package's front door, and the reference that describes them."""

import csv
import io
import os
import re
import subprocess
import sys
from dataclasses import fields
from pathlib import Path

import pandas as pd
import pytest

import reportgen
from reportgen.cli import cli as commands
from reportgen.parsers import FORMATS
from reportgen.publish.metrics import METRICS
from reportgen.settings import Settings, flag

DOCS = Path(__file__).parents[1] / "docs"
HEAVY = {"numpy", "pandas", "pyarrow", "scipy", "matplotlib", "jinja2", "markdown_it"}


def imports_of(*words):
    command = [sys.executable, "-X", "importtime", "-m", "reportgen", *map(str, words)]
    done = subprocess.run(command, capture_output=True, text=True)
    return done.returncode, set(re.findall(r"\| +(\w+)", done.stderr))


@pytest.mark.parametrize(("words", "code"), [("build --help", 0), ("build x --targte y", 2)])
def test_help_and_slips_need_no_heavy_import(words, code):
    returned, imported = imports_of(*words.split())
    assert returned == code and "click" in imported and not imported & HEAVY


def test_an_idle_refresh_needs_no_heavy_import(cli, datasets, here):
    words = "refresh", datasets / "iris.csv", "--format", "json"
    cli(*words, expect=0)
    returned, imported = imports_of(*words)
    assert returned == 0 and "filelock" in imported and not imported & HEAVY


def test_help_lists_every_setting_under_a_heading(cli):
    text = cli("refresh", "--help", expect=0).stdout
    assert all(f"  {flag(item.name)} " in text for item in fields(Settings))
    assert text.index("Analysis:") < text.index("--priors") < text.index("Output:")


@pytest.mark.parametrize(
    ("words", "said"),
    [
        ("build iris.csv --targte Species", "--target"),
        ("build iris.csv --alpha 5", "between 0 and 1"),
        ("build iris.csv --format htlm", "'html'"),
        ("build irs.csv", "Did you mean 'iris.csv'"),
        ("build iris.csv --out iris.csv", "takes a folder"),
        ("demo pengiuns", "Did you mean 'penguins'"),
        ("predict iris.csv iris.csv", "not a model"),
    ],
)
def test_a_slip_exits_2_and_says_what_to_type(cli, datasets, here, words, said):
    (here / "iris.csv").write_bytes((datasets / "iris.csv").read_bytes())
    result = cli(*words.split(), expect=2)
    assert said in result.stderr and not result.stdout
    assert list(here.iterdir()) == [here / "iris.csv"]


def test_build_prints_findings_and_paths_and_its_model_predicts(cli, datasets, here):
    result = cli("build", datasets / "iris.csv", "--format", "json", expect=0)
    assert "98.0%" in result.stdout and not result.stderr
    written = re.findall(r"(?m)^Wrote (.+)", result.stdout)
    assert sorted(map(Path, written)) == sorted(Path("output/iris").iterdir())

    words = "predict", "output/iris/model.json", datasets / "iris.csv"
    printed = list(csv.DictReader(io.StringIO(cli(*words, expect=0).stdout)))
    assert sum(row["predicted"] == row["Species"] for row in printed) == 147
    cli(*words, "--out", "new.csv", expect=0)
    assert list(pd.read_csv("new.csv").predicted) == [row["predicted"] for row in printed]


def test_a_console_without_unicode_still_gets_the_findings(datasets, here):
    pd.read_csv(datasets / "iris.csv").rename(columns={"Species": "種"}).to_csv(
        "a.csv", index=False
    )
    command = [sys.executable, "-m", "reportgen", "build", "a.csv", "--format", "json"]
    done = subprocess.run(
        command, capture_output=True, env={**os.environ, "PYTHONIOENCODING": "cp1252"}
    )
    assert (done.returncode, done.stderr) == (0, b"") and b"98.0%" in done.stdout


def test_a_flag_beats_the_front_matter(cli, datasets, here):
    (here / "a.md").write_text(
        f"---\ndata: '{datasets / 'iris.csv'}'\ntarget: Species\nstepwise: true\n---\n"
    )
    for flags, selected in ((), True), (("--no-stepwise",), False):
        cli("build", "a.md", "--format", "json", *flags, expect=0)
        assert ('"entered"' in Path("output/a/results.json").read_text("utf-8")) == selected


@pytest.mark.parametrize("name", ["solar-storm", "wine", "iris", "penguins"])
def test_a_demo_goes_under_output(cli, datasets, here, name):
    before = set(datasets.iterdir())
    cli("demo", name, "--format", "json", expect=0)
    assert (here / "output" / name / "results.json").is_file()
    assert set(datasets.iterdir()) - before <= {datasets / "__pycache__"}


def test_the_api_takes_a_frame_and_analyze_writes_nothing(datasets, here):
    frame = pd.read_csv(datasets / "iris.csv")
    results = reportgen.analyze(frame, target="Species")
    assert results.manova.wilks.value == pytest.approx(0.0234386306509)
    assert not list(here.iterdir())
    report = reportgen.build(frame, target="Species", format=["json", "cases"], out=here / "out")
    assert report.results.facts == results.facts
    assert sorted(report.files) == sorted(report.folder.iterdir())
    assert len(pd.read_csv(report.folder / "cases.csv")) == 150


def test_the_api_refuses_a_misspelt_keyword(datasets):
    with pytest.raises(reportgen.InputError, match="Did you mean 'target'"):
        reportgen.analyze(datasets / "iris.csv", targte="Species")


def test_the_reference_is_complete():
    page = (DOCS / "reference.md").read_text(encoding="utf-8")
    options = {
        option.opts[0]
        for command in commands.commands.values()
        for option in command.params
        if option.opts[0].startswith("--")
    }
    assert set(re.findall(r"(?m)^\| `(--[\w-]+)", page)) == options
    assert set(re.findall(r"(?m)^\| `reportgen (\w+)", page)) == set(commands.commands)
    assert all(f"| `{name}` |" in page for name in FORMATS)
    assert all(getattr(reportgen, name) and f"`{name}" in page for name in reportgen.__all__)


def test_the_guide_lists_every_metric():
    page = (DOCS / "scheduling.md").read_text(encoding="utf-8")
    section = re.search(r"(?s)### Metrics\n(.*?)\n#", page)[1]
    assert re.findall(r"(?m)^\| `(\w+)`", section) == list(METRICS)


def test_a_repeated_list_flag_adds_to_the_list(cli, here, datasets):
    flags = "--exclude", "Sepal.Length", "--exclude", "Sepal.Width,Petal.Width", "--format", "json"
    cli("build", datasets / "iris.csv", *flags, "--out", "out", expect=0)
    assert reportgen.load_model("out").schema.predictors == ("Petal.Length",)


def test_a_list_may_run_over_several_lines():
    settings = Settings.parse({"exclude": 'a, b,\n  c\nd, "two\nlines"\n'})
    assert settings.exclude == ("a", "b", "c", "d", "two\nlines")


def test_the_first_screen_of_help_has_the_options_that_most_people_need(cli):
    screen = cli("build", "--help", expect=0).stdout.split("Options:")[0]
    assert screen.count("\n") <= 24
    flags = re.findall(r"^  (--[a-z]+)", screen, re.MULTILINE)
    assert flags == ["--target", "--predictors", "--format", "--out", "--length"]
