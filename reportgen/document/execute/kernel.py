"""Runs an author's chunks in one namespace, and collects what each one shows."""

import ast
import builtins
import copy
import io
import re
import sys
import traceback
import warnings
from collections.abc import Collection, Iterator, Mapping
from contextlib import ExitStack, chdir, contextmanager, redirect_stdout
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from types import MappingProxyType
from typing import Any

from reportgen.blocks import Figure, Picture, Table
from reportgen.document.chunks import Chunk
from reportgen.document.execute import reads
from reportgen.document.files import where
from reportgen.errors import InputError, ReportError, suggestion
from reportgen.figures import Kind


class Markdown(str):
    """Output that is part of the text."""


class ResultsNeeded(ReportError):
    """The document has come to its first use of a result, so the analysis is due."""


Output = str | Markdown | Table | Picture
_TERMINAL_CODES = re.compile(r"\x1b\[[\d;]*[A-Za-z]|[\x00-\x08\x0b-\x1f]")


@dataclass(frozen=True)
class Ran:
    """What a chunk showed, and the variables and warnings that it left."""

    outputs: tuple[Output, ...]
    variables: Mapping[str, Any]
    warnings: tuple[str, ...]


class _Namespace(dict[str, Any]):
    """The results are looked up last, so that a variable can hide one."""

    results: Mapping[str, Any] = MappingProxyType({})

    def __missing__(self, name: str) -> Any:
        if hasattr(builtins, name):
            raise KeyError(name)
        return self.results[name]


class _Stream(io.StringIO):
    """Printed text, kept in order with the tables and figures between its lines."""

    def __init__(self) -> None:
        super().__init__()
        self.outputs: list[Output] = []

    def add(self, *outputs: Output) -> None:
        if text := _TERMINAL_CODES.sub("", self.getvalue()).rstrip().lstrip("\n"):
            self.outputs.append(text)
        self.seek(0)
        self.truncate()
        self.outputs += outputs


class Kernel:
    """Chunks run in the document's folder, with pyplot drawing off screen in the report's style."""

    def __init__(
        self, folder: Path, df: Any, kinds: tuple[Kind, ...], awaited: Collection[str]
    ) -> None:
        self._folder, self._kinds, self._awaited = folder, kinds, set(awaited)
        self._namespace = _Namespace(__name__="__main__", display=self._display)
        if df is not None:
            self._namespace["df"] = df.copy()
        self._statements: list[ast.stmt] = []
        self._stream = _Stream()
        self._warnings: list[warnings.WarningMessage] = []
        self._foreign: set[int] = set()
        self._style: dict[Any, Any] = {}
        self._modules: dict[str, Any] = {}

    @property
    def df(self) -> Any:
        return self._namespace.get("df")

    def provide(self, results: Mapping[str, Any]) -> None:
        self._namespace.results, self._awaited = results, set()

    def abandon(self) -> None:
        if self._statements:
            self._close_figures()

    def run(self, chunk: Chunk) -> Ran:
        """A chunk stops at a statement that uses an awaited name, and goes on there next time."""
        with self._surroundings(chunk), warnings.catch_warnings(record=True) as caught:
            try:
                with reads.running(chunk):
                    self._execute(chunk)
            except (Exception, SystemExit) as error:
                self._statements = []
                raise InputError(self._explained(error, chunk)) from None
        self._warnings += caught if chunk.warning else []
        if self._statements:
            raise ResultsNeeded
        outputs, said = self._stream.outputs, (str(each.message) for each in self._warnings)
        self._stream, self._warnings = _Stream(), []
        notes = (f"{chunk.place}: the chunk warns: {' '.join(text.split())}" for text in said)
        variables = {name: _frozen(value) for name, value in self._namespace.items()}
        return Ran(tuple(outputs), variables, tuple(dict.fromkeys(notes)))

    def _execute(self, chunk: Chunk) -> None:
        source = "\n" * (chunk.code_line - 1) + chunk.code
        statements = self._statements = self._statements or ast.parse(source, chunk.file).body
        while statements:
            if self._awaited & _free_names(statements[0]) - self._namespace.keys():
                return
            now = statements.pop(0)
            if isinstance(now, ast.Expr) and not (statements or source.rstrip().endswith(";")):
                expression = compile(ast.Expression(now.value), chunk.file, "eval")
                self._display(eval(expression, self._namespace))
            else:
                exec(compile(ast.Module([now], []), chunk.file, "exec"), self._namespace)
        self._show()

    @contextmanager
    def _surroundings(self, chunk: Chunk) -> Iterator[None]:
        import matplotlib
        from matplotlib import pyplot

        from reportgen.figures.theme import style

        with ExitStack() as stack:
            for context in chdir(self._folder), redirect_stdout(self._stream), style(self._style):
                stack.enter_context(context)
            stack.callback(
                pyplot.switch_backend, matplotlib.get_backend(auto_select=False) or "agg"
            )
            stack.callback(setattr, pyplot, "show", pyplot.show)
            stack.callback(lambda: None if self._statements else self._close_figures())
            pyplot.switch_backend("agg")
            pyplot.show = self._show
            stack.enter_context(self._own_modules())
            if not self._statements:
                self._foreign = set(pyplot.get_fignums())
            width, height = usual = matplotlib.rcParams["figure.figsize"]
            matplotlib.rc("figure", figsize=(chunk.fig_width or width, chunk.fig_height or height))
            yield
            if chunk.fig_width or chunk.fig_height:
                matplotlib.rc("figure", figsize=usual)
            self._style = {k: v for k, v in matplotlib.rcParams.items() if "backend" not in k}

    @contextmanager
    def _own_modules(self) -> Iterator[None]:
        """Modules beside the document can be imported, and each build imports them afresh."""
        names = {path.stem for path in self._folder.glob("*.py")} - sys.modules.keys()
        sys.modules.update(self._modules)
        sys.path.insert(0, str(self._folder))
        try:
            yield
        finally:
            sys.path.remove(str(self._folder))
            self._modules = {name: sys.modules.pop(name) for name in names & sys.modules.keys()}
            for name in self._modules:
                reads.note(self._folder / f"{name}.py")

    def _open_figures(self) -> list[Any]:
        from matplotlib import pyplot

        return [pyplot.figure(n) for n in pyplot.get_fignums() if n not in self._foreign]

    def _close_figures(self) -> None:
        from matplotlib import pyplot

        for figure in self._open_figures():
            pyplot.close(figure)

    def _show(self, *arguments: Any, **options: Any) -> None:
        """Stands in for `pyplot.show`."""
        self._stream.add(*map(self._picture, self._open_figures()))
        self._close_figures()

    def _picture(self, figure: Any) -> Picture:
        from reportgen.figures.output import encode

        return Picture("", "", files={kind: encode(figure, kind) for kind in self._kinds})

    def _display(self, *values: Any) -> None:
        """Show values here, as a notebook's `display` does."""
        for value in values:
            if (output := self._output(value)) is not None:
                self._stream.add(output)

    def _output(self, value: Any) -> Output | None:
        import matplotlib.figure
        import numpy as np
        import pandas as pd

        from reportgen.document.execute.frames import as_table

        if isinstance(value, pd.DataFrame | pd.Series):
            return as_table(value)
        if isinstance(value, Figure):
            return Picture("", "", figure=value)
        if isinstance(value, matplotlib.figure.Figure) and value not in self._open_figures():
            return self._picture(value)
        if value is None or _is_drawing(value):
            return None
        if isinstance(value, Table):
            return value
        if hasattr(value, "_repr_markdown_"):
            return Markdown(value._repr_markdown_())
        return str(value) if isinstance(value, np.generic) else repr(value)

    def _explained(self, error: BaseException, chunk: Chunk) -> str:
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if frame.filename == chunk.file]
        message = " ".join(str(error).split())
        if isinstance(error, SyntaxError) and error.filename == chunk.file:
            lines, message = [error.lineno], error.msg
        hint = partial(suggestion, getattr(error, "name", None) or "")
        df = self._namespace.get("df")
        if isinstance(error, NameError):
            message += "." + hint([*self._namespace, "results", *dir(builtins)])
        elif isinstance(error, AttributeError) and error.obj is not None:
            message += "." + hint(dir(error.obj))
        elif isinstance(error, KeyError) and error.args and hasattr(df, "columns"):
            message += "." + suggestion(str(error.args[0]), map(str, getattr(df, "columns", ())))
        line = (lines[-1] if lines else None) or chunk.line
        return f"{where(chunk.file, line)}: {type(error).__name__}: {message}"


def _free_names(statement: ast.stmt) -> set[str]:
    """The names that a statement reads and does not bind itself."""
    nodes = list(ast.walk(statement.value if isinstance(statement, ast.Assign) else statement))
    names = [node for node in nodes if isinstance(node, ast.Name)]
    bound = {node.id for node in names if not isinstance(node.ctx, ast.Load)}
    return {node.id for node in names} - bound - {n.arg for n in nodes if isinstance(n, ast.arg)}


def _is_drawing(value: Any) -> bool:
    """What a plotting call returns is of no interest: the figure itself is shown."""
    if isinstance(value, list | tuple) or getattr(value, "dtype", None) == "object":
        return any(map(_is_drawing, value))
    if isinstance(value, dict):
        return any(map(_is_drawing, value.values()))
    return type(value).__module__.partition(".")[0] in ("matplotlib", "seaborn", "mpl_toolkits")


def _frozen(value: Any) -> Any:
    """A copy that later chunks cannot change in place, for the values that text is made from."""
    if type(value).__module__.startswith("pandas") and hasattr(value, "iloc"):
        import pandas

        return value.copy(deep=pandas.__version__.startswith("2."))  # Later ones copy on write.
    is_small = type(value).__name__ == "ndarray" and value.size <= 100_000
    return copy.copy(value) if is_small or type(value) in (list, dict, set) else value
