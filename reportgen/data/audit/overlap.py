"""Test rows that the rule has seen: copies of training rows, or rows of its subjects."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
from scipy.special import bdtrc

from reportgen.data.audit.sample import ROWS
from reportgen.data.batches import Batch, ScannedData
from reportgen.data.hashing import among, drawn, row_hashes
from reportgen.data.row_filters import Without
from reportgen.errors import InputError

NEARLY_ALL = 0.9
_LEVEL = 0.001
_FEW = 1_000


@dataclass(frozen=True)
class Overlap:
    """`rows` were left out. `subject_rows` of the others come from subjects of the training."""

    rows: int
    subject_rows: int
    outside: int = 0  # Rows that fail `--where`.


def unseen_rows(
    test: ScannedData, training: ScannedData, columns: Sequence[int], keep: bool
) -> tuple[ScannedData, Overlap]:
    """The test rows without those that match a training row in class and in every predictor.

    `columns` are the test's predictors among the training's. Matches that coarse values explain
    are kept, since new rows would match as often.
    """
    found = test.map(partial(_keys, range(len(columns))), "Comparing")
    rows, hashes, subjects = map(np.concatenate, zip(*found, strict=True))
    repeats, known, twins = _search(training, columns, hashes, subjects)
    matches = int(np.count_nonzero(repeats))
    same_file = test.checksum == training.checksum and matches >= NEARLY_ALL * len(rows) > 0
    known &= subjects >= 0
    copied = (matches and not keep) and (
        same_file
        or _beyond_chance(matches, len(rows), twins, training.span)
        or (twins < 0.05 and _too_fine(test, training.span))
    )
    if not copied:
        return test, Overlap(0, int(known.sum()))
    if matches >= NEARLY_ALL * len(rows):
        raise InputError(
            f"{matches:,} of the {len(rows):,} labelled rows of {test.name} are the same as "
            "training rows, so they cannot test the rule. Give --test rows that it was not "
            "fitted to, or use --holdout 0.3, or give --copies keep if they are different cases."
        )
    unwanted = np.zeros(test.span, dtype=bool)
    unwanted[rows[repeats]] = True
    kept = test.where(Without.marked(unwanted))
    return kept, Overlap(matches, int(known[~repeats].sum()) if len(known) else 0)


def _keys(columns: Sequence[int], batch: Batch) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The positions, hashes and subjects of the labelled rows."""
    labelled = batch.y >= 0
    hashes = row_hashes([batch.y.astype(float), *(batch.x[:, at] for at in columns)])
    subjects = np.empty(0, np.int64) if batch.subject is None else batch.subject[labelled]
    return batch.row[labelled], hashes[labelled], subjects


def _search(
    training: ScannedData, columns: Sequence[int], hashes: np.ndarray, subjects: np.ndarray
) -> tuple[np.ndarray, np.ndarray, float]:
    """Which of these rows and subjects the training has, and the share of its own rows that have
    a twin. That share estimates how often a new row matches by chance (Good, 1953).
    """
    wanted = [np.unique(hashes), np.unique(subjects)]
    met = [np.zeros(len(keys), dtype=bool) for keys in wanted]
    share, pieces = min(1, 5 * ROWS / training.span), []
    for places, *piece in training.map(partial(_look, columns, wanted, share), "Comparing"):
        for flags, at in zip(met, places, strict=True):
            flags[at] = True
        pieces.append(piece)
    sampled, counts, rows = map(np.hstack, zip(*pieces, strict=True))
    alone = np.count_nonzero(np.bincount(np.unique(sampled, return_inverse=True)[1], counts) == 1)
    repeats, known = (
        flags[np.searchsorted(keys, own)]
        for flags, keys, own in zip(met, wanted, (hashes, subjects), strict=True)
    )
    return repeats, known, max(0, 1 - float(alone / share / rows.sum()))


def _look(
    columns: Sequence[int], wanted: list[np.ndarray], share: float, batch: Batch
) -> tuple[list[np.ndarray], np.ndarray, np.ndarray, int]:
    _, hashes, subjects = _keys(columns, batch)
    places = [
        np.searchsorted(keys, own[among(own, keys)])
        for keys, own in zip(wanted, (hashes, subjects), strict=True)
    ]
    sampled, counts = np.unique(hashes[drawn(hashes, share)], return_counts=True)
    return places, sampled, counts, len(hashes)


def _beyond_chance(matches: int, rows: int, twins: float, training_rows: int) -> bool:
    """The share of twins is itself an estimate, so an upper bound of it is used."""
    pairs = twins * training_rows / 2
    most = twins + (1 - twins) * 2 * (2 + 2 * np.sqrt(pairs)) / training_rows + 0.01 * (twins > 0)
    return bool(bdtrc(matches - 1, rows, min(most, 1)) < _LEVEL)


def _too_fine(test: ScannedData, training_rows: int) -> bool:
    """Whether even one match would be a marvel, were the predictors independent."""
    x = np.empty((0, 0))
    for found in test.map(_first_rows, "Comparing"):
        x = np.concatenate([x, found])[:_FEW] if len(x) else found
        if len(x) == _FEW:
            break
    ties = [(np.unique(column, return_counts=True)[1] ** 2).sum() - len(x) for column in x.T]
    chance = np.prod((np.array(ties) + 2) / (len(x) * (len(x) - 1) + 2))
    return bool(chance * training_rows * test.span < _LEVEL / 10)


def _first_rows(batch: Batch) -> np.ndarray:
    return np.asarray(np.nan_to_num(batch.x[:_FEW]))
