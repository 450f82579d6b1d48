"""Run the scan and the passes on a Dask cluster, one file to a task.

Workers hold the parsed parts. When one dies, Dask scans its files again on another.
"""

import logging
import time
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from contextlib import ExitStack, contextmanager
from functools import reduce
from itertools import islice
from pathlib import Path
from typing import Any, TypeVar

from reportgen.data.columns.profile import Profile
from reportgen.data.readers.formats import blocks_like
from reportgen.data.readers.text import extra
from reportgen.data.scan import Part, Plan, scan
from reportgen.data.sources import growing
from reportgen.data.sources.source import Source, is_url
from reportgen.data.spool import Parts
from reportgen.errors import InputError, ReportError
from reportgen.progress import track
from reportgen.settings import Settings

T = TypeVar("T")
Scanned = tuple[list[Part | None], Profile | None]

_LOST = "The connection to the Dask scheduler was lost. Run again."
CONNECT_TIMEOUT = 10.0
WORKER_TIMEOUT = 60.0  # How long the cluster may be without any worker.


@contextmanager
def on_cluster(
    source: Source, plan: Plan, settings: Settings
) -> Iterator[tuple[Parts, Profile | None]]:
    """Scan the files on the cluster at `settings.scheduler`."""
    if source.frame is not None or is_url(source.public):
        raise InputError(
            "--scheduler needs files that the workers can open, not a URL or a DataFrame. "
            "Save the data to a folder that they share."
        )
    with _connected(str(settings.scheduler)) as client:
        files = [
            client.submit(
                _scan_file,
                path.resolve(),
                number,
                growing.pinned_length(path),
                plan,
                settings,
                pure=False,
            )
            for number, path in enumerate(source.files)
        ]
        outlines = [client.submit(_outline, file) for file in files]
        found = [_result(client, outline) for outline in track(outlines, "Reading", len(files))]
        profiles = [profile for _, profile in found if profile]
        parts = _Remote(client, files, [sizes for sizes, _ in found])
        yield parts, reduce(Profile.merge, profiles) if profiles else None


def _scan_file(
    path: Path, number: int, length: int | None, plan: Plan, settings: Settings
) -> Scanned:
    if not path.is_file():
        raise InputError(f"A worker cannot see {path}. Keep the data where all workers share it.")
    parts: list[Part | None] = []
    with growing.pinned({} if length is None else {path: length}):
        return parts, scan(blocks_like(plan.names, path, number, settings), plan, parts.append)


def _outline(scanned: Scanned) -> tuple[list[int], Profile | None]:
    return [part.rows if part else 0 for part in scanned[0]], scanned[1]


def _apply(function: Callable[[Any, int], T], scanned: Scanned, index: int, row: int) -> T:
    return function(scanned[0][index], row)


class _Remote:
    def __init__(self, client: Any, files: list[Any], sizes: list[list[int]]) -> None:
        self.sizes = [size for of_file in sizes for size in of_file]
        self._client = client
        self._places = [
            (file, index)
            for file, of_file in zip(files, sizes, strict=True)
            for index in range(len(of_file))
        ]

    def map(self, function: Callable[[Part, int], T], most: int | None = None) -> Iterator[T]:
        pending = deque(islice(self._tasks(function), most))
        while pending:
            yield _result(self._client, pending.popleft())

    def _tasks(self, function: Callable[[Part, int], T]) -> Iterator[Any]:
        from dask.delayed import delayed

        # The function carries the model. As a task of its own it reaches each worker only once.
        shared = self._client.compute(delayed(function, traverse=False))
        row = 0
        for (file, index), size in zip(self._places, self.sizes, strict=True):
            if size:
                yield self._client.submit(_apply, shared, file, index, row, pure=False)
            row += size


@contextmanager
def _connected(address: str) -> Iterator[Any]:
    extra("distributed", '"dask[distributed]"', "dask", "--scheduler")
    from distributed.client import Client, ClosedClientError

    with ExitStack() as stack:
        for handler in logging.getLogger("distributed").handlers:
            stack.callback(handler.setLevel, handler.level)
            handler.setLevel(logging.CRITICAL + 1)  # It prints tracebacks of the faults named here.
        try:
            client = Client(address, timeout=CONNECT_TIMEOUT, set_as_default=False)
        except OSError:
            raise ReportError(
                f"No Dask scheduler answers at {address}. Check that it is running, or leave out "
                "--scheduler to work on this machine."
            ) from None
        except (ValueError, TypeError):
            raise InputError(
                f"--scheduler takes an address such as tcp://host:8786, not {address!r}."
            ) from None
        try:
            yield stack.enter_context(client)
        except ClosedClientError:
            raise ReportError(_LOST) from None


def _result(client: Any, future: Any) -> Any:
    """Wait for a task as long as there is a worker to run it."""
    from distributed import KilledWorker

    staffed = time.monotonic()
    try:
        while time.monotonic() - staffed < WORKER_TIMEOUT:
            try:
                return future.result(timeout=1)
            except TimeoutError:
                if client.nthreads():
                    staffed = time.monotonic()
    except KilledWorker:
        raise ReportError(
            "The same task killed several Dask workers. Give them more memory, or split the data "
            "into smaller files."
        ) from None
    except ImportError as error:
        raise ReportError(f"The Dask workers need this version of reportgen: {error}.") from None
    except (CancelledError, OSError):
        raise ReportError(_LOST) from None
    raise ReportError("The Dask cluster has no workers. Start some, or leave out --scheduler.")
