"""Data sets on which another rule does better, for the wording on advice and on choosing."""

import numpy as np
import pandas as pd
from made_up import normal_classes as normal
from made_up import scattered_classes as scattered


def skewed(size, seed=0, p=2):
    """Normal classes, once the logs are taken."""
    frame = normal([size, size], p, 2, seed)
    return frame.assign(**{name: np.exp(2 * frame[name]) for name in frame.columns[:-1]})


def with_text(frame, seed=0):
    """A colour that is right about the class in 85% of the rows."""
    agrees = np.random.default_rng(seed + 9).random(len(frame)) < 0.85
    return frame.assign(colour=np.where((frame.group == "c00") == agrees, "red", "blue"))


def bent(size, seed=0):
    """One class is likely where `age` is near 40, or `x0` is high. The rest is noise."""
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(size, 3)), columns=["x0", "x1", "x2"])
    age = rng.uniform(20, 60, size).round(1)
    odds = 3 + 4 * frame.x0 - ((age - 40) / 5) ** 2 + 2 * rng.logistic(size=size)
    return frame.assign(age=age, group=np.where(odds > 0, "c00", "c01"))


def other_rules():
    weak, spread = with_text(normal([100, 100], 2, 0.5)), normal([50, 50], 2, 1, spread=[1, 3])
    costs = pd.DataFrame({"actual": ["c00", "c01"], "c00": [0, 2], "c01": [1, 0]})
    found = {
        "text would help": (weak, {}),
        "text would cost less": (weak, {"costs": costs}),
        "text would help, equal priors": (weak, {"priors": "equal"}),
        "logs would help": (skewed(100), {}),
        "many logs would help": (skewed(200, p=30), {}),
        "one predictor would do": (normal([70, 70], 65, 2), {}),
        "text would help in a sample": (with_text(normal([3_000] * 2, 2, 0.5)), {}),
        "best": (with_text(skewed(300)), {"method": "best"}),
        "best has squares": (bent(600), {"method": "best"}),
        "best of a sample": (normal([3_000] * 2, 2, 1), {"method": "best", "costs": costs}),
        "best of wide data": (scattered([12, 12], 60, 0.8), {"method": "best"}),
        "rda": (normal([30, 30], 10, 1.5, spread=[1, 1.6]), {"method": "rda"}),
        "best is qda": (normal([200] * 2, 4, 1, spread=[1, 3], mixed=True), {"method": "best"}),
        "a forest does better": (spread, {"compare": True}),
        "no yardstick does better": (normal([30, 30], 2, 3), {"method": "rda", "compare": True}),
    }
    return {name: (frame, {"target": "group", **it}) for name, (frame, it) in found.items()}
