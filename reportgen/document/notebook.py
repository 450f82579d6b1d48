"""A Jupyter notebook as the text of a document. Its stored outputs are not used."""

import json
import re
from collections.abc import Mapping
from itertools import accumulate
from pathlib import Path
from typing import Any
from urllib.parse import quote

from reportgen.document.files import NotebookName, Text, fenced, read_text
from reportgen.document.syntax import FENCE
from reportgen.errors import InputError

_TAGS = {"remove-cell": "include", "remove-input": "echo", "remove-output": "output"}
_TITLE = re.compile(r"\A\s*# +(.+?)[ #]*$", re.MULTILINE)
_RAW_FORMATS = {"text/html": "html", "text/latex": "latex"}


def read(path: Path) -> Text:
    """A first-level heading at the very top is the title, unless there is front matter."""
    try:
        notebook = json.loads(read_text(path))
        language = notebook.get("metadata", {}).get("kernelspec", {}).get("language", "python")
        cells = [_cell(cell) for cell in notebook["cells"]]
    except json.JSONDecodeError as error:
        raise InputError(f"{path.name} is not a notebook: {error}.") from None
    except (AttributeError, KeyError, TypeError):
        raise InputError(f"{path.name} is not a notebook. Save it again from Jupyter.") from None
    if str(language).lower() != "python":
        raise InputError(f"{path.name} is written in {language}, and only Python runs.")
    if cells and (heading := _TITLE.match(cells[0][0])):
        front = f"---\ntitle: {json.dumps(heading[1], ensure_ascii=False)}\n---"
        cells[0] = front + cells[0][0][heading.end() :], 2
    starts = accumulate((text.count("\n") + 2 for text, _ in cells), initial=1)
    spans = [(start, added) for start, (_, added) in zip(starts, cells, strict=False)]
    return Text(NotebookName.of(path.name, spans), "".join(f"{text}\n\n" for text, _ in cells))


def _cell(cell: Mapping[str, Any]) -> tuple[str, int]:
    """Its text, and how many lines were put before its own first one."""
    source = "".join(cell["source"]).replace("\r\n", "\n")
    metadata = cell.get("metadata", {})
    tags = [tag.replace("_", "-") for tag in metadata.get("tags", ())]
    if cell["cell_type"] == "code" and source.strip():
        options = {_TAGS[tag]: "false" for tag in tags if tag in _TAGS}
        options |= {"error": "true"} if "raises-exception" in tags else {}
        added = [
            f"#| {key}: {value}\n"
            for key, value in options.items()
            if not re.search(rf"^# ?\| *{key}:", source, re.MULTILINE)
        ]
        return fenced("{python}", "".join(added) + source), 1 + len(added)
    if "remove-cell" in tags:
        return "", 0
    if raw := _RAW_FORMATS.get(metadata.get("raw_mimetype") or metadata.get("format")):
        return fenced(f"{{={raw}}}", source), 1
    for name, bundle in (cell.get("attachments") or {}).items():
        for media, content in bundle.items():
            url = f"data:{media};base64,{''.join(''.join(content).split())}"
            for spelling in name, quote(name):
                source = source.replace(f"attachment:{spelling}", url)
    return re.sub(FENCE, _closed, source, flags=re.DOTALL | re.MULTILINE | re.VERBOSE), 0


def _closed(fence: re.Match[str]) -> str:
    """A code block ends within its cell and its quotation, or it would swallow the next cells."""
    margin = fence["indent"]
    lines = fence[0].split("\n") + [margin + fence["ticks"]] * (fence["unclosed"] is not None)
    if ">" in margin:
        lines = [line if line.lstrip().startswith(">") else margin + line for line in lines]
    return "\n".join(lines)
