"""Single rows worth a look: misclassified, outlying and unlabelled."""

import numpy as np

from reportgen.blocks import Column, Section, Table
from reportgen.model import ATYPICAL
from reportgen.results import Results
from reportgen.stages.layout import named, yes_no
from reportgen.stats.atypicality import outlier_limits
from reportgen.study.study import Study

PAGE_CASES = 15


def run(study: Study, results: Results) -> Section:
    lists = {name: rows for name, rows in study.tally.cases.items() if len(rows["row"])}
    lists.pop("test", None)
    every = sorted({int(row) for rows in lists.values() for row in rows["row"]})
    ids = study.dataset.ids(every) if every else None
    if ids == [str(row + 1) for row in every]:
        ids = None

    def table(rows: dict[str, np.ndarray], *columns: Column, sources: tuple = ()) -> Table:
        stub = [Column("Row", rows["row"] + 1, "count")]
        if ids:
            stub.append(
                Column("Identifier", named(ids, np.searchsorted(every, rows["row"])), "text")
            )
        shown = range(min(len(rows["row"]), PAGE_CASES))
        return Table([*stub, *columns], len(stub), shown, None, sources)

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
    facts: dict = {
        name: lists[name]["row"] + 1 if name in lists else []
        for name in ("misclassified", "outliers", "unlabelled")
    } | {
        "unlabelled_predicted": study.tally.counts.get("unlabelled_predicted"),
        "unlabelled_atypical": study.tally.counts.get("unlabelled_atypical", 0),
        "atypical_level": ATYPICAL,
    }
    return Section({"cases": facts}, tables)
