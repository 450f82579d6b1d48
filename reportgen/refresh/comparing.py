"""Connects the `changes` stage to the history: it reads the previous run and records this one."""

import json
from functools import partial
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from reportgen.errors import InputError, ReportError
from reportgen.fitting.snapshot import Snapshot
from reportgen.model.stored import load_model
from reportgen.refresh.history import SNAPSHOT, History, Run
from reportgen.stages import Stage, changes
from reportgen.stats.fingerprints import Seen
from reportgen.stats.moments import Marginals


def comparison(history: History, published: Run | None, snapshot: Path, accept: bool) -> Stage:
    """A stage that compares with the published run, and saves its own snapshot at this path."""
    previous = None
    if published and published.metrics.get("rows"):
        try:
            previous = _previous(published, history.home(published))
        except (FileNotFoundError, BadZipFile, EOFError, InputError, KeyError, ValueError):
            if not accept:
                raise ReportError(
                    f"Files in {history.home(published)} are missing or damaged, so this run "
                    "cannot be checked against it. Add --accept to publish without that check."
                ) from None
    return changes.stage(previous, partial(_save, snapshot))


def _previous(run: Run, home: Path) -> changes.Previous:
    with np.load(home / SNAPSHOT) as saved:
        snapshot = Snapshot(
            tuple(saved["predictors"].tolist()),
            tuple(saved["classes"].tolist()),
            Marginals(saved["counts"], saved["means"], saved["squares"]),
            Seen(saved["prints"], saved["copies"]),
        )
    results, model = json.loads((home / "results.json").read_bytes()), load_model(home)
    is_rda, own = model.method == "rda", results["classification"]
    confusion = np.array(own["confusion"] if is_rda else results[model.method]["loo_confusion"])
    validated = int(confusion.trace()), int(confusion.sum())
    return changes.Previous(run.number, snapshot, model, results["verdicts"], validated)


def _save(path: Path, snapshot: Snapshot) -> None:
    copies = snapshot.seen.counts
    np.savez(
        path,
        predictors=snapshot.predictors,
        classes=snapshot.classes,
        counts=snapshot.marginals.counts,
        means=snapshot.marginals.means,
        squares=snapshot.marginals.squares,
        prints=snapshot.seen.prints,
        copies=copies.astype(np.min_scalar_type(copies.max())),
    )
