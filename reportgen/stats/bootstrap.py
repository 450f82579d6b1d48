"""How the first discriminant function would change in another sample (Efron, 1979)."""

import numpy as np

from reportgen.stats.clusters import by_first_appearance


def resampled_weights(y: np.ndarray, unit: np.ndarray, resamples: int, seed: int) -> np.ndarray:
    """How often each row comes up as each class's rows, or subjects, are drawn again."""
    rng = np.random.default_rng(seed)
    unit = by_first_appearance(unit)
    first = np.unique(unit, return_index=True)[1]
    draws = np.empty((resamples, len(first)))
    for k in np.unique(y[first]):
        members = np.flatnonzero(y[first] == k)
        picks = rng.integers(len(members), size=(resamples, len(members)))
        picks += len(members) * np.arange(resamples)[:, None]
        draws[:, members] = np.bincount(picks.ravel(), minlength=picks.size).reshape(picks.shape)
    return draws[:, unit]


def first_function(
    x: np.ndarray, y: np.ndarray, counts: np.ndarray, weights: np.ndarray
) -> np.ndarray:
    """LD1's standardized coefficients for each row of `weights`, in classes of these `counts`."""
    members = np.arange(len(counts))[:, None] == y
    shares = weights + 1e-9  # A resample may miss a class.
    shares /= (shares @ members.T)[:, y]
    centres = members @ x / members.sum(axis=1)[:, None]
    rows, roots = x - centres[y], np.sqrt(counts)[:, None]
    shifts = np.stack([shares[:, own] @ rows[own] for own in members], axis=1)
    within = np.array([rows.T * each @ rows for each in shares * counts[y]])
    within -= (roots * shifts).mT @ (roots * shifts)
    sd = np.sqrt(np.diagonal(within, axis1=1, axis2=2).clip(1e-300))[:, None]
    correlations = within / sd / sd.mT + 1e-9 * np.eye(x.shape[1])
    means = centres + shifts
    offsets = roots * (means - (counts @ means / counts.sum())[:, None]) / sd
    directions = np.linalg.solve(correlations, offsets.mT)
    first = directions @ np.linalg.eigh(offsets @ directions)[1][:, :, -1:]
    return np.asarray(first / np.sqrt((first.mT @ correlations @ first).clip(1e-300)))[:, :, 0]
