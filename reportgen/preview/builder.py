"""Builds the pages in a process of its own, which can be ended whatever a chunk is doing."""

import gc
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from queue import SimpleQueue
from typing import IO, Any

from reportgen.errors import ReportError
from reportgen.preview.pages import Pages
from reportgen.publish.inputs import InputChanged
from reportgen.render.renderer import Renderer


@dataclass(frozen=True)
class Built:
    """A page or an error. `folders` are to be watched, and `written` are the chunks' own files."""

    page: str | None = None
    error: str = ""
    notes: Sequence[str] = ()
    folders: set[Path] = field(default_factory=set)
    written: set[Path] = field(default_factory=set)
    is_stale: bool = False  # An input was saved while it was read.


class Builder:
    """The process keeps its results from one page to the next, and starts anew once ended."""

    def __init__(self, source: str, options: Mapping[str, Any]) -> None:
        self._order = pickle.dumps((source, dict(options)))
        self._process: subprocess.Popen[bytes] | None = None

    def build(self, gives_up: Callable[[float], bool]) -> Built:
        """`gives_up` is asked several times a second, with the seconds that have passed."""
        process = self._process = self._process or _started()
        start = time.monotonic()
        with ThreadPoolExecutor(1) as waiting:
            answer = waiting.submit(self._ask, process)
            try:
                while not wait([answer], 0.2).done:
                    if gives_up(time.monotonic() - start):
                        return Built(is_stale=True)
            finally:
                if not answer.done():
                    self.close(patience=0)
        if (built := answer.result()) is None:
            self.close()
            return Built(error="Python ended in the middle of the build. Save to try again.")
        return built

    def close(self, patience: float = 2) -> None:
        """Let the process end by itself if it soon does, so that it clears up its files."""
        if process := self._process:
            self._process = None
            assert process.stdin
            with suppress(OSError, subprocess.TimeoutExpired):
                process.stdin.close()
                process.wait(patience)
            process.kill()
            process.wait()

    def _ask(self, process: "subprocess.Popen[bytes]") -> Built | None:
        assert process.stdin and process.stdout
        with suppress(OSError, ValueError, EOFError, pickle.UnpicklingError):
            process.stdin.write(self._order)
            process.stdin.flush()
            built: Built = pickle.load(process.stdout)
            return built
        return None


def _started() -> "subprocess.Popen[bytes]":
    return subprocess.Popen(
        [sys.executable, "-P", "-c", f"import {__name__} as it; it.answer_orders()"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env={**os.environ, "PYTHONPATH": os.pathsep.join(map(str, sys.path))},
    )


def answer_orders() -> None:
    """The life of the process. The pipes are put where a chunk can neither read nor write them."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to act on.
    pipe, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    orders: SimpleQueue[Any] = SimpleQueue()
    threading.Thread(target=_listen, args=(pipe, orders), daemon=True).start()
    with Renderer(["html"], analyses=True) as renderer:
        pages = None
        for source, options in iter(orders.get, None):
            pages = pages or Pages(source, options, renderer)
            answers.write(pickle.dumps(_built(pages)))
            answers.flush()
            gc.collect()  # Matplotlib's figures are cycles.


def _listen(pipe: IO[bytes], orders: SimpleQueue[Any]) -> None:
    """When the parent has gone, so does this process, even from an endless loop."""
    with suppress(EOFError):
        while True:
            orders.put(pickle.load(pipe))
    orders.put(None)
    time.sleep(2)
    os._exit(1)


def _built(pages: Pages) -> Built:
    page, error = None, ""
    try:
        page = pages.latest()
    except InputChanged:
        return Built(is_stale=True)
    except (ReportError, OSError) as fault:
        error = str(fault)
    except Exception:  # Our own bug must not end the author's session.
        error = traceback.format_exc()
    return Built(page, error, pages.renderer.notes, pages.folders(), pages.written)
