"""Work on blocks side by side. Arrow and NumPy release the interpreter while they run."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import copy_context
from functools import partial
from itertools import chain, islice
from typing import TypeVar

from threadpoolctl import threadpool_limits

T = TypeVar("T")
R = TypeVar("R")


def in_order(function: Callable[[T], R], items: Iterable[T]) -> Iterator[R]:
    """Like `map`, with a few items under way at a time, so that memory stays bounded."""
    items = iter(items)
    first = deque(islice(items, 2))
    if len(first) < 2:
        yield from map(function, first)
        return
    workers = min(4, os.cpu_count() or 1)
    pending: deque[Future[R]] = deque()
    with ThreadPoolExecutor(workers) as pool:
        for item in chain((first.popleft() for _ in range(2)), items):
            pending.append(pool.submit(copy_context().run, function, item))
            if len(pending) > workers:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()


class _SharedLimit:
    """Most BLAS have one limit for the whole process, so only the last of its users may lift it."""

    def __init__(self) -> None:
        self._lock, self._users = threading.Lock(), 0

    def __enter__(self) -> None:
        with self._lock:
            if not self._users:
                self._limit = _in_own_thread(partial(threadpool_limits, 1))
            self._users += 1

    def __exit__(self, *_: object) -> None:
        with self._lock:
            self._users -= 1
            if not self._users:
                _in_own_thread(self._limit.restore_original_limits)


def _in_own_thread(function: Callable[[], R]) -> R:
    """Once a thread has set OpenBLAS's limit, threadpoolctl ignores others while that one lives."""
    with ThreadPoolExecutor(1) as pool:
        return pool.submit(function).result()


_SHARED = _SharedLimit()


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """The same last digits on any number of cores. Under OpenMP each thread has its own limit."""
    with _SHARED, threadpool_limits(1):
        yield
