"""Permutation and rotation tests that keep a subject's rows together (Mundry and Sommer, 2007)."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import chain, islice

import numpy as np
from scipy.special import bdtr

from reportgen.stats.clusters import by_first_appearance, cells_of, group_sums, has_interaction
from reportgen.stats.pca import row_span


@dataclass(frozen=True)
class PermutationTest:
    p: float
    permutations: int


def permuted_labels(
    x: np.ndarray, y: np.ndarray, subject: np.ndarray | None, seed: int
) -> Iterator[np.ndarray]:
    """Endless relabellings that are as likely as `y` if the predictors ignore the class.

    Subjects of one class swap classes with each other, whole. Within a subject of several classes
    the rows are shuffled, unless those of one class belong together as well.
    """
    rng = np.random.default_rng(seed)
    while subject is None:
        yield rng.permutation(y)
    subject = by_first_appearance(subject)
    classes = y[np.unique(subject, return_index=True)[1]]
    is_mixed = np.bincount(subject, y != classes[subject]) > 0
    mixed = np.flatnonzero(is_mixed[subject])
    within = _swapped_cells if has_interaction(x, y, subject) else _shuffled_rows
    for shuffled in within(y[mixed], subject[mixed], rng):
        classes[~is_mixed] = rng.permutation(classes[~is_mixed])
        labels = classes[subject]
        labels[mixed] = shuffled
        yield labels


def _shuffled_rows(
    y: np.ndarray, subject: np.ndarray, rng: np.random.Generator
) -> Iterator[np.ndarray]:
    """Each subject gets the classes of one of its size, in any order."""
    size = np.bincount(subject, minlength=1)
    dealt, labels = y[np.lexsort((subject, size[subject]))], np.empty_like(y)
    while True:
        turn = size * len(size) + rng.permutation(len(size))
        labels[np.argsort(turn[subject] + rng.random(len(y)))] = dealt
        yield labels


def _swapped_cells(
    y: np.ndarray, subject: np.ndarray, rng: np.random.Generator
) -> Iterator[np.ndarray]:
    """A subject's classes change places, and the rows of each stay together."""
    cell, owner, classes = cells_of(y, subject)
    while True:
        yield classes[np.argsort(owner + rng.random(len(owner)))][cell]


def sequential_test(
    observed: float, draws: Iterable[float], least: int, most: int, alpha: float
) -> PermutationTest:
    """How often a permuted statistic reaches the observed one.

    As in Besag and Clifford (1991), it stops once so many have that p cannot end under α. It also
    stops where p is plainly far above α, and where it is plainly under: after the `least` number if
    none has, or later if a p of α would as seldom give so few.
    """
    reached = count = 0
    for count, draw in enumerate(islice(draws, most), 1):
        reached += bool(draw >= observed - 1e-12 * abs(observed))
        if reached >= alpha * (most + 1) or reached >= max(5, 4 * alpha * count):
            return PermutationTest(reached / count, count)
        if count >= least and bdtr(reached, count, alpha) <= bdtr(0, least, alpha):
            break
    return PermutationTest((reached + 1) / (count + 1), count)


def permuted_roots(
    x: np.ndarray, y: np.ndarray, subject: np.ndarray | None, seed: int
) -> Iterator[np.ndarray]:
    """The eigenvalues λ / (1 + λ) of T⁻¹B: for `y`, and then for its permutations, under one T."""
    basis, classes = _whitened(x), np.arange(y.max() + 1)[:, None]
    for labels in chain([y], permuted_labels(x, y, subject, seed)):
        members = classes == labels
        yield _roots(members @ basis, members.sum(axis=1))


def rotated_roots(
    x: np.ndarray, y: np.ndarray, subject: np.ndarray, seed: int
) -> Iterator[np.ndarray]:
    """Likewise for random rotations of what each subject adds to the class means (Langsrud, 2005).

    Swapping a subject's classes would confound them with the subjects where their sizes differ.
    """
    rng, counts = np.random.default_rng(seed), np.bincount(y)
    cell, owner, classes = cells_of(y, by_first_appearance(subject))
    sums = group_sums(_whitened(x), cell)
    contrasts = (np.arange(len(counts))[:, None] == classes) - counts[:, None] / len(y)
    weights = np.ones(owner[-1] + 1)
    while True:
        yield _roots(contrasts * weights[owner] @ sums, counts)
        weights = rng.normal(size=len(weights))
        weights /= np.sqrt(np.mean(weights**2))


def _whitened(x: np.ndarray) -> np.ndarray:
    deviations = x - x.mean(axis=0)
    return row_span((deviations / np.linalg.norm(deviations, axis=0).clip(1e-300)).T)[0]


def _roots(sums: np.ndarray, counts: np.ndarray) -> np.ndarray:
    offsets = sums / np.sqrt(counts.clip(1))[:, None]
    return np.linalg.svd(offsets, compute_uv=False).clip(0, 1 - 1e-15) ** 2
