"""Subjects, copies and columns that give the class away: found where they are, and only there."""

import json
import re
import shlex
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from made_up import normal_classes
from samples import DATASETS, assert_says, load, refusal
from sound_sets import KINDS, alarms

import reportgen
from reportgen.data.audit import copies, sample
from reportgen.errors import InputError

IRIS = pd.read_csv(DATASETS / "iris.csv").rename(columns={"Species": "kind"})


def read(frame, **options):
    return load(frame, target="kind", **options)


def noise(rows, columns=3, seed=0):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(10, 1, (rows, columns)).round(2)).add_prefix("x")
    return frame.assign(kind=rng.permutation(np.resize(["a", "b"], rows)))


def ratings(rows, seed=0):
    return noise(rows, 4, seed).round()


def visits(people=30, times=5, seed=0, within=False):
    """Each person has a level of their own, and `when` counts their rows."""
    rng = np.random.default_rng(seed)
    who, when = np.divmod(np.arange(people * times), times)
    frame = noise(len(who), seed=seed)
    frame[["x0", "x1"]] += rng.normal(0, 1.5, (people, 2))[who]
    kind = frame.kind if within else np.where(who < people / 2, "a", "b")
    return frame.assign(who=who + 1, when=when, kind=kind)


def test_guards_fire_on_at_most_one_sound_set_in_a_hundred():
    fired = sum((alarms(kind, range(30)) for kind in KINDS), Counter())
    assert fired.pop("sets") == 300
    assert max(fired.values(), default=0) <= 3


@pytest.mark.parametrize("within", [False, True])
@pytest.mark.parametrize(
    "change",
    [
        lambda it: it,
        lambda it: it.sample(frac=1, random_state=0),
        lambda it: it.sort_values("when"),
        lambda it: it.drop(columns="when").assign(who="P" + it.who.astype(str)),
        lambda it: it.sample(frac=0.8, random_state=0).sort_index().drop(columns="when"),
        lambda it: it.assign(who=it.who + 10**17),
    ],
    ids=["plain", "shuffled", "by time", "text", "uneven", "18 digits"],
)
def test_a_subject_is_found_without_a_telling_name(change, within):
    frame = change(visits(within=within))
    loaded = read(frame)
    assert (loaded.data.subject, loaded.data.subject_detected) == ("who", True)
    assert "who" not in loaded.data.schema.predictors
    assert pd.factorize(loaded.subject)[0].tolist() == pd.factorize(frame.who)[0].tolist()


@pytest.mark.parametrize(
    ("options", "subject", "detected"),
    [
        ({"predictors": "x0,x1"}, "who", True),
        ({"exclude": "who"}, "who", True),
        ({"subject": "when"}, "when", False),
        ({"subject": ""}, None, False),
        ({"include": "who"}, None, False),
    ],
)
def test_the_settings_overrule_only_what_they_name(options, subject, detected):
    loaded = read(visits(), **options)
    assert (loaded.data.subject, loaded.data.subject_detected) == (subject, detected)
    assert (loaded.subject is None) == (subject is None)


def test_a_name_alone_a_counter_and_a_category_are_no_subjects():
    assert read(noise(150).assign(id=np.resize(range(50), 150))).data.subject is None
    counted = visits(12, 12, within=True).drop(columns="who")
    assert read(counted.assign(x0=counted.x0 + counted.when)).data.subject is None
    jobs = visits(12, 50, within=True).drop(columns="when").sample(frac=1, random_state=0)
    assert read(jobs.assign(who=[chr(96 + it) for it in jobs.who])).data.subject is None


def test_sites_of_very_unequal_size_are_found():
    rng = np.random.default_rng(0)
    site = np.repeat(range(60), rng.permutation([90, 70, 50, 30, *rng.integers(2, 9, 56)]))
    frame = noise(len(site)).assign(soil=rng.normal(size=60)[site], county=site + 1)
    assert read(frame).data.subject == "county"


def centres(count=3, people=12, seed=0):
    """The patients of each centre are numbered from 1, and their classes are dealt at random."""
    frame = visits(count * people, 4, seed)
    centre, patient = np.divmod(frame.who - 1, people)
    kind = np.random.default_rng(seed).choice(["a", "b"], count * people)[frame.who - 1]
    return frame.drop(columns="who").assign(centre=centre + 1, patient=patient + 1, kind=kind)


@pytest.mark.parametrize(
    ("frame", "within"),
    [
        (centres(), "centre"),
        (centres().sample(frac=1, random_state=0), "centre"),
        (centres().sort_values("when", kind="stable").rename(columns={"centre": "town"}), "town"),
        (centres().assign(centre=lambda it: it.centre.map(" ABC".__getitem__)), "centre"),
        (centres(60, 3).rename(columns={"centre": "household"}), "household"),
        (centres(2).drop(columns="kind").rename(columns={"centre": "kind"}), "kind"),
    ],
    ids=["plain", "shuffled", "by time", "text", "three each", "by class"],
)
def test_numbers_that_start_again_are_different_subjects(frame, within):
    loaded = read(frame)
    assert (loaded.data.subject, loaded.data.subject_within) == ("patient", within)
    true = frame.groupby([within, "patient"], sort=False).ngroup()
    assert pd.factorize(loaded.subject)[0].tolist() == true.tolist()


def test_so_they_are_in_a_sample_of_a_large_file(monkeypatch):
    monkeypatch.setattr(sample, "ROWS", 1_500)
    assert len(set(read(centres(100, 30)).subject)) == 3_000


def test_the_same_patients_in_each_class_or_site_stay_whole():
    for seed in range(10):
        frame = visits(16, 8, seed).rename(columns={"who": "patient"})
        later = frame.pop("when") >= 4
        own = np.random.default_rng(seed).normal(size=32)[2 * frame.patient - 2 + later]
        frame = frame.assign(x0=frame.x0 + own)
        for crossed in frame.assign(kind=later).sort_values("kind"), frame.assign(lab=later):
            data = read(crossed).data
            assert (data.subject, data.subject_within) == ("patient", None)


def test_the_report_counts_and_names_such_subjects(tmp_path):
    test = centres(seed=1).assign(centre=lambda it: it.centre + 2)
    assert scored(tmp_path, centres(), test).audit.test_subject_rows == 48
    reportgen.build(centres(), target="kind", format="md", out=tmp_path / "out")
    page = re.sub("</?code>", "", (tmp_path / "out/markdown/report.md").read_text())
    assert "Rows with the same centre and patient belong together" in page
    assert "The values of patient seem to start again in each centre." in page
    assert "Each of the 36 pairs of centre and patient was left out" in page


def test_a_few_tanks_are_subjects_if_each_holds_one_class():
    tanks = visits(6, 20).drop(columns="when").rename(columns={"who": "tank"})
    assert read(tanks).data.subject == "tank"
    assert read(tanks.assign(kind=noise(120).kind)).data.subject is None


def test_a_blank_cell_is_a_subject_of_its_own():
    frame = visits()
    loaded = read(frame.assign(who=frame.who.mask(frame.index < 3)))
    assert loaded.data.subject == "who" and len(set(loaded.subject)) == 33


def test_a_subject_gives_way_to_settings_that_it_would_defeat():
    results = reportgen.analyze(visits(8, 10), target="kind", holdout=0.1)
    assert (results.audit.subject, results.audit.subject_unused) == (None, "who")
    assert results.data.rows_held_out == 8


def test_large_files_are_judged_on_samples_that_ignore_the_blocks(monkeypatch):
    monkeypatch.setattr(sample, "ROWS", 600)
    monkeypatch.setattr(copies, "_AT_ONCE", 1_000)
    once = visits(3_000, 2).sort_values("when").rename(columns={"who": "patient"})
    frame = pd.concat([once, once[:1_000]])
    for size in 250, 10_000:
        monkeypatch.setattr("reportgen.data.readers.typed.rows_per_block", lambda _, n=size: n)
        loaded = read(frame)
        assert (loaded.data.subject, loaded.data.copies) == ("patient", 1_000)
        assert loaded.row.tolist() == list(range(6_000))


def test_copies_count_once_and_rows_keep_their_numbers():
    frame = noise(30).loc[np.random.default_rng(0).integers(30, size=100)]
    loaded = read(frame)
    assert loaded.row.tolist() == np.flatnonzero(~frame.duplicated()).tolist()
    assert (loaded.data.rows_read, loaded.data.copies) == (100, frame.duplicated().sum())
    assert loaded.data.counts == tuple(frame.drop_duplicates().kind.value_counts().sort_index())
    assert len(read(frame, copies="keep").row) == 100


@pytest.mark.parametrize("once", [IRIS, ratings(400)], ids=["iris", "ratings"])
def test_a_file_delivered_twice_is_the_file_with_its_own_repeats(once):
    assert once.duplicated().any() and read(once).data.copies == 0
    assert read(pd.concat([once, once])).row.tolist() == list(range(len(once)))
    assert read(once, copies="once").data.copies == once.duplicated().sum()


def test_a_column_that_is_no_predictor_still_tells_rows_apart():
    twice = pd.concat([noise(40)] * 2)
    assert read(twice.assign(note=np.repeat(["ab", "ba"], 40))).data.copies == 0


def test_identifiers_are_judged_without_the_copies():
    once = noise(40).assign(n=np.random.default_rng(0).permutation(40))
    assert read(pd.concat([once, once])).dropped == [("n", "identifier")]


def scored(tmp_path, training, test, **options):
    test.to_csv(tmp_path / "test.csv", index=False)
    return reportgen.analyze(training, target="kind", test=tmp_path / "test.csv", **options)


def test_test_rows_that_are_training_rows_are_not_scored(tmp_path):
    training, fresh = noise(60, 5), noise(40, 5, seed=1)
    mixed = scored(tmp_path, training, pd.concat([training[:2], fresh]))
    assert (mixed.audit.test_copies, mixed.test.rows, mixed.test.rows_incomplete) == (2, 40, 0)
    assert mixed.test.confusion == scored(tmp_path, training, fresh).test.confusion


@pytest.mark.parametrize("training", [noise(60), ratings(400)], ids=["fine", "coarse"])
def test_a_test_file_of_training_rows_is_refused(tmp_path, training):
    with pytest.raises(InputError, match="same as training rows"):
        scored(tmp_path, training, training[::-2])


def test_coarse_test_rows_match_by_chance_and_are_scored(tmp_path):
    training, test = ratings(400), ratings(200, seed=1)
    assert len(test.merge(training.drop_duplicates())) > 50
    assert scored(tmp_path, training, test).test.rows == 200


@pytest.mark.parametrize("subject", [None, "who"])
def test_test_rows_of_training_subjects_are_counted(tmp_path, subject):
    test = visits(seed=1)
    test = test.assign(who=(test.who + 26).mask(test.index == 149))
    assert scored(tmp_path, visits(), test, subject=subject).audit.test_subject_rows == 20


def leak(make, rows=200):
    frame, rng = noise(rows), np.random.default_rng(1)
    return frame.assign(**make((frame.kind == "b").to_numpy(), rng.normal(size=rows)))


@pytest.mark.parametrize(
    ("make", "kind"),
    [
        (lambda b, z: {"z": z, "kind": z > 0}, "cut"),
        (lambda b, z: {"z": z.round(2), "kind": z > 1}, "cut"),
        (lambda b, z: {"z": (z * 9).round(), "kind": np.digitize((z * 9).round(), [-4, 5])}, "cut"),
        (lambda b, z: {"z": 1 / (1 + np.exp(5 - 10 * b + 2 * z))}, "output"),
        (lambda b, z: {"z": b + z / 50}, "near_copy"),
        (lambda b, z: {"z": 1 * (b ^ (z > 2.2))}, "near_copy"),
    ],
)
def test_a_column_that_gives_the_class_away_is_left_out_unless_asked_for(make, kind):
    frame = leak(make)
    loaded = read(frame)
    assert (loaded.dropped, loaded.data.giveaways) == ([("z", "defines_class")], {"z": kind})
    for options in {"include": "z"}, {"include": "all"}, {"predictors": "z,x0"}:
        assert "z" in read(frame, **options).data.schema.predictors
    assert read(frame[["z", "kind"]]).data.schema.predictors == ("z",)


def test_a_natural_gap_stays():
    assert read(IRIS[:100]).dropped == []
    assert read(leak(lambda b, z: {"z": 7 * b + z})).dropped == []


def test_long_client_numbers_are_identifiers_and_amounts_are_not():
    rng = np.random.default_rng(0)
    frame = noise(60).assign(
        CLIENTNUM=rng.integers(10**6, 10**7, 60),
        n=rng.integers(7 * 10**8, 9 * 10**8, 60),
        revenue=rng.lognormal(19, 1, 60).round(),
    )
    assert read(frame).dropped == [("CLIENTNUM", "identifier"), ("n", "identifier")]


@pytest.mark.parametrize("name", ["Customer No", "Student number"])
def test_so_are_named_ones_of_which_one_repeats(name):
    numbers = np.random.default_rng(0).integers(2 * 10**6, 3 * 10**6, 59)
    assert read(noise(60).assign(**{name: [*numbers, numbers[0]]})).dropped == [
        (name, "identifier")
    ]


def test_a_large_measurement_that_repeats_stays_though_it_is_called_a_number():
    values = np.random.default_rng(0).integers(120, 150, 60) * 100
    assert read(noise(60).assign(**{"Reynolds number": values})).dropped == []


def test_the_weight_of_an_spss_file_is_no_predictor(tmp_path):
    pyreadstat, path = pytest.importorskip("pyreadstat"), tmp_path / "survey.sav"
    frame = noise(40).assign(note="twenty letters or so")[["note", "x0", "x1", "x2", "kind"]]
    pyreadstat.write_sav(frame, path)
    content = bytearray(path.read_bytes())
    content[76] = 5  # The note takes three places.
    path.write_bytes(content)
    assert read(path).dropped == [("note", "text"), ("x1", "weight")]
    assert "x1" in read(path, include="x1").data.schema.predictors


def test_include_adds_text_columns():
    frame = noise(40).assign(sex=np.resize(["f", "m"], 40), name=[f"n{it}" for it in range(40)])
    for include in "sex", "all":
        assert read(frame, include=include).data.schema.predictors == ("x0", "x1", "x2", "sex=m")
    assert_says(refusal(frame, target="kind", include="sex", exclude="sex"), "Choose one")


def test_dropped_rows_take_their_class_and_their_gaps_with_them():
    frame = noise(40)
    frame.loc[4, "kind"], frame.loc[9, "x0"] = "stray", np.nan
    loaded = read(frame, drop_rows="10,5")
    assert loaded.row.tolist() == [row for row in range(40) if row not in (4, 9)]
    assert (loaded.data.schema.classes, loaded.data.missing) == (("a", "b"), {})
    assert (loaded.data.rows_read, sum(loaded.data.counts)) == (40, 38)
    assert_says(refusal(frame, target="kind", drop_rows=41), "row 41", "has 40")


def test_a_mark_for_one_column_is_remembered_by_the_model(tmp_path):
    frame = noise(40)
    frame.loc[:2, "x0"] = frame.loc[3:9, "x1"] = 0
    results = reportgen.analyze(frame, target="kind", missing="X0=0")
    assert (results.data.rows_used, results.data.missing) == (37, {"x0": 3})
    (tmp_path / "model.json").write_text(results.model.to_json())
    assert json.loads(results.model.to_json())["format"] == 2
    predicted = reportgen.load_model(tmp_path).predict(frame).predicted
    assert (predicted == "missing: x0").tolist() == [row < 3 for row in range(40)]
    assert_says(refusal(frame, target="kind", missing="x9=0"), "no column 'x9'")


def test_a_mark_for_one_column_settles_nothing_about_the_others():
    frame = noise(40)
    frame.loc[0, "x1"] = -999
    assert_says(refusal(frame, target="kind", missing="x0=0"), "'x1'", "-999")
    assert len(read(frame, missing="x1=-999,<=0.1").row) == 39


def test_one_exclude_ends_a_refusal_for_missing_values():
    frame = noise(100, 6).rename(columns={"x2": "dry, mass"})
    for column, rows in ("x0", range(70)), ("dry, mass", range(40, 100)), ("x4", range(10, 65)):
        frame.loc[rows, column] = np.nan
    frame.loc[0, "x5"] = np.nan
    message = refusal(frame, target="kind")
    (names,) = shlex.split(re.search(r"keep 99 rows with --exclude (.*)\.$", message)[1])
    assert read(frame, exclude=names).data.schema.predictors == ("x1", "x3", "x5")


def test_page_one_says_what_was_done_and_how_to_undo_it(cli, tmp_path):
    frame = visits(40, within=True)
    frame = frame.assign(kind=np.where(frame.x2 > 10, "up", "down"))
    frame.loc[:2, "kind"], frame.loc[2, "x0"] = "", np.nan
    pd.concat([frame, frame[100:]]).to_csv(tmp_path / "data.csv", index=False)
    cli("build", tmp_path / "data.csv", "--target=kind", "--format=md", "--out", tmp_path / "out")
    text = (tmp_path / "out/markdown/report.md").read_text(encoding="utf-8")
    first = "\n".join(re.findall(r"(?m)^- .*", text)[:3])
    assert_says(first, "who", '--subject ""', "100 rows repeat", "--copies keep", "--include x2")
    assert "3 rows have no class" in text


def test_a_counter_of_visits_stays_a_predictor():
    frame = normal_classes([100, 100], 2, shift=2)
    frame = frame.assign(animal=np.arange(200) // 20, week=np.arange(200) % 20 + 1)
    assert "week" in reportgen.analyze(frame, target="group").data.predictors
