"""Seeded data sets, and rules fitted the slow, obvious way to check ours against."""

import numpy as np
import pandas as pd

from reportgen.data.batches import Batch
from reportgen.fitting.assessment import assess
from reportgen.fitting.fit import Recipe
from reportgen.fitting.problem import Problem
from reportgen.fitting.rows import Held, Rows


def spectra(sizes, points=60, seed=0):
    """A broad band and a varying baseline, with a small peak at 1300 that grows with the class."""
    rng, y = np.random.default_rng(seed), np.repeat(np.arange(len(sizes)), sizes)
    at = np.linspace(1100, 1690, points)
    x = np.exp(-(((at - 1500) / 90) ** 2)) + 0.05 * y[:, None] * np.exp(-(((at - 1300) / 25) ** 2))
    x += rng.normal(0, 0.02, x.shape) + rng.normal(0, 0.02, (len(y), 1))
    return pd.DataFrame(x, columns=[f"{it:g}" for it in at]).assign(group=[f"c{k:02}" for k in y])


def answers(sizes, seed=0):
    """Text columns: `q` tells much of the class, `r` a little, and `noise` nothing."""
    rng, y = np.random.default_rng(seed), np.repeat(np.arange(len(sizes)), sizes)
    frame = pd.DataFrame({"group": [f"c{k:02}" for k in y]})
    for name, weight in ("noise", 0), ("q", 1.2), ("r", 0.5):
        scores = weight * (y - y.mean()) + rng.normal(size=len(y))
        frame[name] = np.array(list("bdac"))[np.digitize(scores, [-0.7, 0, 0.7])]
    return frame.assign(x=rng.normal(0.4 * y))


def normal_classes(sizes, p, shift=0.0, seed=0, spread=None, mixed=False):
    """Columns x0, x1, ... and `group`. Class k lies k × shift along x0, with SD spread[k]."""
    rng = np.random.default_rng(seed)
    y = np.repeat(np.arange(len(sizes)), sizes)
    x = rng.normal(size=(len(y), p)) * np.array(spread or [1] * len(sizes))[y, None]
    x[:, 0] += shift * y
    if mixed:
        x = x @ (np.eye(p) + rng.normal(size=(p, p)) / 2)
    frame = pd.DataFrame(x, columns=[f"x{j}" for j in range(p)])
    return frame.assign(group=[f"c{k:02}" for k in y])


def scattered_classes(sizes, p, scale=1.0, seed=0):
    """As `normal_classes`, but each class has a random mean in every direction."""
    frame = normal_classes(sizes, p, seed=seed)
    means = np.random.default_rng(seed + 1).normal(size=(len(sizes), p)) * scale
    frame.iloc[:, :p] += np.repeat(means, sizes, axis=0)
    return frame


def arrays(frame):
    return frame.filter(like="x").to_numpy(), np.unique(frame.group, return_inverse=True)[1]


def residuals(x, y):
    return x - np.array([x[y == k].mean(axis=0) for k in y])


def deviances(x, y, new, g, method="lda", shrinkage=0.0):
    """D², plus ln|Sₖ| for QDA, of new rows: a row per class, by explicit inverses."""
    pooled = residuals(x, y).T @ residuals(x, y) / (len(y) - len(set(y)))
    found = np.full((g, len(new)), np.inf)
    for k in set(y):
        covariance = pooled if method == "lda" else np.atleast_2d(np.cov(x[y == k].T))
        covariance = (1 - shrinkage) * covariance + shrinkage * np.diag(np.diag(pooled))
        gaps = new - x[y == k].mean(axis=0)
        found[k] = (gaps @ np.linalg.inv(covariance) * gaps).sum(axis=1)
        found[k] += np.linalg.slogdet(covariance)[1] if method == "qda" else 0
    return found


def refitted_confusion(x, y, folds, **rule):
    """Classify each fold by a rule fitted to the others, with the priors of the whole."""
    g = len(set(y))
    confusion, log_priors = np.zeros((g, g), int), np.log(np.bincount(y))[:, None]
    for fold in set(folds):
        out = folds == fold
        scores = log_priors - deviances(x[~out], y[~out], x[out], g, **rule) / 2
        np.add.at(confusion, (y[out], scores.argmax(axis=0)), 1)
    return confusion.tolist()


def ledoit_wolf(x, y):
    """Ledoit and Wolf (2004), lemmas 3.2 to 3.5, on the standardized residuals."""
    z = residuals(x, y)
    z = z / np.sqrt((z**2).mean(axis=0))
    sample = z.T @ z / len(z)
    d2 = ((sample - np.eye(len(sample))) ** 2).sum()
    b2 = sum(((np.outer(row, row) - sample) ** 2).sum() for row in z) / len(z) ** 2
    return min(b2, d2) / d2


def assessed(x, y, subject=None, seed=0, method="lda", priors=None, **recipe):
    """A rule fitted and cross-validated, without the rest of a report."""
    counts, rows = np.bincount(y), Rows(Held(Batch(x, y, np.arange(len(y)), subject)))
    priors = counts / len(y) if priors is None else priors
    problem = Problem.of(rows, len(y), counts, x.shape[1], priors, None, seed)
    return assess(problem, Recipe(method, **recipe))


def replicated(units, times, p=4, shift=0.0, seed=0):
    """Each unit is measured several times in a row, and no column says so."""
    rng = np.random.default_rng(seed)
    y = np.repeat(rng.permutation(np.arange(units) % 2), times)
    x = np.repeat(rng.normal(size=(units, p)), times, axis=0) + rng.normal(0, 0.4, (len(y), p))
    x[:, 0] += shift * y
    return pd.DataFrame(x).add_prefix("x").assign(group=np.array(["c00", "c01"])[y])
