"""The `refresh` command that a scheduler is to run, and when."""

import os
import re
import shutil
import sys
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from reportgen.data.sources.download import token_variable
from reportgen.data.sources.source import absolute, fetched, is_database, is_url, require_query
from reportgen.document import Document, load
from reportgen.errors import InputError
from reportgen.publish import gates, provenance
from reportgen.publish.inputs import destination
from reportgen.refresh.schedulers import SCHEDULERS, ScheduledTask, Secret
from reportgen.settings import with_paths

_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028\u2029]")  # YAML takes the last two for breaks.


def entry(source: str, options: Mapping[str, Any], system: str, every: str, at: str) -> str:
    """The text to give the scheduler. Settings are checked now, not at six in the morning."""
    document = load(source, options)
    _check(document)
    place = _in_repository if system == "github" else absolute
    out = place(str(destination(document)))
    words = ["refresh", with_paths("data", source, partial(_located, "source", place))]
    for name in sorted(options.keys() - {"out"}):
        value = with_paths(name, getattr(document.settings, name), partial(_located, name, place))
        words += provenance.arguments(replace(document.settings, **{name: value}), name)
    if "out" not in document.written:
        words += ["--out", out]
    if any(_CONTROL.search(word) for word in [*words, out]):
        raise InputError(
            "A scheduler entry cannot hold a line break. Put such text in a document, and keep it "
            "out of paths."
        )
    slug = re.sub(r"[^a-z0-9]+", "-", f"reportgen-{Path(out).name}".lower()).strip("-")
    # -P keeps a stray csv.py in the scheduler's working folder from being imported.
    program = [sys.executable, "-P", "-m", "reportgen"]
    formats, tokens = document.settings.format, _tokens(document)
    task = ScheduledTask(slug, program, words, out, formats, every, *_time(at), _path(), tokens)
    return SCHEDULERS[system](task)


def _path() -> str:
    """cron's own PATH lacks the folders in which a user's Python, pandoc or browser may be."""
    from reportgen.render.formats import browser

    programs = filter(None, (sys.executable, shutil.which("pandoc"), browser.find()))
    folders = [str(Path(program).absolute().parent) for program in programs]
    return ":".join(dict.fromkeys([*folders, "/usr/local/bin", "/usr/bin", "/bin"]))


def _tokens(document: Document) -> list[str]:
    """The variables that are set now, and that the scheduler will lack."""
    specs = document.data, document.settings.test, document.settings.costs
    urls = [str(spec) for spec in specs if is_url(spec) and not is_database(spec)]
    return [name for name in map(token_variable, urls) if name in os.environ]


def _check(document: Document) -> None:
    """Refuse a misspelt gate, path or column. Nothing is fetched, and no document is run."""
    from reportgen.data.columns.roles import assign_roles
    from reportgen.data.readers.formats import open_source

    settings = document.settings
    gates.parse(settings.require)
    require_query(document.data, settings.query)
    if document.path is None and document.data is not None and not is_url(document.data):
        with fetched(document.data) as source:
            assign_roles(open_source(source, settings), settings)


def _located(name: str, place: Callable[[str], str], spec: str) -> str:
    """A URL with a password or a query is left to the environment, and never printed."""
    if not is_url(spec):
        return place(spec)
    if not re.search("[@?#]", spec):
        return spec
    if name == "analyses":
        raise InputError(
            "An entry would show the password or query of a URL in --analyses. "
            "Put `analyses` in a document."
        )
    return Secret(f"REPORTGEN_{name.upper()}")


def _in_repository(spec: str) -> str:
    path = Path(os.path.normpath(absolute(spec)))
    if not path.is_relative_to(Path.cwd()):
        raise InputError(
            f"A GitHub workflow cannot reach {spec}. Run this in the top folder of your "
            "repository, with paths inside it."
        )
    relative = path.relative_to(Path.cwd()).as_posix()
    return f"./{relative}" if relative.startswith("-") else relative


def _time(at: str) -> tuple[int, int]:
    parts = re.fullmatch(r"([01]?\d|2[0-3]):([0-5]\d)", at)
    if not parts:
        raise InputError(f"--at takes a time of day, such as 06:30 or 18:00, not {at!r}.")
    return int(parts[1]), int(parts[2])
