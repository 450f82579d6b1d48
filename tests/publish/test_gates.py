"""`--require`: what a gate may say, and what it measures."""

import pytest
from feeds import contents, project, rows

import reportgen
from reportgen.publish.metrics import METRICS, measure


@pytest.fixture
def gated(cli, datasets, here):
    words = "build", datasets / "iris.csv", "--target", "Species", "--format", "json"
    return lambda gate, expect: cli(*words, "--require", gate, expect=expect).stderr


def test_metrics_equal_those_of_mass_on_iris(datasets):
    """MASS::lda confuses 2 versicolor and 1 virginica, with and without CV = TRUE."""
    results = reportgen.analyze(datasets / "iris.csv", target="Species")
    assert {name: measure(name, results) for name in METRICS} == {
        "rows": 150,
        "rows_read": 150,
        "classes": 3,
        "predictors": 4,
        "smallest_class": 50,
        "accuracy": 0.98,
        "loo_accuracy": 0.98,
        "balanced_accuracy": pytest.approx(0.98),
        "lowest_recall": 0.96,
        "test_accuracy": None,
        "wilks_lambda": pytest.approx(0.0234386306509),
        "wilks_p": pytest.approx(1.36500583259e-112, rel=1e-4, abs=0),
        "separated": True,
        "beats_chance": True,
        "normal": results.verdicts.normal,
        "equal_covariances": False,
        "pages": None,
        "words": None,
        "drift": None,
        "new_rows": None,
        "largest_shift": None,
        "previous_model_accuracy": None,
        "days_unchanged": None,
    }


def test_metrics_follow_the_chosen_rule(datasets):
    """MASS::qda with CV = TRUE gets 146 of 150."""
    results = reportgen.analyze(datasets / "iris.csv", target="Species", method="qda")
    assert measure("loo_accuracy", results) == 146 / 150


@pytest.mark.parametrize(
    "gate", ["loo_accuracy>=98%", "wilks_p < 1e-3", "separated == True", "drift == false"]
)
def test_a_gate_that_is_met_lets_the_build_through(gated, gate):
    gated(gate, 0)


@pytest.mark.parametrize(
    ("gate", "said"),
    [
        ("loo_accuracy > 0.98", "loo_accuracy is 0.98"),
        ("equal_covariances == true", "equal_covariances is false"),
        ("test_accuracy >= 0.5", "has no test_accuracy"),
    ],
)
def test_a_gate_that_is_missed_says_by_what(gated, here, gate, said):
    assert said in gated(gate, 3)
    assert not contents(here)


@pytest.mark.parametrize(
    ("gate", "said"),
    [
        ("loo_acuracy >= 0.9", "Did you mean 'loo_accuracy'"),
        ("loo_accuracy >= 90", "0.9 or 90%"),
        ("loo_accuracy", "in quotes"),
        ("rows > 1 or open('made', 'w')", "in quotes"),
        ("rows > true", "needs a number"),
        ("drift < 1", "true or false"),
    ],
)
def test_a_malformed_gate_is_refused(gated, here, gate, said):
    assert said in gated(gate, 2)
    assert not contents(here)


def test_a_verdict_that_rests_on_a_suspect_value_meets_no_gate():
    frame = rows(120, 0, "ab")[["mass", "grade"]]
    frame.loc[4, "mass"] = 9000
    assert not reportgen.analyze(frame, require="wilks_p > 0.05").verdicts.separated
    with pytest.raises(reportgen.CheckFailed, match="suspect values"):
        reportgen.analyze(frame, require="separated == false")


def test_gates_in_the_front_matter_keep_the_last_report(cli, here):
    document = project(here)
    cli("build", document, "--out", "out", expect=0)
    before = contents(here / "out")
    gates = "require:\n  - rows >= 1000\n  - classes == 2\ntarget:"
    document.write_text(document.read_text().replace("target:", gates))
    said = cli("build", document, "--out", "out", expect=3).stderr
    assert "rows is 90" in said and "classes is 3" in said
    assert contents(here / "out") == before
    with pytest.raises(reportgen.CheckFailed):
        reportgen.analyze(document)
