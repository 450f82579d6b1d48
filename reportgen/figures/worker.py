"""The studio's second process: draws what arrives on standard input, until that closes."""

import gc
import os
import pickle
import queue
import sys

from reportgen.figures.messages import Channel


def main() -> None:
    """Answer each (ticket, job) with (ticket, bytes). A job of None withdraws its ticket."""
    jobs: dict[int, bytes | None] = {}
    tickets: queue.SimpleQueue[int] = queue.SimpleQueue()

    def receive(message: tuple[int, bytes | None]) -> None:
        jobs[message[0]] = message[1]
        tickets.put(message[0])

    # The pipe closes however the parent ends, so this process never outlives it.
    channel = Channel(sys.stdin.buffer, sys.stdout.buffer, receive, lambda: os._exit(0))
    sys.stdout, answers = sys.stderr, sys.stdout
    with answers:
        _warm_up()
        while True:
            ticket = tickets.get()
            if job := jobs.pop(ticket, None):
                channel.send((ticket, _attempt(job)))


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
    """None on any failure: the parent then draws the figure, and so sees the error itself."""
    from reportgen.figures.output import encode

    try:
        figure, kind = pickle.loads(job)
        return encode(figure.draw(*figure.arguments), kind)
    except Exception:
        return None


if __name__ == "__main__":
    main()
