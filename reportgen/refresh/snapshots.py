"""A run's snapshot on disk, for the next run to compare with."""

from collections.abc import Mapping
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

import numpy as np

from reportgen.fitting.feed.snapshot import Baseline, Snapshot
from reportgen.fitting.feed.summary import RowSummary
from reportgen.fitting.feed.traits import Traits
from reportgen.stats.fingerprints import Seen
from reportgen.stats.moments import Marginals

Arrays = Mapping[str, Any]
_MARGINALS = ("counts", "means", "squares")
_TALLIES = ("rows", "unusable", "gaps", "scored", "right", "per_subject")
_BASELINE = ("rows", "accepted", "recent")


def save(path: Path, snapshot: Snapshot) -> None:
    baseline = snapshot.baseline
    arrays: dict[str, Any] = {
        "predictors": snapshot.predictors,
        "classes": snapshot.classes,
        "baseline": baseline.number,
        "sizes": baseline.sizes,
        "waiting": list(snapshot.waiting),
        **vars(snapshot.traits),
        **_of_rows("", snapshot.rows),
        **_of_seen("", snapshot.seen),
        **_of_seen("others.", snapshot.others or Seen.nothing()),
    }
    for name in _BASELINE:
        arrays |= _of_rows(f"baseline.{name}.", getattr(baseline, name))
    for number, seen in snapshot.waiting.items():
        arrays |= _of_seen(f"waiting.{number}.", seen)
    np.savez(path, **arrays)


def load(path: Path, number: int, results: Mapping[str, Any]) -> Snapshot:
    """That of run `number`. Its `results` supply some of what 0.1.0 did not record."""
    with np.load(path) as saved:
        names = tuple(saved["predictors"].tolist()), tuple(saved["classes"].tolist())
        if "baseline" not in saved:
            rows = _first_release_rows(_marginals("", saved), results)
            traits, start = Traits.assumed(rows.labelled), Baseline.starting(number, rows)
            return Snapshot(*names, rows, traits, _seen("", saved), None, start, {})
        traits = Traits(*(saved[item.name][()] for item in fields(Traits)))
        first, accepted, recent = (_rows(f"baseline.{name}.", saved) for name in _BASELINE)
        sizes = tuple(saved["sizes"].tolist())
        baseline = Baseline(int(saved["baseline"]), first, accepted, recent, sizes)
        seen, others = _seen("", saved), _seen("others.", saved)
        return Snapshot(*names, _rows("", saved), traits, seen, others, baseline, {})


def waiting(path: Path) -> dict[int, Seen]:
    with np.load(path) as saved:
        return {int(n): _seen(f"waiting.{n}.", saved) for n in saved.get("waiting", ())}


def _of_rows(prefix: str, rows: RowSummary) -> dict[str, Any]:
    arrays = {name: getattr(rows, name) for name in _TALLIES}
    arrays |= {name: getattr(rows.labelled, name) for name in _MARGINALS}
    arrays |= {f"unlabelled.{name}": getattr(rows.unlabelled, name) for name in _MARGINALS}
    return {prefix + name: values for name, values in arrays.items()}


def _rows(prefix: str, saved: Arrays) -> RowSummary:
    arrays = (saved[prefix + name] for name in _TALLIES)
    tallies = (it if it.ndim else it.item() for it in arrays)
    labelled, unlabelled = _marginals(prefix, saved), _marginals(f"{prefix}unlabelled.", saved)
    return RowSummary(labelled, unlabelled, *tallies)


def _first_release_rows(labelled: Marginals, results: Mapping[str, Any]) -> RowSummary:
    data, confusion = results["data"], np.array(results["classification"]["confusion"])
    return replace(
        RowSummary.nothing(*labelled.means.shape),
        labelled=labelled,
        rows=data["rows_read"],
        unusable=data["rows_incomplete"],
        gaps=np.full(labelled.p, np.nan),
        scored=confusion.sum(axis=1),
        right=confusion.diagonal(),
    )


def _marginals(prefix: str, saved: Arrays) -> Marginals:
    return Marginals(*(saved[prefix + name] for name in _MARGINALS))


def _of_seen(prefix: str, seen: Seen) -> dict[str, Any]:
    copies = seen.counts.astype(np.min_scalar_type(seen.counts.max(initial=0)))
    return {f"{prefix}prints": seen.prints, f"{prefix}copies": copies}


def _seen(prefix: str, saved: Arrays) -> Seen:
    return Seen(saved[f"{prefix}prints"], saved[f"{prefix}copies"].astype(np.int64))
