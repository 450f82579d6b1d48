"""Analyse a document's data, and write the results."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from reportgen.data.sources.source import Source
from reportgen.errors import InputError, SettingError
from reportgen.publish.inputs import Inputs

if TYPE_CHECKING:
    from reportgen.blocks import Figure
    from reportgen.document.execute.preparation import Prepared
    from reportgen.fitting.study import Study
    from reportgen.pipeline import Stage
    from reportgen.results import Results

RESERVED = (
    *("results", "settings", "provenance", "tables", "figures", "words", "pages"),
    *("table", "figure", "section", "compare", "compared", "contents", "references", "see"),
)
"""Names that a document has already, beside those of the results."""


def run_analysis(
    inputs: Inputs,
    stages: Sequence[Stage] = (),
    prepared: Prepared | None = None,
    watch: Callable[[Mapping[str, Figure]], None] | None = None,
    cases: Path | None = None,
) -> Results:
    """Read the data, or the frame prepared from it, and run the stock stages and then these.

    `cases` is where to write each row's predictions.
    """
    from reportgen import pipeline
    from reportgen.data.dataset import read

    settings = inputs.document.settings
    checksum = inputs.checksums.get("data") if prepared is None else None
    source, sources = inputs.rows(prepared), inputs.sources
    with read(source, settings, checksum) as dataset:
        if prepared:
            dataset, sources = prepared.applied(dataset, sources)
        export = partial(_write_cases, source, cases) if cases else None
        every_stage = (*pipeline.STAGES, *stages)
        results = pipeline.run(dataset, settings, every_stage, sources, watch, export)
    for name in inputs.own:
        if name in results or name in RESERVED:
            raise SettingError(f"An analysis cannot be named {name!r}, as a result is.", "analyses")
        results.analyses[name] = _run_further(inputs, name, prepared)
    return results


def _run_further(inputs: Inputs, name: str, prepared: Prepared | None) -> Results:
    """One of the `analyses`. It takes the prepared frame unless it has data of its own."""
    further, own = inputs.further(name), inputs.own[name]
    if "data" in own:
        prepared = None
    if prepared and "test" in own:
        message = f"Chunks prepare only the document's own test rows. Remove {name}'s `test`."
        raise SettingError(message, "analyses")
    try:
        return run_analysis(further, prepared=prepared)
    except InputError as error:
        raise SettingError(f"In the analysis {name!r}: {error}", "analyses") from None


def write_results(results: Results, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / "results.json").write_bytes(results.to_json().encode())
    (folder / "model.json").write_bytes(results.model.to_json().encode())
    for name, further in results.analyses.items():
        write_results(further, folder / "analyses" / name)


def _write_cases(source: Source, path: Path, study: Study) -> None:
    from reportgen.fitting.tally import validated_rows
    from reportgen.model.predict import write_cases
    from reportgen.model.validated import ValidatedRows

    validated = ValidatedRows(study.classes, validated_rows(study.rule, study.dataset))
    write_cases(study.model, source, study.settings, path, validated, study.dataset.private)
