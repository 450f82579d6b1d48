"""Any set of options ends in a report or in exit code 2, and its model classifies as it did."""

import os
import random
import re

import numpy as np
import pandas as pd
import pytest

SETS = int(os.environ.get("REPORTGEN_TEST_OPTION_SETS", "24"))
OPTIONS = {
    "--method": ["qda", "rda", "best"],
    "--priors": ["equal", "a=0.3,b=0.7"],
    "--shrinkage": ["auto", "0.3"],
    "--stepwise": [None],
    "--compare": [None],
    "--costs": ["costs.csv"],
    "--test": ["test.csv"],
    "--holdout": ["0.3"],
    "--subject": ["animal", ""],
    "--positive": ["a"],
    "--threshold": ["0.3", "youden", "sensitivity=0.9"],
    "--classes": ["b,a", "c,a,b"],
    "--ordinal": [None],
    "--predictors": ["length", "length,site", "site,diet"],
    "--include": ["all", "site"],
    "--exclude": ["mass"],
    "--factors": ["levels"],
    "--transform": ["log", "sqrt:mass", "clr", "snv", "derivative"],
    "--where": ["mass < 30", "site in north,south"],
    "--drop-rows": ["2,7"],
    "--counts": ["n"],
    "--weights": ["w"],
    "--incomplete": ["use"],
    "--copies": ["once", "keep"],
    "--id": ["tag"],
    "--alpha": ["0.01"],
    "--repeats": ["2"],
    "--class-names": ["a=Adults"],
}


def specimens(classes, rows, seed):
    """Skewed measurements with a few gaps, two text columns, counts, weights and subjects."""
    rng = np.random.default_rng(seed)
    animal = np.arange(rows) // 2
    y = animal % classes
    frame = pd.DataFrame({"kind": np.array(list("abc"))[y], "tag": [f"t{i}" for i in range(rows)]})
    for name, centre, gap in ("length", 2, 0.5), ("mass", 3, 0.2), ("girth", 1, 0), ("fat", 0, 0):
        frame[name] = rng.lognormal(centre + gap * y, 0.3).round(3)
    frame.loc[rng.choice(rows, 4), "girth"] = None
    return frame.assign(
        animal=[f"animal {it}" for it in animal],
        site=rng.choice(["north", "south", "east", "isle"], rows, p=[0.4, 0.3, 0.27, 0.03]),
        diet=np.where(rng.random(rows) < 0.3 + 0.2 * y, "fish", "seeds"),
        n=rng.integers(1, 4, rows),
        w=rng.lognormal(0, 0.4, rows).round(2),
    )


@pytest.mark.parametrize("seed", range(SETS))
def test_a_random_set_of_options(seed, cli, here):
    draw = random.Random(seed)
    classes = draw.choice([2, 2, 3])
    specimens(classes, draw.choice([24, 90]), seed).to_csv("data.csv", index=False)
    specimens(classes, 30, seed + 1).to_csv("test.csv", index=False)
    labels = list("abc")[:classes]
    costs = (1 - np.eye(classes)) * np.arange(1, classes + 1)
    pd.DataFrame(costs, labels, labels).to_csv("costs.csv")
    words = ["--target", "kind", "--format", "md,cases", "--out", "out"]
    for flag in draw.sample(sorted(OPTIONS), draw.randint(2, 5)):
        words += [it for it in (flag, draw.choice(OPTIONS[flag])) if it is not None]
    print(words)

    built = cli("build", "data.csv", *words)

    assert built.exit_code in (0, 2), built.output
    if built.exit_code == 2:
        assert "--" in built.stderr, "The refusal names no option."
        assert not (here / "out/markdown/report.md").exists()
        return
    assert not re.search(
        r"\b(nan|inf|[a-z]+ None)\b", (here / "out/markdown/report.md").read_text()
    )
    cli("predict", "out/model.json", "data.csv", "--out", "predicted.csv", expect=0)
    cases = pd.read_csv("out/cases.csv")
    predicted = pd.read_csv("predicted.csv").loc[:, "predicted":]
    assert predicted.posterior_a.notna().mean() > 0.7
    pd.testing.assert_frame_equal(cases[predicted.columns], predicted)
