"""Work on blocks side by side. Arrow and NumPy release the interpreter while they run."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextvars import copy_context
from itertools import chain, islice
from typing import TypeVar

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
