"""Folders, globs, and URLs served by a real server on loopback."""

import base64
import gzip
import hashlib
import threading
import traceback
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pandas as pd
import pytest
from samples import DATASETS, assert_iris, assert_says, iris, load, refusal, save, text_of

from reportgen.data.sources import download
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
    assert_says(refusal(folder, target="Species"), "5.csv", "'Petal.Width'", "'Girth'")
    save(
        folder, [iris()[0], ["1", "2", "3", "4", "setosa"], ["1", "x", "3", "4", "setosa"]], "5.csv"
    )
    assert_says(refusal(folder, target="Species"), "line 3 of 5.csv")
    save(folder, text_of([iris()[0], iris()[1], iris()[-1]])[:-5], "5.csv")
    assert_says(refusal(folder, target="Species"), "line 3 of 5.csv", "'virgi'")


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
        save(folder, CSV, "3.csv")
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
        if reply == "silent":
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
