"""What a template may call when its document has no chunks, and so is built without asking."""

import inspect
from collections.abc import Mapping
from typing import Any

from jinja2.runtime import BlockReference, LoopContext, Macro, Undefined
from jinja2.utils import Cycler, Joiner

_JINJA = (Macro, LoopContext, BlockReference, Joiner, Undefined)
_PLAIN = (str, int, float, list, tuple, dict, set, frozenset, range, LoopContext, Cycler)
_OF_ARRAYS = {"all", "any", "argmax", "argmin", "item", "max", "mean", "min", "round", "std"}
_OF_ARRAYS |= {"sum", "tolist"}


def is_allowed(function: Any) -> bool:
    """Macros, the methods of plain values, and an array's summaries. None can reach a file."""
    if isinstance(function, _JINJA):
        return True
    method = inspect.unwrap(function, stop=lambda it: hasattr(it, "__self__"))
    owner, name = getattr(method, "__self__", None), getattr(method, "__name__", "")
    if type(owner).__module__ == "numpy" and name in _OF_ARRAYS:
        return True
    if isinstance(owner, Mapping) and name in ("get", "items", "keys", "values"):
        return True
    return any(isinstance(owner, kind) and hasattr(kind, name) for kind in _PLAIN)


def refusal(name: str) -> str:
    return (
        f"the text may not call {name}(). It can call macros, functions such as table(), and the "
        "methods of text, numbers, lists and mappings. For more, use a {python} chunk."
    )
