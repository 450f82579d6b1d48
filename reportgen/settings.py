"""Every setting, once: the same name is a flag, a front-matter key and a Python keyword."""

import csv
import json
import math
import os
import re
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, fields
from functools import partial
from typing import Any

from reportgen.errors import InputError, SettingError, suggestion

FORMATS = ("html", "pdf", "docx", "md", "xlsx", "figures", "cases", "r", "json")
CITATION_STYLES = ("apa", "ieee", "vancouver", "harvard", "chicago")
POINTS = {"pt": 1.0, "mm": 72 / 25.4, "cm": 72 / 2.54, "in": 72.0}
TRANSFORMS = ("log", "log1p", "sqrt", "clr", "snv", "derivative")


def _text(value: Any) -> str:
    if isinstance(value, Mapping | list | tuple):
        raise ValueError("one value")
    return os.fspath(value) if isinstance(value, os.PathLike) else str(value)


def _texts(value: Any) -> tuple[str, ...]:
    return tuple(map(_text, value if isinstance(value, list | tuple) else [value]))


def _names(value: Any) -> tuple[str, ...]:
    """A list, or names between commas. A name that holds a comma goes in double quotes."""
    if isinstance(value, str):
        cells = next(csv.reader([value], skipinitialspace=True), [])
        return tuple(cell.strip() for cell in cells if cell.strip())
    return _texts(list(value) if hasattr(value, "__iter__") else value)


def join_names(names: Iterable[str]) -> str:
    """The text of a setting that lists these names."""
    quoted = ('"' + it.replace('"', '""') + '"' if {",", '"'} & set(it) else it for it in names)
    return ",".join(quoted)


def _rows(value: Any) -> tuple[int, ...]:
    try:
        return tuple(sorted(set(map(_whole(1), _names(value)))))
    except ValueError:
        raise ValueError("row numbers from 1, such as 12,40") from None


def split_names(text: str) -> tuple[str, ...]:
    """The names between commas."""
    return _names(text)


def split_transform(text: str) -> tuple[str, tuple[str, ...]]:
    """The kind and the columns of KIND:A,B."""
    kind, colon, columns = text.partition(":")
    if kind.strip().lower() not in TRANSFORMS or (colon and not _names(columns)):
        raise ValueError(f"one of {', '.join(TRANSFORMS)}, alone or with columns as in log:A,B")
    return kind.strip().lower(), _names(columns)


def _transforms(value: Any) -> tuple[str, ...]:
    return tuple(text for text in _texts(value) if split_transform(text))


def _pairs(value: Any) -> dict[str, str]:
    if isinstance(value, Mapping):
        return {_text(key): _text(item) for key, item in value.items()}
    pairs = [name.rpartition("=") for name in _names(value)]
    if not all(key for key, _, _ in pairs):
        raise ValueError("pairs such as a=first,b=second")
    return {key.strip(): item.strip() for key, _, item in pairs}


def _number(value: Any) -> float:
    """NaN stands for anything that is not a number, so that it fails every range test."""
    try:
        return math.nan if isinstance(value, bool) else float(value)
    except (TypeError, ValueError):
        return math.nan


def _fraction(value: Any) -> float:
    if not 0 < _number(value) < 1:
        raise ValueError("a number between 0 and 1")
    return _number(value)


def _whole(least: int) -> Callable[[Any], int]:
    def parse(value: Any) -> int:
        if not str(value).isdecimal() or int(value) < least:
            raise ValueError(f"a whole number of {least} or more")
        return int(value)

    return parse


def _switch(value: Any) -> bool:
    if str(value).lower() not in ("true", "false", "yes", "no"):
        raise ValueError("true or false")
    return str(value).lower() in ("true", "yes")


def _one_of(*choices: str) -> Callable[[Any], str]:
    def parse(value: Any) -> str:
        if str(value).lower() not in choices:
            raise ValueError("one of " + ", ".join(map(repr, choices)))
        return str(value).lower()

    return parse


def _formats(value: Any) -> tuple[str, ...]:
    return tuple(dict.fromkeys(map(_one_of(*FORMATS), _names(value) or [""])))


def _priors(value: Any) -> str | dict[str, float]:
    if value in ("proportional", "equal"):
        return str(value)
    if isinstance(value, Mapping) or "=" in str(value):
        priors = {label: _number(prior) for label, prior in _pairs(value).items()}
        if all(0 < prior < math.inf for prior in priors.values()):
            return priors
    raise ValueError("proportional, equal, or a positive number per class, as in a=0.2,b=0.8")


def _shrinkage(value: Any) -> str | float:
    if value != "auto" and not 0 <= _number(value) <= 1:
        raise ValueError("auto, or a number from 0 to 1")
    return "auto" if value == "auto" else _number(value)


def _threshold(value: Any) -> str | float:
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


def _margin(value: Any) -> str:
    if not points("1cm") <= points(str(value)) <= points("2in"):
        raise ValueError("a length from 1cm to 2in, such as 25mm")
    return str(value).lower().replace(" ", "")


def _fontsize(value: Any) -> float:
    size = _number(str(value).lower().removesuffix("pt"))
    if not 7 <= size <= 20:
        raise ValueError("a size from 7pt to 20pt")
    return size


def _linestretch(value: Any) -> float:
    if not 0.8 <= _number(value) <= 3:
        raise ValueError("a number from 0.8 to 3, such as 1.5")
    return _number(value)


def _csl(value: Any) -> str:
    name = _text(value)
    if name.lower() not in CITATION_STYLES and not name.lower().endswith(".csl"):
        raise ValueError(f"one of {', '.join(CITATION_STYLES)}, or a .csl file")
    return name.lower() if name.lower() in CITATION_STYLES else name


def _language(value: Any) -> str:
    code = "no" if value is False else str(value).replace("_", "-")  # YAML reads no as false.
    if not re.fullmatch(r"[A-Za-z]{2,3}(-[A-Za-z\d]{2,8})*", code):
        raise ValueError("a language code such as de or en-GB")
    return code


def _analyses(value: Any) -> dict[str, dict[str, Any]]:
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


def _setting(
    group: str,
    parse: Callable[[Any], Any],
    metavar: str,
    help: str,
    default: Any = None,
    **traits: bool,
) -> Any:
    """Traits: a `path` is relative to the document, `repeat` may be given more than once, and
    `numbers` can change what the analysis finds in a given file.
    """
    traits["list"] = parse in (_names, _pairs, _rows)
    described = {"group": group, "parse": parse, "metavar": metavar, "help": help}
    return field(default=default, metadata=described | traits)


_column = partial(_setting, "Columns", numbers=True)
_analysis = partial(_setting, "Analysis", numbers=True)
_reading = partial(_setting, "Reading the data (detected unless given)", numbers=True)
_output = partial(_setting, "Output")
_page = partial(_setting, "The page, in PDF and Word")
_publishing = partial(_setting, "Publishing")


@dataclass(frozen=True)
class Settings:
    """What to analyse and how to present it. Build one with `Settings.parse`."""

    data: str | None = _column(
        _text, "FILE", "The data: a file, folder, glob or URL.", path=True, numbers=False
    )
    query: str | None = _column(
        _text, "SQL", "What to select, where the data is a database's URL, as sqlite:///plant.db."
    )
    target: str | None = _column(_text, "COLUMN", "The column that holds the classes.")
    predictors: tuple[str, ...] | None = _column(
        _names, "A,B", "Columns to predict from. Default: every usable numeric column."
    )
    include: tuple[str, ...] = _column(
        _names, "A,B|all", "Add text columns, or ones that were left out, to the predictors.", ()
    )
    exclude: tuple[str, ...] = _column(_names, "A,B", "Columns to leave out.", ())
    id: str | None = _column(_text, "COLUMN", "The column that names each row in case lists.")
    factors: str | None = _column(
        _one_of("whole", "levels"),
        "whole|levels",
        "Text predictors. Default: whole, with rare levels pooled. Or each level on its own.",
    )
    transform: tuple[str, ...] = _column(
        _transforms,
        "KIND[:A,B]",
        f"{', '.join(TRANSFORMS)}: of these columns, or of all numeric predictors.",
        (),
        repeat=True,
    )
    where: tuple[str, ...] = _column(
        _texts, "CONDITION", 'Use only the rows that meet it, as in "mass < 400".', (), repeat=True
    )
    drop_rows: tuple[int, ...] = _column(_rows, "12,40", "Rows to leave out, by number.", ())
    counts: str | None = _column(_text, "COLUMN", "How many cases each row stands for.")
    weights: str | None = _column(_text, "COLUMN", "Survey weights. Their scale does not matter.")
    incomplete: str = _column(
        _one_of("drop", "use"), "drop|use", "Rows with a missing predictor.", "drop"
    )
    copies: str | None = _column(
        _one_of("once", "keep"),
        "once|keep",
        "Repeated rows. Default: once, unless coarse values explain them.",
    )

    priors: str | dict[str, float] = _analysis(
        _priors, "PRIORS", "proportional, equal, or a=0.2,b=0.8.", "proportional"
    )
    alpha: float = _analysis(_fraction, "LEVEL", "The significance level.", 0.05)
    method: str = _analysis(
        _one_of("lda", "qda", "rda", "best"),
        "lda|qda|rda|best",
        "The rule. best also chooses logs and text columns, by cross-validation.",
        "lda",
    )
    compare: bool = _analysis(
        _switch, "", "Add logistic regression and a random forest as yardsticks.", False
    )
    shrinkage: str | float | None = _analysis(
        _shrinkage, "auto|0..1", "Shrink the correlations. Automatic when rows are too few."
    )
    stepwise: bool = _analysis(_switch, "", "Select predictors by Wilks' lambda.", False)
    costs: str | None = _analysis(
        _text, "FILE", "Costs of errors: actual classes as rows, predicted as columns.", path=True
    )
    test: str | None = _analysis(_text, "FILE", "Further rows to classify and score.", path=True)
    holdout: float | None = _analysis(_fraction, "SHARE", "Keep this share of rows for testing.")
    subject: str | None = _analysis(
        _text, "COLUMN", 'The column that groups rows. Detected unless given; "" for none.'
    )
    repeats: int | None = _analysis(
        _whole(1), "N", "How often to deal the folds. Default: until the accuracy is steady."
    )
    positive: str | None = _analysis(
        _text, "CLASS", "Of two classes, the one to detect. Default: 1, yes, true, or the rarer."
    )
    threshold: str | float | None = _analysis(
        _threshold,
        "0.2|youden|sensitivity=0.9",
        "The posterior from which a row is called positive, or how to choose it.",
    )
    classes: tuple[str, ...] | None = _analysis(_names, "A,B,C", "The order of the classes.")
    ordinal: bool = _analysis(_switch, "", "The classes are grades: score near misses too.", False)
    analyses: dict[str, dict[str, Any]] | None = _analysis(
        _analyses, "{NAME: {...}}", "Further analyses for a document, by their own settings."
    )
    seed: int = _analysis(_whole(0), "N", "The seed of samples, folds and the holdout.", 0)

    missing: tuple[str, ...] | None = _reading(
        _names, "MARKS", 'Marks for a missing value, such as NA,-999 or COLUMN=0. "" for none.'
    )
    label_case: str | None = _reading(
        _one_of("keep", "merge"), "keep|merge", "What to do with labels that differ only by case."
    )
    sep: str | None = _reading(_text, "CHAR", "The column separator: a character, tab or space.")
    decimal: str | None = _reading(_one_of(".", ","), ".|,", "The decimal mark.")
    encoding: str | None = _reading(_text, "NAME", "The text encoding, such as cp1252.")
    sheet: str | None = _reading(_text, "NAME", "The sheet of a workbook.")
    test_sheet: str | None = _reading(_text, "NAME", "The sheet of --test. Default: as --sheet.")
    transpose: bool | None = _reading(_switch, "", "Each case is a column. Off unless given.")
    scheduler: str | None = _reading(
        _text, "ADDRESS", "Run the passes on this Dask cluster.", numbers=False
    )

    format: tuple[str, ...] = _output(
        _formats, "A,B", f"Any of {', '.join(FORMATS)}.", ("html", "pdf")
    )
    out: str | None = _output(
        _text, "FOLDER", "Where to write. Default: output/<name of SOURCE>.", path=True
    )
    length: str = _output(
        _one_of("brief", "paper", "full"),
        "brief|paper|full",
        "The stock report: two pages, a journal article, or everything.",
        "full",
    )
    title: str | None = _output(_text, "TEXT", "The title. Default: one made from the target.")
    subtitle: str | None = _output(_text, "TEXT", "A line under the title.")
    author: tuple[str, ...] = _output(_texts, "NAME", "An author.", (), repeat=True)
    student_number: str | None = _output(_text, "TEXT", "Shown in the title block.")
    course: str | None = _output(_text, "TEXT", "Shown in the title block.")
    date: str | None = _output(_text, "TEXT", "Shown in the title block, as typed.")
    abstract: str | None = _output(_text, "TEXT", "Shown under the title block.")
    credit: str | None = _output(_text, "TEXT", "Where the data comes from.")
    class_names: dict[str, str] | None = _output(
        _pairs, "LABEL=NAME,...", "Names to show for the classes, as in 0=None,1=Severe."
    )
    labels: dict[str, str] | None = _output(
        _pairs, "COLUMN=LABEL,...", 'Labels to show for columns, as in "mass=Body mass (g)".'
    )
    code: str = _output(
        _one_of("hide", "fold", "show", "appendix"),
        "hide|fold|show|appendix",
        "The code beside each result, or at the end.",
        "fold",
    )
    bibliography: tuple[str, ...] | None = _output(
        _texts, "FILE", "A BibTeX file to cite from.", path=True, repeat=True
    )
    csl: str = _output(
        _csl, "NAME|FILE", f"{', '.join(CITATION_STYLES)}, or a .csl file.", "apa", path=True
    )
    lang: str = _output(_language, "CODE", "The language of your own text, such as de.", "en")

    paper: str = _page(_one_of("a4", "letter"), "a4|letter", "The paper size.", "a4")
    cover: bool = _page(_switch, "", "Give the title block a page of its own.", False)
    header: str | None = _page(_text, "TEXT", "A line at the top of each page.")
    footer: str | None = _page(_text, "TEXT", "A line beside each page number.")
    fontsize: float | None = _page(_fontsize, "SIZE", "The size of the text, such as 12pt.")
    linestretch: float | None = _page(_linestretch, "N", "The line spacing, such as 1.5 or 2.")
    margin: str | None = _page(_margin, "LENGTH", "All four margins, such as 25mm or 1in.")
    reference_doc: str | None = _page(
        _text, "FILE", "A Word file whose styles and page the docx format takes.", path=True
    )

    require: tuple[str, ...] = _publishing(
        _texts, "GATE", 'A gate, such as "loo_accuracy >= 0.9".', (), repeat=True
    )
    keep: int | None = _publishing(_whole(1), "N", "How many runs refresh keeps. Default: all.")

    @property
    def chooses_rule(self) -> bool:
        return self.method in ("rda", "best")

    @classmethod
    def parse(cls, options: Mapping[str, Any]) -> "Settings":
        """Check options as typed or as Python values. None means that one was not given."""
        parsers = {item.name: item.metadata["parse"] for item in fields(cls)}
        parsed = {}
        for typed, value in options.items():
            name = str(typed).replace("-", "_")
            if name not in parsers:
                raise InputError(f"There is no setting {typed!r}.{suggestion(name, parsers)}")
            if value is not None:
                try:
                    parsed[name] = parsers[name](value)
                except ValueError as error:
                    raise InputError(f"{flag(name)} takes {error}, not {value!r}.") from None
        if "test" in parsed and "holdout" in parsed:
            raise InputError("--test and --holdout both supply test rows. Give one of them.")
        if "threshold" in parsed and "costs" in parsed:
            raise InputError("--threshold and --costs both set the cut-off. Give one of them.")
        settings = cls(**parsed)
        _refuse_pairs(settings)
        return settings

    def further(self, name: str) -> "Settings":
        """Those of one of the `analyses`, laid over these."""
        own = {key.replace("-", "_"): it for key, it in (self.analyses or {})[name].items()}
        base = {key: it for key, it in vars(self).items() if it != getattr(Settings, key)}
        for pair in ("test", "holdout"), ("costs", "threshold"):
            if own.keys() & pair:
                base |= dict.fromkeys(pair)
        try:
            return Settings.parse(base | own)
        except InputError as error:
            message = f"In the analysis {name!r}: {str(error).removeprefix('--')}"
            raise SettingError(message, "analyses") from None

    @property
    def uneven_rows(self) -> str | None:
        """The setting, if any, under which some rows tell more than others."""
        return "incomplete" if self.incomplete == "use" else "weights" if self.weights else None


_NOT_IN_A_SEARCH = "--stepwise", "--incomplete use", "--weights"
REFUSED_PAIRS = {
    "--incomplete use": ("--subject", "--stepwise", "--format r"),
    "--method rda": _NOT_IN_A_SEARCH,
    "--method best": _NOT_IN_A_SEARCH,
    "--compare": ("--threshold", "--incomplete use", "--weights"),
    "--weights": ("--subject", "--stepwise", "--format r", "--counts", "--incomplete use"),
}
"""Options that would give wrong numbers together."""


def _refuse_pairs(settings: Settings) -> None:
    def is_given(option: str) -> bool:
        name, _, wanted = option.removeprefix("--").partition(" ")
        value = getattr(settings, name)
        return wanted in _texts(value) if wanted else bool(value)

    for first, others in REFUSED_PAIRS.items():
        for second in others:
            if is_given(first) and is_given(second):
                raise InputError(f"{first} cannot be combined with {second}. Give one of them.")


PATH_SETTINGS = tuple(item.name for item in fields(Settings) if item.metadata.get("path"))
ANALYSIS_SETTINGS = tuple(item.name for item in fields(Settings) if item.metadata.get("numbers"))


def with_paths(name: str, value: Any, change: Callable[[str], str]) -> Any:
    """A setting's value, with a change made to each path or URL that it holds."""
    if name == "analyses" and isinstance(value, Mapping):
        return {
            analysis: {key: with_paths(key, it, change) for key, it in own.items()}
            for analysis, own in value.items()
        }
    if name not in PATH_SETTINGS or not value:
        return value
    if isinstance(value, list | tuple):
        return tuple(with_paths(name, item, change) for item in value)
    if sqlite := re.fullmatch(r"(sqlite[\w+]*:///)([^?]+)(.*)", str(value)):
        return sqlite[1] + change(sqlite[2]) + sqlite[3]
    is_named = name == "csl" and str(value).lower() in CITATION_STYLES
    return value if is_named else change(_text(value))


def flag(name: str) -> str:
    """The command-line spelling of a setting."""
    return "--" + name.replace("_", "-")
