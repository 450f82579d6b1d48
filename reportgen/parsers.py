"""A setting's value from what was typed. A ValueError says what is expected instead."""

import csv
import io
import json
import math
import os
import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from typing import Any

FORMATS = ("html", "pdf", "docx", "md", "xlsx", "figures", "cases", "r", "json")
CITATION_STYLES = ("apa", "ieee", "vancouver", "harvard", "chicago", "chicago-notes", "oscola")
POINTS = {"pt": 1.0, "mm": 72 / 25.4, "cm": 72 / 2.54, "in": 72.0}
TRANSFORMS = ("log", "log1p", "sqrt", "clr", "snv", "derivative")


def text(value: Any) -> str:
    if isinstance(value, Mapping | list | tuple):
        raise ValueError("one value")
    return os.fspath(value) if isinstance(value, os.PathLike) else str(value)


def texts(value: Any) -> tuple[str, ...]:
    return tuple(map(text, value if isinstance(value, list | tuple) else [value]))


def names(value: Any) -> tuple[str, ...]:
    """A list, or names between commas or line breaks. A name that holds one goes in quotes."""
    if isinstance(value, str):
        lines = csv.reader(io.StringIO(value, newline=""), skipinitialspace=True)
        return tuple(cell.strip() for cells in lines for cell in cells if cell.strip())
    return texts(list(value) if hasattr(value, "__iter__") else value)


def join_names(names: Iterable[str]) -> str:
    """The text of a setting that lists these names."""
    quoted = ('"' + it.replace('"', '""') + '"' if set(',"\r\n') & set(it) else it for it in names)
    return ",".join(quoted)


def row_numbers(value: Any) -> tuple[int, ...]:
    try:
        return tuple(sorted(set(map(whole(1), names(value)))))
    except ValueError:
        raise ValueError("row numbers from 1, such as 12,40") from None


def split_transform(text: str) -> tuple[str, tuple[str, ...]]:
    """The kind and the columns of KIND:A,B."""
    kind, colon, columns = text.partition(":")
    if kind.strip().lower() not in TRANSFORMS or (colon and not names(columns)):
        raise ValueError(f"one of {', '.join(TRANSFORMS)}, alone or with columns as in log:A,B")
    return kind.strip().lower(), names(columns)


def transforms(value: Any) -> tuple[str, ...]:
    return tuple(filter(split_transform, texts(value)))


def pairs(value: Any) -> dict[str, str]:
    if isinstance(value, Mapping):
        return {text(key): text(item) for key, item in value.items()}
    split = [name.rpartition("=") for name in names(value)]
    if not all(key for key, _, _ in split):
        raise ValueError("pairs such as a=first,b=second")
    return {key.strip(): item.strip() for key, _, item in split}


def _number(value: Any) -> float:
    """NaN stands for anything that is not a number, so that it fails every range test."""
    try:
        return math.nan if isinstance(value, bool) else float(value)
    except (TypeError, ValueError):
        return math.nan


def fraction(value: Any) -> float:
    if not 0 < _number(value) < 1:
        raise ValueError("a number between 0 and 1")
    return _number(value)


def whole(least: int) -> Callable[[Any], int]:
    def parse(value: Any) -> int:
        if not str(value).isdecimal() or int(value) < least:
            raise ValueError(f"a whole number of {least} or more")
        return int(value)

    return parse


def switch(value: Any) -> bool:
    if str(value).lower() not in ("true", "false", "yes", "no"):
        raise ValueError("true or false")
    return str(value).lower() in ("true", "yes")


def one_of(*choices: str) -> Callable[[Any], str]:
    def parse(value: Any) -> str:
        if str(value).lower() not in choices:
            raise ValueError("one of " + ", ".join(map(repr, choices)))
        return str(value).lower()

    return parse


def formats(value: Any) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(one_of(*FORMATS), names(value) or [""])))


def priors(value: Any) -> str | dict[str, float]:
    if value in ("proportional", "equal"):
        return str(value)
    if isinstance(value, Mapping) or "=" in str(value):
        given = {label: _number(prior) for label, prior in pairs(value).items()}
        if all(0 < prior < math.inf for prior in given.values()):
            return given
    raise ValueError("proportional, equal, or a positive number per class, as in a=0.2,b=0.8")


def shrinkage(value: Any) -> str | float:
    if value != "auto" and not 0 <= _number(value) <= 1:
        raise ValueError("auto, or a number from 0 to 1")
    return "auto" if value == "auto" else _number(value)


def threshold(value: Any) -> str | float:
    aim, _, level = str(value).lower().replace(" ", "").partition("=")
    if str(value).lower() == "youden":
        return "youden"
    if aim == "sensitivity" and 0 < _number(level) <= 1:
        return f"sensitivity={_number(level)}"
    if not 0 < _number(value) < 1:
        raise ValueError("a posterior between 0 and 1, youden, or a goal such as sensitivity=0.9")
    return _number(value)


def points(length: str) -> float:
    """A length such as 2.5cm, in points. NaN for anything else."""
    parts = re.fullmatch(rf"([\d.]+) ?({'|'.join(POINTS)})", length.strip().lower())
    return _number(parts[1]) * POINTS[parts[2]] if parts else math.nan


def margin(value: Any) -> str:
    if not points("1cm") <= points(str(value)) <= points("2in"):
        raise ValueError("a length from 1cm to 2in, such as 25mm")
    return str(value).lower().replace(" ", "")


def fontsize(value: Any) -> float:
    size = _number(str(value).lower().removesuffix("pt"))
    if not 7 <= size <= 20:
        raise ValueError("a size from 7pt to 20pt")
    return size


def linestretch(value: Any) -> float:
    if not 0.8 <= _number(value) <= 3:
        raise ValueError("a number from 0.8 to 3, such as 1.5")
    return _number(value)


def csl(value: Any) -> str:
    name = text(value)
    if name.lower() not in CITATION_STYLES and not name.lower().endswith(".csl"):
        raise ValueError(f"one of {', '.join(CITATION_STYLES)}, or a .csl file")
    return name.lower() if name.lower() in CITATION_STYLES else name


def language(value: Any) -> str:
    code = "no" if value is False else str(value).replace("_", "-")  # YAML reads no as false.
    if not re.fullmatch(r"[A-Za-z]{2,3}(-[A-Za-z\d]{2,8})*", code):
        raise ValueError("a language code such as de or en-GB")
    return code


def analyses(value: Any) -> dict[str, dict[str, Any]]:
    """As they were typed. Each is checked when it is laid over the other settings."""
    if isinstance(value, str):
        import yaml

        with suppress(yaml.YAMLError):
            value = yaml.load(value, yaml.BaseLoader)
    if not isinstance(value, Mapping) or not all(
        str(name).isidentifier() and isinstance(each, Mapping) for name, each in value.items()
    ):
        raise ValueError("one-word names with their settings, as in {small: {predictors: [a, b]}}")
    return dict(json.loads(json.dumps(value, default=str)))
