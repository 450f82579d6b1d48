"""Pulling correlations towards zero, where the rows are too few to estimate them well."""

from dataclasses import replace

import numpy as np

from reportgen.stats.canonical import Canonical, canonical, discriminants
from reportgen.stats.moments import Marginals
from reportgen.stats.rank import whitener

LEAST = 1e-6
"""The least intensity that is chosen or used for wide data; it keeps the matrix invertible."""


def shrink(covariance: np.ndarray, variances: np.ndarray, intensity: float) -> np.ndarray:
    """(1 − γ) S + γ diag(variances)."""
    return (1 - intensity) * covariance + intensity * np.diag(variances)


def ledoit_wolf(correlations: np.ndarray, fourth: float, moments: Marginals) -> float:
    """The γ of Ledoit and Wolf (2004): sampling noise as a share of ‖R − I‖².

    `fourth` is Σ ‖z‖⁴ over the residuals in pooled standard deviations: how much single rows could
    sway the correlations. Any symmetric matrix with R's nonzero eigenvalues may stand for R.
    """
    size = (correlations**2).sum()
    noise = fourth / moments.df**2 - size / moments.n
    signal = size - moments.p
    return min(max(float(noise / signal), LEAST), 1.0) if signal > 1e-12 else 1.0


def wide_functions(
    x: np.ndarray, y: np.ndarray, moments: Marginals, intensity: float | None
) -> tuple[Canonical, float]:
    """Discriminant functions under a shrunk covariance, from the N × N products between rows.

    With Z the residuals in pooled standard deviations over √(N − g), the shrunk correlations are
    Σ = (1 − γ) Z′Z + γI. The functions lie in the span of Σ⁻¹M, where M has the class means, and
    by Woodbury's identity γΣ⁻¹M = M − (1 − γ) Z′ [(1 − γ) ZZ′ + γI]⁻¹ ZM.
    """
    sd, z = moments.pooled_sd[:, None], moments.means[y]
    np.subtract(x, z, out=z)  # In place, since it is as large as the data.
    z /= sd.T * np.sqrt(moments.df)
    products = z @ z.T
    if intensity is None:
        fourth = ((moments.df * products.diagonal()) ** 2).sum()
        intensity = ledoit_wolf(products, fourth, moments)
    gamma, means = max(intensity, LEAST), moments.offsets.T / sd
    solved = np.linalg.solve(shrink(products, np.ones(len(z)), gamma), z @ means)
    basis = np.linalg.qr(means - (1 - gamma) * (z.T @ solved)).Q
    along = z @ basis
    white = basis @ whitener(shrink(along.T @ along, np.ones(basis.shape[1]), gamma))
    eigenvalues, raw = discriminants(moments, white / sd)
    scores = z @ (sd * raw)
    with_scores = z.T @ scores
    shrunk = sd * ((1 - gamma) * with_scores + gamma * sd * raw)
    functions = canonical(moments, eigenvalues, raw, shrunk)
    # The shrunk covariances fix the signs, but are not those between the rows and their scores.
    signs = np.sign((raw * functions.raw).sum(axis=0))
    structure = with_scores * signs / np.linalg.norm(scores, axis=0).clip(1e-300)
    return replace(functions, structure=structure), intensity
