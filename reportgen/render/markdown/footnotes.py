"""The order of the footnotes, and those that a citation style adds to the author's."""

import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from markdown_it.token import Token

_PUNCTUATION = re.compile(r"[.,;:!?]+[”’]*")


class Place(NamedTuple):
    """`notes_called` counts the footnotes so far. If it is `in_note`, the last one holds it."""

    token: Token
    notes_called: int
    in_note: bool


def in_reading_order(tokens: Sequence[Token], kind: str) -> Iterator[Place]:
    """The tokens of one kind. Those of a note count where it is first called."""
    text, notes = _apart(tokens)
    called = 0
    for token in _shown(text):
        if token.type == kind:
            yield Place(token, called, False)
        if token.type == "footnote_ref" and token.meta["id"] in notes:
            called += 1
            note = _shown(notes.pop(token.meta["id"]))
            yield from (Place(each, called, True) for each in note if each.type == kind)
    rest = (each for note in notes.values() for each in _shown(note))  # Called only in a note.
    yield from (Place(each, called, bool(called)) for each in rest if each.type == kind)


def add(tokens: list[Token]) -> None:
    """Call the `notes` that each mention has in its `meta`, and number all notes afresh."""
    text, notes = _apart(tokens)
    for token in text:
        if token.type == "inline":
            token.children = _calling(token.children or [], notes)
    numbers: dict[int, int] = {}
    for token in _shown([*text, *(each for note in notes.values() for each in note)]):
        if token.type == "footnote_ref":
            token.meta["id"] = numbers.setdefault(token.meta["id"], len(numbers))
    block = []
    for old, new in numbers.items():
        block += notes[old]
        for token in notes[old]:
            if token.type in ("footnote_open", "footnote_anchor"):
                token.meta["id"] = new
    edges = Token("footnote_block_open", "", 1), Token("footnote_block_close", "", -1)
    tokens[:] = [*text, edges[0], *block, edges[1]] if block else text


def _apart(tokens: Sequence[Token]) -> tuple[list[Token], dict[int, list[Token]]]:
    """The text, and the tokens of each note by its id."""
    text: list[Token] = []
    notes: dict[int, list[Token]] = {}
    part = text
    for token in tokens:
        if token.type == "footnote_open":
            part = notes[token.meta["id"]] = []
        if not token.type.startswith("footnote_block"):
            part.append(token)
    return text, notes


def _shown(tokens: Sequence[Token]) -> Iterator[Token]:
    """Every token but those of an image's description, which repeats its caption."""
    for token in tokens:
        yield token
        if token.type != "image":
            yield from _shown(token.children or ())


def _calling(line: list[Token], notes: dict[int, list[Token]]) -> list[Token]:
    """A call has no space before it, and follows the punctuation that was typed after it."""
    done: list[Token] = []
    for token, after in zip(line, [*line[1:], None], strict=False):
        if not token.meta.get("notes"):
            done.append(token)
            continue
        if done and not token.children and done[-1].type == "softbreak":
            done.pop()
        elif done and not token.children and done[-1].type == "text":
            done[-1].content = done[-1].content.rstrip()
        done.append(token)
        if after and after.type == "text" and (marks := _PUNCTUATION.match(after.content)):
            after.content = after.content[marks.end() :]
            done.append(Token("text", "", 0, content=marks[0]))
        for words in token.meta["notes"]:
            number = max(notes, default=-1) + 1
            notes[number] = _note(words)
            done.append(Token("footnote_ref", "", 0, meta={"id": number}))
    return done


def _note(words: Token) -> list[Token]:
    return [
        Token("footnote_open", "", 1),
        Token("paragraph_open", "p", 1, block=True),
        words,
        Token("footnote_anchor", "", 0),
        Token("paragraph_close", "p", -1, block=True),
        Token("footnote_close", "", -1),
    ]
