"""Jinja, set up for documents: one escaping rule, live names, and errors with their line."""

import re
import sys
import traceback
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from copy import copy
from dataclasses import replace
from functools import partial
from pathlib import Path
from types import CodeType
from typing import Any

import jinja2
from jinja2 import nodes
from jinja2.parser import Parser
from jinja2.runtime import Context
from jinja2.sandbox import SandboxedEnvironment
from jinja2.utils import missing
from jinja2.visitor import NodeTransformer

from reportgen import __version__
from reportgen.document import front_matter
from reportgen.document.files import STOCK, Files, Text, stock_names, where
from reportgen.document.syntax import as_jinja
from reportgen.errors import InputError, ReportError, suggestion
from reportgen.render.language import ENGLISH, Language
from reportgen.render.markup import Markup
from reportgen.render.template.allowed import is_allowed, refusal
from reportgen.render.template.filters import FILTERS, filters_in, shown

_JINJA_NAMES = {"loop", "caller", "varargs", "kwargs", "self", "super"}
_CACHE = jinja2.FileSystemBytecodeCache(str(STOCK / "__pycache__"))
"""Stock texts are compiled once, and kept beside their source as Python keeps its own."""


class _Parser(Parser):
    """Jinja reports a block that is never closed where the text ends. We do where it opens."""

    def parse_statements(
        self, end_tokens: tuple[str, ...], drop_needle: bool = False
    ) -> list[nodes.Node]:
        line = self.stream.current.lineno
        try:
            return super().parse_statements(end_tokens, drop_needle)
        except jinja2.TemplateSyntaxError as error:
            if not re.search("Unexpected end of template|nesting mistake", str(error.message)):
                raise
            end = next(token for token in end_tokens if ":end" in token).removeprefix("name:")
            message = f"this block is never closed: add {{% {end} %}}"
            raise jinja2.TemplateSyntaxError(message, line, self.name) from None


class _Rewriter(NodeTransformer):
    """`~` keeps markup apart from text, and a typed caption is Markdown."""

    def visit_Concat(self, node: nodes.Concat) -> nodes.Node:
        return _filtered(nodes.List([self.visit(part) for part in node.nodes]), "join", node)

    def visit_Keyword(self, node: nodes.Keyword) -> nodes.Node:
        if node.key == "caption":
            parts = node.value.nodes if isinstance(node.value, nodes.Concat) else [node.value]
            marked = [_filtered(p, "safe", p) if isinstance(p, nodes.Const) else p for p in parts]
            node.value = nodes.Concat(marked, lineno=node.lineno, environment=node.environment)
        return self.generic_visit(node)


class _Live(NodeTransformer):
    """Jinja reads all names before the first line. An author's are read where they stand."""

    def __init__(self, tree: nodes.Template, is_override: bool) -> None:
        self.is_override = is_override
        self.own = _JINJA_NAMES | {n.name for n in tree.find_all(nodes.Name) if n.ctx != "load"}
        self.own |= {node.name for node in tree.find_all(nodes.Macro)}
        self.own |= {node.target for node in tree.find_all(nodes.Import)}
        for node in tree.find_all(nodes.FromImport):
            self.own |= {name if isinstance(name, str) else name[1] for name in node.names}

    def visit_Name(self, node: nodes.Name) -> nodes.Node:
        if node.name in self.own:
            return node
        return _filtered(nodes.Const(node.name), "_live", node, nodes.Const(self.is_override))


def _filtered(
    value: nodes.Expr, name: str, origin: nodes.Node, *arguments: nodes.Expr
) -> nodes.Filter:
    return nodes.Filter(
        value,
        name,
        [*arguments],
        [],
        None,
        None,
        lineno=origin.lineno,
        environment=origin.environment,
    )


class _Loader(jinja2.BaseLoader):
    def load(self, environment: Any, name: str, globals: Any = None) -> jinja2.Template:
        assert isinstance(environment, Environment)
        text = environment.files.find(name)
        if text is None:
            raise jinja2.TemplateNotFound(name)
        content = front_matter.split(text)[1] if name.endswith(".qmd") else text.content
        # An author's file is whole paragraphs, even if its last line has no end.
        is_block = not text.stock and environment.markdown
        return environment.template(replace(text, content=content + "\n\n" * is_block))


class Environment(SandboxedEnvironment):
    """Sandboxed, so that a document without chunks runs no code of its own."""

    def __init__(self, files: Files, markdown: bool = True) -> None:
        super().__init__(
            loader=_Loader(),
            undefined=jinja2.StrictUndefined,
            finalize=shown,
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
            optimized=False,
        )
        self.files = files
        self.variables: Mapping[str, Any] = {}  # Those of the chunks, as they stand now.
        self.runs_code = False  # With chunks, the text may call whatever they could.
        self.advice = ""  # Added to the message about an unknown name.
        self.filters.update(FILTERS, _live=self._live)
        self.texts: dict[str, Text] = {}
        self.markdown = markdown
        self.language = ENGLISH  # That of the author's texts.

    @staticmethod
    def concat(parts: Any) -> Markup:
        """Rendered text, also that of a macro or a `set` block, is not escaped again."""
        return Markup("".join(parts))

    def getattr(self, obj: Any, attribute: str) -> Any:
        """A key beats a method, so that `values` or `items` can be the name of a result."""
        if isinstance(obj, Mapping) and attribute in obj:
            return obj[attribute]
        if obj is None:
            return self.undefined(
                f"this data has no value to take {attribute!r} from. Test for it with "
                "{% if ... %}; `unavailable` has the reason."
            )
        if isinstance(obj, Mapping) and not hasattr(obj, attribute):
            hint = suggestion(attribute, map(str, obj))
            hint = hint or f" It has {', '.join(map(str, list(obj)[:20]))}."
            return self.undefined(f"this value has no part named {attribute!r}.{hint}")
        return super().getattr(obj, attribute)

    def is_safe_attribute(self, obj: Any, attr: str, value: Any) -> bool:
        """A forbidden method is not even handed out, since a filter or `sort` could call it."""
        is_harmless = not callable(value) or self.is_safe_callable(value)
        return is_harmless and super().is_safe_attribute(obj, attr, value)

    def unsafe_undefined(self, obj: Any, attribute: str) -> jinja2.Undefined:
        if attribute.startswith("_"):
            return super().unsafe_undefined(obj, attribute)
        return self.undefined(refusal(attribute))

    def is_safe_callable(self, obj: Any) -> bool:
        return self.runs_code or is_allowed(obj) or any(obj is it for it in self.globals.values())

    def call(self, context: Context, function: Any, /, *arguments: Any, **options: Any) -> Any:
        for value in function, *arguments, *options.values():
            if callable(value) and not self.is_safe_callable(value):
                raise TemplateFault(refusal(getattr(value, "__name__", "this value")))
        return context.call(function, *arguments, **options)

    def template(self, text: Text) -> jinja2.Template:
        self.texts[text.name] = text
        source = as_jinja(text) if self.markdown else text.content
        speaker = self._speaking(ENGLISH if text.stock else self.language)
        code = speaker._cached(source, text) if text.stock else speaker._compiled(source, text)
        return self.template_class.from_code(speaker, code, self.globals)

    def _speaking(self, language: Language) -> "Environment":
        """This environment, with the numbers and lists of one text's language."""
        if self.language.is_english:
            return self
        twin = copy(self)
        twin.filters = self.filters | filters_in(language)
        twin.finalize = partial(shown, language=language)
        return twin

    def _cached(self, source: str, text: Text) -> CodeType:
        key = f"{__version__} {jinja2.__version__} {sys.version} {source}"
        bucket = _CACHE.get_bucket(self, text.name, key, source)
        if bucket.code is None:
            bucket.code = self._compiled(source, text)
            with suppress(OSError):  # The package may be installed read-only.
                Path(_CACHE.directory).mkdir(exist_ok=True)
                _CACHE.set_bucket(bucket)
        return bucket.code

    def _compiled(self, source: str, text: Text) -> CodeType:
        tree = _Rewriter().visit(_Parser(self, source, text.name, text.name).parse())
        if not text.stock:
            tree = _Live(tree, text.override).visit(tree)
        code: CodeType = self.compile(tree, text.name, text.name)
        return code

    def render(self, text: Text, **context: Any) -> Markup:
        """The text as Markdown. It must never be rendered a second time."""
        with self._located():
            return Markup(self.template(text).render(context))

    @jinja2.pass_context
    def _live(self, context: Context, name: str, is_override: bool) -> Any:
        """A chunk's variable hides a result, but not in a copy of a stock section.

        Nor does it ever hide a function such as `table`.
        """
        given = context.resolve_or_missing(name)
        if given is not missing and (name not in self.variables or callable(given) or is_override):
            return given
        return (
            self.variables[name] if name in self.variables else self.undefined(self._unknown(name))
        )

    def _unknown(self, name: str) -> str:
        hint = suggestion(name, [*self.variables, *self.globals])
        return f"there is no value named {name!r}.{hint}{self.advice}"

    @contextmanager
    def _located(self) -> Iterator[None]:
        """Give a fault the author's file and line. A fault in a stock file alone is our bug."""
        try:
            yield
        except jinja2.TemplateSyntaxError as error:
            place = where(self.texts[str(error.name)].name, error.lineno)
            raise InputError(f"{place}: {self._syntax(str(error.message))}") from None
        except Exception as error:
            if isinstance(error, ReportError | OSError) and not isinstance(
                error, TemplateFault | jinja2.TemplateNotFound
            ):
                raise
            frames = traceback.extract_tb(error.__traceback__)
            ours = [frame for frame in frames if frame.filename in self.texts]
            authors = [frame for frame in ours if not self.texts[frame.filename].stock]
            if not authors or (ours[-1] is not authors[-1] and not _explained(error)):
                raise
            place = where(self.texts[authors[-1].filename].name, authors[-1].lineno or 1)
            raise InputError(f"{place}: {self._message(error)}") from None

    def _syntax(self, message: str) -> str:
        if message.startswith("No filter named"):
            return message + suggestion(message.split("'")[1], self.filters)
        if "is never closed" in message:
            return f"{message}."
        return f"{message.rstrip('.')}. To print braces as they are, put them in `backticks`."

    def _message(self, error: Exception) -> str:
        if isinstance(error, jinja2.TemplateNotFound):
            file = str(error.name)
            return f"there is no file {file!r} to include.{suggestion(file, stock_names())}"
        if name := re.fullmatch(r"'(\w+)' is undefined", str(error)):
            return self._unknown(name[1])
        if isinstance(error, RecursionError):
            return "this file includes itself."
        if str(error).startswith("No filter named"):
            return self._syntax(str(error))
        return str(error) if _explained(error) else f"{type(error).__name__}: {error}"


class TemplateFault(InputError):
    """A template asked for something impossible. The environment adds the file and line."""


def _explained(error: Exception) -> bool:
    return isinstance(error, TemplateFault | jinja2.TemplateError)
