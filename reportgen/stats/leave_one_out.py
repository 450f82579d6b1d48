"""Each row's distances under the rule fitted to all other rows, without refitting.

Both functions take the squared distances under the full fit and return D² + ln|S|.
"""

import numpy as np

from reportgen.stats.rank import TOLERANCE
from reportgen.stats.rules import QuadraticRule


def linear_leave_one_out(
    distances: np.ndarray, y: np.ndarray, counts: np.ndarray, gaps: np.ndarray
) -> np.ndarray:
    """Removing a row moves its class mean and lowers W by rank one (Sherman-Morrison).

    With r = x − x̄ₖ, c = nₖ / (nₖ − 1) and d = x − x̄ⱼ (c·r for its own class),
    D²ⱼ = (N − g − 1) [d′W⁻¹d + c (d′W⁻¹r)² / (1 − c r′W⁻¹r)].
    `gaps` holds the squared distances between the class means.
    """
    rows, df = np.arange(len(y)), counts.sum() - len(counts)
    c = (counts / np.maximum(counts - 1, 1))[y]
    own = distances[y, rows]
    weight = c / np.maximum(df - c * own, df * TOLERANCE)
    cross = (distances + own - gaps.take(y, axis=1)) / 2  # d′S⁻¹r, by the law of cosines
    left_out = distances + weight * cross**2
    left_out[y, rows] = c**2 * own * (1 + weight * own)
    left_out *= (df - 1) / df
    alone = (counts == 1)[y]  # Such a row takes its class with it, and leaves S as it was.
    left_out[:, alone] = distances[:, alone]
    left_out[y[alone], rows[alone]] = np.inf
    return left_out


def quadratic_leave_one_out(
    distances: np.ndarray, y: np.ndarray, counts: np.ndarray, rule: QuadraticRule
) -> np.ndarray:
    """Only the row's own class changes. It needs nₖ ≥ p + 2.

    With q = r′Sₖ⁻¹r and f = 1 − nₖq / (nₖ − 1)², ln|Sₖ| grows by p ln((nₖ − 1) / (nₖ − 2)) + ln f,
    and D² = q nₖ² (nₖ − 2) / ((nₖ − 1)³ f).
    """
    rows, n, p = np.arange(len(y)), counts.astype(float), rule.means.shape[1]
    q = distances[y, rows]
    f = np.maximum(1 - (n / (n - 1) ** 2)[y] * q, TOLERANCE)
    log_det = (rule.log_dets + p * np.log((n - 1) / (n - 2)))[y] + np.log(f)
    left_out = distances + rule.log_dets[:, None]
    left_out[y, rows] = (n**2 * (n - 2) / (n - 1) ** 3)[y] * q / f + log_det
    return left_out
