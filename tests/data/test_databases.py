"""Queries on SQLite, and on a PostgreSQL server that these tests start on loopback."""

import json
import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import pandas as pd
import pytest
import sqlalchemy
from samples import DATASETS, assert_says

import reportgen
from reportgen.data.sources import database
from reportgen.data.sources.source import fetched

IRIS = pd.read_csv(DATASETS / "iris.csv").set_axis([*"abcd", "kind"], axis=1)
QUERY = "select a, b, c, d, kind from plants where kind not like '%:none%' order by n"
SECRETS = ("hunter2", "alice")


def fill(url):
    engine = sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool)
    types = {"a": sqlalchemy.Numeric(3, 1), "b": sqlalchemy.REAL}
    IRIS.to_sql("plants", engine, index_label="n", if_exists="replace", dtype=types)
    return url


def execute(url, statement):
    with sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool).begin() as connection:
        connection.exec_driver_sql(statement)


@pytest.fixture(scope="module")
def server(needs):
    """Debian keeps the programs off the PATH, and they refuse to run as root."""
    programs = Path(needs("initdb", *map(str, Path("/usr/lib/postgresql").glob("*/bin/initdb"))))
    user = "nobody" if os.name == "posix" and os.geteuid() == 0 else None
    with tempfile.TemporaryDirectory() as folder, socket.socket() as probe:

        def run(program, *words):
            command = [programs.resolve().with_name(program), "-D", "data", *words]
            subprocess.run(command, cwd=folder, user=user, check=True, stdout=subprocess.DEVNULL)

        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
        probe.close()
        Path(folder, "password").write_text("hunter2@/")
        if user:
            shutil.chown(folder, user)
        run("initdb", "-U", "alice", "--pwfile=password", "-A", "scram-sha-256", "-N", "-E", "UTF8")
        options = f"-h 127.0.0.1 -p {port} -F -c unix_socket_directories="
        run("pg_ctl", "start", "-w", "-l", "log", "-o", options)
        try:
            yield f"postgresql://alice:hunter2%40%2F@127.0.0.1:{port}/postgres"
        finally:
            run("pg_ctl", "stop", "-m", "immediate")


@pytest.fixture(params=["sqlite", "postgresql"])
def url(request, here):
    is_file = request.param == "sqlite"
    return fill(f"sqlite:///{here}/my plant.db" if is_file else request.getfixturevalue("server"))


def test_a_query_gives_what_the_file_gives_in_batches_of_any_size(url, monkeypatch):
    expected = reportgen.analyze(IRIS)
    with fetched(url, QUERY) as source:
        checksum = source.checksum()
    monkeypatch.setattr(database, "BATCH_ROWS", 40)
    results = reportgen.analyze(url, query=QUERY)
    assert results.model.to_json() == expected.model.to_json()
    assert results.data.checksum == checksum
    assert not source.files[0].parent.exists()
    assert len(results.model.predict(url, query="select * from plants where n < 7")) == 7


def test_refresh_follows_the_result_and_publishes_no_secret(url, cli, here):
    command = "refresh", url, "--query", QUERY, "--format", "md", "--code", "appendix"
    said = cli(*command, expect=0).output
    assert "Nothing has changed" in cli(*command, expect=0).output
    execute(url, "update plants set a = null where n = 3")
    said += cli(*command, expect=0).output
    [out] = (here / "output").iterdir()
    assert json.loads((out / "results.json").read_bytes())["data"]["missing"] == {"a": 1}
    said += cli("verify", out, "--data", url, expect=0).output
    files = (path for path in out.rglob("*") if path.is_file())
    written = "".join(path.read_text("utf-8", "ignore") for path in files)
    assert [it for it in SECRETS if it in said + written] == [] and str(here) not in written


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("select * from plans", "plans"),
        ("select * from plants where n < 0", "no rows"),
        ("drop table plants", "--query"),
        ("delete from plants returning *", "--query"),
        ("vacuum into 'made.db'", "--query"),
    ],
)
def test_a_bad_query_is_named_and_changes_nothing(url, cli, query, cause):
    assert_says(cli("build", url, "--query", query, "--target", "kind", expect=2).stderr, cause)
    assert len(pd.read_sql(sqlalchemy.text("select * from plants"), url)) == 150
    assert not Path("made.db").exists()


def test_numbers_keep_their_point_beside_text_with_commas(here):
    frame = IRIS.assign(picks=["1,2", "2,3"] * 75, a=(IRIS.a + 0.001).round(3))
    frame.to_sql("plants", url := "sqlite:///plant.db")
    results = reportgen.analyze(url, query="select picks, a, kind from plants", predictors="a")
    assert results.model.centre == pytest.approx([frame.a.mean()])


def test_postgresql_sends_rows_as_they_are_wanted(server):
    """A client that fetched them all would meet the division by zero before any row."""
    query = "select 1 / (20000 - n) from generate_series(1, 20000) n"
    batches = database._batches(sqlalchemy.make_url(server), query, "it")
    assert [len(next(batches)) for _ in range(2)] == [1, database.BATCH_ROWS]
    with pytest.raises(reportgen.InputError, match="division by zero"):
        list(batches)


@pytest.mark.parametrize(
    ("password", "code", "cause"),
    [("hunter2", 1, "authentication failed"), ("x@hunter2", 2, "%40"), ("x?hunter2", 2, "%3F")],
)
def test_a_wrong_password_is_not_repeated(server, cli, here, password, code, cause):
    url = server.replace("hunter2%40%2F", password)
    said = cli("refresh", url, "--query", "select 1", expect=code).stderr
    assert_says(said, cause)
    files = [path for path in here.rglob("*") if path.is_file()]
    written = "".join(f"{path}{path.read_text('utf-8')}" for path in files)
    assert not any(secret in said + written for secret in SECRETS)


def test_verify_reaches_a_server_only_when_told_to(server, cli, here):
    cli("build", fill(server), "--query", QUERY, "--format", "json", "--out", "out", expect=0)
    assert "--data" in cli("verify", "out", expect=2).stderr


def test_a_document_finds_its_sqlite_file_wherever_the_project_moves(cli, here):
    (here / "first").mkdir()
    fill("sqlite:///first/plant.db")
    (here / "first/report.md").write_text(
        f"---\ndata: sqlite:///plant.db\nquery: {json.dumps(QUERY)}\ntarget: kind\nformat: html\n"
        "analyses:\n  few: {query: 'select a, kind from plants where n < 100'}\n---\n"
        "{{ data.rows_used }} and {{ few.data.rows_used }} rows.\n"
    )
    cli("build", "first/report.md", "--out", "first/out", expect=0)
    assert "150 and 100 rows" in (here / "first/out/report.html").read_text("utf-8")
    (here / "first").rename("second")
    cli("verify", "second/out", expect=0)


def test_mistakes_in_naming_a_database(cli, here):
    assert "needs --query" in cli("build", "sqlite:///plant.db", expect=2).stderr
    assert "no file plant.db" in cli("build", "sqlite:///plant.db", "--query", QUERY).stderr
    assert "needs a database" in cli("build", DATASETS / "iris.csv", "--query", QUERY).stderr
    assert "knows no database" in cli("build", "nosuch:///plant", "--query", QUERY).stderr
    assert list(here.iterdir()) == []
