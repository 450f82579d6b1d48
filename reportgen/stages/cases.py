"""Single rows worth a look: misclassified, outlying and unlabelled."""

import numpy as np

from reportgen.blocks import Column, Section, Table
from reportgen.fitting.study import Study
from reportgen.model.stored import ATYPICAL
from reportgen.results import Results
from reportgen.results.data import Cases
from reportgen.results.record import plain
from reportgen.stages.presentation import Sources, named, yes_no
from reportgen.stats.atypicality import outlier_limits

PAGE_CASES = 15
REREAD_ROWS = 100_000
"""Identifiers are read from the file again. In a larger one, only those that are printed are."""


def run(study: Study, results: Results) -> Section:
    found = {name: rows for name, rows in study.tally.cases.items() if name != "test"}
    lists = {name: _by_file_row(study, rows) for name, rows in found.items() if len(rows["row"])}
    ids = _identifiers(study, [rows["row"].tolist() for rows in lists.values()])

    def table(rows: dict[str, np.ndarray], *columns: Column, sources: Sources = ()) -> Table:
        stub = [Column("Row", rows["row"] + 1, "count")]
        if ids:
            stub.append(Column("Identifier", [ids.get(row) for row in rows["row"]], "text"))
        shown = range(min(len(rows["row"]), PAGE_CASES))
        return Table([*stub, *columns], len(stub), shown, None, sources, holds="cases")

    def classes(heading: str, indices: np.ndarray) -> Column:
        return Column(heading, named(study.class_names, indices), "text")

    tables = {}
    if rows := lists.get("misclassified"):
        tables["misclassified"] = table(
            rows,
            classes("Actual", rows["actual"]),
            classes("Predicted", rows["predicted"]),
            Column("Actual", rows["posterior_actual"], "fixed", 3, "Posterior"),
            Column("Predicted", rows["posterior"], "fixed", 3, "Posterior"),
        )
    if rows := lists.get("outliers"):
        tables["outliers"] = table(
            rows,
            classes("Class", rows["actual"]),
            Column("D² from its class", rows["d2"], "fixed", 1),
            classes("Nearest class", rows["nearest"]),
            sources=(outlier_limits,),
        )
    if rows := lists.get("unlabelled"):
        tables["unlabelled"] = table(
            rows,
            classes("Predicted", rows["predicted"]),
            Column("Posterior", rows["posterior"], "fixed", 3),
            Column("Atypical of every class", yes_no(rows["atypical"]), "text"),
        )
    numbers = {name: (rows["row"] + 1).tolist() for name, rows in lists.items()}
    facts = Cases(
        misclassified=numbers.get("misclassified", []),
        outliers=numbers.get("outliers", []),
        unlabelled=numbers.get("unlabelled", []),
        unlabelled_predicted=plain(study.tally.counts.get("unlabelled_predicted")),
        unlabelled_atypical=int(study.tally.counts.get("unlabelled_atypical", 0)),
        atypical_level=ATYPICAL,
    )
    return Section({"cases": facts}, tables)


def _by_file_row(study: Study, cases: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
    """A row that stands for several cases is listed once."""
    cases = cases | {"row": study.dataset.file_rows(cases["row"])}
    first = np.sort(np.unique(cases["row"], return_index=True)[1])
    return {key: values[first] for key, values in cases.items()}


def _identifiers(study: Study, lists: list[list[int]]) -> dict[int, str]:
    """Nothing, where there is no such column or it only repeats the row numbers."""
    whole = study.dataset.rows_read <= REREAD_ROWS or "xlsx" in study.settings.format
    wanted = sorted({row for rows in lists for row in (rows if whole else rows[:PAGE_CASES])})
    ids = study.dataset.ids(wanted) if wanted else None
    if not ids or ids == [str(row + 1) for row in wanted]:
        return {}
    return dict(zip(wanted, ids, strict=True))
