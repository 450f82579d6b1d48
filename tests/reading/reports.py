"""The reports that these tests read, and what R says that they should show."""

import json
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from made_up import normal_classes, scattered_classes

EXPECTED = Path(__file__).parents[1] / "expected"
DATA, DATASETS = EXPECTED / "data", Path(__file__).parents[2] / "datasets"
KIND = "--target", "kind"

# These have every table and sentence in expected/pages. reference.R has the same settings.
WHOLE = {
    "iris": (DATASETS / "iris.csv", "--target", "Species"),
    "trees": (DATA / "trees.csv", *KIND, "--test", DATA / "trees_test.csv"),
    "quadratic": (
        *(DATA / "trees.csv", "--method", "qda", "--priors", "equal", "--alpha", "0.1"),
        *(*KIND, "--test", DATA / "trees_moved.csv"),
    ),
    "patients": (
        *(DATA / "patients.csv", "--priors", "fit=0.65,ill=0.35", "--costs", DATA / "costs.csv"),
        *(*KIND, "--test", DATA / "patients_test.csv"),
    ),
    "noise": (DATA / "noise.csv", *KIND),
    "subjects": (DATA / "visits.csv", *KIND, "--subject", "person"),
}
REPORTS = WHOLE | {
    "stepwise": (DATA / "trees.csv", *KIND, "--stepwise"),
    "penguins": (
        *(DATASETS / "penguins.csv", "--target", "species", "--holdout", "0.25", "--stepwise"),
        *("--predictors", "bill_length_mm,bill_depth_mm,body_mass_g,sex"),
        *("--labels", "body_mass_g=Body mass (g)", "--class-names", "Adelie=Adélie"),
    ),
    "wide": (lambda: normal_classes([14, 10], 40, shift=5, seed=1), "--target", "group"),
    "many_classes": (
        lambda: scattered_classes(np.arange(9, 23), 3, scale=2, seed=2),
        *("--target", "group"),
    ),
}
CHECKED = [*WHOLE, "stepwise", "changes"]


def write_report(run, name, folder):
    """Build into `folder`, and give what was printed. `run` takes the words of a command."""
    formats = "html,md" if name in CHECKED else "md"
    if name == "changes":
        return _refresh_twice(run, folder, "--format", formats, "--out", folder / "out")
    source, *flags = REPORTS[name]
    if callable(source):
        source().to_csv(source := folder / f"{name}.csv", index=False, float_format="%.3f")
    if name in WHOLE:
        source, *flags = Path(__file__).with_name("every_table.md"), "--data", source, *flags
    return run("build", source, *flags, "--format", formats, "--out", folder / "out")


def _refresh_twice(run, folder, *flags):
    batches = [pd.read_csv(DATA / f"batch_{name}.csv") for name in ("before", "added")]
    (folder / "short.md").write_text(
        "---\ndata: data.csv\ntarget: kind\n---\n# Rows\n\n{{ data.g }}"
    )
    for count in 1, 2:
        pd.concat(batches[:count]).to_csv(folder / "data.csv", index=False)
        printed = run("refresh", folder / "short.md", "--accept", *flags)
    return printed


@cache
def from_r(name):
    return json.loads((EXPECTED / "pages" / f"{name}.json").read_text(encoding="utf-8"))
