"""Every setting, once: the same name is a flag, a front-matter key and a Python keyword."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, fields
from functools import partial
from typing import Any

from reportgen import parsers
from reportgen.errors import InputError, SettingError, suggestion
from reportgen.parsers import CITATION_STYLES, FORMATS, TRANSFORMS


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
    traits["list"] = parse in (parsers.names, parsers.pairs, parsers.row_numbers)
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
        parsers.text, "FILE", "The data: a file, folder, glob or URL.", path=True, numbers=False
    )
    query: str | None = _column(
        parsers.text,
        "SQL",
        "What to select, where the data is a database's URL, as sqlite:///plant.db.",
    )
    target: str | None = _column(parsers.text, "COLUMN", "The column that holds the classes.")
    predictors: tuple[str, ...] | None = _column(
        parsers.names, "A,B", "Columns to predict from. Default: every usable numeric column."
    )
    include: tuple[str, ...] = _column(
        parsers.names,
        "A,B|all",
        "Add text columns, or ones that were left out, to the predictors.",
        (),
    )
    exclude: tuple[str, ...] = _column(parsers.names, "A,B", "Columns to leave out.", ())
    id: str | None = _column(
        parsers.text, "COLUMN", "The column that names each row in case lists."
    )
    factors: str | None = _column(
        parsers.one_of("whole", "levels"),
        "whole|levels",
        "Text predictors. Default: whole, with rare levels pooled. Or each level on its own.",
    )
    transform: tuple[str, ...] = _column(
        parsers.transforms,
        "KIND[:A,B]",
        f"{', '.join(TRANSFORMS)}: of these columns, or of all numeric predictors.",
        (),
        repeat=True,
    )
    where: tuple[str, ...] = _column(
        parsers.texts,
        "CONDITION",
        'Use only the rows that meet it, as in "mass < 400".',
        (),
        repeat=True,
    )
    drop_rows: tuple[int, ...] = _column(
        parsers.row_numbers, "12,40", "Rows to leave out, by number.", ()
    )
    counts: str | None = _column(parsers.text, "COLUMN", "How many cases each row stands for.")
    weights: str | None = _column(
        parsers.text, "COLUMN", "Survey weights. Their scale does not matter."
    )
    incomplete: str = _column(
        parsers.one_of("drop", "use"), "drop|use", "Rows with a missing predictor.", "drop"
    )
    copies: str | None = _column(
        parsers.one_of("once", "keep"),
        "once|keep",
        "Repeated rows. Default: once, unless coarse values explain them.",
    )

    priors: str | dict[str, float] = _analysis(
        parsers.priors, "PRIORS", "proportional, equal, or a=0.2,b=0.8.", "proportional"
    )
    alpha: float = _analysis(parsers.fraction, "LEVEL", "The significance level.", 0.05)
    method: str = _analysis(
        parsers.one_of("lda", "qda", "rda", "best"),
        "lda|qda|rda|best",
        "The rule. best also chooses logs, squares and text columns, by cross-validation.",
        "lda",
    )
    compare: bool = _analysis(
        parsers.switch, "", "Add logistic regression and a random forest as yardsticks.", False
    )
    shrinkage: str | float | None = _analysis(
        parsers.shrinkage, "auto|0..1", "Shrink the correlations. Automatic when rows are too few."
    )
    stepwise: bool = _analysis(parsers.switch, "", "Select predictors by Wilks' lambda.", False)
    costs: str | None = _analysis(
        parsers.text,
        "FILE",
        "Costs of errors: actual classes as rows, predicted as columns.",
        path=True,
    )
    test: str | None = _analysis(
        parsers.text, "FILE", "Further rows to classify and score.", path=True
    )
    holdout: float | None = _analysis(
        parsers.fraction, "SHARE", "Keep this share of rows for testing."
    )
    subject: str | None = _analysis(
        parsers.text, "COLUMN", 'The column that groups rows. Detected unless given; "" for none.'
    )
    repeats: int | None = _analysis(
        parsers.whole(1), "N", "How often to deal the folds. Default: until the accuracy is steady."
    )
    positive: str | None = _analysis(
        parsers.text,
        "CLASS",
        "Of two classes, the one to detect. Default: 1, yes, true, or the rarer.",
    )
    threshold: str | float | None = _analysis(
        parsers.threshold,
        "0.2|youden|sensitivity=0.9",
        "The posterior from which a row is called positive, or how to choose it.",
    )
    classes: tuple[str, ...] | None = _analysis(parsers.names, "A,B,C", "The order of the classes.")
    ordinal: bool = _analysis(
        parsers.switch, "", "The classes are grades: score near misses too.", False
    )
    analyses: dict[str, dict[str, Any]] | None = _analysis(
        parsers.analyses, "{NAME: {...}}", "Further analyses for a document, by their own settings."
    )
    seed: int = _analysis(parsers.whole(0), "N", "The seed of samples, folds and the holdout.", 0)

    missing: tuple[str, ...] | None = _reading(
        parsers.names,
        "MARKS",
        'Marks for a missing value, such as NA,-999 or COLUMN=0. "" for none.',
    )
    label_case: str | None = _reading(
        parsers.one_of("keep", "merge"),
        "keep|merge",
        "What to do with labels that differ only by case.",
    )
    sep: str | None = _reading(
        parsers.text, "CHAR", "The column separator: a character, tab or space."
    )
    decimal: str | None = _reading(parsers.one_of(".", ","), ".|,", "The decimal mark.")
    encoding: str | None = _reading(parsers.text, "NAME", "The text encoding, such as cp1252.")
    sheet: str | None = _reading(parsers.text, "NAME", "The sheet of a workbook.")
    test_sheet: str | None = _reading(
        parsers.text, "NAME", "The sheet of --test. Default: as --sheet."
    )
    transpose: bool | None = _reading(
        parsers.switch, "", "Each case is a column. Off unless given."
    )
    scheduler: str | None = _reading(
        parsers.text, "ADDRESS", "Run the passes on this Dask cluster.", numbers=False
    )

    format: tuple[str, ...] = _output(
        parsers.formats, "A,B", f"Any of {', '.join(FORMATS)}.", ("html", "pdf")
    )
    out: str | None = _output(
        parsers.text, "FOLDER", "Where to write. Default: output/<name of SOURCE>.", path=True
    )
    length: str = _output(
        parsers.one_of("brief", "paper", "full"),
        "brief|paper|full",
        "The stock report: two pages, a journal article, or everything.",
        "full",
    )
    title: str | None = _output(
        parsers.text, "TEXT", "The title. Default: one made from the target."
    )
    subtitle: str | None = _output(parsers.text, "TEXT", "A line under the title.")
    author: tuple[str, ...] = _output(parsers.texts, "NAME", "An author.", (), repeat=True)
    student_number: str | None = _output(parsers.text, "TEXT", "Shown in the title block.")
    course: str | None = _output(parsers.text, "TEXT", "Shown in the title block.")
    date: str | None = _output(parsers.text, "TEXT", "Shown in the title block, as typed.")
    abstract: str | None = _output(parsers.text, "TEXT", "Shown under the title block.")
    credit: str | None = _output(parsers.text, "TEXT", "Where the data comes from.")
    class_names: dict[str, str] | None = _output(
        parsers.pairs, "LABEL=NAME,...", "Names to show for the classes, as in 0=None,1=Severe."
    )
    labels: dict[str, str] | None = _output(
        parsers.pairs, "COLUMN=LABEL,...", 'Labels to show for columns, as in "mass=Body mass (g)".'
    )
    code: str = _output(
        parsers.one_of("hide", "fold", "show", "appendix"),
        "hide|fold|show|appendix",
        "The code beside each result, or at the end.",
        "fold",
    )
    bibliography: tuple[str, ...] | None = _output(
        parsers.texts, "FILE", "A BibTeX file to cite from.", path=True, repeat=True
    )
    csl: str = _output(
        parsers.csl, "NAME|FILE", f"{', '.join(CITATION_STYLES)}, or a .csl file.", "apa", path=True
    )
    lang: str = _output(
        parsers.language, "CODE", "The language of your own text, such as de.", "en"
    )

    paper: str = _page(parsers.one_of("a4", "letter"), "a4|letter", "The paper size.", "a4")
    cover: bool = _page(parsers.switch, "", "Give the title block a page of its own.", False)
    header: str | None = _page(parsers.text, "TEXT", "A line at the top of each page.")
    footer: str | None = _page(parsers.text, "TEXT", "A line beside each page number.")
    fontsize: float | None = _page(parsers.fontsize, "SIZE", "The size of the text, such as 12pt.")
    linestretch: float | None = _page(
        parsers.linestretch, "N", "The line spacing, such as 1.5 or 2."
    )
    margin: str | None = _page(parsers.margin, "LENGTH", "All four margins, such as 25mm or 1in.")
    reference_doc: str | None = _page(
        parsers.text, "FILE", "A Word file whose styles and page the docx format takes.", path=True
    )

    require: tuple[str, ...] = _publishing(
        parsers.texts, "GATE", 'A gate, such as "loo_accuracy >= 0.9".', (), repeat=True
    )
    keep: int | None = _publishing(
        parsers.whole(1), "N", "How many runs refresh keeps. Default: all."
    )

    @property
    def chooses_rule(self) -> bool:
        return self.method in ("rda", "best")

    @classmethod
    def parse(cls, options: Mapping[str, Any]) -> "Settings":
        """Check options as typed or as Python values. None means that one was not given."""
        known = {item.name: item.metadata["parse"] for item in fields(cls)}
        parsed = {}
        for typed, value in options.items():
            name = str(typed).replace("-", "_")
            if name not in known:
                raise InputError(f"There is no setting {typed!r}.{suggestion(name, known)}")
            if value is not None:
                try:
                    parsed[name] = known[name](value)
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
            if "scheduler" in own:  # `verify` must be able to keep off a stranger's cluster.
                raise InputError("scheduler is set once, for the whole document.")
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
        return wanted in parsers.texts(value) if wanted else bool(value)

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
    return value if is_named else change(parsers.text(value))


def flag(name: str) -> str:
    """The command-line spelling of a setting."""
    return "--" + name.replace("_", "-")
