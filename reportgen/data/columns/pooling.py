"""Rare levels of a text predictor, which are too few rows to estimate or to compare others with."""

from collections.abc import Sequence
from dataclasses import replace

from reportgen.data.columns.levels import NO_LABEL, Levels

RARE_ROWS, RARE_SHARE = 5, 0.05
"""A rare level has less than both."""
POOL = "(other)"


def enough_rows(total: int) -> float:
    """A level with fewer is rare."""
    return min(RARE_ROWS, RARE_SHARE * total)


def pool_rare(levels: Levels, counts: Sequence[int]) -> tuple[Levels, tuple[str, ...]]:
    """The levels with the rare ones last, as one if there are several, and those that were pooled.

    Where every level is rare, there is nothing to set a pool against.
    """
    enough = enough_rows(sum(counts))
    rare = tuple(it for it, count in zip(levels.names, counts, strict=False) if count < enough)
    common = tuple(name for name in levels.names if name not in rare)
    if not (rare and common):
        return levels, ()
    pooled = rare if len(rare) > 1 and POOL not in common else ()
    names = (*common, *((POOL,) if pooled else rare))
    places = [len(common) if name in pooled else names.index(name) for name in levels.names]
    index = {cell: NO_LABEL if at < 0 else places[at] for cell, at in levels.index.items()}
    return replace(levels, names=names, index=index), pooled
