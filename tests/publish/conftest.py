"""The plots of the history page would take most of the time of a `refresh`."""

import pytest

from reportgen.refresh import trends

PLOT = trends._plot


@pytest.fixture(autouse=True)
def start_plotting(monkeypatch):
    """There are no plots until a test calls this."""
    monkeypatch.setattr(trends, "_plot", lambda *_: None)
    return lambda: monkeypatch.setattr(trends, "_plot", PLOT)
