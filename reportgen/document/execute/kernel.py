"""Runs an author's chunks in one namespace, and collects what each one shows."""

import ast
import builtins
import copy
import io
import re
import sys
import traceback
import warnings
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, chdir, contextmanager, redirect_stdout
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from reportgen.blocks import Figure, Table
from reportgen.document.chunks import Chunk
from reportgen.document.execute import reads
from reportgen.document.execute.analysis import Analysis, is_from_analysis
from reportgen.document.files import where
from reportgen.errors import InputError, suggestion
from reportgen.figures import Kind
from reportgen.render.markup import Markup
from reportgen.render.pictures import Picture

Output = str | Markup | Table | Picture
_TERMINAL_CODES = re.compile(r"\x1b\[[\d;]*[A-Za-z]|[\x00-\x08\x0b-\x1f]")


@dataclass(frozen=True)
class Ran:
    """What a chunk showed, and the variables and warnings that it left."""

    outputs: tuple[Output, ...]
    variables: Mapping[str, Any]
    warnings: tuple[str, ...]


class _Namespace(dict[str, Any]):
    """The results are looked up last, so that the analysis waits until code asks for one."""

    def __init__(self, result: Callable[[str], Any]) -> None:
        super().__init__(__name__="__main__")
        self._result = result

    def __missing__(self, name: str) -> Any:
        if hasattr(builtins, name):
            raise KeyError(name)
        return self._result(name)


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

    def __init__(self, folder: Path, analysis: Analysis, kinds: tuple[Kind, ...]) -> None:
        self._folder, self._analysis, self._kinds = folder, analysis, kinds
        self._namespace = _Namespace(self._result)
        self._namespace["display"] = self._display
        self._home = Path.cwd()
        self._stream = _Stream()
        self._chunk: Chunk | None = None
        self._foreign: set[int] = set()
        self._style: dict[Any, Any] = {}
        self._modules: dict[str, Any] = {}

    def run(self, chunk: Chunk) -> Ran:
        if self._chunk is None and (df := self._analysis.frame()) is not None:
            self._namespace["df"] = df
        self._chunk, self._stream = chunk, _Stream()
        with self._surroundings(chunk), warnings.catch_warnings(record=True) as caught:
            try:
                with reads.running(chunk):
                    self._execute(chunk)
            except (Exception, SystemExit) as error:
                if is_from_analysis(error):
                    raise
                raise InputError(self._explained(error, chunk)) from None
        self._analysis.watch(self._namespace.get("df"), chunk)
        said = [" ".join(str(each.message).split()) for each in caught if chunk.warning]
        notes = tuple(f"{chunk.place}: the chunk warns: {text}" for text in dict.fromkeys(said))
        variables = {name: _frozen(value) for name, value in self._namespace.items()}
        return Ran(tuple(self._stream.outputs), variables, notes)

    def _execute(self, chunk: Chunk) -> None:
        tree = ast.parse("\n" * (chunk.code_line - 1) + chunk.code, chunk.file)
        is_quiet = chunk.code.rstrip().endswith(";")
        last = tree.body[-1] if tree.body else None
        if isinstance(last, ast.Expr) and not is_quiet:
            tree.body.pop()
        exec(compile(tree, chunk.file, "exec"), self._namespace)
        if isinstance(last, ast.Expr) and not is_quiet:
            expression = compile(ast.Expression(last.value), chunk.file, "eval")
            self._display(eval(expression, self._namespace))
        self._show()

    def _result(self, name: str) -> Any:
        if self._chunk is not None:
            self._analysis.watch(self._namespace.get("df"), self._chunk)
        with chdir(self._home), reads.running(None):
            results = self._analysis.results()
        if results is None:
            raise KeyError(name)
        return results if name == "results" else results.facts[name]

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
            stack.callback(self._close_figures)
            pyplot.switch_backend("agg")
            pyplot.show = self._show
            stack.enter_context(self._own_modules())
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
            return Markup(value._repr_markdown_())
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
        return value.copy(deep=False)
    is_small = type(value).__name__ == "ndarray" and value.size <= 100_000
    return copy.copy(value) if is_small or type(value) in (list, dict, set) else value
