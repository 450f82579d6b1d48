"""Permutation tests that keep a subject's rows together (Mundry and Sommer, 2007)."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
from scipy.special import bdtr

from reportgen.stats.clusters import by_first_appearance
from reportgen.stats.pca import row_span


@dataclass(frozen=True)
class PermutationTest:
    p: float
    permutations: int


def permuted_labels(y: np.ndarray, subject: np.ndarray | None, seed: int) -> Iterator[np.ndarray]:
    """Endless relabellings that are as likely as `y` if the predictors ignore the class.

    Subjects of one class swap classes with each other, whole. A subject with several classes
    gets those of such a subject of its size, shuffled among its rows.
    """
    rng = np.random.default_rng(seed)
    while subject is None:
        yield rng.permutation(y)
    subject = by_first_appearance(subject)
    classes = y[np.unique(subject, return_index=True)[1]]
    is_mixed, size = np.bincount(subject, y != classes[subject]) > 0, np.bincount(subject)
    mixed = np.flatnonzero(is_mixed[subject])
    owner = subject[mixed]
    dealt = y[mixed[np.lexsort((owner, size[owner]))]]
    while True:
        classes[~is_mixed] = rng.permutation(classes[~is_mixed])
        labels, turn = classes[subject], size * len(size) + rng.permutation(len(size))
        labels[mixed[np.argsort(turn[owner] + rng.random(len(owner)))]] = dealt
        yield labels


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


def squared_correlations(x: np.ndarray, g: int) -> Callable[[np.ndarray], np.ndarray]:
    """The eigenvalues λ / (1 + λ) of T⁻¹B as a function of the labels. No labelling changes T."""
    deviations = x - x.mean(axis=0)
    basis, _ = row_span((deviations / np.linalg.norm(deviations, axis=0).clip(1e-300)).T)

    def of(y: np.ndarray) -> np.ndarray:
        members = np.arange(g)[:, None] == y
        offsets = members @ basis / np.sqrt(members.sum(axis=1).clip(1))[:, None]
        return np.linalg.svd(offsets, compute_uv=False).clip(0, 1 - 1e-15) ** 2

    return of
