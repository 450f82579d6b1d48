"""Seeded tables of independent rows, on which no guard should fire.

`python tests/data/sound_sets.py 1000` prints how often each does, on so many of every kind.
"""

import sys
from collections import Counter

import numpy as np
import pandas as pd
from samples import load

from reportgen.data.dataset import read
from reportgen.data.new_rows import read_test
from reportgen.data.sources.source import fetched
from reportgen.errors import InputError
from reportgen.settings import Settings
from reportgen.stats.serial import serial_blocks


def _categories(rng, z):
    """A job as text and a branch as a number, each of which moves the measurements."""
    job, branch = rng.integers(rng.integers(4, 16, 2), size=(len(z), 2)).T
    z = z + rng.normal(size=16)[job, None] + rng.normal(size=16)[branch, None] / 2
    return pd.DataFrame(z.round(2)).assign(work=[chr(97 + it) for it in job], branch=branch)


KINDS = {
    "normal": lambda rng, z: z.round(3),
    "rounded": lambda rng, z: (z * rng.choice([2, 5, 10]) + 50).round(),
    "skewed": lambda rng, z: np.exp(z * rng.uniform(0.3, 1)).round(rng.integers(1, 4)),
    "counts": lambda rng, z: rng.poisson(np.exp(z / 2) * rng.choice([0.5, 3, 20])),
    "ratings": lambda rng, z: np.clip(z.round() + 2, 1, rng.choice([5, 7, 10])),
    "zero_inflated": lambda rng, z: np.exp(z).round(2) * (z + rng.normal(size=z.shape) > 0.7),
    "categories": _categories,
    "sorted_by_class": lambda rng, z: (z * 8 + 40).round(),
    "sorted_by_value": lambda rng, z: (z * rng.choice([3, 8, 30]) + 100).round(),
    "far_apart": lambda rng, z: z.round(1),
}


def sound_set(kind, seed):
    rng = np.random.default_rng([seed, list(KINDS).index(kind)])
    n, p, g = int(np.exp(rng.uniform(3.5, 7.5))), rng.integers(2, 13), rng.choice([2, 2, 3, 4])
    y = rng.permutation(np.r_[np.arange(4 * g) % g, rng.choice(g, n, p=rng.dirichlet([4] * g))])
    shift = rng.normal(size=p) / 2
    if kind == "far_apart":
        shift[0] = rng.uniform(3, 10)
    z = rng.normal(size=(len(y), p)) + rng.uniform(0, 1) * rng.normal(size=(len(y), 1))
    frame = pd.DataFrame(KINDS[kind](rng, z + np.outer(y - (g - 1) / 2, shift)))
    frame = frame.rename(columns=lambda it: f"x{it}" if isinstance(it, int) else it).assign(kind=y)
    by = {"sorted_by_class": "kind", "sorted_by_value": "x0"}.get(kind)
    return frame.sort_values(by, kind="stable") if by else frame


def drops_test_rows(frame, seed):
    """Whether a random third of the rows, as a test, is taken to repeat the rest."""
    held = np.random.default_rng(seed).random(len(frame)) < 1 / 3
    settings = Settings.parse({"target": "kind", "missing": ""})
    with (
        fetched(frame[~held]) as first,
        fetched(frame[held]) as second,
        read(first, settings) as training,
    ):
        try:
            with read_test(second, training.schema, training, settings) as (_, overlap):
                return overlap.rows > 0
        except InputError as error:
            return "same as training" in str(error)


def alarms(kind, seeds):
    """How many sets were read, and how often each guard fired."""
    fired = Counter()
    for seed in seeds:
        frame = sound_set(kind, seed)
        loaded = load(frame, target="kind", missing="")
        data, y = loaded.data, loaded.y
        found = {"subject": data.subject, "copies": data.copies, "giveaway": data.giveaways}
        found["test rows"] = drops_test_rows(frame, seed)
        found["neighbours"] = serial_blocks(loaded.x, y, np.arange(y.max() + 1.0))
        fired.update(["sets", *(guard for guard, it in found.items() if it)])
    return fired


if __name__ == "__main__":
    for name in KINDS:
        print(name, dict(alarms(name, range(int(sys.argv[1])))))
