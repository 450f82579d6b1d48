"""A second process for work that need not hold up the first: drawing and printing.

It is a plain subprocess that ends when its input closes, however the parent ends.
`multiprocessing` would run a user's unguarded script twice, and loky leaves its worker and its
semaphores behind when the parent is killed.
"""

import atexit
import gc
import os
import pickle
import signal
import subprocess
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from typing import IO, Generic, TypeVar

T = TypeVar("T")


@dataclass
class Task(Generic[T]):
    """Work that gives the same value, never None, in whichever process it is done."""

    work: Callable[[], T]
    remote: Future[T | None] | None = None
    value: T | None = None

    @property
    def is_done(self) -> bool:
        return self.value is not None or bool(self.remote and self.remote.done())

    def result(self, here: bool = False) -> T:
        """Work that the worker failed in is done here. With `here`, so is work not yet begun."""
        if self.value is None and self.remote and not (here and self.remote.cancel()):
            while not wait([self.remote], 0.1).done:  # Windows delivers Ctrl-C between waits.
                pass
            self.value = self.remote.result()
        if self.value is None:
            self.value = self.work()
        return self.value


class Worker(ExitStack):
    """With one core there is no second process, and each task is done when its result is wanted."""

    def __init__(self) -> None:
        super().__init__()
        self._couriers: ThreadPoolExecutor | None = None
        self._sending, self._receiving = threading.Lock(), threading.Lock()
        if cores() > 1:
            with suppress(OSError):
                self._start()

    def submit(self, work: Callable[[], T]) -> Task[T]:
        return Task(work, self._couriers.submit(self._call, work) if self._couriers else None)

    def _start(self) -> None:
        paths = os.pathsep.join(map(str, sys.path))
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-m", __name__],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env={**os.environ, "PYTHONPATH": paths, "OPENBLAS_NUM_THREADS": "1"},
        )
        assert self._process.stdin and self._process.stdout
        self._input, self._output = self._process.stdin, self.enter_context(self._process.stdout)
        self._couriers = ThreadPoolExecutor(2)  # So that the next task is always waiting there.
        self.callback(self._stop, self._couriers)

    def _call(self, work: Callable[[], T]) -> T | None:
        with suppress(Exception):  # The task cannot be pickled, or the worker has gone.
            with self._sending:
                _send(pickle.dumps(work), self._input)
                self._receiving.acquire()  # Answers come in the order of the tasks.
            try:
                answer: T = pickle.load(self._output)
                return answer
            finally:
                self._receiving.release()
        return None

    def _stop(self, couriers: ThreadPoolExecutor) -> None:
        """Ask before killing, since Matplotlib and WeasyPrint have temporary files to remove."""
        couriers.shutdown(wait=False, cancel_futures=True)
        for ask in self._input.close, self._process.terminate:
            with suppress(OSError, subprocess.TimeoutExpired):
                ask()
                self._process.wait(1)
        self._process.kill()
        self._process.wait()
        couriers.shutdown()


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _send(message: object, pipe: IO[bytes]) -> None:
    pipe.write(pickle.dumps(message))
    pipe.flush()


def _serve() -> None:
    """Answer each task with its value, or with None, so that the parent meets the error itself."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to act on.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())
    gc.set_threshold(1_000_000)  # Imports and layouts make many objects and little garbage.
    atexit.register(gc.freeze)  # Spares the last collections, for which the parent would wait.
    answers = os.fdopen(os.dup(1), "wb")
    os.dup2(2, 1)  # What a library prints must not pass for an answer.
    with suppress(EOFError):
        while task := pickle.load(sys.stdin.buffer):
            try:
                value = pickle.loads(task)()
            except Exception:
                value = None
            _send(value, answers)


if __name__ == "__main__":
    _serve()
