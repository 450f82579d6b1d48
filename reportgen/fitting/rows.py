"""Views of the labelled rows, and the first pass: their moments and a sample."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial, reduce
from typing import Protocol, TypeVar

import numpy as np

from reportgen.data.batches import Batch
from reportgen.errors import SettingError
from reportgen.stats.clusters import by_first_appearance
from reportgen.stats.incomplete import condensed, em_moments
from reportgen.stats.moments import Marginals, Moments, has_room, marginals_of, merge, moments_of

T = TypeVar("T")

SAMPLE_ROWS = 20_000
FEW_ROWS = 20
SAMPLE_PER_CLASS = 5_000  # The most that the Shapiro-Wilk test is calibrated for.
MOST_PARTIAL_CELLS = 5_000_000


class Batches(Protocol):
    def map(self, fn: Callable[[Batch], T], label: str) -> Iterator[T]: ...


def take(batch: Batch, which: np.ndarray | slice) -> Batch:
    """Some rows of a batch, chosen by a mask or a slice."""
    if isinstance(which, slice):
        x = batch.x[which]
    elif which.all():
        return batch
    else:
        x = batch.x.T.compress(which, axis=1).T
    return _with_rows(batch, x, which)


def _with_rows(batch: Batch, x: np.ndarray, which: np.ndarray | slice) -> Batch:
    subject, weight = (None if it is None else it[which] for it in (batch.subject, batch.weight))
    return Batch(x, batch.y[which], batch.row[which], subject, weight)


def class_shares(batch: Batch) -> np.ndarray:
    """Each row's share of its class, by weight where there are weights."""
    weight = 1 if batch.weight is None else batch.weight
    return np.asarray(weight / np.bincount(batch.y, batch.weight)[batch.y])


def complete(batch: Batch) -> Batch:
    """The rows that have every predictor."""
    return take(batch, ~np.isnan(batch.x).any(axis=1))


def pieces(batch: Batch, g: int) -> Iterator[Batch]:
    """Parts whose working arrays stay in the processor's cache."""
    step = max(1_000, 60_000 // max(batch.x.shape[1], g))
    return (take(batch, slice(at, at + step)) for at in range(0, len(batch.y), step))


def join(batches: Iterable[Batch]) -> Batch:
    fields = zip(*((b.x, b.y, b.row, b.subject, b.weight) for b in batches), strict=True)
    x, y, row, *optional = fields
    subject, weight = (None if it[0] is None else np.concatenate(it) for it in optional)
    return Batch(np.concatenate(x), np.concatenate(y), np.concatenate(row), subject, weight)


@dataclass(frozen=True)
class Held:
    """Rows that are few enough to keep in memory."""

    batch: Batch

    def map(self, fn: Callable[[Batch], T], label: str) -> Iterator[T]:
        yield fn(self.batch)


@dataclass(frozen=True)
class Rows:
    """The labelled rows of a source; only those that `keep` marks, where it is given."""

    source: Batches
    keep: np.ndarray | None = None

    def map(self, fn: Callable[[Batch], T], label: str) -> Iterator[T]:
        return self.source.map(partial(_on_kept, fn, self.keep), label)

    def where(self, keep: np.ndarray) -> "Rows":
        return Rows(self.source, keep if self.keep is None else keep & self.keep)

    def batches(self) -> Iterator[Batch]:
        return self.map(_itself, "Gathering rows")

    def gather(self) -> Batch:
        batches = list(self.batches())
        return batches[0] if len(batches) == 1 else join(batches)


def _on_kept(fn: Callable[[Batch], T], keep: np.ndarray | None, batch: Batch) -> T:
    labelled = batch.y >= 0
    return fn(take(batch, labelled if keep is None else labelled & keep[batch.row]))


def _itself(batch: Batch) -> Batch:
    return batch


def first_pass(rows: Rows, counts: np.ndarray, p: int, seed: int) -> tuple[Rows, Marginals, Batch]:
    """The rows, their moments and a sample. Wide data is held whole, and gets no SSCP matrices."""
    g = len(counts)
    if p > counts.sum() - g:
        whole = rows.gather()
        return Rows(Held(whole)), marginals_of(whole.x, whole.y, g), whole
    few = np.minimum(counts, SAMPLE_PER_CLASS).sum() <= 1.5 * SAMPLE_ROWS
    quota = SAMPLE_PER_CLASS if few else SAMPLE_ROWS // g
    # Enough tickets fall under this bar that only the lowest `quota` need leave each batch.
    bar = (quota + 8 * np.sqrt(quota) + 20) / counts
    moments, candidates = reduce(
        lambda a, b: (merge(a[0], b[0]), join([a[1], b[1]])),
        rows.map(partial(_summarize, bar, seed), "Summing classes"),
    )
    if np.isnan(moments.means).any():
        moments = estimate_moments(rows, g)
    return rows, moments, thin(candidates, quota, seed)


def sum_moments(
    rows: Rows, g: int, view: Callable[[np.ndarray], np.ndarray] = np.asarray, pool: bool = False
) -> Moments:
    """One pass for the moments of complete rows, or of a `view` of their predictors."""
    return reduce(merge, rows.map(partial(_viewed_moments, g, view, pool), "Summing classes"))


def _viewed_moments(
    g: int, view: Callable[[np.ndarray], np.ndarray], pool: bool, batch: Batch
) -> Moments:
    return moments_of(view(batch.x), batch.y, g, batch.weight, pool)


def with_class_matrices(rows: Rows, summary: Marginals, columns: np.ndarray) -> Marginals:
    """Where only W was kept, one more pass, if the classes' matrices of `columns` have room."""
    g, lacks = len(summary.counts), isinstance(summary, Moments) and summary.only_pooled
    if not lacks or summary.imputed or not has_room(g, len(columns)):
        return summary
    return sum_moments(rows, g, partial(np.take, indices=columns, axis=1))


def estimate_moments(rows: Rows, g: int) -> Moments:
    """The moments of rows with gaps. One pass condenses them, and EM works on what is left."""
    x, y, counts = reduce(_condense_both, rows.map(_condense, "Estimating"))
    if (moments := em_moments(x, y, g, counts)) is None:
        raise SettingError(
            "--incomplete use has too few complete rows to settle on estimates. "
            "Leave out the emptiest columns with --exclude.",
            "incomplete",
        )
    return moments


def _condense(batch: Batch) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    return condensed(batch.x, batch.y, np.ones(len(batch.y)))


def _condense_both(
    a: tuple[np.ndarray, ...], b: tuple[np.ndarray, ...]
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    both = condensed(*map(np.concatenate, zip(a, b, strict=True)))
    if both[0].size > MOST_PARTIAL_CELLS:
        raise SettingError(
            "--incomplete use cannot hold this many different patterns of gaps. "
            "Leave out the emptiest columns with --exclude, or drop the option.",
            "incomplete",
        )
    return both


def _summarize(bar: np.ndarray, seed: int, batch: Batch) -> tuple[Moments, Batch]:
    drawn = _tickets(batch.row, seed) < bar[batch.y]
    return moments_of(batch.x, batch.y, len(bar), batch.weight), take(batch, drawn)


def thin(batch: Batch, quota: int | np.ndarray, seed: int) -> Batch:
    """A seeded draw of at most `quota` rows from each class, so that small classes stay whole."""
    order = np.lexsort((_tickets(batch.row, seed), batch.y))
    classes = batch.y[order]
    keep = np.empty(len(order), dtype=bool)
    places = np.arange(len(order)) - np.searchsorted(classes, classes)
    keep[order] = places < (quota if isinstance(quota, int) else quota[classes])
    return take(batch, keep)


def subsample(sample: Batch, counts: np.ndarray, most: int, seed: int, whole: bool = True) -> Batch:
    """About `most` rows, in the proportions of `counts` but with small classes kept.

    With `whole`, it has few subjects with their rows rather than many with few. The rows are sorted
    by their values, so that the order of a small file changes no resampling.
    """
    if len(sample.y) > most:
        sample = _draw(sample, counts, most, seed, whole)
    order = np.lexsort((*sample.x[:, :3].T, sample.y))
    return _with_rows(sample, sample.x[order], order)


def even_subsample(sample: Batch, most: int, seed: int) -> Batch:
    """The same, with only the larger classes cut, to stand in for all rows in a permutation test.

    A rule avoids a class that it fits from far fewer rows than the others. Its recalls then vary
    too little by chance, so that cutting the small classes too would make luck look real.
    """
    return subsample(sample, np.ones(sample.y.max() + 1), most, seed)


def _draw(sample: Batch, counts: np.ndarray, most: int, seed: int, whole: bool) -> Batch:
    quota = np.maximum(np.ceil(counts * most / counts.sum()), FEW_ROWS)
    if whole and sample.subject is not None:
        tickets = _tickets(by_first_appearance(sample.subject), seed)
        keep = np.zeros(len(tickets), dtype=bool)
        for k, wanted in enumerate(quota.astype(int)):
            own = np.sort(tickets[sample.y == k])
            bar = max(own[:wanted][-1], np.unique(own)[:FEW_ROWS][-1])
            keep |= (sample.y == k) & (tickets <= bar)
        sample = take(sample, keep)
    return thin(sample, quota, seed)


def _tickets(row: np.ndarray, seed: int) -> np.ndarray:
    """A uniform number for each row that depends on no other row or batch (SplitMix64)."""
    z = row.astype(np.uint64) + np.random.SeedSequence(seed).generate_state(1, np.uint64)
    z *= np.uint64(0x9E3779B97F4A7C15)
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return (z >> np.uint64(11)).view(np.int64) / 2.0**53
