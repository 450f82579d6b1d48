"""Set up a document's chunks to run on its data."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from reportgen.document.execute.session import Session
from reportgen.errors import InputError
from reportgen.publish.inputs import Inputs
from reportgen.render.renderer import Renderer

if TYPE_CHECKING:
    from pandas import DataFrame

    from reportgen.document.execute.preparation import Rehearsal
    from reportgen.pipeline import Stage


def start_chunks(
    inputs: Inputs, renderer: Renderer, stages: Sequence[Stage] = ()
) -> Session | None:
    """A session for the document's chunks, with the data in `df`. None if it has none to run."""
    document = inputs.document
    if not (document.path and document.runs_code):
        return None
    df, awaited = None, []
    if document.data is not None:
        from reportgen.data.dataframes import read_frame

        df = read_frame(inputs.sources["data"], document.settings)
    if document.analyses:
        from reportgen.pipeline import STAGES

        awaited = ["results", "verdicts", "changes", *(stage.name for stage in (*STAGES, *stages))]
        awaited += inputs.own
    rehearsal = None
    if df is not None and awaited and "test" in inputs.sources:
        rehearsal = _rehearse(inputs, renderer, document.path.parent, df, awaited)
    return Session(document.path.parent, df, renderer.drawings.kinds, awaited, rehearsal)


def _rehearse(
    inputs: Inputs, renderer: Renderer, folder: Path, df: DataFrame, awaited: Sequence[str]
) -> Rehearsal:
    """Run the chunks on the data and the test rows together, which prepares the test rows.

    This comes before the real run, so that the real run has the last word in files that they write.
    """
    from reportgen.data.dataframes import read_frame
    from reportgen.data.new_rows import on_test_sheet
    from reportgen.document.execute.preparation import Rehearsal

    with on_test_sheet(inputs.settings) as reading:
        rehearsal = Rehearsal.on(df, read_frame(inputs.sources["test"], reading))
    session = Session(folder, rehearsal.before, (), awaited)
    try:
        renderer.read_to_first_result(inputs.document, session, inputs.provenance())
    except InputError as error:
        return replace(rehearsal, fault=str(error))
    return replace(rehearsal, after=session.abandon())
