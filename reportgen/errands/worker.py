"""The second process: runs what arrives on standard input, until that closes."""

import gc
import os
import pickle
import queue
import signal
from typing import IO

from reportgen.errands.messages import Channel


def main() -> None:
    """Answer each (ticket, job) with (ticket, bytes). A job of None withdraws its ticket."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the parent to act on.
    jobs: dict[int, bytes | None] = {}
    tickets: queue.SimpleQueue[int | None] = queue.SimpleQueue()

    def receive(message: tuple[int, bytes | None]) -> None:
        jobs[message[0]] = message[1]
        tickets.put(message[0])

    def end() -> None:
        """The pipe closes however the parent ends, so this process is never left behind."""
        jobs.clear()
        tickets.put(None)

    channel = Channel(*_take_pipes(), receive, end)
    _warm_up()
    while (ticket := tickets.get()) is not None:
        if job := jobs.pop(ticket, None):
            channel.send((ticket, _attempt(job)))
    gc.freeze()  # Spares the collections that would end the interpreter, while the parent waits.


def _take_pipes() -> tuple[IO[bytes], IO[bytes]]:
    """Move the pipes off the standard streams, which libraries may print to or inspect.

    The outgoing one stays open to the very end, which tells the parent that all is tidied up.
    """
    pipes = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb", closefd=False)
    nothing = os.open(os.devnull, os.O_RDWR)
    os.dup2(nothing, 0)
    os.dup2(nothing, 1)
    return pipes


def _warm_up() -> None:
    """Load the modules and fonts while the parent is still analysing."""
    gc.disable()
    from reportgen.figures import bars, curves, distributions, heatmaps, scatter  # noqa: F401
    from reportgen.figures.output import encode

    encode(curves.scree([2.0, 1.0]), "svg")
    gc.freeze()
    gc.set_threshold(100_000)
    gc.enable()


def _attempt(job: bytes) -> bytes | None:
    """None on any failure: the parent then runs the errand, and so sees the error itself."""
    try:
        return pickle.loads(job)()
    except Exception:
        return None


if __name__ == "__main__":
    main()
