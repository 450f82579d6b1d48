"""Hashes of cells and rows that are the same in every block and on every machine."""

import numpy as np
import pyarrow as pa

from reportgen.data.arrays import text_bytes

_ODD = np.uint64(0x9E3779B97F4A7C15)
_BYTES = 1 << 20  # Of text at a time, since hashing takes some 25 times as much memory.


def mixed(keys: np.ndarray) -> np.ndarray:
    """Scatter 64-bit keys evenly, one to one (the last step of SplitMix64)."""
    z = keys.view(np.uint64)
    z = (z ^ (z >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ (z >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.asarray(z ^ (z >> np.uint64(31)))


def drawn(keys: np.ndarray, share: float) -> np.ndarray:
    """Mark about `share` of the distinct keys."""
    return np.asarray(mixed(keys) <= min(int(share * 2**64), 2**64 - 1))


def cell_hashes(cells: np.ndarray, column: int) -> np.ndarray:
    """Equal values hash differently in different columns, so that a row's hashes can be summed."""
    z = (cells + 0.0).view(np.uint64)  # −0 becomes 0.
    z ^= z >> np.uint64(32)
    z *= np.uint64(int(_ODD) * (2 * column + 1) % 2**64)
    z ^= z >> np.uint64(29)
    z *= _ODD
    return np.asarray(z)


def row_hashes(columns: list[np.ndarray]) -> np.ndarray:
    """Taking away one cell's hash leaves the hash of the rest of its row."""
    total = np.zeros(len(columns[0]), np.uint64)
    for index, cells in enumerate(columns):
        total += cell_hashes(cells, index)
    return total


def text_numbers(texts: pa.Array) -> np.ndarray:
    """A number for each string, of a size that no count or measurement has."""
    content, starts = text_bytes(texts)
    if len(content) > _BYTES and (half := len(texts) // 2):
        return np.concatenate([text_numbers(texts[:half]), text_numbers(texts[half:])])
    lengths = np.diff(starts)
    weights = mixed(np.arange(1, lengths.max(initial=0) + 1, dtype=np.uint64) * _ODD)
    places = np.arange(len(content), dtype=np.int32) - np.repeat(starts[:-1], lengths)
    sums = np.zeros(len(content) + 1, np.uint64)
    np.cumsum(weights.take(places) * content, out=sums[1:])
    exponent = np.uint64(1023 + 100 << 52)
    return np.asarray(mixed(np.diff(sums[starts])) >> np.uint64(12) | exponent).view(float)


def among(keys: np.ndarray, ordered: np.ndarray) -> np.ndarray:
    """Which keys are in a sorted array."""
    if not len(ordered):
        return np.zeros(len(keys), dtype=bool)
    return np.asarray(ordered.take(np.searchsorted(ordered, keys), mode="clip") == keys)
