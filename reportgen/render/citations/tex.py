"""The TeX in a BibTeX field, as text."""

import re
from functools import lru_cache

_GROUP = r"\{((?:[^{}]|\{[^{}]*\})*)\}"
_COMMANDS = {"i": "emph|textit|mkbibemph", "sub": "textsubscript", "sup": "textsuperscript"}
_SCRIPT = re.compile(r"([_^])(\{[^{}]*\}|\w)")
_SPELT_OUT = {"textless": "<", "textgreater": ">", "textunderscore": "_", "textasciitilde": "~"}


@lru_cache(maxsize=4096)
def text(latex: str) -> str:
    """Unicode, with tags for italics, subscripts and superscripts."""
    if not re.search(r"[\\{$~`']|--", latex):
        return latex
    from pylatexenc.latex2text import LatexNodes2Text

    latex = re.sub(rf"\\href\s*\{{([^{{}}]*)\}}\s*{_GROUP}", r"{\2} \\url{\1}", latex)
    latex = re.sub(r"(?<!\\)\$[^$]+\$", lambda maths: _SCRIPT.sub(_script, maths[0]), latex)
    latex = re.sub(r"\{\\(?:it|em|itshape)\b\s*", r"\\emph{", latex)
    latex = re.sub(r"\\text(?:tt|sf)\b|\\(?=(?:La)?TeX)", "", latex)  # Else dropped whole.
    for tag, commands in _COMMANDS.items():
        latex = re.sub(rf"\\(?:{commands}){_GROUP}", rf"<{tag}>\1</{tag}>", latex)
    pieces = re.split(r"\\url\{([^{}]*)\}", latex)
    # Exported libraries hold bare ampersands and percent signs, which TeX would drop.
    texts = [re.sub(r"(?<!\\)[&%]", r"\\\g<0>", _spelt_in(piece)) for piece in pieces[::2]]
    pieces[::2] = map(LatexNodes2Text().latex_to_text, texts)
    pieces[1::2] = map(address, pieces[1::2])
    return "".join(pieces)


def braced(latex: str) -> tuple[str, ...]:
    """The text of each outermost group."""
    return tuple(filter(None, map(text, re.findall(_GROUP, latex))))


def address(latex: str) -> str:
    """A DOI or URL, without the escapes that Zotero and Mendeley put into it."""
    bare = re.sub(r"\\url\b|\\(?=[_%&#~$])", "", _spelt_in(latex))
    return re.sub("[{}]", "", bare)


def _script(match: re.Match[str]) -> str:
    tag = "sub" if match[1] == "_" else "sup"
    return f"<{tag}>{match[2]}</{tag}>"


def _spelt_in(latex: str) -> str:
    return re.sub(rf"\\({'|'.join(_SPELT_OUT)})(?![A-Za-z]) ?", lambda m: _SPELT_OUT[m[1]], latex)
