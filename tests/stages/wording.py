"""Render the stock report as text, and record which branches of its templates were taken."""

import re
from dataclasses import replace

import pandas as pd
from jinja2 import FileSystemBytecodeCache, defaults, nodes

import reportgen
from reportgen.document import load
from reportgen.document.execute.preparation import Prepared
from reportgen.document.files import STOCK, read_text
from reportgen.publish.inputs import opened
from reportgen.render.markdown.extensions.edition import Edition
from reportgen.render.markdown.manuscript import manuscript
from reportgen.render.markdown.parsing import plain
from reportgen.render.pictures import Drawings
from reportgen.render.template.environment import _Parser
from reportgen.render.template.expansion import Expander
from reportgen.steps.analysis import run_analysis

LENGTHS = "full", "paper", "brief"


class Reader:
    """`branches` describes both outcomes of each test in the templates seen so far."""

    def __init__(self, folder, monkeypatch):
        self.folder = folder
        cache = FileSystemBytecodeCache(str(folder))
        monkeypatch.setattr("reportgen.render.template.environment._CACHE", cache)
        self.branches, self.taken = {}, set()
        parse = _Parser.parse

        def instrumented(parser):
            tree = parse(parser)
            for node in list(tree.find_all((nodes.If, nodes.CondExpr))):
                self._watch(node, parser.name, parser.environment.texts[parser.name].content)
            return tree.set_environment(parser.environment)

        monkeypatch.setitem(defaults.DEFAULT_NAMESPACE, "_taken", self._record)
        monkeypatch.setattr(_Parser, "parse", instrumented)

    def _watch(self, node, name, source):
        key = len(self.branches) // 2
        line = source.splitlines()[node.lineno - 1].strip()
        for outcome in (True, False):
            self.branches[key, outcome] = f"{name}:{node.lineno}: never {outcome}: {line}"
        call = nodes.Call(
            nodes.Name("_taken", "load"), [nodes.Const(key), node.test], [], None, None
        )
        node.test = call.set_lineno(node.lineno)

    def _record(self, key, value):
        self.taken.add((key, bool(value)))
        return value

    def untaken(self):
        return [text for key, text in self.branches.items() if key not in self.taken]

    def read(self, frame, options, provenance=None):
        """The results, and the text of each length."""
        for name, value in options.items():
            if isinstance(value, pd.DataFrame):
                options[name] = self.folder / f"{name}.csv"
                value.to_csv(options[name], index=False)
        if count := options.pop("files", None):
            (folder := self.folder / f"{count} days").mkdir()
            for day in range(count):
                frame[day::count].to_csv(folder / f"{day:02}.csv", index=False)
            frame = folder
        if prepare := options.pop("chunk", None):
            with opened(load(frame, options)) as inputs:
                results = run_analysis(inputs, (), Prepared.of("", frame, prepare(frame), None))
        else:
            results = reportgen.analyze(frame, **options)
        texts = {length: _text(results, length, provenance) for length in LENGTHS}
        if results.data.wide:  # An author can include the sections that the stock report skips.
            body = re.sub(r"\{% (end)?if .*?%\}", "", read_text(STOCK / "lengths/full.md"))
            texts["every section"] = _text(results, "full", provenance, body)
        return results, texts


def _text(results, length, provenance, body=None):
    """Each paragraph, caption and worded cell, on a line of its own."""
    results = replace(results, settings=replace(results.settings, length=length))
    document = replace(load("data", {}), settings=results.settings)
    if body:
        document = replace(document, body=replace(document.body, name="all.md", content=body))
    expander = Expander(document, results, Drawings(()))
    markdown = expander.expand(provenance)
    text = manuscript(markdown, expander.placed, Edition(expander.files), results.settings)
    return "\n".join(plain([token]) for token in text.parts["body"] if token.type == "inline")
