"""The settings as Python keywords, so that an editor can complete and check them."""

from collections.abc import Iterable, Mapping
from os import PathLike
from typing import Any, Literal, TypedDict

File = str | PathLike[str] | None
Names = str | Iterable[Any] | None
Pairs = str | Mapping[Any, Any] | None


class ReadingOptions(TypedDict, total=False):
    query: str | None
    missing: Names
    label_case: Literal["keep", "merge"] | None
    sep: str | None
    decimal: Literal[".", ","] | None
    encoding: str | None
    sheet: str | None
    transpose: bool | None


class Options(ReadingOptions, total=False):
    """`reportgen build --help` describes each. None means that a setting is not given."""

    data: Any
    target: str | None
    predictors: Names
    include: Names
    exclude: Names
    id: str | None
    factors: Literal["whole", "levels"] | None
    transform: Names
    where: Names
    drop_rows: Names | int
    counts: str | None
    weights: str | None
    incomplete: Literal["drop", "use"] | None
    copies: Literal["once", "keep"] | None
    priors: Pairs
    alpha: float | None
    method: Literal["lda", "qda", "rda", "best"] | None
    compare: bool | None
    shrinkage: Literal["auto"] | float | None
    stepwise: bool | None
    costs: File
    test: File
    test_sheet: str | None
    holdout: float | None
    subject: str | None
    repeats: int | None
    positive: str | int | None
    threshold: float | str | None
    classes: Names
    ordinal: bool | None
    analyses: str | Mapping[str, Mapping[str, Any]] | None
    seed: int | None
    scheduler: str | None
    format: Names
    out: File
    length: Literal["brief", "paper", "full"] | None
    title: str | None
    subtitle: str | None
    author: Names
    student_number: str | None
    course: str | None
    date: str | None
    abstract: str | None
    credit: str | None
    class_names: Pairs
    labels: Pairs
    code: Literal["hide", "fold", "show", "appendix"] | None
    bibliography: File | Iterable[str | PathLike[str]]
    csl: File
    lang: str | None
    paper: Literal["a4", "letter"] | None
    cover: bool | None
    header: str | None
    footer: str | None
    fontsize: float | str | None
    linestretch: float | None
    margin: str | None
    reference_doc: File
    require: Names
    keep: int | None
