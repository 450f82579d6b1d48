"""What changed since the last published run of `refresh`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from reportgen.blocks import Column, Section, Table
from reportgen.fitting.snapshot import AddedRows, Snapshot, compare_rows, positions
from reportgen.fitting.study import Study
from reportgen.model.stored import Model
from reportgen.results import Results
from reportgen.results.changes import (
    ChangeFacts,
    Changes,
    ClassTurnover,
    Flip,
    PreviousModel,
    RowCounts,
    Shift,
    ShiftsFacts,
    Turn,
    Turnover,
)
from reportgen.results.outcome import Verdicts
from reportgen.stages import Stage
from reportgen.stats import drift
from reportgen.stats.accuracy import wilson_interval
from reportgen.stats.moments import Marginals, moments_of, within

NAME = "changes"
MOST_ROWS, MOST_CLASSES = 12, 6


@dataclass(frozen=True)
class Previous:
    """`validated` is its cross-validation: how many rows were right, and of how many."""

    number: int
    snapshot: Snapshot
    model: Model
    verdicts: Mapping[str, Any]
    validated: tuple[int, int]


def stage(previous: Previous | None, remember: Callable[[Snapshot], None]) -> Stage:
    """Compare with the previous run if there is one, and hand over a snapshot for the next."""

    def run(study: Study, results: Results) -> Section:
        snapshot, new = compare_rows(
            study, (previous.snapshot, previous.model) if previous else None
        )
        remember(snapshot)
        if previous is None:
            return Section({NAME: None})
        return _section(study, _compare(previous, snapshot, new, study, results.verdicts))

    return Stage(NAME, run)


def replayed(changes: Mapping[str, Any]) -> Stage:
    """The section for a block that was computed earlier."""
    return Stage(NAME, lambda study, results: _section(study, changes))


def _compare(
    previous: Previous,
    now: Snapshot,
    new: AddedRows | None,
    study: Study,
    verdicts: Verdicts,
) -> Changes:
    before = previous.snapshot
    # Rows that both runs share would dilute a change, so new rows are compared where they can be.
    few = new is None or (new.gone > 0 and new.marginals.n < drift.FEWEST_ROWS)
    later = now.marginals if few or new is None else new.marginals
    classes = _classes(before, now, later)
    predictors = _came_and_went(before.predictors, now.predictors)
    shifts = _shifts(before, now, later)
    turns = _turns(previous, study, verdicts)
    flipped = [
        Flip(name=name, before=previous.verdicts.get(name), now=verdict)
        for name, verdict in verdicts.items()
        if previous.verdicts.get(name) != verdict
    ]
    model = _previous_model(previous, now, new, study.settings.alpha) if new else None
    news = (
        *(side.added or side.removed for side in (classes, predictors)),
        classes.shares and classes.shares.matters,
        shifts.moved,
        any(turn.matters for turn in turns),
        flipped,
        model and model.fall.matters,
        now.marginals.n < before.marginals.n / 2,
    )
    return Changes(
        since=previous.number,
        drift=bool(shifts.moved),
        notable=any(news),
        rows=RowCounts(
            before=before.marginals.n,
            now=now.marginals.n,
            new=round(new.marginals.n / new.share) if new else None,
            gone=round(new.gone / new.share) if new else None,
            share_examined=new.share if new else None,
        ),
        compared={"with": "all" if few else "new", "rows": later.n},
        classes=classes,
        predictors=predictors,
        shifts=shifts,
        turns=turns,
        verdicts=flipped,
        previous_model=model,
    )


def _came_and_went(before: Sequence[str], now: Sequence[str]) -> Turnover:
    both = set(before) & set(now)
    return Turnover(
        added=[name for name in now if name not in both],
        removed=[name for name in before if name not in both],
    )


def _classes(before: Snapshot, now: Snapshot, later: Marginals) -> ClassTurnover:
    classes = _came_and_went(before.classes, now.classes)
    labels = [*now.classes, *classes.removed]

    def counts(marginals: Marginals, names: Sequence[str]) -> np.ndarray:
        return np.append(marginals.counts, 0).take(positions(labels, names))

    earlier = counts(before.marginals, before.classes)
    shares = drift.share_change(earlier, counts(later, now.classes))
    return ClassTurnover(
        **classes,
        labels=labels,
        before=earlier.tolist(),
        now=counts(now.marginals, now.classes).tolist(),
        shares=ChangeFacts(**vars(shares)) if shares else None,
    )


def _shifts(before: Snapshot, now: Snapshot, later: Marginals) -> ShiftsFacts:
    classes = [label for label in now.classes if label in before.classes]
    known = set(before.predictors)
    predictors = [name for name in now.predictors if name in known]

    def shared(marginals: Marginals, snapshot: Snapshot) -> Marginals:
        rows = positions(classes, snapshot.classes)
        part = Marginals(marginals.counts[rows], marginals.means[rows], marginals.squares[rows])
        return part.select(positions(predictors, snapshot.predictors))

    found = drift.shifts(shared(before.marginals, before), shared(later, now))
    # A move of all classes has its smallest p in the joint test; a move of one, in its own.
    where = np.where(found.matters, -np.abs(found.t), np.inf).argmin(axis=0)
    moved = [
        Shift(
            predictor=predictors[j],
            within=classes[k] if k < len(classes) else None,
            effect=found.effect[k, j],
            p=found.p[k, j],
        )
        for j, k in enumerate(where)
        if found.matters[k, j]
    ]
    tested = np.abs(found.effect[-1][~np.isnan(found.effect[-1])])
    return ShiftsFacts(
        predictors=predictors,
        classes=classes,
        effect=found.effect[-1],
        p=found.p[-1],
        class_effect=found.effect[:-1].tolist(),
        class_p=found.p[:-1].tolist(),
        largest=tested.max() if len(tested) else None,
        moved=sorted(
            moved, key=lambda shift: -abs(np.inf if shift.effect is None else shift.effect)
        ),
        threshold=drift.SMALLEST_SHIFT,
        level=drift.LEVEL,
    )


def _turns(previous: Previous, study: Study, verdicts: Verdicts) -> list[Turn]:
    """A function that separates nothing points anywhere, so its turn does not matter."""
    sample, models = study.candidate_sample, (previous.model, study.model)
    columns = [positions(m.schema.predictors, study.dataset.schema.predictors) for m in models]
    if (columns[0] < 0).any():
        return []
    s = min(model.functions.shape[1] for model in models)
    scores = [
        (sample.x[:, own] - model.centre) @ model.functions[:, :s]
        for model, own in zip(models, columns, strict=True)
    ]
    angles = drift.turns(within(moments_of(np.hstack(scores), sample.y, len(study.classes))))
    kept = min(previous.verdicts.get("functions") or 0, verdicts.functions or 0)
    return [
        Turn(
            function=f"LD{k + 1}",
            degrees=angle,
            matters=bool(k < kept and angle >= drift.SMALLEST_TURN),
        )
        for k, angle in enumerate(angles)
    ]


def _previous_model(
    previous: Previous, now: Snapshot, new: AddedRows, alpha: float
) -> PreviousModel | None:
    """Its accuracy on the new rows of the classes that it knows."""
    known = positions(now.classes, previous.snapshot.classes) >= 0
    rows, right = int(new.marginals.counts[known].sum()), int(new.right.sum())
    if not rows:
        return None
    return PreviousModel(
        rows=rows,
        unknown_rows=new.marginals.n - rows,
        accuracy=right / rows,
        interval=list(wilson_interval(right / rows, rows, alpha)),
        expected=previous.validated[0] / previous.validated[1],
        fall=ChangeFacts(**vars(drift.accuracy_fall(*previous.validated, right, rows))),
    )


def _section(study: Study, changes: Mapping[str, Any]) -> Section:
    names = dict(zip(study.classes, study.class_names, strict=True))
    tables = {"changes_classes": _class_table(changes["classes"], names)}
    if changes["shifts"]["largest"] is not None:
        tables["changes_shifts"] = _shift_table(changes["shifts"], names, study)
    return Section({NAME: changes}, tables)


def _class_table(classes: Mapping[str, Any], names: Mapping[str, str]) -> Table:
    before, now = np.array(classes["before"]), np.array(classes["now"])
    gap = np.abs(now / now.sum() - before / before.sum()) + (before * now == 0)
    columns = [Column("Class", [names.get(label, label) for label in classes["labels"]], "text")]
    for group, counts in (("Before", before), ("Now", now)):
        columns.append(Column("Rows", counts, "count", group=group))
        columns.append(Column("Share", counts / counts.sum(), "percent", 1, group))
    return Table(columns, shown_rows=_largest(gap, MOST_ROWS))


def _shift_table(shifts: Mapping[str, Any], names: Mapping[str, str], study: Study) -> Table:
    joint, single = np.array(shifts["effect"], float), np.array(shifts["class_effect"], float)
    columns = [
        Column("Predictor", study.labels_of(shifts["predictors"]), "text"),
        Column("Shift", joint, "fixed", 2, "All classes"),
        Column("p", np.array(shifts["p"], float), "p", group="All classes"),
    ]
    tested = ~np.isnan(single).all(axis=1)
    for label, effects in zip(np.array(shifts["classes"])[tested], single[tested], strict=True):
        columns.append(Column(names[label], effects, "fixed", 2, "Shift within"))
    sizes = np.nan_to_num(np.abs(np.vstack([joint, single[tested]])))
    shown = _largest(sizes[1:].max(axis=1), MOST_CLASSES)
    return Table(
        columns,
        shown_rows=_largest(sizes.max(axis=0), MOST_ROWS),
        shown_columns=shown and [0, 1, 2, *(3 + k for k in shown)],
        computed_by=[drift.shifts],
    )


def _largest(sizes: np.ndarray, most: int) -> list[int] | None:
    """The places of the largest, in order; None if there is room for all."""
    return sorted(np.argsort(-sizes, kind="stable")[:most].tolist()) if len(sizes) > most else None
