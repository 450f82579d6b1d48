"""The YAML block that opens a document, and the options at the top of a chunk."""

import re
from collections.abc import Iterator, Mapping
from typing import Any

import yaml

from reportgen.document.files import Text, where
from reportgen.errors import InputError

_BLOCK = re.compile(r"\A\s*?^---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)
_NULL = ("", "~", "null")
# The base loader leaves scalars as typed, so that 007, 1.10, no and 2027-01-02 stay text.
_Loader = getattr(yaml, "CBaseLoader", yaml.BaseLoader)


def entries(source: str, name: str, first_line: int = 1) -> Iterator[tuple[str, Any, str]]:
    """Each key of a YAML mapping, its value, and its place in the file."""
    try:
        root = yaml.compose(source, _Loader)
    except yaml.MarkedYAMLError as error:
        mark = error.context_mark if "quoted" in str(error.context) else error.problem_mark
        raise InputError(
            f"{where(name, first_line + (mark.line if mark else 0))}: this is not valid YAML "
            f"({error.problem}). Put a value in quotes if it holds a colon or starts with a sign."
        ) from None
    except yaml.YAMLError:
        raise InputError(f"{name} holds a control character. Remove it.") from None
    if root is not None and not isinstance(root, yaml.MappingNode):
        raise InputError(f"{where(name, first_line)}: write one 'name: value' on each line.")
    seen = set()
    for key, node in root.value if root else ():
        place = where(name, first_line + key.start_mark.line)
        try:
            value = yaml.constructor.BaseConstructor().construct_object(node, deep=True)
        except yaml.YAMLError:
            value = key = None
        if not isinstance(key, yaml.ScalarNode):
            raise InputError(f"{place}: put a value that starts with a brace or a sign in quotes.")
        if key.value in seen:
            raise InputError(f"{place}: {key.value!r} is given twice. Keep one.")
        seen.add(key.value)
        blank = isinstance(node, yaml.ScalarNode) and not node.style and node.value in _NULL
        yield key.value, None if blank else value, place


def split(text: Text) -> tuple[list[tuple[str, Any, str]], str]:
    """The front matter's entries, and the body with blank lines in the front matter's place."""
    match = _BLOCK.match(text.content)
    if match is None:
        if re.match(r"\s*---[ \t]*\n[\w-]+:", text.content):
            raise InputError(f"{where(text.name, 1)}: end the front matter with a line of ---.")
        return [], text.content
    first_line = text.content.count("\n", 0, match.start(1)) + 1
    body = "\n" * match[0].count("\n") + text.content[match.end() :]
    return list(entries(match[1], text.name, first_line)), body


def strings(value: Any) -> Iterator[str]:
    """Every piece of text in a value, however deep."""
    if isinstance(value, Mapping | list):
        for each in value.values() if isinstance(value, Mapping) else value:
            yield from strings(each)
    elif value:
        yield str(value)
