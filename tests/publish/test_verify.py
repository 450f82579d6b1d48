"""`verify`, as a marker would use it."""

import hashlib
import json
import shutil

import pytest
from feeds import contents, project, read, rows, save, text

import reportgen

CHUNK = "\n```{python}\nopen('ran', 'w').close()\nprint(len(df))\n```\n"


@pytest.fixture
def out(cli, here):
    """A project that was built in one place, and then moved to another."""
    cli("build", project(here / "student"), "--out", "student/out", expect=0)
    (here / "marker").mkdir()
    return (here / "student").rename(here / "marker/submission") / "out"


def forge(out, name, content):
    """Change a file, and its checksum in the manifest too."""
    (out / name).write_bytes(content.encode())
    manifest = read(out / "manifest.json")
    manifest["outputs"][name] = hashlib.sha256(content.encode()).hexdigest()
    (out / "manifest.json").write_text(json.dumps(manifest))


def test_a_moved_project_is_verified_and_left_alone(cli, here, out):
    before = contents(here)
    assert "is verified" in cli("verify", out, expect=0).stdout
    assert contents(here) == before


def test_the_stock_report_is_verified_under_other_versions(cli, here, datasets, monkeypatch):
    shutil.copy(datasets / "iris.csv", here)
    (here / "costs.csv").write_text(
        "actual,setosa,versicolor,virginica\nsetosa,0,1,1\nversicolor,1,0,5\nvirginica,1,1,0\n"
    )
    flags = "--target Species --costs costs.csv --holdout 0.2 --author Me --format html,cases"
    with monkeypatch.context() as patch:
        patch.setattr("platform.python_version", lambda: "3.99.0")
        cli("build", "iris.csv", *flags.split(), expect=0)
    assert "3.99.0" in text(here / "output/iris/report.html")
    result = cli("verify", "output/iris", expect=0)
    assert "The text of report.html was reproduced" in result.stdout
    assert "checksum alone: cases.csv" in result.stderr


def test_an_edited_or_missing_file_is_named(cli, out):
    page = (out / "report.html").read_text(encoding="utf-8")
    (out / "report.html").write_text(page + " ", encoding="utf-8")
    (out / "model.json").unlink()
    (out / "report.pdf").write_text("Made elsewhere.")
    said = cli("verify", out, expect=3).stdout
    assert "report.pdf was not written by this build" in said
    assert "report.html was edited" in said and "model.json is missing" in said


def test_an_edit_is_found_although_the_manifest_was_made_to_fit(cli, out):
    page = (out / "report.html").read_text(encoding="utf-8")
    forge(out, "report.html", page.replace("are 90 rows", "are 91 rows"))
    said = cli("verify", out, expect=3).stdout
    assert "are 91 rows" in said and "are 90 rows" in said


def test_changed_data_is_named_with_the_numbers_that_follow(cli, out):
    save(out.parent / "data.csv", rows(93, 0))
    said = cli("verify", out, expect=3).stdout
    assert "The data changed after the build: data.csv" in said
    assert "data.rows_used is 90, but a rebuild gives 93" in said
    assert len(said.splitlines()) < 30


def test_data_that_no_longer_builds_is_a_difference(cli, out):
    (out.parent / "data.csv").write_text("a,b\n1,2\n")
    assert "The data changed" in cli("verify", out, expect=3).stdout


def test_a_changed_document_and_a_new_override_are_named(cli, out):
    with (out.parent / "report.md").open("a") as document:
        document.write("\nLater words.\n")
    (out.parent / "style.css").write_text("")
    said = cli("verify", out, expect=3).stdout
    assert "The document changed" in said and "is new: style.css" in said


@pytest.mark.parametrize(("factor", "code"), [(1 + 1e-10, 0), (1.0001, 3)])
def test_rounding_is_tolerated_and_a_differing_number_is_not(cli, out, factor, code):
    results = read(out / "results.json")
    results["manova"]["wilks"]["value"] *= factor
    results["manova"]["roy"]["p"] *= factor
    forge(out, "results.json", json.dumps(results))
    said = cli("verify", out, expect=code).stdout
    assert ("manova.wilks.value" in said) == ("manova.roy.p" in said) == bool(code)


def test_data_kept_elsewhere_can_be_pointed_to(cli, here, out):
    (out.parent / "data.csv").rename(here / "data.csv")
    assert "data.csv" in cli("verify", out, expect=2).stderr
    cli("verify", out, "--data", "data.csv", expect=0)


def test_chunks_run_only_with_consent(cli, here, monkeypatch):
    document = project(here)
    document.write_text(document.read_text() + CHUNK)
    cli("build", document, "--out", "out", expect=0)
    (here / "ran").unlink()
    assert "--run-code" in cli("verify", "out", expect=2, input="y\n").stderr
    with monkeypatch.context() as patch:
        patch.setattr("click.testing._NamedTextIOWrapper.isatty", lambda self: True)
        assert "Run them?" in cli("verify", "out", expect=2, input="n\n").stderr
        assert not (here / "ran").exists()
        cli("verify", "out", expect=0, input="y\n")
    (here / "ran").unlink()
    cli("verify", "out", "--run-code", expect=0)
    assert (here / "ran").exists()


@pytest.mark.parametrize("front", ["scheduler: theirs", "analyses: {b: {scheduler: theirs}}"])
def test_a_strangers_document_joins_no_cluster(cli, out, monkeypatch, front):
    monkeypatch.setattr("reportgen.data.cluster.on_cluster", lambda *_: pytest.fail("It joined."))
    document = out.parent / "report.md"
    document.write_text(document.read_text().replace("format:", f"{front}\nformat:"))
    assert "The document changed" in cli("verify", out, expect=3).stdout


def test_a_refreshed_folder_and_its_run_are_verified(cli, here):
    project(here)
    for frames in [rows(90, 0)], [rows(90, 0), rows(60, 1, mass=2)]:
        save(here / "data.csv", *frames)
        cli("refresh", "report.md", "--out", "out", expect=0)
    for folder in "out", max((here / "out/runs").iterdir()):
        assert "taken as recorded" in cli("verify", folder, expect=0).stderr


def test_what_cannot_be_verified_is_refused(cli, here):
    assert "no manifest.json" in cli("verify", ".", expect=2).stderr
    reportgen.build(rows(30, 0), target="grade", format="json", out="frame")
    assert "DataFrame" in cli("verify", "frame", expect=2).stderr
    (here / "frame/manifest.json").write_text('{"format": 1, "generator": "reportgen"}')
    assert "damaged" in cli("verify", "frame", expect=2).stderr


@pytest.mark.parametrize(
    ("front", "flags"),
    [
        ("title: Telling *grades* apart\nabstract: We use {{ data.rows_used }} rows.", []),
        ("title: From the *document*", ["--title", "From a *flag*"]),
        ("method: qda\nstepwise: true\nalpha: 0.01", ["--method", "lda", "--no-stepwise"]),
        ("holdout: 0.3", ["--test", "student/data.csv", "--copies", "keep"]),
        ("", ["--data", "student/*.csv"]),
    ],
    ids=["Markdown", "plain text", "flags that restore defaults", "rivals", "a pattern"],
)
def test_the_rebuild_takes_each_setting_from_where_the_build_did(cli, here, front, flags):
    document = project(here / "student")
    document.write_text(document.read_text().replace("format:", f"{front}\nformat:"))
    cli("build", document, "--out", "student/out", *flags, expect=0)
    (here / "student").rename(here / "submission 17")
    cli("verify", "submission 17/out", expect=0)


def test_a_report_named_after_its_folder_survives_a_new_name(cli, here):
    (here / "essay").mkdir()
    (here / "essay/report.md").write_text("Words alone.")
    cli("build", "essay/report.md", "--format", "html", "--out", "essay/out", expect=0)
    (here / "essay").rename(here / "submission 17")
    cli("verify", "submission 17/out", expect=0)


def test_data_under_another_name_is_the_same_data(cli, here, out):
    (out.parent / "data.csv").rename(here / "data (1).csv")
    cli("verify", out, "--data", "data (1).csv", expect=0)


def test_line_ends_that_git_converted_are_no_change(cli, out):
    for path in filter(lambda path: path.is_file(), out.parent.rglob("*")):
        path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    assert cli("verify", out, expect=0).stdout.count("but for their line ends") == 2


def test_many_folders_give_one_table(cli, here, out):
    other = shutil.copytree(out.parent, here / "other")
    save(other / "data.csv", rows(93, 0))
    head, *table = cli("verify", out, other / "out", "nowhere", expect=3).stdout.splitlines()
    results = [line[head.index("Result") :] for line in table]
    assert results[0] == "verified"
    assert results[1].startswith("differs      The data changed after the build")
    assert results[2].startswith("not checked  nowhere has no manifest.json")


def test_the_table_says_whose_wording_was_not_compared(cli, here, out):
    other = shutil.copytree(out.parent, here / "other") / "out"
    record = json.loads((other / "manifest.json").read_text())
    record["versions"]["reportgen"] = "0.0.9"
    (other / "manifest.json").write_text(json.dumps(record))
    _, ours, theirs = cli("verify", out, other, expect=0).stdout.splitlines()
    assert ours.endswith("verified")
    assert theirs.endswith("verified  Built by reportgen 0.0.9, so the wording was not compared.")
