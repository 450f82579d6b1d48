"""Folders, globs, and URLs served by a real server on loopback."""

import base64
import gzip
import hashlib
import json
import os
import threading
import time
import traceback
from email.utils import formatdate
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace

import pandas as pd
import pytest
from samples import DATASETS, assert_iris, assert_says, iris, load, refusal, save, text_of

import reportgen
from reportgen.data.sources import download, growing
from reportgen.data.sources.source import fetched
from reportgen.errors import ReportError

CSV = text_of(iris()).encode()
SECRETS = ("hunter2", "t0ken", "alice")


@pytest.fixture
def folder(tmp_path):
    """Iris in three files that are each saved in another way, among files that are not data."""
    header, *rows = iris()
    folder = tmp_path / "days [2026]"
    folder.mkdir()
    save(folder, [header, *rows[:40]], "1.csv")
    save(
        folder,
        text_of([row[::-1] for row in [list(map(str.upper, header)), *rows[40:90]]], ";"),
        "2.CSV",
    )
    save(folder, [header], "3.csv")
    pd.read_csv(DATASETS / "iris.csv")[90:].to_parquet(folder / "4.parquet", index=False)
    for name in ("README.txt", ".5.csv", "~$5.xlsx", "_SUCCESS", "notes.md"):
        save(folder, "not data", name)
    return folder


def test_a_folder_is_one_table_whatever_the_order_of_columns(folder):
    assert_iris(loaded := load(folder))
    assert loaded.data.name == "days [2026]"


def test_a_glob_chooses_files(folder):
    assert load(folder / "[12].*").data.counts == (50, 40)
    assert_says(refusal(folder / "*.tsv"), "No file matches")


def test_a_fault_names_its_file(folder):
    save(folder, "Sepal.Length,Sepal.Width,Petal.Length,Girth,Species\n1,2,3,4,setosa\n", "5.csv")
    assert_says(refusal(folder, target="Species"), "5.csv lacks 'Petal.Width'", "--exclude")
    save(
        folder, [iris()[0], ["1", "2", "3", "4", "setosa"], ["1", "x", "3", "4", "setosa"]], "5.csv"
    )
    assert_says(refusal(folder, target="Species"), "line 3 of 5.csv")
    save(folder, text_of([iris()[0], iris()[1], iris()[-1]])[:-5], "5.csv")
    assert_says(refusal(folder, target="Species"), "line 3 of 5.csv", "'virgi'")


def test_a_folder_needs_only_the_columns_in_use(tmp_path):
    frame = pd.read_csv(DATASETS / "iris.csv")
    frame[:60].assign(note="seen", age=frame.iloc[:, 0] ** 2).to_csv(
        tmp_path / "1.csv", index=False
    )
    frame[60:].assign(humidity=0.5).to_csv(tmp_path / "2.csv", index=False)
    assert_iris(load(tmp_path, target="Species", exclude="age"))
    assert_iris(load(tmp_path, target="Species", predictors=list(frame)[:4]))
    assert_says(refusal(tmp_path, target="Species"), "2.csv lacks 'age',")
    for use in {"id": "note"}, {"include": "note"}, {"where": "note == seen"}:
        assert_says(refusal(tmp_path, target="Species", exclude="age", **use), "lacks 'note'")
    frame[60:].drop(columns="Species").to_csv(tmp_path / "2.csv", index=False)
    assert_says(refusal(tmp_path, target="Species", exclude="age"), "2.csv lacks 'Species'")


def test_every_file_of_new_rows_needs_the_predictors(folder):
    model = reportgen.analyze(folder, target="Species").model
    assert len(model.predict(folder)) == 150
    save(folder, [row[1:] for row in iris()], "5.csv")
    with pytest.raises(ReportError, match=r"5\.csv lacks 'Sepal\.Length'"):
        model.predict(folder)


def test_files_without_a_header_must_be_equally_wide(tmp_path):
    save(tmp_path, iris()[1:], "1.csv")
    save(tmp_path, [[*row[:4], "7.5", row[4]] for row in iris()[1:]], "2.csv")
    assert_says(refusal(tmp_path, target="V5"), "2.csv has 6 columns")


def test_the_report_lists_the_files_read(folder, cli, here):
    cli("build", folder, "--target", "Species", "--format", "md", "--out", "out", expect=0)
    files = json.loads((here / "out/results.json").read_bytes())["data"]["files"]
    assert files == {"1.csv": 40, "2.CSV": 50, "3.csv": 0, "4.parquet": 60}
    assert "4.parquet</code> | 60 |" in (here / "out/markdown/report.md").read_text("utf-8")


@pytest.mark.parametrize("pattern", ["", "*.csv"])
def test_a_dangling_link_is_refused(folder, pattern):
    (folder / "5.csv").symlink_to(folder / "unmounted" / "5.csv")
    assert_says(refusal(folder / pattern), "5.csv is a link to a file that is not there")


def append(path, content):
    with path.open("ab") as file:
        file.write(content)


def test_a_file_that_grows_is_read_as_it_stood_at_the_start(tmp_path):
    path = save(tmp_path, CSV)

    def grow(study, results):
        append(path, b"5,3,1,0.2,setosa\n5,3,1")
        return reportgen.Section()

    stages, out = [reportgen.Stage("grow", grow)], tmp_path / "out"
    data = reportgen.build(path, stages=stages, format="cases", out=out).results.data
    assert (data.rows_read, data.checksum) == (150, hashlib.sha256(CSV).hexdigest())
    assert len(pd.read_csv(out / "cases.csv")) == 150  # This reads the file again, after the stage.


def test_a_line_that_is_being_written_is_left_out(tmp_path, monkeypatch):
    path = save(tmp_path, CSV + b"5,3,1,0.2,set")
    monkeypatch.setattr(growing.time, "sleep", lambda _: append(path, b"osa\n"))
    assert_iris(load(path))


def test_a_last_line_that_is_continued_later_stops_the_run(tmp_path):
    path = save(tmp_path, text_of([row[::-1] for row in iris()]).encode()[:-3])
    os.utime(path, (0, 0))

    def grow(study, results):
        append(path, b".9\n")
        return reportgen.Section()

    with pytest.raises(ReportError, match="changed while it was being read"):
        reportgen.analyze(path, stages=[reportgen.Stage("grow", grow)])


def test_absent_data_is_named(tmp_path):
    assert_says(refusal(tmp_path), "no data files")
    save(tmp_path, CSV, "iris.csv")
    assert_says(refusal(tmp_path / "irs.csv"), "no file", "Did you mean 'iris.csv'")


def test_checksums_follow_the_content(folder):
    with fetched(folder / "1.csv") as source:
        assert source.checksum() == hashlib.sha256((folder / "1.csv").read_bytes()).hexdigest()
    with fetched(folder) as source:
        before = source.checksum()
        (folder / "1.csv").touch()
        assert source.checksum() == before
        save(folder, CSV.upper(), "3.csv")
        assert source.checksum() != before
    frame = pd.read_csv(DATASETS / "iris.csv")
    sums = [load(it).data.checksum for it in (frame, frame.copy(), frame.replace(7.9, 8.0))]
    assert sums[0] == sums[1] != sums[2]


class Server(ThreadingHTTPServer):
    """Gives each request the next of `replies`, and the last one from then on."""

    def __init__(self, replies):
        super().__init__(("127.0.0.1", 0), Handler)
        self.replies, self.requests, self.released = replies, [], threading.Event()
        self.public = f"http://127.0.0.1:{self.server_port}/files/iris.csv"
        self.url = self.public.replace("//", "//alice:hunter2%40@") + "?key=t0ken"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        server.requests.append((self.path, self.headers["Authorization"]))
        reply = server.replies[min(len(server.requests), len(server.replies)) - 1]
        if callable(reply):
            self.answer(*reply(self))
        elif reply == "silent":
            server.released.wait()
        elif isinstance(reply, int):
            self.answer(reply, b"")
        elif reply == "cut":
            self.answer(200, CSV[: CSV.index(b"6.3,3.3,6")], {"Content-Length": len(CSV)})
        elif reply == "cut chunks":
            self.answer(200, b"%x\r\n%s\r\n" % (len(CSV), CSV), {"Transfer-Encoding": "chunked"})
        elif reply == "gzip":
            self.answer(200, gzip.compress(CSV), {"Content-Encoding": "gzip"})
        elif reply == "whole":
            self.answer(200, CSV, {"Content-Length": len(CSV)})
        else:
            self.answer(302, b"", {"Location": reply})

    def answer(self, status, body, headers=None):
        self.send_response(status)
        for name, value in (headers or {}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *details):
        pass


@pytest.fixture
def serve(monkeypatch):
    monkeypatch.setattr(download, "PAUSES", (0, 0))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    servers = []

    def start(*replies):
        servers.append(server := Server(replies))
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        return server

    yield start
    for server in servers:
        server.released.set()
        server.shutdown()
        server.server_close()


@pytest.mark.parametrize("replies", [["whole"], ["gzip"], [503, "cut", "whole"], ["/b", "whole"]])
def test_a_url_is_read_with_its_login(serve, replies):
    server = serve(*replies)
    assert_iris(load(server.url))
    assert server.requests[0][0] == "/files/iris.csv?key=t0ken"
    login = "Basic " + base64.b64encode(b"alice:hunter2@").decode()
    assert [sent for _, sent in server.requests] == [login] * len(replies)


def test_the_login_does_not_follow_a_redirect_to_another_server(serve):
    other = serve("whole")
    assert_iris(load(serve(other.public).url))
    assert other.requests == [("/files/iris.csv", None)]


@pytest.mark.parametrize(
    ("reply", "attempts", "exit_code", "cause"),
    [
        (404, 1, 2, "404"),
        (401, 1, 2, "401"),
        (503, 3, 1, "503"),
        ("cut", 3, 1, "cut off"),
        ("cut chunks", 3, 1, "cut off"),
        ("silent", 3, 1, "timed out"),
    ],
)
def test_a_failed_download_gives_its_cause_and_no_secret(
    serve, monkeypatch, reply, attempts, exit_code, cause
):
    if reply == "silent":
        monkeypatch.setattr(download, "TIMEOUT", 0.3)
    server = serve(reply)
    with pytest.raises(ReportError) as caught:
        load(server.url)
    shown = "".join(traceback.format_exception(caught.value))
    assert_says(shown, server.public, cause)
    assert (len(server.requests), caught.value.exit_code) == (attempts, exit_code)
    assert not any(secret in shown for secret in SECRETS)


@pytest.mark.parametrize(
    "password", ["hunter2/x", "hunter2#x", "1/hunter2", "1?hunter2", "[hunter2"]
)
def test_a_malformed_url_is_not_repeated(password):
    with pytest.raises(ReportError, match="not valid") as caught:
        download.public_url(f"http://alice:{password}@127.0.0.1/iris.csv")
    assert "hunter2" not in str(caught.value)


def test_a_token_goes_to_its_own_server_alone(serve, monkeypatch, cli, here):
    monkeypatch.setenv("REPORTGEN_TOKEN_EXAMPLE_ORG", "another")
    assert_says(refusal(serve(401).public), "REPORTGEN_TOKEN_127_0_0_1")
    monkeypatch.setenv("REPORTGEN_TOKEN_127_0_0_1", "t0ken\n")
    other = serve("whole")
    server = serve("/b", other.public)
    result = cli("build", server.public, "--format", "json", "--out", "out", expect=0)
    assert [sent for _, sent in server.requests + other.requests] == ["Bearer t0ken"] * 2 + [None]
    assert "t0ken" not in result.output + (here / "out/manifest.json").read_text()


def test_a_token_needs_https_beyond_this_computer(serve, monkeypatch):
    monkeypatch.setenv("REPORTGEN_TOKEN_127_0_0_1", "t0ken")
    monkeypatch.setattr(download, "_THIS_COMPUTER", ())
    server = serve("whole")
    assert_says(refusal(server.public), "https://")
    assert server.requests == []


def test_hosts_that_differ_by_a_hyphen_have_different_tokens():
    assert (
        download.token_variable("https://My-data.example:8/a") == "REPORTGEN_TOKEN_MY__DATA_EXAMPLE"
    )


def test_retry_after_is_obeyed_within_reason(serve, monkeypatch):
    def busy(header):
        return lambda _: (429, b"", {"Retry-After": header})

    waits, now = [], 1_900_000_000
    clock = SimpleNamespace(sleep=waits.append, time=lambda: now, monotonic=time.monotonic)
    monkeypatch.setattr(download, "time", clock)
    assert_iris(load(serve(busy(7), busy(formatdate(now + 40, usegmt=True)), "whole").url))
    assert_iris(load(serve(busy("soon"), "whole").url))
    with pytest.raises(ReportError, match="asks for a wait"):
        load(serve(busy(86400)).url)
    assert waits == [7, 40, 0]


def test_cookies_follow_redirects(serve):
    def let_in(request):
        return (200, CSV) if request.headers["Cookie"] == "pass=1" else (403, b"")

    sign_in = 302, b"", {"Set-Cookie": "pass=1; Path=/", "Location": "/file"}
    assert_iris(load(serve(lambda _: sign_in, let_in).url))


@pytest.mark.parametrize(
    ("header", "name"),
    [
        ('attachment; filename="june.csv"', "june.csv"),
        ("attachment; filename*=UTF-8''m%C3%A4rz.csv", "märz.csv"),
        ('attachment; filename="../../up.csv"', "up.csv"),
        ("inline", "iris.csv"),
    ],
)
def test_the_server_may_name_the_file(serve, header, name):
    server = serve(lambda _: (200, CSV, {"Content-Disposition": header}))
    assert load(server.url).data.name == name


def test_a_build_from_a_url_shows_no_secret_anywhere(serve, cli, here):
    result = cli("build", serve("whole").url, "--format", "json,cases", expect=0)
    files = [path for path in here.rglob("*") if path.is_file()]
    written = "".join(str(path) + path.read_text(encoding="utf-8") for path in files)
    assert "iris.csv" in written
    assert not any(secret in written + result.output for secret in SECRETS)


def test_init_keeps_the_query_of_a_url_but_not_its_password(serve, cli, tmp_path):
    server = serve("whole")
    cli("init", server.url, "--target", "Species", "--out", tmp_path)
    assert "hunter2" not in (tmp_path / "report.md").read_text("utf-8")
    cli("build", tmp_path / "report.md", "--format", "html", "--out", tmp_path / "out")
    assert [path for path, _ in server.requests] == ["/files/iris.csv?key=t0ken"] * 2
    assert not any("t0ken" in path.read_text("utf-8") for path in tmp_path.glob("out/*.*"))
