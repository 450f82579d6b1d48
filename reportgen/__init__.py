"""Reproducible discriminant analysis reports."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from reportgen.blocks import Column, Displayable, Figure, Section, Table
from reportgen.errors import CheckFailed, FolderBusy, InputError, ReportError

if TYPE_CHECKING:
    from reportgen.api import Report, analyze, build
    from reportgen.model.stored import load_model
    from reportgen.pipeline import Stage

__version__ = "0.2.0"

__all__ = [
    "CheckFailed",
    "Column",
    "Figure",
    "FolderBusy",
    "InputError",
    "Report",
    "ReportError",
    "Section",
    "Stage",
    "Table",
    "analyze",
    "build",
    "load_model",
]

_HOMES = {
    "api": ("Report", "analyze", "build"),
    "model.stored": ("load_model",),
    "pipeline": ("Stage",),
}
Displayable._notebook = lambda: import_module("reportgen.render.formats.notebook")


def __getattr__(name: str) -> Any:
    """Import each name on first use, so that `reportgen --help` does not wait for NumPy."""
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"reportgen.{module}"), name)
    raise AttributeError(f"module 'reportgen' has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
