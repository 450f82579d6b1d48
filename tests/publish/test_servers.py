"""Living on a server: signals, no home folder, files in use, and other threads."""

import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import pytest
from feeds import assert_matches_manifest, contents, names, project, read, rows, save
from threadpoolctl import threadpool_info, threadpool_limits

import reportgen

COMMAND = sys.executable, "-m", "reportgen"


@pytest.mark.skipif(os.name == "nt", reason="Windows has no SIGTERM to catch")
def test_sigterm_ends_a_run_as_ctrl_c_does_and_removes_the_download(here):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            self.wfile.write(b"mass,grade\n")
            while not any(temporary.rglob("feed.csv")) and process.poll() is None:
                threading.Event().wait(0.01)
            process.terminate()
            process.wait()

    (temporary := here / "tmp").mkdir()
    env = {**os.environ, "TMPDIR": str(temporary), "no_proxy": "127.0.0.1"}
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        url, server.timeout = f"http://127.0.0.1:{server.server_port}/feed.csv", 120
        with subprocess.Popen([*COMMAND, "refresh", url, "--out", "out"], env=env) as process:
            server.handle_request()
    status = read(here / "out/status.json")
    assert (process.returncode, status["exit_code"], status["outcome"]) == (130, 130, "failed")
    assert names(temporary) == []


def test_a_user_without_a_home_gets_no_warnings_and_leaves_nothing(here):
    document = project(here)
    document.write_text(document.read_text() + "\n```{python}\nimport matplotlib.pyplot\n```\n")
    (temporary := here / "tmp").mkdir()
    env = {name: it for name, it in os.environ.items() if not name.startswith(("XDG_", "MPL"))}
    env |= {"HOME": str(document / "none"), "TMPDIR": str(temporary)}
    command = [*COMMAND, "build", document, "--format", "pdf"]
    done = subprocess.run(command, env=env, capture_output=True, text=True)
    assert (done.returncode, done.stderr, names(temporary)) == (0, "", [])


def hold(monkeypatch, path, *, from_the_start):
    """What Windows does with a file that another program has open."""
    plain_open = Path.open

    def refusing(function):
        def call(*paths, **keywords):
            if path in (Path(it).absolute() for it in paths):
                raise PermissionError(13, "Permission denied", str(path))
            return function(*paths, **keywords)

        return call

    def guarded_open(self, mode="r", *more, **keywords):
        if "+" in mode and self.absolute() == path:
            raise PermissionError(13, "Permission denied", str(path))
        return plain_open(self, mode, *more, **keywords)

    for name in "replace", "rename", "unlink":
        monkeypatch.setattr(os, name, refusing(getattr(os, name)))
    if from_the_start:
        monkeypatch.setattr(Path, "open", guarded_open)


@pytest.mark.parametrize("command", ["build", "refresh"])
def test_a_file_in_use_is_named_before_the_data_is_read(cli, here, monkeypatch, command):
    cli(command, project(here), "--out", "out", expect=0)
    (here / "data.csv").write_text("not, a\ntable")
    hold(monkeypatch, here / "out/report.html", from_the_start=True)
    said = cli(command, "report.md", "--out", "out", expect=1).stderr
    assert "report.html is open in another program" in said


@pytest.mark.parametrize("name", ["cases.csv", "results.json", "manifest.json"])
def test_a_file_opened_during_the_build_leaves_the_folder_as_it_was(cli, here, monkeypatch, name):
    """One is to be removed, one to be replaced after others, and one comes last."""
    out, again = here / "out", ("build", "report.md", "--out", "out", "--format", "html,md")
    cli("build", project(here), "--out", out, "--format", "html,cases", expect=0)
    before = contents(out), names(out)
    save(here / "data.csv", rows(99, 0))
    with monkeypatch.context() as patch:
        hold(patch, out / name, from_the_start=False)
        assert f"{name} is open in another program" in cli(*again, expect=1).stderr
    assert (contents(out), names(out)) == before
    cli(*again, expect=0)
    assert_matches_manifest(out)
    assert read(out / "results.json")["data"]["rows_used"] == 99


def test_overlapping_analyses_each_have_one_blas_thread_and_give_the_others_back():
    """The first to start is the first to end."""
    first_in, second_in, seen = threading.Event(), threading.Event(), []

    def threads():
        return {it["num_threads"] for it in threadpool_info() if it["user_api"] == "blas"}

    def analyze(arrived, wait):
        def pause(study, results):
            arrived.set()
            assert wait(120)
            seen.append(threads())
            return reportgen.Section()

        return reportgen.analyze(rows(60, 0), stages=[reportgen.Stage("pause", pause)])

    reportgen.analyze(rows(60, 0))  # Loads every library.
    (setter := threading.Thread(target=threadpool_limits, args=[2])).start()
    setter.join()  # While it lived, no other thread could set a limit.
    with ThreadPoolExecutor(2) as pool:
        first = pool.submit(analyze, first_in, second_in.wait)
        assert first_in.wait(120)
        pool.submit(analyze, second_in, first.result).result()
        assert (seen, threads()) == ([{1}, {1}], {2})
