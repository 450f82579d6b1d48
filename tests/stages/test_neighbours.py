"""Rows that resemble their neighbours: replicates and series with no column to group them by."""

import numpy as np
import pandas as pd
import pytest
from made_up import normal_classes, replicated
from scipy.signal import lfilter
from scipy.stats import binom

import reportgen
from reportgen.stats.serial import inflation, serial_blocks


def series(seed, rows=400):
    """Predictors that wander, and a class that switches now and then whatever they do."""
    rng = np.random.default_rng(seed)
    x = lfilter([1], [1, -0.95], rng.normal(size=(rows, 4)), axis=0)
    switches = np.cumsum(rng.random(rows) < 0.03)
    return pd.DataFrame(x).add_prefix("x").assign(group=np.where(switches % 2, "on", "off"))


def analysed(frame, **options):
    return reportgen.analyze(frame, target="group", **options)


@pytest.mark.parametrize(
    "make",
    [series, lambda it: replicated(20, 6, seed=it), lambda it: replicated(16, 3, 120, seed=it)],
    ids=["series", "replicates", "wide"],
)
def test_dependent_noise_is_seldom_stated_as_a_finding(make):
    found = [analysed(make(seed)) for seed in range(8)]
    fooled = [it for it in found if it.verdicts.separated or it.verdicts.beats_chance]
    assert len(fooled) >= 6
    assert binom.sf(sum(not it.outcome.withheld for it in fooled) - 1, 8, 0.05) > 0.01


def test_a_real_difference_is_still_stated():
    found = analysed(replicated(40, 5, shift=2.5))
    assert found.outcome.story == "separates" and found.neighbours.changed == []
    assert found.neighbours.correlation == pytest.approx(1 / 1.16 * 4 / 5, abs=0.15)


def test_page_one_gives_the_result_by_block_and_a_gate_fails(tmp_path, cli):
    series(0).to_csv(data := tmp_path / "series.csv", index=False)
    words = "build", data, "--target", "group", "--format", "md", "--length", "brief"
    cli(*words, "--out", tmp_path / "out")
    page, found = (tmp_path / "out/markdown/report.md").read_text(), analysed(series(0)).neighbours
    assert f"With the rows in {found.blocks} consecutive blocks" in page
    assert f"cross-validation finds {found.balanced_accuracy:.1%} of each class" in page
    assert "classes differ" not in page and "correctly" not in page
    gate = "--require", "beats_chance == true"
    said = cli(*words, *gate, "--out", tmp_path / "gated", expect=3).stderr
    assert "only if neighbouring rows are independent" in " ".join(said.split())


def test_rows_that_are_declared_independent_are_not_examined():
    found = analysed(series(0), subject="")
    assert found.neighbours is None and found.outcome.story == "separates"


@pytest.mark.parametrize("keys", [[], ["x0"], ["site", "x0"], ["hidden"]], ids=str)
def test_a_sorted_file_of_independent_rows_is_not_taken_for_dependent(keys):
    for seed in range(20):
        frame, rng = normal_classes([60, 60], 4, seed=seed), np.random.default_rng([seed, 1])
        size = rng.normal(size=120)
        frame.loc[:, "x0":"x3"] += size[:, None]
        frame = frame.assign(site=rng.integers(3, size=120), hidden=size)
        frame = frame.sort_values(["group", *keys]).drop(columns="hidden")
        y = pd.factorize(frame.pop("group"))[0]
        assert serial_blocks(frame.to_numpy(), y, np.array([-1.0, 1.0])) is None


def test_nor_is_one_sorted_by_a_text_column_that_crosses_the_classes(datasets):
    penguins = pd.read_csv(datasets / "penguins.csv").sort_values("sex", kind="stable")
    found = reportgen.analyze(penguins, target="sex")
    assert found.neighbours is None and found.outcome.story == "separates"


def test_neither_rounding_nor_a_rule_that_needs_every_row_hides_the_likeness():
    assert analysed(series(0).round(0)).outcome.withheld
    found = analysed(replicated(20, 3, 25), method="qda")
    assert found.neighbours.correlation > 0.4 and found.neighbours.balanced_accuracy < 0.8


def test_the_inflation_is_that_of_the_mean_of_an_autoregression():
    steps = np.random.default_rng(0).normal(size=(20_000, 5))
    assert inflation(lfilter([1], [1, -0.8], steps, axis=0)) == pytest.approx(1.8 / 0.2, rel=0.1)
    assert inflation(steps) == pytest.approx(1, abs=0.1)
