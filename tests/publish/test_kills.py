"""A killed `refresh` loses nothing. REPORTGEN_TEST_KILLS sets the number of real kills."""

import os
import random
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

from feeds import (
    assert_matches_manifest,
    contents,
    kept_page,
    names,
    project,
    read,
    rows,
    runs,
    save,
)

from reportgen.publish.folder import SCRATCH

KILLS = int(os.environ.get("REPORTGEN_TEST_KILLS", "4"))
FLAGS = ("--keep", "1")


def built(out):
    """Without the notes that SIGTERM leaves in the history."""
    return [run for run in runs(out) if set(names(run)) - {"run.json"}]


def assert_whole(out, earlier):
    """Each published file is the earlier one, or that of a complete run in the history."""
    # A kill may find an old run half pruned.
    kept = [run for run in built(out) if run == built(out)[-1] or len(names(run)) == 6]
    for run in kept:
        assert read(run / "run.json")["outcome"] == "published"
        assert_matches_manifest(run)
    for name in "report.html", "results.json", "model.json":
        whole = [earlier[name], *((run / name).read_bytes() for run in kept), *map(kept_page, kept)]
        assert (out / name).read_bytes() in whole
    assert read(out / "manifest.json")["outputs"] and read(out / "status.json")["last_success"]
    assert (out / "index.html").read_bytes().endswith(b"-->\n")


def assert_recovers(cli, out, expected):
    cli("refresh", "report.md", "--out", out, *FLAGS, expect=0)
    assert_matches_manifest(out)
    results = read(out / "results.json")
    assert (results["data"]["rows_used"], results["changes"]["rows"]["new"]) == (expected, 3)
    (run,) = built(out)
    assert run.name.encode() in (out / "index.html").read_bytes()
    assert read(out / "status.json")["published_run"] == run.name
    assert len(names(out)) == 7, names(out)


def test_every_state_that_a_kill_can_leave(cli, here, monkeypatch):
    """The folder is copied before each rename, which is what a kill at that moment leaves."""
    project(here)
    out, states = here / "out", []
    cli("refresh", "report.md", "--out", out, expect=0)
    earlier = contents(out)
    save(here / "data.csv", rows(93, 0))

    def watched(rename):
        def call(source, target):
            if out in Path(target).parents:
                states.append(shutil.copytree(out, here / f"state{len(states)}"))
            return rename(source, target)

        return call

    with monkeypatch.context() as patch:
        patch.setattr(os, "rename", watched(os.rename))
        patch.setattr(os, "replace", watched(os.replace))
        cli("refresh", "report.md", "--out", out, *FLAGS, expect=0)
    assert len(states) >= 10
    for state in states:
        assert_whole(state, earlier)
        assert_recovers(cli, state, 93)


def test_real_kills_at_random_moments(cli, here):
    """Half come at any time in the run, and half as it publishes, which takes milliseconds.

    Of each kind, half are SIGKILL and half SIGTERM.
    """
    project(here)
    out, chance = here / "out", random.Random(0)
    cli("refresh", "report.md", "--out", out, expect=0)
    command = [sys.executable, "-m", "reportgen", "refresh", "report.md", "--out", out, *FLAGS]
    size, duration, killed = 90, None, 0
    while killed < KILLS:
        earlier, size = contents(out), size + 3
        save(here / "data.csv", rows(size, 0))
        newest, started = max(runs(out)), time.monotonic()
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
            if killed % 2 and duration:
                time.sleep(chance.uniform(0, 1.2 * duration))
            else:
                while process.poll() is None and max(runs(out)) <= newest:
                    time.sleep(0.0005)
                duration = time.monotonic() - started
                time.sleep(chance.expovariate(1 / 0.01))
            is_polite = killed % 4 >= 2
            killed += process.poll() is None
            (process.terminate if is_polite else process.kill)()
        if os.name != "nt":
            # A signal that comes before the command has begun, or after it is done, is not caught.
            codes = (130, -signal.SIGINT, -signal.SIGTERM) if is_polite else (-signal.SIGKILL,)
            assert process.returncode in (0, *codes)
            assert not (is_polite and (out / SCRATCH).exists())
        assert_whole(out, earlier)
        assert_recovers(cli, out, size)


def test_an_interrupt_that_a_loading_library_disguises_is_still_one(cli, here, monkeypatch):
    def load(*_):
        raise ImportError("initialization failed") from KeyboardInterrupt()

    project(here)
    monkeypatch.setattr("reportgen.refresh.trends.measures", load)
    cli("refresh", "report.md", "--out", "out", expect=130)
    assert read(here / "out/status.json")["reason"] == "Interrupted."
