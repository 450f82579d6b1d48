"""The captions of the analysis's tables and figures, as `captions.yaml` words them."""

from dataclasses import dataclass

from reportgen.document import front_matter
from reportgen.document.files import Files, Text
from reportgen.errors import InputError


@dataclass(frozen=True)
class Caption:
    """Template source, and the file and line where it stands."""

    file: Text
    line: int
    words: str
    alt: str


def read(files: Files) -> dict[tuple[str, str], Caption]:
    """By kind and name: the stock captions, under those of the author's own file."""
    captions = {}
    texts = dict.fromkeys([files.stock("captions.yaml"), files.find("captions.yaml")])
    for text in filter(None, texts):
        for kind, entries, place in front_matter.entries(text.content, text.name):
            if not isinstance(entries, dict):
                raise InputError(f"{place}: list the captions under tables and figures.")
            for name, entry in entries.items():
                parts = entry if isinstance(entry, dict) else {"caption": entry}
                words = str(parts.get("caption", ""))
                line = 1 if text.stock else text.content.partition(f"{name}:")[0].count("\n") + 1
                captions[kind, name] = Caption(text, line, words, str(parts.get("alt", words)))
    return captions
