"""Files for an author to edit: a new document, or a copy of a stock file."""

import json
import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import fields, replace
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from reportgen.data.sources.source import Source, expanded, fetched, is_database, is_url, relative
from reportgen.document.files import STOCK, read_text, stock_names
from reportgen.document.loading import SUFFIXES, name_of
from reportgen.errors import InputError, suggestion
from reportgen.settings import Settings, with_paths

_FIRST = (
    *("title", "subtitle", "author", "student_number", "course", "date", "abstract"),
    *("data", "credit", "target", "predictors", "class_names", "labels"),
    *("paper", "code", "bibliography", "format"),
)
_MOST_EXAMPLES = 12
_OPENING = """\
<!-- Each include is a stock section. Delete or move its line, and the numbers follow.
     Write anywhere between the lines. Comments like this one never reach the report.
     A {python} chunk placed here, above the first result, can filter or transform df. -->
"""
_PLACES = {
    "introduction": "the background, and why the question matters.",
    "data": "how the data was collected.",
    "rule": "who may use the rule, and for what.",
    "discussion": "what the results mean in your field.",
    "conclusion": "your answer to the question.",
}


def init(data: str, options: Mapping[str, Any]) -> Path:
    """Write `report.md` for this data into the folder `out`."""
    from reportgen.data.dataset import read

    if data.lower().endswith(SUFFIXES):
        raise InputError(f"init takes a data file, and {data} is a document. Use reportgen build.")
    settings = Settings.parse(options)
    path = expanded(settings.out or name_of(data)) / "report.md"
    _refuse_existing(path)
    with fetched(data, settings.query) as source, read(source, settings) as dataset:
        schema = dataset.schema
        settings = replace(settings, data=_address(source, data), target=schema.target, out=None)
    settings = replace(settings, author=settings.author or ("Your name",))
    examples = {"class_names": schema.classes, "labels": schema.columns}
    front = _front_matter(settings, path.parent, examples)
    return _create(path, f"---\n{front}---\n\n{_OPENING}\n{_body(settings.length)}")


def copy_stock(name: str, folder: Path) -> Path:
    """Copy a stock file to where it overrides the original."""
    spellings = {
        spelling: stock
        for stock in sorted(stock_names(), key=lambda stock: "/" in stock)
        for spelling in (stock, Path(stock).name, Path(stock).stem)
    } | {stock: stock for stock in stock_names()}
    if name not in spellings:
        hint = suggestion(name, spellings) or " Type reportgen copy to list them."
        raise InputError(f"There is no stock file {name!r}.{hint}")
    path = folder / spellings[name]
    _refuse_existing(path)
    return _create(path, read_text(STOCK / spellings[name]))


def _address(source: Source, typed: str) -> str | None:
    """A URL loses its user and password. On the web it keeps its query, which may choose data."""
    query = urlsplit(typed).query if is_url(typed) and not is_database(typed) else ""
    return f"{source.public}?{query}" if query else source.public


def _refuse_existing(path: Path) -> None:
    if os.path.lexists(path):
        raise InputError(f"{path} exists, and was left as it is. Give another folder with --out.")


def _create(path: Path, text: str) -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("x", encoding="utf-8") as file:
        try:
            file.write(text)
            file.flush()
        except OSError:
            path.unlink()
            raise
    return path


def _body(length: str) -> str:
    def marked(line: re.Match[str]) -> str:
        words = _PLACES.get(line[1])
        return f"{line[0]}\n<!-- Your words: {words} -->\n\n" if words else line[0]

    body = read_text(STOCK / "lengths" / f"{length}.md")
    body = re.sub(r'.*include "\w+/(\w+)\.md".*\n', marked, body)
    # What changed since the last refresh opens any document, so it needs no line.
    return re.sub(r"\n{3,}", "\n\n", re.sub(r".*sections/changes\.md.*\n", "", body))


def _front_matter(settings: Settings, folder: Path, examples: Mapping[str, Iterable[str]]) -> str:
    """The usual settings, and those that were given. The rest follow as comments."""
    described = {item.name: item for item in fields(Settings)}
    chosen, others = [], []
    for name in dict.fromkeys([*_FIRST, *described]):
        value, item = getattr(settings, name), described[name]
        if name not in _FIRST and value == item.default:
            others.append(f"{f'#{name}: {_yaml(value)}':<26} # {item.metadata['help']}")
            continue
        value = with_paths(name, value, lambda path: relative(path, folder))
        if is_url(value) and "?" in value:
            chosen.append("# If this address holds a key, take it out before you share the file.")
        line = f"{name}: {_yaml(value)}"
        chosen.append(line if value and name != "code" else f"{line:<26} # {_hint(item)}")
        if not value:
            keys = list(examples.get(name, ()))[:_MOST_EXAMPLES]
            chosen += [f"#  {_yaml(key)}: {_yaml(key)}" for key in keys]
    return "\n".join([*chosen, "", *others, ""])


def _hint(item: Any) -> str:
    if item.name == "code":
        return "hide, fold, show or appendix."
    return re.sub(r", as in .*=.*", ". Remove a # below and edit the name.", item.metadata["help"])


def _yaml(value: Any) -> str:
    """On one line, and in quotes unless it is plainly safe without."""
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{_yaml(k)}: {_yaml(v)}" for k, v in value.items()) + "}"
    if isinstance(value, tuple):
        return "[" + ", ".join(map(_yaml, value)) + "]"
    if value is None or isinstance(value, bool):
        return "" if value is None else str(value).lower()
    text = str(value)
    if re.fullmatch(r"[\w.][\w ./()-]*(?<! )", text) and text != "null":
        return text
    quoted = json.dumps(text, ensure_ascii=False)
    return re.sub("[\x7f-\x9f\u2028\u2029\ufffe\uffff]", lambda c: f"\\u{ord(c[0]):04x}", quoted)
