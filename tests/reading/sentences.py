"""The patterns of sentences.txt, and whether a text bears them out."""

import re
from dataclasses import dataclass
from pathlib import Path

from shown import NUMBER, listed, shows

SLOT = re.compile(r"\{([\w.]+)\}")
WITHIN_A_SENTENCE = r"(?:(?!\. |\n).)*?"


def flattened(facts, prefix=""):
    found = {}
    for name, value in facts.items():
        found[prefix + name] = value
        if isinstance(value, dict):
            found |= flattened(value, f"{prefix}{name}.")
    return found


@dataclass(frozen=True)
class Sentence:
    where: str
    conditions: list[str]
    pattern: str

    def applies(self, facts):
        wanted = {name.lstrip("!"): not name.startswith("!") for name in self.conditions}
        known = {*wanted, *SLOT.findall(self.pattern)} <= facts.keys()
        return known and all(bool(facts[name]) == truth for name, truth in wanted.items())

    def said(self, text, facts):
        values = [facts[name] for name in SLOT.findall(self.pattern)]
        slots = [re.escape(listed(v)) if isinstance(v, str | list) else NUMBER for v in values]
        between = SLOT.split(self.pattern)[::2]
        first, *rest = (re.escape(words).replace("…", WITHIN_A_SENTENCE) for words in between)
        regex = first + "".join(
            rf"(?<![\w.−])({slot})(?!\w|\.\d){words}"
            for slot, words in zip(slots, rest, strict=True)
        )
        return any(all(map(shows, found.groups(), values)) for found in re.finditer(regex, text))

    def filled(self, facts):
        return SLOT.sub(lambda slot: f"{{{slot[1]} = {facts[slot[1]]}}}", self.pattern)


def _read(path):
    for line in path.read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            where = line.strip("[]")
        elif line and not line.startswith("#"):
            conditions, pattern = re.fullmatch(r"(?:([a-z0-9_.! ]+): )?(.*)", line).groups("")
            yield Sentence(where, conditions.split(), pattern)


SENTENCES = list(_read(Path(__file__).with_suffix(".txt")))
