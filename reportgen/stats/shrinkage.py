"""Pulling correlations towards zero, where the rows are too few to estimate them well."""

from dataclasses import replace

import numpy as np

from reportgen.stats.canonical import Canonical, canonical, discriminants
from reportgen.stats.moments import Marginals
from reportgen.stats.pca import row_span
from reportgen.stats.rank import whitener

LEAST = 1e-6
"""The least intensity that is chosen or used for wide data; it keeps the matrix invertible."""


def shrink(covariance: np.ndarray, variances: np.ndarray, intensity: float) -> np.ndarray:
    """(1 − γ) S + γ diag(variances)."""
    return (1 - intensity) * covariance + intensity * np.diag(variances)


def fourth_powers(residuals: np.ndarray) -> float:
    """Σ ‖z‖⁴ over the rows: how much single rows could sway the correlations."""
    return float(((residuals**2).sum(axis=1) ** 2).sum())


def ledoit_wolf(correlations: np.ndarray, fourth: float, moments: Marginals) -> float:
    """The γ of Ledoit and Wolf (2004): sampling noise as a share of ‖R − I‖².

    `fourth` is `fourth_powers` of the residuals in pooled standard deviations. R may be given
    in any orthonormal basis that spans them.
    """
    size = (correlations**2).sum()
    noise = fourth / moments.df**2 - size / moments.n
    signal = size - moments.p
    return float(np.clip(noise / signal, LEAST, 1)) if signal > 1e-12 else 1.0


def wide_functions(
    x: np.ndarray, y: np.ndarray, moments: Marginals, intensity: float | None
) -> tuple[Canonical, float]:
    """Discriminant functions under a shrunk covariance, worked out in the span of the rows."""
    sd = moments.pooled_sd
    basis, _ = row_span(_divided(x - moments.grand_mean, sd))
    residuals = _residuals(x, y, moments) @ basis
    correlations = residuals.T @ residuals / moments.df
    if intensity is None:
        intensity = ledoit_wolf(correlations, fourth_powers(residuals), moments)
    shrunk = shrink(correlations, np.ones(len(correlations)), max(intensity, LEAST))
    eigenvalues, raw = discriminants(moments, _divided(basis @ whitener(shrunk), sd[:, None]))
    covariances = sd[:, None] * (basis @ (shrunk @ (basis.T @ (sd[:, None] * raw))))
    functions = canonical(moments, eigenvalues, raw, covariances)
    # The shrunk covariances fix the signs, but are not those between the rows and their scores.
    scores = residuals @ (basis.T @ (sd[:, None] * functions.raw))
    spread = np.sqrt((scores**2).sum(axis=0) * moments.df).clip(1e-300)
    return replace(functions, structure=basis @ (residuals.T @ scores) / spread), intensity


def _residuals(x: np.ndarray, y: np.ndarray, moments: Marginals) -> np.ndarray:
    """In pooled standard deviations."""
    means = moments.means[y]
    return _divided(np.subtract(x, means, out=means), moments.pooled_sd)


def _divided(values: np.ndarray, by: np.ndarray) -> np.ndarray:
    """In place, since each of these arrays is as large as the data."""
    values /= by
    return values
