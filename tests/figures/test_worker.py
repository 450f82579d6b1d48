"""The worker process changes nothing but the time taken, and never outlives its parent."""

import os
import signal
import subprocess
import sys
import textwrap
import time
from dataclasses import replace
from functools import partial

import psutil
import pytest
from every_figure import SHAPES, every_figure
from matplotlib.figure import Figure as Drawing

from reportgen import parallel
from reportgen.blocks import Figure, Picture
from reportgen.figures import curves, output
from reportgen.figures.output import encode
from reportgen.render.pictures import Drawings

SCREE = Figure(curves.scree, ([2.0, 1.0],))


def drawn_here(block, kind="svg"):
    return encode(block.draw(*block.arguments), kind)


def drawn_by(opened, block, kind="svg"):
    return opened.file(Picture("", "", block), kind)[1]


def workers(parent=None):
    children = psutil.Process(parent).children()
    living = [child for child in children if child.status() != psutil.STATUS_ZOMBIE]
    return [child for child in living if "reportgen.parallel" in child.cmdline()]


@pytest.fixture
def two_cores(monkeypatch):
    monkeypatch.setattr(parallel, "cores", lambda: 2)


@pytest.fixture
def opened(two_cores):
    with Drawings(("svg",)) as each:
        yield each


def test_the_worker_draws_the_same_bytes(two_cores, monkeypatch, here):
    (here / "matplotlibrc").write_text("font.family: serif\naxes.grid: True\nsvg.fonttype: path")
    blocks = every_figure(*SHAPES["odd_text_tiny_values"])
    jobs = [(blocks[name], kind) for name in ("scores", "grid") for kind in ("svg", "png")]
    expected = [drawn_here(*job) for job in jobs]
    monkeypatch.setattr(output, "encode", lambda *_: pytest.fail("drawn by the caller"))
    before = workers()
    with Drawings(("svg",)) as opened:
        assert [drawn_by(opened, *job) for job in jobs] == expected
    assert workers() == before


def test_both_processes_share_a_long_queue(opened):
    blocks = [Figure(curves.scree, ([2.0 + step, 1.0],)) for step in range(12)]
    for block in blocks:
        opened.order(block)
    assert [drawn_by(opened, block) for block in blocks] == list(map(drawn_here, blocks))


def test_a_users_figure_is_drawn_in_the_caller(opened):
    class Local(list):
        pass

    calls = []
    own = Figure(lambda: calls.append(os.getpid()) or Drawing())
    assert drawn_by(opened, own).startswith(b"<svg")
    assert calls == [os.getpid()]
    unpicklable = Figure(curves.scree, (Local([2.0, 1.0]),))
    assert drawn_by(opened, unpicklable) == drawn_here(SCREE)


def test_an_error_in_a_figure_reaches_the_caller(opened):
    with pytest.raises(TypeError, match="has no len"):
        drawn_by(opened, Figure(curves.scree, (None,)))
    assert drawn_by(opened, SCREE) == drawn_here(SCREE)


def test_a_lost_worker_costs_nothing(two_cores):
    before = workers()
    with Drawings(("svg",)) as opened:
        opened.order(SCREE)
        (worker,) = set(workers()) - set(before)
        worker.kill()
        later = replace(SCREE)
        opened.order(later)
        assert drawn_by(opened, SCREE) == drawn_by(opened, later) == drawn_here(SCREE)


def test_the_worker_leaves_no_temporary_files(two_cores, monkeypatch, here):
    """Without a folder for its cache, as under many schedulers, Matplotlib makes one of its own."""
    (here / "file").touch()
    (here / "temporary").mkdir()
    monkeypatch.setenv("MPLCONFIGDIR", str(here / "file" / "cache"))
    monkeypatch.setenv("TMPDIR", str(here / "temporary"))
    with Drawings(("svg",)) as opened:
        drawn_by(opened, SCREE)
        assert list((here / "temporary").iterdir())
    assert not list((here / "temporary").iterdir())


def test_one_core_means_no_worker(monkeypatch):
    monkeypatch.setattr(parallel, "cores", lambda: 1)
    before = workers()
    with Drawings(("svg",)) as opened:
        opened.order(SCREE)
        assert workers() == before
        assert drawn_by(opened, SCREE) == drawn_here(SCREE)


@pytest.mark.parametrize("ending", ["kill", "interrupt"])
def test_an_unguarded_script_runs_once_and_takes_its_worker_with_it(ending, here):
    if ending == "interrupt" and os.name == "nt":
        pytest.skip("Windows cannot send Ctrl-C to one process group")
    script = """
        import signal, sys, time
        from reportgen.blocks import Figure
        from reportgen import parallel
        from reportgen.figures import bars, curves, distributions, heatmaps, scatter
        from reportgen.blocks import Picture
        from reportgen.render.pictures import Drawings

        signal.signal(signal.SIGINT, signal.default_int_handler)
        open("runs", "a").write("run")
        parallel.cores = lambda: 2
        try:
            with Drawings(()) as drawings:
                drawings.file(Picture("", "", Figure(curves.scree, ([2, 1],))), "svg")
                print("matplotlib" in sys.modules, flush=True)
                for _ in range(400):  # One long sleep would miss a signal that comes as it starts.
                    time.sleep(0.1)
        except KeyboardInterrupt:
            pass
    """
    (here / "script.py").write_text(textwrap.dedent(script))
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([sys.executable, "script.py"], start_new_session=True, **pipes) as parent:
        assert parent.stdout.readline() == "False\n"
        children = psutil.Process(parent.pid).children(recursive=True)
        if ending == "kill":
            parent.kill()
        else:
            os.killpg(parent.pid, signal.SIGINT)
        assert parent.communicate(timeout=30) == ("", "")
    assert children
    _, left = psutil.wait_procs(children, timeout=3)
    assert all(child.status() == psutil.STATUS_ZOMBIE for child in left)
    assert (here / "runs").read_text() == "run"


@pytest.mark.skipif(sys.platform == "win32", reason="Windows can only kill a process")
def test_a_worker_that_is_stopped_in_a_task_removes_its_temporary_files(two_cores, tmp_path):
    task = (
        "import tempfile, time\n"
        f"with tempfile.TemporaryDirectory(dir={str(tmp_path)!r}):\n"
        "    time.sleep(60)"
    )
    with parallel.Worker() as worker:
        remote = worker.submit(partial(exec, task)).remote
        while not (any(tmp_path.iterdir()) or remote.done()):
            time.sleep(0.05)
        assert not remote.done()
    assert list(tmp_path.iterdir()) == []
