"""Find a document's files: the author's own first, then the stock ones."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from importlib import resources
from pathlib import Path, PurePosixPath

from reportgen.errors import InputError

STOCK = Path(str(resources.files("reportgen.templates")))
_INCLUDE = re.compile(r"""\{%[-+]?\s*(?:include|import|from|extends)\s+["']([^"']+)["']""")
SHORTCODE_INCLUDE = re.compile(r"""\{\{<\s*include\s+["']?([^"'\n]+?)["']?\s*>\}\}""")


class NotebookName(str):
    """A notebook's name, with the line at which each cell starts and the lines added to it."""

    cells: Sequence[tuple[int, int]]

    @classmethod
    def of(cls, name: str, cells: Sequence[tuple[int, int]]) -> "NotebookName":
        named = cls(name)
        named.cells = cells
        return named


@dataclass(frozen=True)
class Text:
    """A file's text, under the name that messages use. An `override` replaces a stock file.

    A `literal` text is not Jinja.
    """

    name: str
    content: str
    stock: bool = False
    override: bool = False
    literal: bool = False


def read_text(path: Path) -> str:
    """The content of one of the author's files."""
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise InputError(f"{path.name}, line {line}: save this file as UTF-8.") from None
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from None


def fenced(info: str, code: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return f"{fence}{info}\n{code.rstrip()}\n{fence}"


def stock_names() -> list[str]:
    """The stock files that a file beside a document can replace."""
    paths = [path for kind in ("md", "css", "yaml", "html") for path in STOCK.rglob(f"*.{kind}")]
    names = {path.relative_to(STOCK).as_posix() for path in paths}
    documents = {name for name in names if name.startswith("lengths/")}
    return sorted(names - documents - {"report.md", "history.html"})


class Files:
    """Reads by name, and remembers what it read and what it looked for in vain."""

    def __init__(self, folder: Path | None) -> None:
        self.folder = folder
        self.used: dict[Path, None] = {}
        self.texts: dict[str, Text] = {}

    def beside(self, name: str) -> Path | None:
        """The author's file of this name, if there is one."""
        if self.folder is None:
            return None
        path = self.folder / name
        self.used[path] = None
        return path if path.is_file() else None

    def find(self, name: str) -> Text | None:
        """The author's file, else the stock file. A section's override needs no subfolder."""
        if name not in self.texts:
            stock = self.stock(name)
            path = self._flat(name) if stock and name != "report.md" else self.beside(name)
            if path is None and stock and name.startswith("sections/"):
                path = self._flat(PurePosixPath(name).name)
            if path is not None:
                shown = name if path.as_posix().endswith(name) else path.name
                content = read_text(path)
                if path.suffix == ".py":  # An included script is code to read, not Markdown.
                    content = fenced("python", content)
                self.texts[name] = Text(shown, content, override=stock is not None)
            elif stock:
                self.texts[name] = stock
        return self.texts.get(name)

    @staticmethod
    def stock(name: str) -> Text | None:
        path = STOCK / name
        is_stock = path.is_relative_to(STOCK) and ".." not in path.parts and path.is_file()
        return Text(name, read_text(path), stock=True) if is_stock else None

    def add(self, key: str, text: Text) -> Text:
        """Remember a text that was not found by name, such as the document itself."""
        self.texts[key] = text
        return text

    def included(self, text: Text, seen: frozenset[str] = frozenset()) -> Iterator[Text]:
        """`text`, then every file that it names in an include or import, at any depth."""
        yield text
        for name in _INCLUDE.findall(text.content) + SHORTCODE_INCLUDE.findall(text.content):
            if name not in seen and (found := self.find(name)):
                yield from self.included(found, seen | {name})

    def locate(self, typed: str) -> str | None:
        """The file and line where the author typed this. None if only stock files hold it."""
        pattern = re.compile(re.escape(typed) + (r"(?![\w-])" if typed[-1:].isalnum() else ""))
        for text in self.texts.values():
            if not text.stock and (match := pattern.search(text.content)):
                return where(text.name, text.content.count("\n", 0, match.start()) + 1)
        return None

    def fault(self, typed: str, message: str) -> InputError:
        """An error about something typed, with its place when that can be found."""
        place = self.locate(typed)
        return InputError(f"{place}: {message}" if place else message)

    def _flat(self, name: str) -> Path | None:
        """A document named like a stock file must not override that file with itself."""
        is_document = any(text.name == name for text in self.texts.values())
        return None if is_document else self.beside(name)


def where(name: str, line: int) -> str:
    """A place in a file, as every message gives it."""
    if isinstance(name, NotebookName):
        cell = sum(start <= line for start, _ in name.cells)
        return f"{name}, cell {cell}, line {max(line - sum(name.cells[cell - 1]) + 1, 1)}"
    return f"{name}, line {line}"
