"""Whatever the table, a build ends in a report or in one clear refusal."""

import os

import numpy as np
import pytest
from samples import save, text_of

ODD = [
    "",
    "NA",
    "?",
    "x",
    "inf",
    "1e308",
    "1,5",
    "1,234",
    '"',
    "5%",
    "-999",
    "\0",
    "é",
    "a\nb",
    "#",
]
LABELS = [
    ["a", "b", "c", "d"],
    ["0", "1", "2", "10"],
    ["A", "a", "NA", ""],
    ["=1", "<b>", "$", "日"],
]


def column(rng, labels, earlier):
    rows = len(labels)
    kinds = [
        lambda: rng.normal(size=rows) + labels,
        lambda: rng.normal(size=rows).round(1),
        lambda: rng.normal(size=rows) * 10.0 ** rng.integers(-30, 30) + rng.choice([0, 1e9]),
        lambda: rng.normal(size=rows) * (labels > 0),
        lambda: rng.integers(0, 2, rows),
        lambda: np.arange(rows),
        lambda: np.ones(rows),
        lambda: labels * 2,
        lambda: sum(earlier[-2:], np.zeros(rows)),
    ]
    return kinds[rng.integers(len(kinds) if rng.random() < 0.5 else 2)]()


def generated(seed):
    """The bytes of a small table, often spoilt, and options to build it with."""
    rng = np.random.default_rng(seed)
    labels = rng.integers(0, rng.integers(2, 5), rng.choice([1, 2, 3, 5, 8, 15, 40, 40]))
    columns = []
    for _ in range(rng.choice([1, 2, 3, 6, 20])):
        columns.append(column(rng, labels, columns))
    names = LABELS[rng.choice(4, p=[0.5, 0.3, 0.1, 0.1])]
    rows = [["y", "t", *(f"x{index}" for index in range(len(columns)))]]
    for row, label in enumerate(labels):
        rows.append([names[label], rng.choice([*"uvw"]), *(str(it[row]) for it in columns)])
    for _ in range(rng.choice([0, 0, 0, 1, 5])):
        rows[rng.integers(len(rows))][rng.integers(len(rows[0]))] = ODD[rng.integers(len(ODD))]
    content = text_of(rows, rng.choice([*",,;\t "])).encode(
        rng.choice(["utf-8", "utf-8", "utf-16"])
    )
    if rng.random() < 0.15:
        content = content[: rng.integers(len(content))]
    extras = [[], [], [], ["--predictors=x0,t"], ["--subject=t"], ["--stepwise"], ["--method=qda"]]
    return content, ["--target=y"] * (rng.random() < 0.8) + extras[rng.integers(len(extras))]


@pytest.mark.filterwarnings("error")
def test_generated_tables_end_in_a_report_or_a_refusal(cli, here):
    codes = []
    for seed in range(int(os.environ.get("REPORTGEN_TEST_TABLES", "200"))):
        content, options = generated(seed)
        path, out = save(here, content), here / str(seed)
        formats = "html,cases" if seed % 40 == 0 else "json,cases"
        print("seed", seed)
        result = cli("build", path, *options, "--format", formats, "--out", out)
        assert result.exit_code in (0, 2), result.stderr
        assert (out / "results.json").exists() == (result.exit_code == 0)
        codes.append(result.exit_code)
    assert min(codes.count(0), codes.count(2)) > len(codes) / 5
