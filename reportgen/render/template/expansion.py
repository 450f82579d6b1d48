"""From a document and its results to Markdown, with a marker for each table, figure and listing."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from textwrap import indent
from typing import TYPE_CHECKING, Any

import jinja2

from reportgen.blocks import Figure, Picture, Table
from reportgen.document import Document
from reportgen.document.chunks import Chunk
from reportgen.document.execute.kernel import Ran, ResultsNeeded
from reportgen.document.execute.outputs import Markdown
from reportgen.document.files import Text, where
from reportgen.errors import InputError, suggestion
from reportgen.render import length
from reportgen.render.language import language
from reportgen.render.listings import Listing, source_of
from reportgen.render.markdown.extensions.edition import marker
from reportgen.render.markup import Markup
from reportgen.render.pictures import Drawings
from reportgen.render.template import analyses, captions, code_appendix
from reportgen.render.template.chunk_view import ChunkView
from reportgen.render.template.environment import Environment, TemplateFault

if TYPE_CHECKING:
    from reportgen.document.execute.session import Session
    from reportgen.results import Results

_NO_ANALYSIS = "This document has no analysis: give `data` and `target` in its front matter."

FRONT_PARTS = ("title", "subtitle", "abstract", "header", "footer")
Placed = Table | Picture | Listing


class _Awaited(jinja2.Undefined):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        raise ResultsNeeded


class Expander:
    """Gives templates their names and their functions, and keeps what they place.

    While the results are still to come, it stops at the first name that it lacks.
    """

    def __init__(
        self,
        document: Document,
        results: "Results | None",
        drawings: Drawings,
        session: "Session | None" = None,
    ) -> None:
        self.document, self.files = document, document.files()
        self.placed: list[Placed] = []
        self.notes: list[str] = []
        self._results, self._drawings, self._session = results, drawings, session
        self._environment = Environment(self.files)
        with document.placing_faults():
            self._environment.language = language(document.settings.lang)
        self._environment.runs_code = session is not None
        if results is not None:
            parts = {name: getattr(results, name) for name in ("unavailable", "tables", "figures")}
            self._environment.globals.update(results.facts, results=results, **parts)
            self._environment.globals.update(results.analyses)
        elif document.analyses:
            self._environment.undefined = _Awaited
        else:
            self._environment.advice = f" {_NO_ANALYSIS}"
        self._name = ""
        self._further: dict[str, Expander] = {}
        self._pandas_options: Mapping[str, Any] = {}
        self._labels: set[str] = set()
        self._listed: set[str] = set()
        self._deferred: dict[Chunk, int] = {}  # Where in `placed` the appendix finds its code.
        self._prepared: dict[Chunk, Ran] = {}
        self._environment.globals.update(
            provenance=None,
            pages=length.PAGES,
            words=length.WORDS,
            settings=results.settings if results else self.document.settings,
            table=partial(self._of, Expander._table),
            figure=partial(self._of, Expander._figure),
            section=partial(self._of, Expander._section),
            if_cited=self._if_cited,
            compare=self._compare,
            compared=self._compared,
            see=lambda label: Markup("{@%s}") % Markup(re.sub(r"[^\w:.-]", "", label)),
            contents=lambda depth=0: marker(f"contents {depth:d}"),
            references=lambda: marker("references"),
            _chunk=self._chunk,
            _inline=self._inline,
            _display_names=self._display_names,
        )

    def expand(self, provenance: object) -> str:
        """The title, subtitle, abstract and body, each after a marker that names it."""
        self._environment.globals.update(provenance=provenance)
        for chunk in dict.fromkeys(self.document.chunks):
            if chunk.prepare and chunk.eval:
                self._prepared[chunk] = self._ran(chunk)
        parts = {"body": self._environment.render(self.document.body)}
        is_left_out = "sections/changes.md" not in self.files.texts
        if is_left_out and self._results and self._results.changes:
            parts["body"] = self.alone("sections/changes.md") + Markup("\n\n") + parts["body"]
        if self.document.settings.code == "appendix":
            parts["body"] += self._code_appendix(parts["body"])
        parts |= {name: self._setting(name) for name in FRONT_PARTS}
        parts["title"] = parts["title"] or self._stock_title()
        order = *FRONT_PARTS, "body"
        self.notes += self._environment.language.notes(self._has_stock_text())
        return "".join(f"{marker(name)}{parts[name]}" for name in order)

    def alone(self, name: str, **names: Any) -> Markup:
        """One file, outside any document."""
        text = Text("", f"{{% include {name!r} %}}", stock=True)
        return self._environment.render(text, **names)

    def _of(self, place: Callable[..., Markup], *given: Any, of: Any = None, **more: Any) -> Markup:
        """A further analysis has an expander of its own, which places into this document."""
        if of is None or not (name := analyses.name_of(of, self._analysed())):
            return place(self, *given, **more)
        if name not in self._further:
            further = Expander(self.document, self._analysed().analyses[name], self._drawings)
            further._name, further.placed, further._listed = name, self.placed, self._listed
            further.files = further._environment.files = self.files
            self._further[name] = further
        return place(self._further[name], *given, **more)

    def _section(self, name: str) -> Markup:
        text = self.alone(f"sections/{name}.md")
        return Markup("\n\n%s\n\n") % analyses.relabelled(text, self._name)

    def _compare(self, first: Any, second: Any, names: Any = None) -> Markup:
        comparison = analyses.comparison(first, second, names, self._analysed())
        return Markup("\n\n%s\n\n") % self.alone("compare.md", **comparison)

    def _compared(self, first: Any, second: Any, names: Any = None) -> Any:
        return analyses.comparison(first, second, names, self._analysed())["compared"]

    def _own_label(self, label: str) -> str:
        return f"{label}-{self._name}" if self._name else label

    def _has_stock_text(self) -> bool:
        has_table = self._results and any(isinstance(it, Table) for it in self.placed)
        return bool(has_table) or any(text.stock for text in self._environment.texts.values())

    def _code_appendix(self, body: str) -> Markup:
        """It is labelled sec-code, unless a section of the author's is."""
        placed = [marker(f"placed {index}") for index in self._deferred.values()]
        if self.document.analyses:
            placed.append(self._place(Listing(code_appendix.script(self.document), "python")))
        title = self._environment.language.term("Code")
        label = "" if re.search(r"\{[^{}]*#sec-code[\s}]", body) else "#sec-code "
        return Markup(f"\n\n# {title} {{{label}.appendix}}\n\n" * bool(placed) + "".join(placed))

    def _display_names(self, setting: str) -> Mapping[str, str]:
        if not self.document.analyses:
            return getattr(self.document.settings, setting, None) or {}
        results = self._analysed()
        if setting != "class_names":
            return dict(results.data[setting])
        return dict(zip(results.data.classes, results.data.class_names, strict=True))

    def _setting(self, name: str) -> Markup:
        """From the front matter it is the author's Markdown. From anywhere else it is text."""
        value = getattr(self.document.settings, name) or ""
        if name not in self.document.written:
            return Markup.escape(value)
        key = re.search(rf"^{name}:( *[|>])?", self.document.text.content, re.MULTILINE)
        line = key.string.count("\n", 0, key.start()) + bool(key[1]) if key else 0
        return self._fragment(self.document.text.name, line + 1, value)

    def _stock_title(self) -> Markup:
        text = self.files.find("title.md")
        if text is None or not self.document.analyses:
            return Markup.escape(self.document.name)
        wrapped = replace(text, content=text.content + "{{ title }}")
        return _one_line(self._environment.render(wrapped))

    def _fragment(self, file: str, line: int, source: str, stock: bool = False) -> Markup:
        if "{" not in source:
            return Markup(source)
        literal = self.document.body.literal and not stock
        text = Text(file, "\n" * (line - 1) + source, stock, literal=literal)
        return self._environment.render(text).strip()

    @cached_property
    def _captions(self) -> dict[tuple[str, str], captions.Caption]:
        return captions.read(self.files)

    def _stock_caption(self, kind: str, name: str, alt: bool = False) -> Markup:
        if (caption := self._captions.get((kind, name))) is None:
            return Markup.escape(name.replace("_", " ").capitalize())
        source = caption.alt if alt else caption.words
        words = self._fragment(caption.file.name, caption.line, source, caption.file.stock)
        if self._name and not alt:
            title = self._analysed().settings.title
            has_title = title != self.document.settings.title
            words += Markup(" From the analysis “%s”.") % (title if has_title else self._name)
        return analyses.relabelled(words, self._name)

    def _analysed(self) -> "Results":
        if self._results is None:
            raise ResultsNeeded if self.document.analyses else TemplateFault(_NO_ANALYSIS)
        return self._results

    def _block(self, kind: str, name: str) -> Any:
        results = self._analysed()
        blocks = getattr(results, kind)
        if name in blocks:
            return blocks[name]
        if name in results.unavailable:
            hint = f" {results.unavailable[name].reason}"
        else:
            hint = suggestion(name, blocks) or f" It has {', '.join(blocks)}."
        raise TemplateFault(f"this analysis has no {kind[:-1]} {name!r}.{hint}")

    def _table(self, name: Any, caption: Any = None, label: str = "", naming: Any = ()) -> Markup:
        """`naming` has the predictors and classes that the text cites, which a cut must spare."""
        if isinstance(name, str):
            table, label = self._block("tables", name), label or self._own_label(f"tbl-{name}")
            caption = self._stock_caption("tables", name) if caption is None else caption
            if naming and table.is_cut:
                shown = [self._display_names(kind) for kind in ("labels", "class_names")]
                table = table.showing({names.get(it, it) for it in naming for names in shown})
        elif isinstance(name, Table) or hasattr(name, "iloc"):
            from reportgen.document.execute.frames import as_table, using

            with using(self._pandas_options):
                table = name if isinstance(name, Table) else as_table(name)
        else:
            raise TemplateFault(f'table() takes a name in quotes or a DataFrame, not "{name}".')
        return self._place(table, caption, label) + self._code(table.computed_by)

    def _figure(self, name: str, caption: Any = None, alt: Any = None, label: str = "") -> Markup:
        figure: Figure = self._block("figures", str(name))
        self._drawings.order_all({name: figure})
        caption = self._stock_caption("figures", name) if caption is None else caption
        alt = self._stock_caption("figures", name, alt=True) if alt is None else Markup.escape(alt)
        return self._place(
            Picture(name, alt, figure), caption, label or self._own_label(f"fig-{name}")
        )

    @cached_property
    def _authors_text(self) -> str:
        texts = self.document.files().included(self.document.body)
        return "\n".join(text.content for text in texts if not text.stock)

    def _if_cited(self, label: str) -> Markup:
        """A table or figure that would repeat another, for an author who cites it unplaced."""
        prefix, _, name = label.partition("-")
        kind, place = ("table", self._table) if prefix == "tbl" else ("figure", self._figure)
        is_cited = re.search(rf"(?i)@{self._own_label(label)}(?![\w-])", self._authors_text)
        is_placed = re.search(
            rf"{kind}\(\s*[\"']{name}[\"']\s*(?:\)|, *caption)", self._authors_text
        )
        exists = name in getattr(self._analysed(), f"{kind}s")
        exists &= self._own_label(label) not in self._labels
        return place(name) if exists and is_cited and not is_placed else Markup()

    def _place(self, placed: Placed, caption: Any = None, label: str = "") -> Markup:
        """A caption follows its block as it follows a table typed in Markdown."""
        self.placed.append(placed)
        mark = marker(f"placed {len(self.placed) - 1}")
        if not caption and not label:
            return mark
        attributes = "" if label in self._labels or not label else f" {{#{label}}}"
        self._labels.add(label)
        return mark + Markup(f": {_one_line(Markup.escape(caption or ''))}{attributes}\n\n")

    def _code(self, functions: Sequence[Callable[..., Any]]) -> Markup:
        mode = self.document.settings.code
        sources = (
            {} if mode in ("hide", "appendix") else {source_of(each): each for each in functions}
        )
        if mode == "show":  # Open listings are long, so each function is printed only once.
            sources = {code: each for code, each in sources.items() if code not in self._listed}
            self._listed.update(sources)
        sources.pop("", None)
        if not sources:
            return Markup()
        summary = ", ".join(getattr(each, "__name__", "") for each in sources.values())
        return self._place(Listing("\n\n\n".join(sources), "python", summary))

    def _ran(self, chunk: Chunk) -> Ran:
        assert self._session is not None
        ran = self._session.run(chunk)
        self._environment.variables, self._pandas_options = ran.variables, ran.options
        self.notes += ran.warnings
        return ran

    def _chunk(self, file: str, line: int, margin: str) -> Markup:
        chunk = next(
            (it for it in self.document.chunks if (it.file, it.line) == (file, line)), None
        )
        if chunk is None:
            raise InputError(
                f"{where(file, line)}: a file with chunks must be included by its name in quotes."
            )
        outputs = (self._prepared.get(chunk) or self._ran(chunk)).outputs if chunk.eval else ()
        if not chunk.include:
            return Markup("\n")
        echo = self.document.settings.code in ("fold", "show") if chunk.echo is None else chunk.echo
        view = ChunkView(chunk, self._place, partial(self._fragment, chunk.file, chunk.line))
        code = view.code(self._environment.language) if echo else self._defer(chunk)
        shown = view.outputs(outputs if chunk.output else (), is_echoed=bool(echo))
        return Markup(indent(str(code + shown), margin))

    def _defer(self, chunk: Chunk) -> Markup:
        """The marker keeps a chunk out of the appendix if it stands in hidden text."""
        if self.document.settings.code != "appendix" or chunk.echo is not None:
            return Markup()
        if chunk not in self._deferred:
            self._deferred[chunk] = len(self.placed)
            self.placed.append(Listing(chunk.listed, "python", label=chunk.label))
        return marker(f"deferred {self._deferred[chunk]}")

    def _inline(self, file: str, line: int, expression: str) -> Markup:
        if self._session is None:
            raise TemplateFault("{python} values run only in a document that has chunks.")
        name = next((chunk.file for chunk in self.document.chunks if chunk.file == file), file)
        outputs = self._ran(Chunk.inline(name, line, expression)).outputs
        if not all(isinstance(output, str) for output in outputs):
            raise TemplateFault("a {python} value must be text. Show this one from a chunk.")
        return Markup().join(Markup(o) if isinstance(o, Markdown) else str(o) for o in outputs)


def _one_line(text: Markup) -> Markup:
    return Markup(re.sub(r"[ \n]+", " ", text).strip())
