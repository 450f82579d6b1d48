"""Data sets on which a bare verdict of yes or no would mislead."""

import numpy as np
from made_up import normal_classes as normal
from other_rules import with_text


def with_tendency(frame, name="area", seed=0):
    """A text that goes with the class, though too weakly to make c01 the likelier one."""
    chance = np.where(frame.group == "c00", 0.3, 0.55)
    is_town = np.random.default_rng(seed + 5).random(len(frame)) < chance
    return frame.assign(**{name: np.where(is_town, "town", "country")})


def with_gaps(*columns):
    """Every third row lacks these columns."""
    frame = normal([90, 90], 3, 2)
    frame.loc[::3, list(columns)] = np.nan
    return frame


def barely_better():
    """The means differ beyond doubt, but the rule all but never chooses the smaller class."""
    return normal([4_000, 1_000], 2, 0.62)


def growth():
    """Subjects weighed at the same ages. Age tells nothing itself, but sets the weight in scale."""
    random, age = np.random.default_rng(0), np.tile(np.arange(8.0), 40)
    frame = normal([160, 160], 1).assign(who=np.arange(320) // 8, age=age)
    own = np.repeat(random.normal(size=40), 8) + 2 * (frame.group == "c01")
    return frame.assign(x0=frame.x0 / 2 + own + age).drop(index=[6, 7, 15, 200])


def weak_findings():
    noise = normal([600, 200], 2, seed=1)
    found = {
        "an overlooked text": (with_tendency(noise), {}),
        "overlooked texts": (with_tendency(with_tendency(noise), "home", 1), {}),
        "only a text tells": (with_text(normal([100, 100], 2)), {}),
        "one of many differs": (normal([150, 150], 30, 0.42, seed=4), {}),
        "gaps in one column": (with_gaps("x1"), {}),
        "gaps in two columns": (with_gaps("x1", "x2"), {}),
        "barely better": (barely_better(), {}),
        "growth": (growth(), {"subject": "who"}),
    }
    return {name: (frame, {"target": "group", **it}) for name, (frame, it) in found.items()}
