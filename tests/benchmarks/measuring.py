"""The wall time and peak memory of a process and all that it starts."""

import subprocess
import tempfile
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from itertools import count

import psutil


class Failed(Exception):
    """A command did not end as it should, so its time means nothing."""


@dataclass(frozen=True)
class Measured:
    seconds: float
    memory: int
    page: int | None = None


class MemoryWatch:
    """`peak` is the largest sum of resident memory seen in a process tree, sampled every 20 ms."""

    def __init__(self, pid):
        self.peak = 0
        self._stop = threading.Event()
        self._thread = threading.Thread(target=self._watch, args=(psutil.Process(pid),))

    def __enter__(self):
        self._thread.start()
        return self

    def __exit__(self, *_):
        self._stop.set()
        self._thread.join()

    def _watch(self, root):
        tree = [root]
        for turn in count(1):
            if self._stop.wait(0.02):
                return
            # Listing processes costs far more than reading one, and takes time from those measured.
            if turn % 10 == 0:
                with suppress(psutil.Error):
                    tree = [root, *root.children(recursive=True)]
            self.peak = max(self.peak, sum(map(_resident, tree)))


def _resident(process):
    with suppress(psutil.Error):
        return process.memory_info().rss
    return 0


def measure(command, page=None, exit_code=0):
    """Run `command` to its end. `page` is a file that it must write."""
    words = [str(word) for word in command]
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        start = time.perf_counter()
        with (
            subprocess.Popen(words, stdin=subprocess.DEVNULL, stdout=log, stderr=log) as process,
            MemoryWatch(process.pid) as memory,
        ):
            process.wait()
            seconds = time.perf_counter() - start
        if process.returncode != exit_code or (page and not page.exists()):
            log.seek(0)
            raise Failed(f"{' '.join(words)} exited with {process.returncode}:\n{log.read()}")
    return Measured(seconds, memory.peak, page.stat().st_size if page else None)
