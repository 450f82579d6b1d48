"""Data sets that between them reach every branch of the wording."""

from pathlib import Path

import numpy as np
import pandas as pd
from made_up import answers, replicated, spectra
from made_up import normal_classes as normal
from made_up import scattered_classes as scattered
from other_rules import other_rules
from weak_findings import weak_findings

DATASETS = Path(__file__).parents[2] / "datasets"


def example(name, target, **options):
    return pd.read_csv(DATASETS / f"{name}.csv"), {"target": target, **options}


def grouped(frame, **options):
    return frame, {"target": "group", **options}


def costs(frame, dear):
    classes = sorted(set(frame.group))
    table = pd.DataFrame(1 - np.eye(len(classes)), pd.Index(classes, name="actual"), classes)
    table.iloc[-1, 0] = dear
    return table.reset_index()


def changed(frame, rows, column, values):
    frame = frame.copy()
    frame.loc[rows, column] = values
    return frame


def untidy():
    frame = normal([30, 30, 30], 3, shift=3)
    frame = changed(changed(frame, [0, 40], "x1", np.nan), [5], "group", "C00")
    frame = changed(changed(frame, [7, 8], "group", ""), [7], "x0", 40.0)
    return frame.assign(
        id=np.arange(1001, 1091),
        note="seen",
        blank=np.nan,
        one=1,
        total=frame.x0 + frame.x2,
        year=np.resize([2019, 2020, 2021], 90),
        sex=np.resize([1, 2], 90),
    )


def from_a_workbook():
    frame = normal([30, 30], 3, shift=3)
    frame["lap"] = [f"{1 + row % 3}:{row * 7 % 60:02}" for row in range(60)]
    frame.attrs = {"hidden_columns": ["x2"], "hidden_rows": 4}
    return frame


def with_declared_weight():
    frame = normal([30, 30], 3, shift=3)
    frame.attrs = {"weight_variable": "x2"}
    return frame


def as_indicators(frame, columns):
    return frame.assign(**{name: (frame[name] > 0.3).astype(int) for name in columns})


def heavy_and_bent():
    frame = normal([150, 150], 3, shift=2)
    return changed(
        frame.assign(x2=frame.x2 + frame.x1**2), [3, 9, 200, 250], "x0", [12, -11, 14, -10]
    )


def rare_and_wide():
    frame = normal([300, 40], 2, shift=0.8, seed=24)
    return changed(frame, slice(300, None), ["x0", "x1"], frame.loc[300:, "x0":"x1"] * 1.7)


def near_copies(copies):
    frame = normal([40, 40, 40], 4, shift=3)
    return frame.assign(**{f"x{j}": frame.x0 + frame[f"x{j}"] / 20 - frame.x3 / 9 for j in copies})


def suppressed(helpers):
    """x0 differs between the classes, and the others only explain its noise."""
    frame = normal([100, 100], 1 + helpers, shift=1.5)
    return frame.assign(x0=frame.x0 + frame.iloc[:, 1:-1].sum(axis=1))


def in_a_plane():
    frame = normal([40] * 4, 3, shift=3)
    return frame.assign(x1=frame.x1 + np.repeat([0, 3, 3, 0], 40))


def heavy_tails():
    frame = normal([30_000] * 2, 2, shift=1)
    return changed(frame, slice(0, 1_199), "x1", np.resize([-30, 30], 1_200))


def repeated(seed=0):
    """Twenty near-copies of each of ten subjects, whose classes do not differ."""
    people = normal([5, 5], 3, seed=seed)
    frame = people.loc[people.index.repeat(20)].reset_index(names="who")
    frame.loc[:, "x0":"x2"] += np.random.default_rng(seed).normal(size=(200, 3)) / 3
    return frame


def leaky():
    """A class that is the sign of a column, another model's output, and some rows twice."""
    frame = normal([40, 40], 3, shift=0)
    frame["group"] = np.where(frame.x0 > 0, "up", "down")
    frame["score"] = (frame.x0 > 0) * 0.99 + np.random.default_rng(0).uniform(0, 0.01, 80)
    frame = changed(changed(frame, [20, 21], "group", ""), [21], "x1", 0.0)
    return pd.concat([frame, frame[:10]])


def long_names(p):
    stem = "mean_concentration_of_the_serum_marker_at_the_first_visit_"
    frame = normal([60, 60], p, shift=2).rename(columns=lambda name: name.replace("x", stem))
    return frame.assign(
        group="Referred by the regional clinic after a second visit, " + frame.group
    )


def same_means():
    frame = normal([20], 2)
    frame.iloc[:, :2] = frame.iloc[:, :2].mul(4).round()
    return pd.concat([frame, frame.assign(group="c01")])


def subjects(frame, count):
    return frame.assign(who=np.arange(len(frame)) % count)


def numbered_by_class(people):
    """Each class has its own `people`, of three rows each, who are numbered from 1."""
    frame = normal([people, people], 2, shift=1)
    frame = frame.assign(patient=frame.index % people + 1).loc[frame.index.repeat(3)]
    frame[["x0", "x1"]] += np.random.default_rng(0).normal(0, 0.3, (len(frame), 2))
    return frame.reset_index(drop=True)


def typo(sizes, shift, other=0.0, column="x0", value=1000.0):
    """The classes differ in x0 and, by `other`, in x1. Row 4 has one impossible value."""
    frame = normal(sizes, 3, shift=shift)
    return changed(frame.assign(x1=frame.x1 + other * (frame.group == "c01")), [3], column, value)


def impossible_pair():
    """x0 and x1 agree closely but for the class. One row has ordinary values that do not."""
    frame = normal([50, 50], 2, shift=2)
    frame = frame.assign(x0=frame.x1 + frame.x0 / 20)
    return changed(frame, [3], ["x0", "x1"], [2.0, -2.0])


def with_zeros():
    frame = normal([50, 50], 2, shift=2.5)
    return changed(frame.assign(x0=frame.x0 + 20), slice(0, None, 5), "x0", 0.0)


def uneven_gaps():
    return changed(normal([60, 40], 2, shift=2), slice(0, 39), "x1", np.nan)


def situations():
    """Name -> (data, settings). A setting that is a DataFrame stands for a file."""
    two, three = normal([60, 40], 3, shift=2), normal([40, 40, 40], 2, shift=2.5)
    spread = normal([150, 150], 3, shift=1, spread=[1, 3])
    uneven = normal([300, 100], 2, shift=1, spread=[1.3, 1])
    found = {
        "iris": example("iris", "Species", credit="Anderson", labels="Petal.Width=Width (cm)"),
        "wine": example("wine", "V1", priors="equal"),
        "penguins": example("penguins", "species", predictors="bill_length_mm,body_mass_g,sex"),
        "storms": example("solar_storm", "power_grid_disruption"),
        "storms, stepwise": example("solar_storm", "power_grid_disruption", stepwise=True),
        "untidy": grouped(untidy()),
        "one code, one unlabelled": grouped(
            changed(two, [3], "group", "").assign(year=np.resize([2020, 2021], 100))
        ),
        "two classes": grouped(two, holdout=0.25),
        "costs": grouped(three, costs=costs(three, 5), priors="c00=0.5,c01=0.3,c02=0.2"),
        "two classes with costs": grouped(spread, costs=costs(spread, 3)),
        "qda": grouped(spread, method="qda"),
        "qda on spread alone": grouped(normal([80, 80], 2, spread=[1, 4]), method="qda"),
        "qda with too few rows": grouped(scattered([14, 14, 14], 11, 1.2), method="qda"),
        "qda not validated": grouped(normal([60, 60, 4], 3, shift=3, spread=[1, 5, 1])),
        "lda better": grouped(scattered([20] * 3, 11, 0.8), method="qda"),
        "qda not validated in a fold": grouped(
            normal([30, 4], 3, shift=3).assign(who=np.arange(34) % 5), subject="who"
        ),
        "small classes": grouped(normal([40, 8, 8], 2, shift=3)),
        "too far apart for statsmodels": grouped(normal([20] * 3, 2, shift=1e8), include="x0"),
        "between two tests": grouped(normal([3] * 3, 4, shift=2), alpha=0.1),
        "two of three functions": grouped(in_a_plane()),
        "many pairs": grouped(scattered([3] * 200, 4, 5)),
        "many outliers": grouped(heavy_tails()),
        "strict stepwise": grouped(scattered([20] * 26, 6, 0.28), stepwise=True),
        "subjects of noise": grouped(repeated(), subject="who"),
        "numbers start again": grouped(numbered_by_class(12)),
        "many numbers start again": grouped(numbered_by_class(260)),
        "effects vary by subject": grouped(numbered_by_class(12), subject="patient"),
        "replicates of noise": grouped(replicated(20, 6, seed=1)),
        "replicates that flatter": grouped(replicated(40, 4, 30, shift=3)),
        "replicates of many predictors": grouped(replicated(30, 3, 120, shift=2.2)),
        "replicates far apart": grouped(replicated(40, 5, shift=2.5)),
        "swamped": grouped(normal([950, 50], 2, shift=0.8)),
        "equal priors": grouped(normal([950, 50], 2, shift=0.8), priors="equal"),
        "qda cheaper": grouped(spread, costs=costs(spread, 1.2)),
        "dear errors": grouped(uneven, costs=costs(uneven, 20)),
        "shrinking helps": grouped(scattered([20, 20], 36, 0.6)),
        "long names": grouped(long_names(3)),
        "many long names": grouped(long_names(45)),
        "noise": grouped(normal([40] * 3, 4)),
        "same means": grouped(same_means()),
        "apart": grouped(normal([25] * 3, 2, shift=20)),
        "one predictor": grouped(normal([30] * 3, 1, shift=2)),
        "one predictor, stepwise": grouped(normal([30] * 2, 1, shift=2), stepwise=True),
        "one row": grouped(normal([30, 30, 1], 3, shift=3)),
        "all tiny": grouped(normal([2, 2], 2, shift=9)),
        "tiny": grouped(normal([3, 3, 3], 4, shift=9)),
        "rare class": grouped(normal([950, 50], 3, shift=2)),
        "rare classes": grouped(normal([400, 25, 25], 2, shift=1.2)),
        "constant in a class": grouped(changed(two, two.group == "c01", "x2", 0.0)),
        "heavy and bent": grouped(heavy_and_bent()),
        "a typo hides the leader": grouped(typo([60, 60], 3, other=1)),
        "a typo hides the difference": grouped(typo([30, 30], 2)),
        "a harmless typo": grouped(typo([60, 60], 4, column="x2", value=15.0)),
        "many typos": grouped(changed(normal([300] * 2, 2, 2), slice(0, None, 15), "x0", 500.0)),
        "typos make a difference": grouped(
            changed(normal([200] * 2, 2, seed=1), slice(0, 35), "x0", 40.0)
        ),
        "typos turn the sign": grouped(changed(normal([150] * 2, 2, 1), slice(0, 24), "x0", 40.0)),
        "an impossible pair": grouped(impossible_pair()),
        "a typo in wide data": grouped(changed(normal([20, 20], 40, 8), [3], "x0", 1e4)),
        "a typo that qda needs": grouped(typo([5, 60], 3), method="qda"),
        "zeros": grouped(with_zeros()),
        "a class of zeros": grouped(
            changed(normal([5, 40, 40], 2, 2).eval("x1 = x1 + 20"), slice(0, 4), "x1", 0.0)
        ),
        "uneven gaps": grouped(uneven_gaps()),
        "uneven gaps, equal priors": grouped(uneven_gaps(), priors="equal"),
        "collinear": grouped(near_copies([1, 2])),
        "one suppressor": grouped(suppressed(1)),
        "suppressors": grouped(suppressed(2)),
        "many rows": grouped(
            changed(normal([7_000] * 3, 3, shift=0.1), slice(0, 1_500), "x1", 0.0)
        ),
        "many errors": grouped(
            changed(normal([9_000] * 2, 2, shift=1), slice(0, 1_200), "group", "")
        ),
        "many classes": grouped(scattered([28] * 32, 16), holdout=0.2),
        "five classes": grouped(normal([25] * 5, 5, shift=1)),
        "many predictors": grouped(scattered([65] * 3, 60, 0.4)),
        "wide noise": grouped(normal([7, 7], 60)),
        "wide": grouped(subjects(scattered([10] * 3, 80, 1.5), 15), subject="who"),
        "wide, stepwise": grouped(normal([10, 10], 300), stepwise=True, shrinkage="auto"),
        "near the edge": grouped(scattered([15, 15], 26, 0.5)),
        "given shrinkage": grouped(three, shrinkage=0.3),
        "subjects": grouped(subjects(two, 20), subject="who"),
        "many subjects": grouped(subjects(normal([200] * 3, 2, shift=1.5), 100), subject="who"),
        "few subjects": grouped(
            normal([20] * 3, 5, shift=3).assign(who=np.arange(60) // 10), subject="who"
        ),
        "few subjects, far apart": grouped(
            normal([15] * 3, 8, shift=9).assign(who=np.arange(45) // 5), subject="who"
        ),
        "too many to resample": grouped(scattered([1100] * 2, 210, 0.1)),
        "worse than the largest": grouped(normal([900, 100], 2, shift=0.8), priors="equal"),
        "worse, three classes": grouped(normal([600, 60, 60], 2, shift=0.8), priors="equal"),
        "many uneven classes": grouped(scattered([90, 20, 20, 20, 20], 3, 1.5)),
        "qda finds more": grouped(normal([300, 100], 4, 0.3, spread=[1.2, 0.9], seed=3)),
        "qda finds more, and errs more": grouped(
            normal([300, 100], 4, 0.3, spread=[1.2, 0.9], seed=6), priors="c00=0.55,c01=0.45"
        ),
        "lda finds more": grouped(normal([200, 14], 8, 2.5)),
        "barely above the largest": grouped(normal([60, 40], 2, 0.9)),
        "spread of noise": grouped(changed(normal([40, 40], 2), [0], "x0", 25.0)),
        "lucky folds": grouped(normal([15, 15], 1, 1.5, seed=35), stepwise=True, repeats=1),
        "labelled test": grouped(
            two, test=changed(normal([40, 40], 3, -2, seed=1), [0], "x0", np.nan)
        ),
        "easy test": grouped(
            normal([60, 60], 2, 1), test=normal([40, 40], 2, 1, spread=[0.1, 0.1])
        ),
        "partly labelled test": grouped(
            two, test=changed(two, [1, 2], ["x0", "group"], [30.0, ""]), copies="keep"
        ),
        "leaks": grouped(leaky(), include="x0", missing="x1=0", drop_rows="30,31"),
        "workbook": grouped(from_a_workbook()),
        "a declared weight": grouped(with_declared_weight()),
        "an indicator": grouped(as_indicators(normal([15, 15], 2, shift=2), ["x1"])),
        "indicators only": grouped(as_indicators(two, ["x0", "x1", "x2"])),
        "wide indicators": grouped(as_indicators(normal([6, 6], 14), [f"x{j}" for j in range(14)])),
        "the smaller class weighs more": grouped(
            two.assign(w=np.where(two.group == "c00", 1, 6)), weights="w", repeats=1
        ),
        "copies once": grouped(
            changed(leaky(), [20], "x2", np.nan), copies="once", missing="x1=0", drop_rows=30
        ),
        "found subjects": grouped(
            repeated(), test=pd.concat([repeated()[:9], repeated(1)[::5]], ignore_index=True)
        ),
        "counted": grouped(two.assign(n=np.arange(len(two)) % 3), counts="n"),
        "weighted": grouped(
            two.assign(w=1 + np.arange(len(two)) % 4),
            weights="w",
            repeats=1,
            test=normal([20, 20], 3, 2, seed=5),
        ),
        "gaps kept": grouped(
            changed(changed(two, [1, 2, 25], "x1", np.nan), [3], ["x0", "x1", "x2"], np.nan),
            incomplete="use",
        ),
        "too few subjects": grouped(repeated().query("who not in (3, 4)"), holdout=0.05),
        "prepared": grouped(
            normal([50, 50], 5, shift=2),
            transform=["derivative", "snv"],
            where="x0 > -1",
            test=normal([20, 20], 5, seed=1),
        ),
        "spectra": grouped(spectra([6] * 9)),
        "barely wide": grouped(scattered([5, 5], 12, 4)),
        "twin factors": grouped(
            answers([80, 80]).assign(r=answers([80, 80], seed=1).q), include="q,r"
        ),
        "few bands": grouped(spectra([20, 20]), stepwise=True),
        "factors": grouped(changed(answers([60, 60]), [1, 2], "q", ["y", "z"]), include="all"),
        "factors in steps": grouped(answers([40] * 3, seed=1), include="all", stepwise=True),
        "some rows": grouped(two, where="x0 > -1"),
        "given threshold": grouped(normal([60, 30], 2, shift=1.5), threshold=0.1, holdout=0.2),
        "youden": grouped(normal([30, 20], 2, shift=2), threshold="youden", repeats=1),
        "sensitive": grouped(normal([30, 20], 2, shift=2), threshold="sensitivity=0.9", repeats=1),
        "accurate but dear": grouped(rare_and_wide(), threshold=0.08),
        "three grades": example("wine", "V1", ordinal=True),
        "grades": grouped(
            normal([30] * 4, 2, shift=3), classes="c03,c02,c01,c00", ordinal=True, holdout=0.2
        ),
        "unlabelled test": grouped(two, test=two.drop(columns="group")),
        "filtered by a chunk": grouped(two, chunk=lambda df: df[2:]),
    }
    for sizes, p, shift, seed, options in BORDERLINE:
        found[f"seed {seed}"] = grouped(normal(sizes, p, shift, seed, mixed=True), **options)
    folders = {f"{count} files": grouped(two, files=count) for count in (2, 21)}
    return found | other_rules() | weak_findings() | folders


# Seeds at which a verdict falls on the rarer side of its threshold.
BORDERLINE = [
    ([5, 5], 1, 0, 1, {"stepwise": True}),
    ([12] * 3, 3, 0.6, 3, {"stepwise": True}),
    ([8] * 3, 3, 3, 10, {"stepwise": True}),
    ([5] * 4, 8, 0.6, 15, {}),
    ([30] * 3, 2, 0.3, 20, {"stepwise": True}),
    ([30] * 4, 3, 0.6, 95, {"stepwise": True}),
    ([5] * 4, 1, 0.6, 28, {}),
    ([5] * 3, 2, 3, 96, {}),
    ([12] * 3, 3, 3, 115, {}),
]
