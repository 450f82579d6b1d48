"""A whole grid of regularized rules (Friedman, 1989) at the price of a few.

On predictors in pooled standard deviations, shrinking by γ keeps a matrix's eigenvectors and takes
each eigenvalue e to (1 − γ) e + γ. So one decomposition serves every γ.

Each function gives D² + ln|S| by rule, class and row, up to a constant in each row. A rule whose
matrix is singular gives NaN.
"""

import numpy as np

SINGULAR = 1e-6
MOST_CELLS = 500_000


def linear_grid(
    values: np.ndarray, vectors: np.ndarray, means: np.ndarray, x: np.ndarray, gammas: np.ndarray
) -> np.ndarray:
    """From the pooled matrix's eigenvalues and eigenvectors, of which null ones may be left out.

    Without shrinkage, the directions in which no class varies are ignored.
    """
    varies, gamma = values > SINGULAR, gammas[:, None]
    values, vectors = values[varies], vectors[:, varies]
    outside = np.divide(1, gamma, out=np.zeros_like(gamma), where=gamma > 0)
    inside = 1 / ((1 - gamma) * values + gamma) - outside
    weights = (means @ vectors * inside[:, None]) @ vectors.T + outside[:, None] * means
    return np.asarray((weights * means).sum(axis=2)[..., None] - 2 * weights @ x.T)


def quadratic_grid(
    matrices: np.ndarray, means: np.ndarray, x: np.ndarray, gammas: np.ndarray
) -> np.ndarray:
    """`matrices` has one matrix per class for each degree of pooling. γ varies fastest."""
    values, vectors = np.linalg.eigh(matrices)
    shrunk = (1 - gammas[:, None]) * values[:, :, None] + gammas[:, None]
    shrunk[shrunk < SINGULAR] = np.nan
    inverse, log_dets = 1 / shrunk, np.log(shrunk).sum(axis=3, keepdims=True)
    found = np.empty((len(matrices), len(gammas), len(means), len(x)))
    step = MOST_CELLS // values.size + 1
    for at in range(0, len(x), step):
        z = vectors.mT @ (x[at : at + step].T - means[..., None])
        found[..., at : at + step] = (inverse @ np.square(z, out=z) + log_dets).swapaxes(1, 2)
    return found.reshape(-1, len(means), len(x))


def gram_eigen(residuals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The eigenvalues and eigenvectors of R′R, from RR′ where that is the smaller matrix."""
    if residuals.shape[1] <= len(residuals):
        return np.linalg.eigh(residuals.T @ residuals)
    values, vectors = np.linalg.eigh(residuals @ residuals.T)
    kept = values > SINGULAR
    return values[kept], residuals.T @ (vectors[:, kept] / np.sqrt(values[kept]))
