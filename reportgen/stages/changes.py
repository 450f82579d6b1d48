"""What changed since the last published run of `refresh`."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from reportgen.blocks import Column, Section, Table
from reportgen.data.columns.names import quoted
from reportgen.data.columns.schema import Schema
from reportgen.errors import InputError
from reportgen.fitting.feed.deliveries import AddedRows, Delivery, Sorter
from reportgen.fitting.feed.recording import record
from reportgen.fitting.feed.snapshot import Snapshot
from reportgen.fitting.feed.summary import RowSummary, picked, positions
from reportgen.fitting.study import Study
from reportgen.model.stored import Model
from reportgen.results import Results
from reportgen.results.changes import (
    ChangeFacts,
    Changes,
    ClassTurnover,
    DeliveryFacts,
    PreviousModel,
    RowCounts,
    Shift,
    ShiftsFacts,
    Turn,
    Turnover,
)
from reportgen.stages import Stage, drifts
from reportgen.stages.faults import faults
from reportgen.stages.flips import flips
from reportgen.stages.presentation import first, with_stub
from reportgen.stats import drift
from reportgen.stats.accuracy import wilson_interval
from reportgen.stats.fingerprints import Seen
from reportgen.stats.moments import moments_of, within

NAME = "changes"
MOST_ROWS, MOST_CLASSES = 12, 6
MOST_WAITING, MOST_SIZES = 20, 100


@dataclass(frozen=True)
class Previous:
    """The published run, with its `results`, and the rows of the runs rejected since."""

    number: int
    snapshot: Snapshot
    model: Model
    results: Mapping[str, Any]
    waiting: Mapping[int, Seen] = field(default_factory=dict)


def stage(
    previous: Previous | None,
    remember: Callable[[Snapshot, RowSummary | None], None],
    number: int,
    accept: bool = False,
) -> Stage:
    """Compare run `number` with the previous one, if there is one.

    `remember` gets a snapshot for the next run, and the rows that came with this one.
    """

    def run(study: Study, results: Results) -> Section:
        confusion = np.array(results.classification.confusion)
        if previous is None:
            now = record(study, number, confusion, None)
            remember(now, now.rows)
            return Section({NAME: None})
        if not accept:
            _check_units(previous.model.schema, study.dataset.schema)
        predictors, sorter = study.plain.predictors, None
        before = previous.snapshot.arranged(study.classes, predictors)
        if set(before.predictors) <= set(predictors):
            sorter = Sorter(study, before, previous.model, previous.waiting)
        now, new = record(study, number, confusion, sorter), sorter.result() if sorter else None
        fresh = next((it.rows for it in new.deliveries if not it.number), None) if new else now.rows
        remember(_following(previous, before, now, new, accept), fresh)
        return _section(study, _compare(previous, before, now, new, study, results))

    return Stage(NAME, run)


def _check_units(before: Schema, now: Schema) -> None:
    for column, unit in now.units.items():
        if before.has_other_unit(column, unit):
            raise InputError(
                f"Column {quoted(column)} is now in {unit}, but the published model was fitted to "
                f"values in {before.units[column]}. Convert it, or add --accept if that is meant."
            )


def replayed(changes: Mapping[str, Any]) -> Stage:
    """The section for a block that was computed earlier, perhaps by an earlier release."""
    flipped = [{"matters": True, **flip} for flip in changes["verdicts"]]
    rows = {"new_unlabelled": None, "new_unusable": None, **changes["rows"]}
    block = {"drifts": [], "faults": [], **changes, "verdicts": flipped, "rows": rows}
    return Stage(NAME, lambda study, results: _section(study, block))


def _following(
    previous: Previous, before: Snapshot, now: Snapshot, new: AddedRows | None, accept: bool
) -> Snapshot:
    """`now` with the baseline and the waiting rows that it inherits."""
    baseline, added = before.baseline, new.together.rows if new else now.rows
    recent = drifts.recent(baseline, added)
    if accept:
        accepted = added if added.rows >= drift.FEWEST_ROWS else recent
        baseline = replace(now.baseline, accepted=accepted)
    else:
        sizes = (*baseline.sizes[-MOST_SIZES:], now.rows.labelled.n)
        baseline = replace(baseline, recent=recent, sizes=sizes)
    # Rows that a cut-off file lacks may well come back.
    is_whole = new and now.rows.rows >= before.rows.rows
    waiting = {} if is_whole else dict(previous.waiting)
    for delivery in new.deliveries if new else ():
        number = delivery.number or now.baseline.number
        waiting[number] = previous.waiting.get(number, delivery.seen)
    order = sorted(waiting)
    del order[MOST_WAITING // 2 : -MOST_WAITING // 2]
    return replace(now, baseline=baseline, waiting={number: waiting[number] for number in order})


def _compare(
    previous: Previous,
    before: Snapshot,
    now: Snapshot,
    new: AddedRows | None,
    study: Study,
    results: Results,
) -> Changes:
    # Rows that both runs share would dilute a change, so new rows are compared where they can be.
    added = new.together.rows if new else now.rows
    few = new is None or (new.gone > 0 and added.labelled.n < drift.FEWEST_ROWS)
    later = replace(added, labelled=now.rows.labelled) if few else added
    apart = new.deliveries if new and len(new.deliveries) > 1 else []
    alone = new.deliveries[0].number if new and len(new.deliveries) == 1 else None
    sets = [(alone, later), *((it.number, it.rows) for it in apart)]
    moves = drifts.drifts(before, now, sets, are_new=new is None or added.rows > 0)
    classes = _classes(previous.snapshot, now, later)
    predictors = _came_and_went(before.predictors, now.predictors)
    turns = _turns(previous, before, now, study, results)
    flipped = flips(previous.results, results.facts)
    scored = new.together if new and new.were_scored else None
    model = _previous_model(previous.snapshot, scored, study.settings.alpha) if scored else None
    broken = faults(study, before, now, new)
    news = (
        *(side.added or side.removed for side in (classes, predictors)),
        classes.shares and classes.shares.matters,
        *(it.matters for it in turns),
        *(it.matters for it in flipped),
        model and model.fall.matters,
    )
    return Changes(
        since=previous.number,
        baseline=before.baseline.number,
        drift=bool(moves),
        notable=any((moves, broken, *news)),
        rows=_row_counts(previous.snapshot, now, new),
        compared={"with": "all" if few else "new", "rows": later.labelled.n},
        classes=classes,
        predictors=predictors,
        shifts=_shifts(before, now, later),
        turns=turns,
        verdicts=flipped,
        previous_model=model,
        drifts=moves,
        faults=broken,
        deliveries=[_delivery(before, now, it, bool(scored)) for it in apart],
    )


def _row_counts(before: Snapshot, now: Snapshot, new: AddedRows | None) -> RowCounts:
    def scaled(count: int) -> int | None:
        return round(count / new.share) if new else None

    added = new.together.rows if new else now.rows
    return RowCounts(
        before=before.rows.labelled.n,
        now=now.rows.labelled.n,
        new=scaled(added.labelled.n),
        gone=scaled(new.gone) if new else None,
        share_examined=new.share if new else None,
        new_unlabelled=scaled(added.unlabelled.n),
        new_unusable=scaled(added.unusable),
    )


def _delivery(
    before: Snapshot, now: Snapshot, delivery: Delivery, was_scored: bool
) -> DeliveryFacts:
    rows = delivery.rows
    scored = rows.scored.sum() if was_scored else 0
    return DeliveryFacts(
        brought_by=delivery.number,
        rows=rows.rows,
        largest_shift=_shifts(before, now, rows).largest,
        previous_model_accuracy=delivery.previous_right.sum() / scored if scored else None,
    )


def _came_and_went(before: Sequence[str], now: Sequence[str]) -> Turnover:
    both = set(before) & set(now)
    return Turnover(
        added=[name for name in now if name not in both],
        removed=[name for name in before if name not in both],
    )


def _classes(before: Snapshot, now: Snapshot, later: RowSummary) -> ClassTurnover:
    classes = _came_and_went(before.classes, now.classes)
    labels = [*now.classes, *classes.removed]

    def counts(rows: RowSummary, names: Sequence[str]) -> np.ndarray:
        return picked(rows.labelled.counts, positions(labels, names), 0)

    earlier = counts(before.rows, before.classes)
    designs = before.rows.designs(later, before.traits.class_likeness)
    shares = drift.share_change(earlier, counts(later, now.classes), designs)
    return ClassTurnover(
        **classes,
        labels=labels,
        before=earlier.tolist(),
        now=counts(now.rows, now.classes).tolist(),
        shares=ChangeFacts(**vars(shares)) if shares else None,
    )


def _shifts(before: Snapshot, now: Snapshot, later: RowSummary) -> ShiftsFacts:
    found = drifts.evidence(before.rows, later, before)["mean"]
    moved = [
        Shift(
            predictor=now.predictors[j],
            within=now.classes[k] if k < len(now.classes) else None,
            effect=found.effect[k, j],
            p=found.p[k, j],
        )
        for k, j in drifts.strongest(found)
    ]
    classes = np.flatnonzero(positions(now.classes, before.classes) >= 0)
    columns = np.flatnonzero(positions(now.predictors, before.predictors) >= 0)
    effect, p = found.effect[:, columns], found.p[:, columns]
    tested = np.abs(effect[-1][~np.isnan(effect[-1])])
    return ShiftsFacts(
        predictors=[now.predictors[j] for j in columns],
        classes=[now.classes[k] for k in classes],
        effect=effect[-1],
        p=p[-1],
        class_effect=effect[classes].tolist(),
        class_p=p[classes].tolist(),
        largest=tested.max() if len(tested) else None,
        moved=moved,
        threshold=drift.SMALLEST_SHIFT,
        level=drift.LEVEL,
    )


def _turns(
    previous: Previous, before: Snapshot, now: Snapshot, study: Study, results: Results
) -> list[Turn]:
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
    runs = previous.results, results.facts
    kept = min(run["verdicts"].get("functions") or 0 for run in runs)
    designs = before.rows.designs(now.rows, before.traits.likeness.max())
    noise = designs[0] / previous.snapshot.rows.labelled.n + designs[1] / now.rows.labelled.n
    roots, size = [np.array(run["canonical"]["eigenvalues"]) for run in runs], sample.x.shape[1]
    turns = []
    for k, angle in enumerate(angles):
        p = max(drift.turn_p(angle, k, own, size, noise) for own in roots) if k < kept else None
        matters = p is not None and p < drift.LEVEL and angle >= drift.SMALLEST_TURN
        turns.append(Turn(function=f"LD{k + 1}", degrees=angle, p=p, matters=bool(matters)))
    return turns


def _previous_model(before: Snapshot, new: Delivery, alpha: float) -> PreviousModel | None:
    """Its accuracy on the new rows of the classes that it knows."""
    rows, right = int(new.rows.scored.sum()), int(new.previous_right.sum())
    if not rows:
        return None
    own_right, own_rows = before.rows.right.sum(), before.rows.scored.sum()
    then, now = before.rows.designs(new.rows, before.traits.hit_likeness)
    fall = drift.fall(own_right / then, own_rows / then, right / now, rows / now)
    return PreviousModel(
        rows=rows,
        unknown_rows=new.rows.labelled.n - rows,
        accuracy=right / rows,
        interval=list(wilson_interval(right / rows, rows / now, alpha)),
        expected=own_right / own_rows,
        fall=ChangeFacts(**vars(fall)),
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
    return Table(columns, shown_rows=first(np.argsort(-gap, kind="stable"), MOST_ROWS))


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
    shown = first(np.argsort(-sizes[1:].max(axis=1), kind="stable"), MOST_CLASSES)
    return Table(
        columns,
        shown_rows=first(np.argsort(-sizes.max(axis=0), kind="stable"), MOST_ROWS),
        shown_columns=with_stub(shown, 3),
        computed_by=[drift.shifts],
    )
