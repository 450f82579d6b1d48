"""Between Arrow and NumPy. Arrow's own conversions import pandas, which takes 0.2 s."""

import numpy as np
import pyarrow as pa


def to_numpy(array: pa.Array) -> np.ndarray:
    """A read-only view of numbers or booleans that hold no nulls."""
    if pa.types.is_boolean(array.type):
        return to_numpy(array.cast(pa.uint8())).view(bool)
    return np.from_dlpack(array)


def to_arrow(values: np.ndarray) -> pa.Array:
    """A view of a vector of numbers."""
    buffer = pa.py_buffer(np.ascontiguousarray(values))
    return pa.Array.from_buffers(pa.from_numpy_dtype(values.dtype), len(values), [None, buffer])


def text_bytes(texts: pa.Array) -> tuple[np.ndarray, np.ndarray]:
    """The bytes of all the strings, and where each starts among them, with the end last."""
    _, offsets, data = texts.buffers()
    starts = np.frombuffer(offsets, np.int32)[texts.offset :][: len(texts) + 1]
    return np.frombuffer(data or b"", np.uint8)[starts[0] : starts[-1]], starts - starts[0]


def select(array: pa.Array, wanted: np.ndarray) -> pa.Array:
    """The items of `array` where `wanted` is true."""
    return array.take(to_arrow(np.flatnonzero(wanted)))
