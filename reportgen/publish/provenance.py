"""What the report says about how to make it again. It names no folder and no credentials."""

import json
import platform
import shlex
from collections.abc import Collection, Mapping
from dataclasses import dataclass, fields
from typing import Any

from reportgen import __version__
from reportgen.parsers import join_names
from reportgen.settings import ANALYSIS_SETTINGS, Settings, flag

# These decide where and how the work is done, and change nothing in the report.
LOGISTICS = ("out", "keep", "scheduler")

_LIBRARIES = "NumPy SciPy pandas statsmodels Matplotlib seaborn Jinja2 WeasyPrint"
_FIELDS = {item.name: item for item in fields(Settings)}


@dataclass(frozen=True)
class Provenance:
    command: str
    settings: Mapping[str, str]
    versions: Mapping[str, str]


def versions() -> dict[str, str]:
    """Read from the packages' metadata, which imports none of them."""
    from importlib.metadata import version

    libraries = {name: version(name) for name in _LIBRARIES.split()}
    return {"reportgen": __version__, "Python": platform.python_version(), **libraries}


def chosen(settings: Settings) -> dict[str, Any]:
    """The settings that bear on the report and differ from their defaults."""
    values = {name: getattr(settings, name) for name in _FIELDS if name not in LOGISTICS}
    return {name: value for name, value in values.items() if value != _FIELDS[name].default}


def analysis_settings(settings: Settings) -> dict[str, str]:
    """Every setting in force that can change a number."""
    values = {name: getattr(settings, name) for name in ANALYSIS_SETTINGS}
    return {
        name: _typed(value) or "none"
        for name, value in values.items()
        if value is not None and (value != () or name == "missing")
    }


def arguments(settings: Settings, name: str) -> list[str]:
    """The words of a command line that give a setting its value."""
    value = getattr(settings, name)
    if isinstance(value, bool):
        return [flag(name if value else f"no_{name}")]
    items = value if _FIELDS[name].metadata.get("repeat") else [value]
    return [word for item in items for word in (flag(name), _typed(item))]


def command(source: str | None, settings: Settings, given: Collection[str]) -> str:
    """The command for a source of this name. For a DataFrame, which has none, the Python call."""
    names = [name for name in _FIELDS if name in given and name not in (*LOGISTICS, "format")]
    if source is None:
        keywords = "".join(f", {name}={getattr(settings, name)!r}" for name in names)
        return f"reportgen.build(frame{keywords})"
    flags = [word for name in names for word in arguments(settings, name)]
    words = [*flags, "--", source] if source.startswith("-") else [source, *flags]
    return shlex.join(["reportgen", "build", *words])


def _typed(value: Any) -> str:
    """A parsed value as it would be typed."""
    if isinstance(value, bool):
        return "yes" if value else "no"
    if isinstance(value, Mapping) and any(isinstance(it, Mapping) for it in value.values()):
        return json.dumps(value, ensure_ascii=False)
    if isinstance(value, Mapping):
        value = tuple(f"{key}={item}" for key, item in value.items())
    if not isinstance(value, tuple):
        return value if isinstance(value, str) else str(value)  # A `Secret` stays one.
    return join_names(map(str, value))
