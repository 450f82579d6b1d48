"""Pickled messages over a pipe between the runner and its worker, both our own processes."""

import contextlib
import pickle
import queue
import threading
from collections.abc import Callable
from typing import IO, Any


class Channel:
    """Sends and receives in the background, so that neither side ever waits on a full pipe.

    `receive` is called with each message, and `end` once the other side has gone.
    """

    def __init__(
        self,
        incoming: IO[bytes],
        outgoing: IO[bytes],
        receive: Callable[[Any], None],
        end: Callable[[], None],
    ) -> None:
        self._outbox: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._threads = [
            threading.Thread(target=self._read, args=(incoming, receive, end), daemon=True),
            threading.Thread(target=self._write, args=(outgoing,), daemon=True),
        ]
        for thread in self._threads:
            thread.start()

    def send(self, message: tuple[Any, ...]) -> None:
        self._outbox.put(message)

    def hang_up(self) -> None:
        """Close the outgoing pipe, after the messages already sent."""
        self._outbox.put(None)

    def join(self, timeout: float | None = None) -> None:
        """Wait until both pipes are released, after hanging up and once the other side has gone."""
        for thread in self._threads:
            thread.join(timeout)

    @staticmethod
    def _read(pipe: IO[bytes], receive: Callable[[Any], None], end: Callable[[], None]) -> None:
        try:
            with contextlib.suppress(EOFError, OSError, pickle.UnpicklingError), pipe:
                while True:
                    receive(pickle.load(pipe))
        finally:
            end()

    def _write(self, pipe: IO[bytes]) -> None:
        with contextlib.suppress(OSError), pipe:
            for message in iter(self._outbox.get, None):
                pipe.write(pickle.dumps(message))
                pipe.flush()
