"""IPython's shell, for its magics and its display protocol, leaving the process as it was."""

import atexit
import tempfile
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any

from IPython.core.builtin_trap import BuiltinTrap
from IPython.core.displaypub import DisplayPublisher
from IPython.core.formatters import DisplayFormatter
from IPython.core.interactiveshell import InteractiveShell
from IPython.core.profiledir import ProfileDir
from traitlets.config import Config

from reportgen.document.execute.outputs import OURS
from reportgen.document.execute.screen import Screen


class _Formatter(DisplayFormatter):
    own: Callable[[Any], Any] | None = None

    def format(self, obj: Any, include: Any = None, exclude: Any = None) -> Any:
        if self.own and (outputs := self.own(obj)) is not None:
            return {OURS: outputs}, {}
        return super().format(obj, include, exclude)


class _Publisher(DisplayPublisher):
    screen: Screen | None = None

    def publish(
        self, data: Mapping[str, Any], metadata: Any = None, *arguments: Any, **options: Any
    ) -> None:
        if self.screen:
            handle = (options.get("transient") or {}).get("display_id")
            self.screen.publish(data, metadata or {}, handle, options.get("update", False))

    def clear_output(self, wait: bool = False) -> None:
        if self.screen:
            self.screen.clear(wait)


class Shell(InteractiveShell):
    """It keeps no history, and holds a namespace only while it is `active`."""

    user_module: Any
    user_ns: dict[str, Any]

    def __init__(self) -> None:
        config = Config({"HistoryManager": {"enabled": False}})
        super().__init__(tempfile.gettempdir(), ProfileDir(), config=config, colors="nocolor")
        atexit.unregister(self.atexit_operations)

    @contextmanager
    def active(self, namespace: dict[str, Any], screen: Screen) -> Iterator[None]:
        """Libraries find it with `get_ipython`, also if the build runs in a notebook."""
        outer, idle = InteractiveShell._instance, (self.user_module, self.user_ns)
        InteractiveShell._instance = self
        self.user_module, self.user_ns = self.prepare_user_module(None, namespace)
        self._publisher.screen, self._formatter.own = screen, screen.own_outputs
        try:
            with self.builtin_trap:
                yield
        finally:
            InteractiveShell._instance = outer
            self.user_module, self.user_ns = idle
            self._publisher.screen = self._formatter.own = None

    def init_display_formatter(self) -> None:
        self.display_formatter = self._formatter = _Formatter(parent=self)
        self.configurables.append(self._formatter)

    def init_display_pub(self) -> None:
        self.display_pub = self._publisher = _Publisher(parent=self, shell=self)

    def init_builtins(self) -> None:
        self.builtin_trap = BuiltinTrap(shell=self)

    def enable_matplotlib(self, gui: Any = None) -> Any:
        """Figures are always drawn in the report."""
        return None, "inline"

    def showtraceback(self, *arguments: Any, **options: Any) -> None:
        """A fault within a magic or a `_repr_html_` stops the build, as any other does."""
        raise

    def _nothing(self, *arguments: Any) -> None:
        """Stands in for what would change the process, or open a window."""

    init_sys_modules = init_prompts = init_virtualenv = enable_gui = _nothing
