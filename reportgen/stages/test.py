"""How the rule does on a test file or on the rows held out."""

from dataclasses import replace

from reportgen.blocks import Column, Section
from reportgen.fitting.study import Study
from reportgen.results import Results
from reportgen.results.classification import Test
from reportgen.stages.classification import performance_facts
from reportgen.stages.presentation import class_table, confusion_table
from reportgen.stats.accuracy import weighted_performance, wilson_interval


def run(study: Study, results: Results) -> Section:
    counts, source = study.tally.counts, study.test_file
    if "test_predicted" not in counts:
        return Section()
    confusion, predicted = counts["test_confusion"], counts["test_predicted"]
    rows, labelled = int(predicted.sum()), int(confusion.sum())
    offered = source.rows_read - source.overlap.rows - source.overlap.outside if source else rows
    facts = Test(
        name=source.name if source else None,
        checksum=source.checksum if source else None,
        rows=rows,
        rows_labelled=labelled,
        rows_incomplete=offered - rows,
        predicted=predicted.tolist(),
        atypical=int(counts["test_atypical"]),
    )
    tables = {}
    if labelled:
        weighted, worth = (
            counts.get("test_confusion_weighted", confusion),
            study.held_units or labelled,
        )
        if is_weighted := "test_confusion_squares" in counts:
            worth = weighted.sum() ** 2 / counts["test_confusion_squares"].sum()
        found = weighted_performance(confusion, weighted, study.model.priors, study.model.costs)
        if study.settings.priors == "proportional":  # No prior was stated.
            found = replace(found, precision=found.row_precision)
        low, high = wilson_interval(found.accuracy, worth, study.settings.alpha)
        least, most = results.classification.interval
        facts = replace(
            facts,
            confusion=confusion.tolist(),
            performance=performance_facts(study, found, weighted),
            weighted=is_weighted,
            interval=[low, high],
            against_validation="lower" if high < least else "higher" if low > most else "alike",
        )
        tables["test_confusion"] = confusion_table(study, confusion, ())
    if labelled < rows:
        columns = [
            Column("Rows", predicted, "count"),
            Column("Share", predicted / rows, "percent", 1),
        ]
        tables["test_allocation"] = class_table(study, columns, (), heading="Predicted class")
    return Section({"test": facts}, tables)
