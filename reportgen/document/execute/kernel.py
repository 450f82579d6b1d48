"""Runs an author's chunks in one namespace, and collects what each one shows."""

import ast
import builtins
import copy
import re
import sys
import warnings
from collections.abc import Collection, Iterator, Mapping
from contextlib import ExitStack, chdir, contextmanager, redirect_stdout, suppress
from dataclasses import dataclass
from pathlib import Path
from types import MappingProxyType
from typing import Any

from reportgen.document.chunks import Chunk
from reportgen.document.execute import faults, reads
from reportgen.document.execute.outputs import Output
from reportgen.document.execute.screen import Screen
from reportgen.errors import InputError, ReportError
from reportgen.figures import Kind


class ResultsNeeded(ReportError):
    """The document has come to its first use of a result, so the analysis is due."""


@dataclass(frozen=True)
class Ran:
    """What a chunk showed, and the variables, warnings and pandas options that it left."""

    outputs: tuple[Output, ...]
    variables: Mapping[str, Any]
    warnings: tuple[str, ...]
    options: Mapping[str, Any]


class _Namespace(dict[str, Any]):
    """The results are looked up last, so that a variable can hide one."""

    results: Mapping[str, Any] = MappingProxyType({})

    def __missing__(self, name: str) -> Any:
        if hasattr(builtins, name):
            raise KeyError(name)
        return self.results[name]


class Kernel:
    """Chunks run in the document's folder, with pyplot drawing off screen in the report's style."""

    def __init__(
        self, folder: Path, df: Any, kinds: tuple[Kind, ...], awaited: Collection[str]
    ) -> None:
        from IPython.display import display

        from reportgen.document.execute.shell import Shell

        self._folder, self._awaited = folder, set(awaited)
        self._shell, self._screen, self._display = Shell(), Screen(kinds), display
        self._namespace = _Namespace(display=display, get_ipython=self._shell.get_ipython)
        if df is not None:
            self._namespace["df"] = df.copy()
        self._statements: list[ast.stmt] = []
        self._lines: list[str] = []
        self._cells: list[Chunk] = []  # Those that have run, without the inline values.
        self._warnings: list[warnings.WarningMessage] = []
        self._options: Mapping[str, Any] = {}
        self._style: dict[Any, Any] = {}
        self._modules: dict[str, Any] = {}

    @property
    def df(self) -> Any:
        return self._namespace.get("df")

    def provide(self, results: Mapping[str, Any]) -> None:
        self._namespace.results, self._awaited = results, set()

    def abandon(self) -> None:
        if self._statements:
            self._screen.close_figures()

    def run(self, chunk: Chunk) -> Ran:
        """A chunk stops at a statement that uses an awaited name, and goes on there next time."""
        self._screen.as_jupyter = chunk.as_jupyter
        if not (self._statements or chunk.is_inline):
            self._cells.append(chunk)
        with self._surroundings(chunk), warnings.catch_warnings(record=True) as caught:
            try:
                with reads.running(chunk):
                    self._execute(chunk)
            except (Exception, SystemExit) as error:
                if isinstance(error, FileNotFoundError) and isinstance(error.filename, str):
                    reads.note(error.filename)  # A library may have looked for it unobserved.
                self._statements = []
                if not chunk.error:
                    raise InputError(faults.explained(error, chunk, self._namespace)) from None
                self._screen.write(faults.as_traceback(error, self._cells))
        self._warnings += caught if chunk.warning else []
        if self._statements:
            raise ResultsNeeded
        outputs, timings = self._screen.take()
        said = [f"the chunk warns: {' '.join(str(it.message).split())}" for it in self._warnings]
        said += [f"left out of the report, since it varies: {line}" for line in timings]
        self._warnings = []
        notes = dict.fromkeys(f"{chunk.place}: {text}" for text in said)
        variables = {name: _frozen(value) for name, value in self._namespace.items()}
        return Ran(tuple(outputs), variables, tuple(notes), self._options)

    def _execute(self, chunk: Chunk) -> None:
        statements = self._statements = self._statements or self._parsed(chunk)
        while statements:
            if self._awaited & _free_names(statements[0]) - self._namespace.keys():
                return
            now = statements.pop(0)
            if isinstance(now, ast.Expr) and not (statements or _is_silenced(now, self._lines)):
                expression = compile(ast.Expression(now.value), chunk.file, "eval")
                if (value := eval(expression, self._namespace)) is not None:
                    self._display(value)
            else:
                exec(compile(ast.Module([now], []), chunk.file, "exec"), self._namespace)
        self._screen.show_figures()

    def _parsed(self, chunk: Chunk) -> list[ast.stmt]:
        """With magics as calls, and the line numbers of the document."""
        code = re.sub(r"\A\s*\n", "", chunk.code)  # As IPython would.
        above = chunk.code_line - 1 + chunk.code.count("\n") - code.count("\n")
        source: str = "\n" * above + self._shell.transform_cell(code)
        self._lines = source.split("\n")
        return ast.parse(source, chunk.file).body

    @contextmanager
    def _surroundings(self, chunk: Chunk) -> Iterator[None]:
        from reportgen.document.execute import frames

        with (
            chdir(self._folder),
            redirect_stdout(self._screen),
            self._drawing(chunk),
            self._own_modules(),
            self._shell.active(self._namespace, self._screen),
            frames.using(self._options),
        ):
            yield
            self._options = frames.display_options()

    @contextmanager
    def _drawing(self, chunk: Chunk) -> Iterator[None]:
        import matplotlib
        from matplotlib import pyplot

        from reportgen.figures.theme import style

        with style(self._style), ExitStack() as stack:
            stack.callback(
                pyplot.switch_backend, matplotlib.get_backend(auto_select=False) or "agg"
            )
            stack.callback(setattr, pyplot, "show", pyplot.show)
            stack.callback(lambda: None if self._statements else self._screen.close_figures())
            pyplot.switch_backend("agg")
            pyplot.show = self._screen.show_figures
            with suppress(ImportError):
                import plotly.io

                stack.callback(setattr, plotly.io, "show", plotly.io.show)
                plotly.io.show = self._screen.show_plotly
            if not self._statements:
                self._screen.foreign = set(pyplot.get_fignums())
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


def _free_names(statement: ast.stmt) -> set[str]:
    """The names that a statement reads and does not bind itself."""
    nodes = list(ast.walk(statement.value if isinstance(statement, ast.Assign) else statement))
    names = [node for node in nodes if isinstance(node, ast.Name)]
    bound = {node.id for node in names if not isinstance(node.ctx, ast.Load)}
    read = {node.id for node in names}
    if "get_ipython" in read:  # A magic has its code as text.
        code = ast.unparse(statement).replace("\\n", " ")
        read.update(re.findall(r"(?<![\w./])\w+(?=[.\[])", code))
    return read - bound - {node.arg for node in nodes if isinstance(node, ast.arg)}


def _is_silenced(last: ast.stmt, lines: list[str]) -> bool:
    """Whether a semicolon follows it. Its offset counts bytes."""
    line = lines[(last.end_lineno or last.lineno) - 1].encode()
    return line[last.end_col_offset :].lstrip().startswith(b";")


def _frozen(value: Any) -> Any:
    """A copy that later chunks cannot change in place, for the values that text is made from."""
    if type(value).__module__.startswith("pandas") and hasattr(value, "iloc"):
        import pandas

        return value.copy(deep=pandas.__version__.startswith("2."))  # Later ones copy on write.
    is_small = type(value).__name__ == "ndarray" and value.size <= 100_000
    return copy.copy(value) if is_small or type(value) in (list, dict, set) else value
