"""`build` writes whole files, keeps the last good report, and loses nothing of the user's."""

import errno
import os
import shlex
from pathlib import Path

import pytest
from feeds import assert_matches_manifest, contents, names, project, read, rows, save, text

import reportgen
from reportgen.errors import ReportError
from reportgen.publish.folder import held


@pytest.fixture
def build(cli, here):
    project(here)
    return lambda *flags, expect=0: cli("build", "report.md", "--out", "out", *flags, expect=expect)


def test_a_build_leaves_its_files_and_nothing_else(build, here):
    build()
    out = here / "out"
    assert names(out) == ["manifest.json", "model.json", "report.html", "results.json"]
    assert_matches_manifest(out)
    assert all(read(path)["format"] == 1 for path in out.glob("*.json"))
    manifest = read(out / "manifest.json")
    assert (manifest["document"], manifest["settings"]["data"]) == ("../report.md", "../data.csv")
    assert not any(str(here).encode() in content for content in contents(out).values())


def test_two_copies_of_a_project_give_the_same_bytes(cli, tmp_path):
    for name in "one", "another":
        cli("build", project(tmp_path / name), "--out", tmp_path / name / "out", expect=0)
    assert contents(tmp_path / "one/out") == contents(tmp_path / "another/out")


@pytest.mark.parametrize("name", ["report.html", "results.json", "manifest.json", "cases.csv"])
def test_a_file_of_the_users_is_never_replaced(build, here, name):
    (here / "out").mkdir()
    (here / "out" / name).write_text('{"name": "mine"}')
    assert name in build("--format", "html,cases", expect=2).stderr
    assert contents(here / "out") == {name: b'{"name": "mine"}'}


def test_building_into_the_project_folder_keeps_its_sources(cli, here):
    project(here)
    before = contents(here)
    for formats in "html,md", "json":
        cli("build", "report.md", "--out", ".", "--format", formats, expect=0)
    assert before.items() <= contents(here).items()


def test_an_output_that_is_now_the_input_is_neither_replaced_nor_removed(build, cli, here):
    build("--format", "cases")
    cases = (here / "out/cases.csv").read_bytes()
    again = "build", "out/cases.csv", "--target", "grade", "--predictors", "mass", "--out", "out"
    assert "input" in cli(*again, "--format", "cases", expect=2).stderr
    cli(*again, "--format", "json", expect=0)
    assert (here / "out/cases.csv").read_bytes() == cases


def test_an_edited_output_is_set_aside(build, here):
    build()
    for name in "report.edited.html", "report.edited2.html":
        (here / "out/report.html").write_text(f"notes for {name}")
        assert name in build().stderr
        assert (here / "out" / name).read_text() == f"notes for {name}"
    assert_matches_manifest(here / "out")


def test_another_format_is_added_but_outdated_files_go(build, here):
    build("--format", "html,md")
    build("--format", "cases")
    assert {"report.html", "cases.csv"} <= read(here / "out/manifest.json")["outputs"].keys()
    assert_matches_manifest(here / "out")
    save(here / "data.csv", rows(60, 1))
    assert "report.html" in build("--format", "json").stderr
    assert names(here / "out") == ["manifest.json", "model.json", "results.json"]


@pytest.mark.parametrize("source", ["../data.csv", "../report.md"])
def test_formats_are_kept_for_a_source_in_a_folder_above(cli, here, monkeypatch, source):
    project(here)
    (here / "work").mkdir()
    monkeypatch.chdir(here / "work")
    for kind in "cases", "json":
        cli("build", source, "--format", kind, "--out", "out", expect=0)
    assert "cases.csv" in names(here / "work/out")


def test_a_manifest_cannot_have_files_outside_its_folder_deleted(build, here):
    build()
    manifest = here / "out/manifest.json"
    manifest.write_text(manifest.read_text().replace('"report.html"', '"../report.md"'))
    build("--alpha", "0.1", expect=2)
    assert (here / "report.md").exists()


@pytest.mark.parametrize(
    ("fault", "code", "said"),
    [
        (OSError(errno.ENOSPC, "No space left on device"), 1, "No space left"),
        (KeyboardInterrupt(), 130, "Interrupted"),
    ],
)
def test_a_fault_gives_one_line_and_leaves_the_last_report(
    build, here, monkeypatch, fault, code, said
):
    build()
    before, write = contents(here / "out"), Path.write_bytes

    def fail_halfway(path, content):
        write(path, content[: len(content) // 2])
        raise fault

    monkeypatch.setattr(Path, "write_bytes", fail_halfway)
    (line,) = build("--alpha", "0.1", expect=code).stderr.splitlines()
    assert said in line
    assert contents(here / "out") == before


def test_ctrl_c_among_the_renames_leaves_one_whole_build(build, here, monkeypatch):
    build()
    save(here / "data.csv", rows(60, 1))
    replace = os.replace

    def interrupt_once(*paths):
        replace(*paths)
        monkeypatch.setattr(os, "replace", replace)
        raise KeyboardInterrupt

    monkeypatch.setattr(os, "replace", interrupt_once)
    build(expect=130)
    assert_matches_manifest(here / "out")


def test_a_read_only_folder_gives_one_line(build, here, monkeypatch):
    build()
    before, open_file = contents(here / "out"), os.open

    def read_only(path, flags, *rest, **options):  # Permissions would not stop root.
        if flags & (os.O_RDWR | os.O_WRONLY) and "out" in Path(path).parts:
            raise OSError(errno.EROFS, "Read-only file system")
        return open_file(path, flags, *rest, **options)

    monkeypatch.setattr(os, "open", read_only)
    (line,) = build(expect=1).stderr.splitlines()
    assert "Read-only" in line and "--out" in line
    assert contents(here / "out") == before


def test_a_refused_first_build_leaves_no_folder(build, here):
    build("--target", "absent", expect=2)
    assert not (here / "out").exists()


def test_a_second_run_on_the_folder_exits_4(build, cli, here):
    with held(here / "out"):
        assert "Another run" in build(expect=4).stderr
        cli("refresh", "report.md", "--out", "out", expect=4)
    build()


@pytest.fixture
def no_pdf_engine(monkeypatch):
    def refuse(*_):
        raise ReportError("No PDF was written: install Pango or Chrome.")

    monkeypatch.setattr("reportgen.render.formats.pdf.write", refuse)


def test_without_a_pdf_engine_the_default_formats_still_give_the_page(build, here, no_pdf_engine):
    document = here / "report.md"
    document.write_text(document.read_text().replace("format: html\n", ""))
    assert build().stderr.splitlines() == ["No PDF was written: install Pango or Chrome."]
    assert "There are 90 rows" in text(here / "out/report.html")


def test_a_format_that_was_asked_for_and_fails_exits_1(build, here, no_pdf_engine):
    assert "report.html" in build("--format", "html,pdf,cases", expect=1).stdout
    before = contents(here / "out")
    assert "unchanged" in build("--format", "pdf", "--alpha", "0.1", expect=1).stderr
    assert contents(here / "out") == before


def test_data_that_changes_while_it_is_read_is_not_published(here):
    def rewrite(study, results):
        save(here / "data.csv", rows(99, 1))
        return reportgen.Section()

    with pytest.raises(ReportError, match=r"data\.csv changed while it was being read"):
        reportgen.build(project(here), stages=[reportgen.Stage("rewrite", rewrite)], out="out")
    assert not (here / "out").exists()


def test_rows_that_a_chunk_prepares_are_the_ones_reported_and_exported(build, here):
    document = here / "report.md"
    chunk = "```{python}\ndf = df.head(60)\n```\n\n# Size"
    document.write_text(document.read_text().replace("# Size", chunk))
    build("--format", "cases")
    data = read(here / "out/results.json")["data"]
    assert (data["name"], data["rows_used"]) == ("data.csv (as prepared)", 60)
    assert len((here / "out/cases.csv").read_bytes().splitlines()) == 61


def test_the_recorded_command_makes_the_same_results(cli, here, monkeypatch):
    frame = rows(60, 0).rename(
        columns={"mass": "mass, wet", "width": 'a"b', "grade": "it's $grade"}
    )
    (here / "deep").mkdir()
    data = save(here / "deep/-my data.csv", frame)
    options = {"predictors": ["mass, wet", 'a"b'], "priors": {"a": 0.2, "b": 0.3, "c": 0.5}}
    first = reportgen.build(data, target="it's $grade", missing=[], format="json", **options)
    command = read(first.folder / "manifest.json")["command"]
    assert "deep" not in command
    monkeypatch.chdir(here / "deep")
    cli("build", "--format", "json", "--out", "again", *shlex.split(command)[2:], expect=0)
    assert read(here / "deep/again/results.json") == read(here / first.folder / "results.json")
