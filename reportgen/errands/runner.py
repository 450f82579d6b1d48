"""Runs errands in a second process while the caller gets on with the text.

The worker is a plain subprocess. On macOS and Windows `multiprocessing` would import the user's
script again, and so run an unguarded one twice.
"""

import contextlib
import os
import pickle
import subprocess
import sys
import threading
from collections.abc import Callable
from typing import Self

from reportgen.errands.messages import Channel

Errand = Callable[[], bytes]

# Importing Matplotlib takes as long as the worker needs for this many figures.
_WORTH_AN_IMPORT = 10


class Runner:
    """Submit errands early and collect them late. The bytes are the same wherever they are made."""

    def __init__(self) -> None:
        self._jobs: list[Errand] = []
        self._done: dict[int, bytes] = {}
        self._sent: list[int] = []
        self._changed = threading.Condition()
        self._channel: Channel | None = None
        self._cleanup = contextlib.ExitStack()

    def __enter__(self) -> Self:
        if _cores() > 1:
            with contextlib.suppress(OSError):
                self._start()
        return self

    def __exit__(self, *_: object) -> None:
        self._cleanup.close()

    def submit(self, errand: Errand, portable: bool = True) -> int:
        """Get the ticket for `result`. An errand that is not `portable` runs in the caller."""
        ticket = len(self._jobs)
        self._jobs.append(errand)
        job = _packed(errand) if self._channel and portable else None
        with self._changed:
            if self._channel and job:
                self._sent.append(ticket)
                self._channel.send((ticket, job))
        return ticket

    def is_done(self, ticket: int) -> bool:
        return ticket in self._done

    def result(self, ticket: int) -> bytes:
        """The errand's bytes. Until they come, the caller works from the far end of the queue."""
        while (mine := self._next_for_caller(ticket)) is not None:
            self._done[mine] = self._jobs[mine]()
        return self._done[ticket]

    def _next_for_caller(self, wanted: int) -> int | None:
        """Wait until the `wanted` errand is done, or until there is one to run here."""
        with self._changed:
            while wanted not in self._done:
                if not self._channel or wanted not in self._sent:
                    return wanted
                left_to_worker = 1 if "matplotlib.figure" in sys.modules else _WORTH_AN_IMPORT
                if len(self._sent) > left_to_worker:
                    self._channel.send((self._sent[-1], None))
                    return self._sent.pop()
                self._changed.wait(0.1)  # Windows delivers Ctrl-C only between waits.
        return None

    def _start(self) -> None:
        environment = {
            **os.environ,
            "PYTHONPATH": os.pathsep.join(map(str, sys.path)),
            "OPENBLAS_NUM_THREADS": "1",
        }
        worker = subprocess.Popen(
            [sys.executable, "-P", "-m", "reportgen.errands.worker"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=environment,
        )
        assert worker.stdin and worker.stdout
        with self._changed:
            self._channel = Channel(worker.stdout, worker.stdin, self._receive, self._lose_worker)
            self._cleanup.callback(_dismiss, worker, self._channel)

    def _receive(self, message: tuple[int, bytes | None]) -> None:
        ticket, content = message
        with self._changed:
            if content is not None:
                self._done[ticket] = content
            if ticket in self._sent:
                self._sent.remove(ticket)
            self._changed.notify_all()

    def _lose_worker(self) -> None:
        with self._changed:
            self._channel = None
            self._changed.notify_all()


def _dismiss(worker: subprocess.Popen[bytes], channel: Channel) -> None:
    """Let the worker end by itself if it soon does: killed, Matplotlib leaves files and locks."""
    channel.hang_up()
    channel.join(timeout=1)
    worker.kill()
    worker.wait()
    channel.join()


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _packed(errand: Errand) -> bytes | None:
    try:
        return pickle.dumps(errand)
    except (pickle.PicklingError, AttributeError, TypeError):
        return None
