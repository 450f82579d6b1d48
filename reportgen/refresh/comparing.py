"""Connects the `changes` stage to the history: it reads the previous run and records this one."""

import json
from dataclasses import replace
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from reportgen.errors import InputError, ReportError
from reportgen.fitting.feed.snapshot import Snapshot
from reportgen.fitting.feed.summary import RowSummary, positions
from reportgen.model.stored import load_model
from reportgen.refresh import snapshots
from reportgen.refresh.history import SNAPSHOT, History, Run
from reportgen.results import Results
from reportgen.stages import changes

MOST_FOLLOWED = 24
_DAMAGE = FileNotFoundError, BadZipFile, EOFError, InputError, KeyError, ValueError


class Comparer:
    """Its `stage` compares run `number` with the published one. Then it knows this run's rows."""

    def __init__(self, history: History, number: int, accept: bool) -> None:
        published, previous = history.latest("published"), None
        if published and published.metrics.get("rows"):
            try:
                previous = _previous(history, published)
            except _DAMAGE:
                if not accept:
                    raise ReportError(
                        f"Files of earlier runs are missing or damaged in {history.path}, so this "
                        "run cannot be checked against them. Add --accept to publish without that "
                        "check."
                    ) from None
        self.stage = changes.stage(previous, self._remember, number, accept)
        self._snapshot: Snapshot | None = None
        self._fresh: RowSummary | None = None

    def _remember(self, snapshot: Snapshot, fresh: RowSummary | None) -> None:
        self._snapshot, self._fresh = snapshot, fresh

    @property
    def saw_nothing_new(self) -> bool:
        """A dead feed may go on exporting its rows, in another order or with another time stamp."""
        return self._snapshot is not None and self._fresh is None

    def save(self, folder: Path, is_published: bool) -> None:
        if snapshot := self._snapshot:
            snapshots.save(
                folder / SNAPSHOT, replace(snapshot, waiting={}) if is_published else snapshot
            )

    def levels(self, results: Results | None) -> dict[str, list[float]]:
        """For a few predictors, the mean of the rows that came with this run, and the SD of all.

        Those that drifted come first, and then those that best tell the classes apart.
        """
        if not (results and self._snapshot and self._fresh and self._fresh.pooled.n):
            return {}
        names, rows = self._snapshot.predictors, self._snapshot.rows.labelled
        means, sds = self._fresh.level(rows), rows.pooled_sd
        moved = [it.predictor for it in results.changes.drifts] if results.changes else []
        telling = np.argsort(sds / rows.total_sd, kind="stable")
        chosen = list(dict.fromkeys([*positions(moved, names), *telling]))[:MOST_FOLLOWED]
        return {names[j]: [float(means[j]), float(sds[j])] for j in chosen}


def _previous(history: History, run: Run) -> changes.Previous:
    home, last = history.home(run), history.latest("published", "rejected")
    results = json.loads((home / "results.json").read_bytes())
    snapshot = snapshots.load(home / SNAPSHOT, run.number, results)
    has_rows = last and last.metrics.get("rows")
    waiting = snapshots.waiting(history.home(last) / SNAPSHOT) if last and has_rows else {}
    return changes.Previous(run.number, snapshot, load_model(home), results, waiting)
