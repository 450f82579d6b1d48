"""Turn what the user named into a document. A data file gets the stock report."""

import os
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from reportgen.data.sources.source import expanded, is_url
from reportgen.document import syntax
from reportgen.document.chunks import Chunk
from reportgen.document.files import STOCK, Files, Text, read_text
from reportgen.document.flavour import Flavour
from reportgen.errors import InputError, SettingError
from reportgen.settings import Settings, with_paths

if TYPE_CHECKING:
    from pandas import DataFrame

SUFFIXES = (".md", ".markdown", ".qmd", ".rmd", ".ipynb")


@dataclass(frozen=True)
class Document:
    """`text` is the whole file, and `body` what follows its front matter."""

    path: Path | None
    settings: Settings
    data: "str | DataFrame | None"
    name: str
    text: Text
    body: Text
    given: frozenset[str] = frozenset()  # The settings that flags or keywords decided.
    written: Mapping[str, str] = field(default_factory=dict)  # Where front matter set the others.
    chunks: tuple[Chunk, ...] = ()
    flavour: Flavour = field(default_factory=Flavour)
    notes: tuple[str, ...] = ()

    @property
    def runs_code(self) -> bool:
        return any(chunk.eval for chunk in self.chunks)

    @property
    def analyses(self) -> bool:
        """False for a plain literate report: a document with no data or no target."""
        return self.path is None or not (self.data is None or self.settings.target is None)

    def files(self) -> Files:
        """A fresh reader of the files beside this document."""
        return _files(self.path, self.text)

    @contextmanager
    def placing_faults(self, setting: str | None = None) -> Iterator[None]:
        """Add its line to a fault in a setting: this one, or else the one that the fault is of."""
        try:
            yield
        except InputError as error:
            name = setting or (error.setting if isinstance(error, SettingError) else "")
            if name in self.written:
                error.args = (f"{self.written[name]}: {str(error).removeprefix('--')}",)
            raise


def load(source: "str | Path | DataFrame", options: Mapping[str, Any]) -> Document:
    """Options beat the front matter, whose paths are relative to the document."""
    given = {key.replace("-", "_"): value for key, value in options.items() if value is not None}
    if not isinstance(source, str | os.PathLike):
        return _stock(source, "data", given)
    spec = os.fspath(source)
    if spec.lower().endswith(SUFFIXES) and not is_url(spec):
        return _authored(Path(spec).absolute(), given)
    return _stock(spec, name_of(spec), given)


def name_of(spec: str) -> str:
    """A folder name for a file, folder, glob or URL: no suffix, query or credentials."""
    if is_url(spec):
        spec = "/" + re.sub(r"^[\w+]+://(?:[^/]*@)?|[?#].*", "", spec)
    parts = Path(spec).absolute().parts[1:]
    plain = [part for part in parts if not re.search(r"[*?]|^\.+$", part)] or ["data"]
    stem = Path(plain[-1].removesuffix(".gz")).stem
    return re.sub(r'[<>:"|\\\x00-\x1f]', "_", stem)


def _stock(data: "str | DataFrame", name: str, given: dict[str, Any]) -> Document:
    settings = Settings.parse(given)
    if settings.data is not None:
        raise InputError("--data replaces the data of a document (.md). Here, give the file alone.")
    text = Text("report.md", read_text(STOCK / "report.md"), stock=True)
    return Document(None, settings, data, name, text, text, frozenset(given))


def _authored(path: Path, given: dict[str, Any]) -> Document:
    from reportgen.document import front_matter, notebook, quarto

    is_notebook = path.suffix.lower() == ".ipynb"
    pandoc = is_notebook or path.suffix.lower() == ".qmd"
    text = notebook.read(path) if is_notebook else Text(path.name, read_text(path))
    entries, content = front_matter.split(text)
    front = quarto.sort(entries, content, pandoc)
    written = dict(_setting(path.parent, *entry) for entry in front.settings)
    places = {key.replace("-", "_"): place for key, _, place in front.settings}
    frame = given.pop("data") if hasattr(given.get("data"), "columns") else None
    for chosen, rival in ("test", "holdout"), ("holdout", "test"):
        if chosen in given:
            written.pop(rival, None)
    settings = Settings.parse(({"csl": "chicago"} if pandoc else {}) | written | given)
    body = Text(text.name, content, literal=is_notebook and "data" not in written)
    texts = dict.fromkeys(_files(path, text).included(body))
    defaults = {**front.chunk_defaults, "as_jupyter": pandoc}
    chunks = [chunk for each in texts for chunk in syntax.chunks(each, defaults)]
    for key in "title", "subtitle", "abstract":
        chunks += syntax.chunks(Text(text.name, written.get(key, "")), {})
    parts = [each for each in texts if each is not body and each.name.endswith(".qmd")]
    unread = [f"{key} in {it.name}" for it in parts for key, *_ in front_matter.split(it)[0]]
    unread += [key for chunk in chunks for key in chunk.ignored]
    ignored = ", ".join(dict.fromkeys([*front.ignored, *unread]))
    notes = [f"{text.name}: these keys have no effect here: {ignored}."] if ignored else []
    if "length" in given and not any(each.stock and each.name == "report.md" for each in texts):
        notes.append(
            f"{text.name} keeps its own sections. To start a shorter one, use init --length."
        )
    document = Document(
        path,
        settings,
        settings.data if frame is None else frame,
        path.parent.name if path.stem == "report" and path.parent.name else path.stem,
        text,
        body,
        given=frozenset(given),
        written={name: places[name] for name in written if name not in given},
        chunks=tuple(chunks),
        notes=tuple(notes),
    )
    flavour = front.flavour(entries, pandoc, document.analyses)
    return replace(document, flavour=replace(flavour, chose_csl="csl" in written | given))


def _files(path: Path | None, text: Text) -> Files:
    files = Files(path.parent if path else None)
    files.add("", text)
    return files


def _setting(folder: Path, key: str, value: Any, place: str) -> tuple[str, Any]:
    """Check one entry alone, so that a fault in it is reported with its line."""
    name = key.replace("-", "_")
    try:
        Settings.parse({key: value})
    except InputError as error:
        raise InputError(f"{place}: {str(error).removeprefix('--')}") from None

    def beside(path: str) -> str:
        return path if is_url(path) else os.path.normpath(folder / expanded(path))

    return name, with_paths(name, value, beside)
