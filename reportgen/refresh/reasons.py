"""A message as it may stand in the output folder, which is often public.

The terminal gets the whole message. Here a failure keeps its first sentence, without folders, a
program's own words, or anything quoted that is not known to be a name.
"""

import re
from collections.abc import Collection

HIDDEN = "[…]"
_QUOTED = r"""(?<!\w)(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*")"""
_FOLDER = r"""(?:(?! ['"])[^/\\:])*[^/\\:\s]"""
_FOLDERS = rf"(?<![^\s(=])(?:~?/|[A-Za-z]:[/\\]|\\\\)(?=\S)(?:{_FOLDER}[/\\])*"
_PART = re.compile(rf"(?P<quoted>{_QUOTED})|(?P<folders>{_FOLDERS})|(?P<stop>(?<=[.?])\s)")
_NAMED_NEXT = re.compile(r"(?:[Cc]olumn|setting|key|metric) $")
_EXCEPTION = re.compile(r"(\b[A-Z]\w*(?:Error|Exception|Warning|Exit)\b|line \d+: \w+(?=: )).*")
_NUMBER = re.compile(r"(?<=has )[-+]?[\d.]\S*(?= (?:in row|on line|on row))|(?<=of size )[^\s,]+")
_READINGS = re.compile(r", which is \S+ with a decimal.*")
_STRAY_CLASS = re.compile(r"(?<=only one or two rows):.*")


def of_failure(message: str, names: Collection[str]) -> str:
    """`names` are those that the published report shows anyway."""
    line = _READINGS.sub(".", message.partition("\n")[0])
    known, kept, end = set(map(repr, names)), "", 0
    for part in _PART.finditer(line):
        kept, end = kept + line[end : part.start()], part.end()
        if part["stop"]:
            break
        if text := part["quoted"]:
            is_name = text in known or (
                _NAMED_NEXT.search(kept) and not re.match(_FOLDERS, text[1:])
            )
            kept += text if is_name else HIDDEN
    else:
        kept += line[end:]
    return _EXCEPTION.sub(r"\1.", _NUMBER.sub(HIDDEN, kept))


def of_gate(sentence: str) -> str:
    """Gates name only predictors and classes, but a class of one row may be a stray cell."""
    return _STRAY_CLASS.sub(".", sentence)
