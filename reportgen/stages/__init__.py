"""One module per section. Each `run` turns the study into facts, tables and figures."""

from collections.abc import Callable
from dataclasses import dataclass

from reportgen.blocks import Section
from reportgen.fitting.study import Study
from reportgen.results import Results


@dataclass(frozen=True)
class Stage:
    """One step of the report. If the data cannot support it, the block `name` is null.

    A `late` stage lets the stages between it and the last late one run first.
    """

    name: str
    run: Callable[[Study, Results], Section]
    late: bool = False
