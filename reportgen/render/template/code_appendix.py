"""`code: appendix`: the author's chunks, and a script that gives the stock numbers again."""

from pathlib import Path
from textwrap import indent
from typing import Any

from reportgen.data.sources.source import is_url
from reportgen.document import Document
from reportgen.document.loading import name_of
from reportgen.settings import ANALYSIS_SETTINGS, Settings, with_paths

_PRINTS = """\
print("Rows used:", results.data.rows_used)
if results.manova:
    print("Wilks' test:", results.manova.wilks)
if results.canonical:
    print("Eigenvalues:", results.canonical.eigenvalues)
if results.classification:
    print("Cross-validated accuracy:", results.classification.validated.accuracy)
    print("Confusion matrix:", results.classification.confusion)"""
_FOR_EACH = """\
for name, results in [("main", results), *results.analyses.items()]:
    print("Analysis:", name)
"""


def script(document: Document) -> str:
    prints = _PRINTS
    if document.settings.analyses:
        prints = _FOR_EACH + indent(_PRINTS, "    ")
    return f"# The headline numbers\nimport reportgen\n\n{_call(document)}\n{prints}"


def _call(document: Document) -> str:
    """A document's own call runs its chunks, and takes its front matter as it stands."""
    settings, data = document.settings, document.data
    names = [
        name for name in ANALYSIS_SETTINGS if getattr(settings, name) != getattr(Settings, name)
    ]
    if document.path:
        source = repr(document.path.name)
        names = [name for name in ("data", *ANALYSIS_SETTINGS) if name in document.given]
    else:
        source = repr(with_paths("data", data, _name)) if isinstance(data, str) else "frame"
    given: dict[str, Any] = {n: with_paths(n, getattr(settings, n), _name) for n in names}
    given |= {"format": "json", "out": "recomputed"} if document.runs_code else {}
    lines = [source, *(f"{name}={value!r}" for name, value in given.items())]
    arguments = ", ".join(lines)
    if len(arguments) > 64:
        arguments = "".join(f"\n    {line}," for line in lines) + "\n"
    call = "build({}).results" if document.runs_code else "analyze({})"
    return f"results = reportgen.{call.format(arguments)}"


def _name(spec: str) -> str:
    """No folder, credentials or query."""
    return name_of(spec) if is_url(spec) else Path(spec).name
