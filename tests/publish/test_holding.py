"""The gates of `refresh` against a feed that goes wrong."""

import shutil

import numpy as np
import pytest
from daily_feed import BAD_ROWS, simulate
from feeds import read, rows, runs, save, text

import reportgen

CALM = "--require", "drift == false"


@pytest.fixture
def deliver(cli, here):
    """Refresh with these tables as the data, and give what the terminal was told."""

    def run(*frames, flags=(), expect=0, kind="json"):
        save(here / "data.csv", *frames)
        words = "refresh", "data.csv", "--target", "grade", "--format", kind, "--out", "out"
        return cli(*words, *flags, expect=expect).stderr

    return run


def changes(here):
    return read(here / "out/results.json")["changes"]


def test_a_few_weeks_with_incidents(here):
    kinds = "creep", "outage", "dead feed", "exported twice", "shift before the labels"
    tally = simulate(here, 0, 0, kinds).tally
    assert tally["bad", "stopped"] == 9 and not tally["bad", "published"]
    assert tally["good", "published"] >= 10 and not tally["good", "stopped"]


@pytest.mark.parametrize("kind", list(BAD_ROWS)[:4])
def test_by_default_bad_rows_are_held_however_many_good_ones_follow(deliver, kind):
    spoil, advice = BAD_ROWS[kind]
    old, bad, good = rows(300, 0), spoil(rows(24, 1)), rows(3000, 2)
    deliver(old)
    assert advice in deliver(old, bad, expect=3)
    said = deliver(good, bad, old, expect=3, flags=["--keep", "1"])
    assert advice in said and "came with run 2" in said
    deliver(old, good)


def test_a_wrong_unit_in_too_many_rows_to_be_outliers_is_wild_too(deliver):
    old, new = rows(600, 0, depth=20), rows(300, 1, depth=20)
    deliver(old)
    said = deliver(old, new.assign(depth=new.depth / 1000), expect=3)
    assert "300 of the 300 new rows have a value of 'depth' far outside" in said


def test_mending_the_bad_rows_of_a_delivery_frees_the_rest(deliver):
    old, new = rows(300, 0), rows(60, 1)
    deliver(old)
    assert "(rows 301, 302)" in deliver(old, new.assign(mass=[900, 800, *new.mass[2:]]), expect=3)
    deliver(old, new[2:])


def test_a_hold_outlasts_a_file_that_was_cut_off_and_an_outage(deliver, here):
    old, bad = rows(300, 0), rows(24, 1).assign(depth=np.nan)
    deliver(old)
    deliver(old, bad, expect=3)
    deliver(old[:30], expect=3)
    deliver(old[["mass"]], expect=2, flags=["--keep", "1"])
    assert "came with run 2" in deliver(old, bad, rows(300, 2), expect=3)


def test_a_gate_of_ones_own_is_not_diluted(deliver):
    old, bad, gate = rows(600, 0), rows(60, 1, depth=1), ("--require", "largest_shift < 0.5")
    deliver(old, flags=gate)
    deliver(old, bad, flags=gate, expect=3)
    assert "came with run 2" in deliver(old, bad, rows(900, 2), flags=gate, expect=3)


def test_what_was_accepted_is_the_new_normal(deliver):
    parts = [rows(900, 0), rows(90, 1, depth=1.5)]
    deliver(parts[0], flags=CALM)
    deliver(*parts, flags=[*CALM, "--accept"])
    deliver(*parts, rows(90, 2, depth=1.5), flags=CALM)
    deliver(*parts, rows(90, 2, depth=1.5), rows(90, 3, depth=3), flags=CALM, expect=3)


def test_a_creep_is_measured_from_the_baseline_until_it_is_accepted(deliver, here):
    for week in range(4):
        said = deliver(rows(1500, week, depth=0.13 * week), kind="html" if week == 3 else "json")
    assert "Drift since run 1 in 'depth'" in said and not changes(here)["shifts"]["moved"]
    assert "higher than in run 1, the baseline" in text(here / "out/report.html")
    assert "The data has drifted" in text(here / "out/index.html")
    deliver(rows(1500, 3, depth=0.39), flags=["--accept"], kind="html")
    deliver(rows(1500, 4, depth=0.39), flags=CALM)
    assert changes(here)["baseline"] == 5


def test_spreads_gaps_and_unlabelled_rows_are_worded(deliver, here):
    old, new = rows(600, 0), rows(200, 1)
    new = new.assign(
        depth=3 * new.depth - 2 * (new.grade == "c"), mass=new.mass.where(new.index % 4 > 0)
    )
    deliver(old)
    deliver(old, new, rows(90, 2, width=4).assign(grade=""), kind="html", flags=["--accept"])
    found = {(it["predictor"], it["kind"]): it["size"] for it in changes(here)["drifts"]}
    assert found["depth", "spread"] == pytest.approx(3, rel=0.15)
    assert found["mass", "missing"] == 50 / 290
    page = text(here / "out/report.html")
    assert "the standard deviation of depth is" in page and "without mass is 17 percentage" in page
    assert "that have no label yet, width is" in page and "50 new rows lack values" in page


def test_new_subjects_are_no_drift(deliver):
    def visits(seed):
        people = rows(24, seed).assign(patient=[f"p{seed}-{n}" for n in range(24)])
        frame = people.loc[people.index.repeat(25)].reset_index(drop=True)
        noise = np.random.default_rng(seed).normal(0, 0.5, (600, 3))
        frame[["mass", "width", "depth"]] += noise
        return frame

    gate = (*CALM, "--subject", "patient")
    for seed in range(4):
        deliver(visits(seed), flags=gate)
    as_independent = (*CALM, "--subject", "", "--exclude", "patient")
    deliver(visits(2), flags=[*as_independent, "--accept"])
    deliver(visits(4), flags=as_independent, expect=3)


def test_a_clear_fall_in_accuracy_is_stopped_but_a_harder_mix_is_not(deliver):
    def hard(n, seed, classes="aaaaaab"):
        frame = rows(n, seed, classes)
        return frame.assign(mass=frame.mass - 2 * (frame.grade == "b"))

    deliver(hard(700, 0))
    deliver(hard(700, 0), hard(100, 1, "b"))
    deliver(rows(900, 2), flags=["--accept"])
    blurred = rows(900, 3)
    blurred.loc[::7, "grade"] = "a"
    assert "cross-validated accuracy fell from" in deliver(blurred, expect=3)


def test_losses_of_rows_add_up(deliver):
    whole = rows(600, 0)
    deliver(whole)
    deliver(whole[:330])
    assert "600 became 180" in deliver(whole[:180], expect=3)


def test_a_lost_history_lifts_no_gate(deliver, here):
    deliver(rows(90, 0))
    shutil.rmtree(here / "out/runs")
    for _ in range(2):
        assert "--accept" in deliver(rows(90, 1, "ab"), expect=1)
    deliver(rows(90, 1, "ab"), flags=["--accept"])
    assert len(runs(here / "out")) == 2


def test_a_flip_or_a_turn_within_the_noise_is_not_notable(deliver, here):
    """The classes sit on a triangle with nearly equal sides, so LD1 points anywhere."""
    flipped, turned = 0, 0
    for seed in range(8):
        frame = rows(300, seed)
        frame.loc[frame.grade == "c", ["mass", "width", "depth"]] -= [0.4, 0.9, 1]
        deliver(frame)
        if found := changes(here):
            assert not found["notable"]
            flipped += len(found["verdicts"])
            turned += found["turns"][0]["degrees"] > 20
    assert flipped and turned


def test_a_stuck_sensor_is_held_until_it_is_accepted(deliver, here):
    old, stuck = rows(300, 0).round(1), rows(24, 1).assign(depth=0.3)
    deliver(old)
    assert "the same value of 'depth'" in deliver(old, stuck.assign(grade=""), expect=3)
    assert "came with run 2" in deliver(old, stuck, rows(300, 2), expect=3)
    deliver(old, stuck, flags=["--accept"], kind="html")
    assert "came with run 2, depth no longer varies." in text(here / "out/report.html")
    deliver(old, stuck, rows(24, 3).assign(depth=0.3))


def test_a_column_that_is_set_once_a_day_is_not_stuck(deliver):
    weather = np.random.default_rng(0).normal(size=13).round(2)
    days = [rows(24, day).assign(depth=value) for day, value in enumerate(weather)]
    deliver(*days[:-1], flags=["--subject", ""])
    deliver(*days, flags=["--subject", ""])


def bent(n, seed, mass=0.0):
    """The grade follows the width, the site, the square of the mass and the log of the depth."""
    frame = rows(n, seed, "a", mass=mass)
    site = np.random.default_rng([seed, 1]).choice(["north", "south"], n)
    score = frame.width + 2 * (frame.depth + (site == "north"))
    is_b = score > np.minimum((frame.mass - mass) ** 2, 4)
    return frame.assign(depth=np.exp(frame.depth), site=site, grade=np.where(is_b, "b", "a"))


def test_what_best_chooses_is_no_change_in_the_data(deliver, here):
    best, parts, schemas = ["--method", "best"], [], []
    for part, flags in (
        (bent(300, 0), []),
        (bent(200, 9, 0.2), []),
        (bent(60, 2), ["--exclude", "site", "--accept"]),
    ):
        parts.append(part)
        earlier = reportgen.load_model("out") if schemas else None
        deliver(*parts, flags=best + flags)
        schemas.append(reportgen.load_model("out").schema)
        if len(schemas) == 2:
            right = earlier.predict(part).predicted.to_numpy() == part.grade.to_numpy()
            assert changes(here)["previous_model"]["accuracy"] == right.mean()
    first, second, third = schemas
    assert first.squares["mass"] != second.squares["mass"] and first.transforms
    assert first.levels and not third.levels
    assert changes(here)["predictors"] == {"added": [], "removed": []}
    assert (changes(here)["rows"]["new"], changes(here)["previous_model"]) == (60, None)
    wild = bent(24, 3).assign(width=lambda it: 1000 * it.width)
    assert "Check the unit" in deliver(*parts, wild, flags=best, expect=3)
