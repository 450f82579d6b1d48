"""The `changes` block, and the section that words it."""

import numpy as np
import pandas as pd
import pytest
from feeds import project, read, rows, save, text
from scipy import stats

import reportgen


@pytest.fixture
def changed(cli, here):
    """Refresh once with each table, and give the changes with the text of the page."""
    project(here)

    def play(before, now, *flags):
        for frames in before, now:
            save(here / "data.csv", *frames)
            cli("refresh", "report.md", "--out", "out", "--accept", "--force", *flags, expect=0)
        return read(here / "out/results.json")["changes"], text(here / "out/report.html")

    return play


def test_when_nothing_matters_one_sentence_says_so(changed):
    changes, page = changed([rows(600, 0)], [rows(600, 0), rows(60, 1)])
    assert not changes["drift"]
    section = page[page.rindex("What changed") : page.index("There are")]
    assert "grown from 600 to 660" in section and section.count(".") == 1


def test_a_shift_in_one_class_equals_students_t_on_the_new_rows(changed):
    old, new = rows(300, 0), rows(90, 1)
    new.loc[new.grade == "b", "depth"] -= 1.5
    changes, page = changed([old], [pd.concat([old, new]).sample(frac=1, random_state=0)])
    (shift,) = changes["shifts"]["moved"]
    assert (changes["drift"], shift["predictor"], shift["within"]) == (True, "depth", "b")
    samples = [frame.depth[frame.grade == "b"] for frame in (new, old)]
    assert shift["p"] == pytest.approx(9 * stats.ttest_ind(*samples).pvalue)
    cells = pd.concat([old, new], keys=[0, 1]).rename_axis(["run", None]).groupby(["run", "grade"])
    sd = np.sqrt((cells.depth.var() * (cells.size() - 1)).sum() / (390 - 6))
    assert shift["effect"] == pytest.approx((samples[0].mean() - samples[1].mean()) / sd)
    assert f"depth is {-shift['effect']:.2f} standard deviations lower" in page


def test_the_previous_model_is_scored_on_the_rows_it_has_not_seen(changed):
    old, new = rows(300, 0), rows(90, 1, mass=2.5)
    changes, page = changed([old], [old.iloc[50:], new, rows(9, 2, "d")])
    predicted = reportgen.analyze(old, target="grade").model.predict(new).predicted
    model = changes["previous_model"]
    assert (model["rows"], model["unknown_rows"], changes["rows"]["gone"]) == (90, 9, 50)
    assert model["accuracy"] == np.mean(predicted.to_numpy() == new.grade.to_numpy())
    assert "has become less accurate" in page and "One class has appeared: d" in page
    assert "(95% interval" in page
    assert "50 earlier rows were removed or edited, and 99 rows are new" in page


def test_another_mix_of_classes_is_not_drift(changed):
    changes, page = changed([rows(600, 0)], [rows(600, 1, "aaaabc")])
    assert not changes["drift"]
    table = [[200, 200, 200], [400, 100, 100]]
    assert changes["classes"]["shares"]["p"] == pytest.approx(stats.chi2_contingency(table).pvalue)
    assert "The mix of classes is different" in page and "Every row was replaced" in page


def test_a_significant_shift_that_is_small_is_not_drift(changed):
    changes, _ = changed([rows(9000, 0)], [rows(9000, 1, mass=0.12)])
    assert changes["shifts"]["p"][0] < 1e-6 and not changes["drift"]


def test_the_turn_is_the_angle_between_the_scores_whatever_their_sign(changed):
    old, new = rows(400, 0, "ab"), rows(400, 1, "ab")
    new.loc[new.grade == "b", ["mass", "width"]] -= [3, 5]
    changes, page = changed([old], [new])
    scores = pd.DataFrame(
        {
            n: reportgen.analyze(f, target="grade").model.predict(new).LD1
            for n, f in enumerate([old, new])
        }
    )
    centred = scores - scores.groupby(new.grade.to_numpy()).transform("mean")
    angle = np.degrees(np.arccos(abs(centred.corr().iloc[0, 1])))
    (turn,) = changes["turns"]
    assert (turn["degrees"], turn["matters"]) == (pytest.approx(angle), True)
    assert f"LD1 by {angle:.0f}°" in page
    assert ["top_predictor", "mass", "width", True] in [
        [*it.values()] for it in changes["verdicts"]
    ]
    assert "Which predictor leads LD1? Before, mass; now, width." in page


def test_a_new_column_does_not_make_old_rows_new(changed):
    changes, page = changed([rows(90, 0).drop(columns="mass")], [rows(90, 0)])
    assert changes["rows"]["new"] == 0 and changes["previous_model"] is None
    assert "One predictor has appeared: mass" in page


def test_without_a_lost_column_all_rows_are_compared(changed):
    changes, page = changed([rows(300, 0)], [rows(300, 1, depth=1).drop(columns="mass")])
    assert changes["drift"] and changes["rows"]["new"] is None and changes["turns"] == []
    assert "because a predictor has gone" in page


def test_rows_with_repeated_values_are_counted_when_appended(changed):
    old, new = rows(600, 0).round(), rows(90, 1).round()
    changes, _ = changed([old], [old, new])
    assert (changes["rows"]["new"], changes["drift"]) == (90, False)
    changes, _ = changed([old], [rows(600, 2).round()])
    assert (changes["rows"]["new"], changes["drift"]) == (None, False)


def test_past_the_cap_a_sample_of_fingerprints_stands_in(changed, monkeypatch):
    monkeypatch.setattr("reportgen.stats.fingerprints.MOST_KEPT", 1000)
    changes, page = changed([rows(4000, 0)], [rows(4000, 0), rows(2000, 1, width=0.6)])
    assert changes["rows"]["new"] == pytest.approx(2000, rel=0.15) and changes["rows"]["gone"] == 0
    assert changes["shifts"]["effect"][1] == pytest.approx(0.6, abs=0.15)
    assert "were examined" in page


def test_entirely_different_classes_and_odd_labels(changed):
    odd = {"a": "<b>|x", "b": "{{ 1 }}", "c": "*y*"}
    changes, page = changed([rows(90, 0)], [rows(90, 1).replace(odd)])
    assert not changes["drift"] and changes["shifts"]["largest"] is None
    assert "Three classes have appeared: *y*, <b>|x and {{ 1 }}." in page


@pytest.mark.parametrize("flags", [("--stepwise",), ("--method", "qda", "--holdout", "0.2")])
def test_other_rules_are_compared_too(changed, flags):
    changes, _ = changed([rows(150, 0)], [rows(150, 0), rows(90, 1, depth=1.5)], *flags)
    assert changes["drift"] and changes["previous_model"]["rows"] == 90
