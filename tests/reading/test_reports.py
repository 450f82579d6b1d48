"""Whole reports, as their reader sees them: against R, and against their last approved text.

These share one file so that one worker builds each report, once. After a deliberate change:

    REPORTGEN_UPDATE_SNAPSHOTS=1 python -m pytest tests/reading tests/stages -k snapshot
"""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from drawings import Drawing
from reports import CHECKED, DATA, REPORTS, WHOLE, from_r
from sentences import SENTENCES, flattened
from shown import shows
from snapshots import assert_unchanged

SNAPSHOTS = Path(__file__).with_name("snapshots")
WORDED_TABLES = {"assumptions", "dropped", "reproducibility", "summary"}
# R's random numbers are not ours. Other tests check these by brute force.
RANDOM = {"standardized_coefficients": {f"LD1, resampled / {it}" for it in ("From", "To", "Leads")}}
RANDOM_TABLES = {"alternatives"}
BY_PERMUTATION = {"F", "χ²", "p"}
MASKS = {
    r"(?m)^\| Versions \|.*": "| Versions | … |",
    r"\b[0-9a-f]{64}\b": "…",  # Line endings, and so checksums, depend on the system.
}


@pytest.mark.parametrize("name", [*REPORTS, "changes"])
def test_the_text_equals_its_snapshot(built, name):
    text = (built(name).folder / "markdown/report.md").read_text(encoding="utf-8")
    for pattern, mask in MASKS.items():
        text = re.sub(pattern, mask, text)
    assert_unchanged(text, SNAPSHOTS / f"{name}.md")


@pytest.mark.parametrize("name", ["trees", "patients"])
def test_the_words_in_figures_equal_their_snapshot(built, name):
    """Numbers are left out, since Matplotlib chooses the ticks."""
    lines = [
        f"{figure}: {' | '.join(Drawing(svg).matching('.*[A-Za-z].*'))}\n"
        for figure, svg in built(name).page.pictures.items()
    ]
    assert_unchanged("".join(lines), SNAPSHOTS / f"{name}_figures.txt")


SYMMETRIC = re.compile("between|within|total|(?!canonical).*_(covariance|correlation)")


def report(faults):
    if faults:
        pytest.fail("\n".join(faults), pytrace=False)


def all_show(texts, values):
    return len(texts) == len(values) and all(map(shows, texts, values))


def filled_down(cells, values):
    """A label that repeats the one above it is left blank."""
    if not any(isinstance(value, str) and value for value in values):
        return cells
    return [next(filter(None, reversed(cells[: at + 1])), "") for at in range(len(cells))]


def lower_half(columns):
    """Of symmetric matrices, one below the other, with blanks above their diagonals."""
    headings = [heading for heading in columns if heading not in ("Class", "Predictor")]
    return columns | {
        heading: ["" if i % len(headings) < j else it for i, it in enumerate(columns[heading])]
        for j, heading in enumerate(headings)
    }


@pytest.mark.parametrize("name", CHECKED)
def test_every_column_holds_what_its_heading_says(built, name):
    shown, expected = built(name).page.tables, from_r(name)["tables"]
    if name in WHOLE:
        assert shown.keys() - WORDED_TABLES - RANDOM_TABLES == expected.keys()
    wrong = []
    for table, columns in expected.items():
        random = RANDOM.get(table, set()) | (BY_PERMUTATION if name == "subjects" else set())
        assert shown[table].keys() - random == columns.keys() - random, table
        wrong += [
            f"{table}, {heading}: shows {shown[table][heading]}, and R has {values}"
            for heading, values in (
                lower_half(columns) if SYMMETRIC.fullmatch(table) else columns
            ).items()
            if not all_show(filled_down(shown[table][heading], values), values)
        ]
    report(wrong)


def assert_said(name, texts):
    facts = flattened(from_r(name)["facts"])
    wrong = [
        f"[{sentence.where}] should say: {sentence.filled(facts)}\n  It says: {text}"
        for sentence in SENTENCES
        if (text := texts(sentence.where)) is not None
        and sentence.applies(facts)
        and not sentence.said(text, facts)
    ]
    report(wrong)


@pytest.mark.parametrize("name", CHECKED)
def test_sentences_and_captions_quote_the_right_values(built, name):
    assert_said(name, built(name).page.text)


@pytest.mark.parametrize("name", [*WHOLE, "stepwise"])
def test_the_terminal_gives_the_same_findings(built, name):
    assert_said(name, {"findings": built(name).printed}.get)


def test_every_pattern_is_put_to_use():
    reports = [flattened(from_r(name)["facts"]) for name in CHECKED]
    assert [each for each in SENTENCES if not any(map(each.applies, reports))] == []


@pytest.fixture(params=["trees", "quadratic"])
def drawn(request, built):
    """A report's figures by name, and R's values."""
    pictures = built(request.param).page.pictures
    return (lambda figure: Drawing(pictures[figure])), from_r(request.param)


def side_by_side(table, prefix):
    return np.transpose([cells for heading, cells in table.items() if heading.startswith(prefix)])


def test_figures_print_the_right_numbers(drawn):
    figure, r = drawn
    tables, decimals = r["tables"], r"−?\d\.\d\d"
    confusion = side_by_side(tables["validated_confusion"], "Predicted")
    means = side_by_side(tables["standardized_means"], "Mean")
    assert all_show(figure("confusion").matching(r"\d+"), confusion.ravel())
    assert all_show(figure("standardized_means").matching(decimals), means.ravel())
    for name in "covariances", "sscp":
        assert all_show(figure(name).matching(decimals), r["figures"][name]), name
    effects = sorted(zip(tables["anova"]["η²"], r["facts"]["predictors"], strict=True))[::-1]
    assert all_show(figure("effects").matching(r"0\.\d{3}"), [eta2 for eta2, _ in effects])
    assert figure("effects").matching("[a-z]+") == [name for _, name in effects]
    areas = zip(tables["auc"]["Class"], tables["auc"]["AUC"], strict=True)
    assert figure("roc").matching(".*AUC.*") == [f"{k} (AUC {area:.3f})" for k, area in areas]
    recalls = tables["class_performance"]["Cross-validated / Recall"]
    assert {f"{recall:.0%}" for recall in recalls} <= set(figure("allocation").words)


@pytest.mark.parametrize(
    ("name", "axes"),
    [("scores", "LD1 LD2"), ("pca_scores", "PC1 PC2"), ("fit", "LD1 posterior")],
)
def test_each_row_is_plotted_at_its_place_and_in_its_class(drawn, name, axes):
    figure, r = drawn
    rows = np.transpose([r["figures"][axis] for axis in axes.split()])
    assert_plotted(figure(name), rows, np.array(r["figures"]["class"]), 0.02)


def assert_plotted(drawing, rows, classes, tolerance):
    points = drawing.points()
    for label in set(classes):
        found, expected = points[label], rows[classes == label]
        assert len(found) == len(expected)
        assert (abs(found[:, None] - expected) / tolerance).max(axis=2).min(axis=0).max() < 1


@pytest.fixture(scope="module")
def trees():
    return pd.read_csv(DATA / "trees.csv").dropna()


def predictors_in(panel, trees):
    return [word for word in panel.words if word in trees]


def test_each_pair_of_predictors_is_plotted_under_its_names(drawn, trees):
    panels = list(drawn[0]("pairs").panels())
    assert len(panels) == 3
    for panel in panels:
        rows = trees[predictors_in(panel, trees)].to_numpy()
        assert_plotted(panel, rows, trees.kind.to_numpy(), 0.02 * rows.std(axis=0))


def test_the_boxes_span_the_quartiles_of_their_predictor(drawn, trees):
    panels = list(drawn[0]("boxes").panels())
    assert len(panels) == 4
    for panel in panels:
        (name,) = predictors_in(panel, trees)
        quartiles = trees.groupby("kind")[name].quantile([0.25, 0.75]).unstack().to_numpy()
        assert panel.spans() == pytest.approx(quartiles, abs=0.02 * trees[name].std())


def test_the_boxes_of_posteriors_span_their_quartiles(drawn):
    figure, r = drawn
    own = pd.Series(r["figures"]["posterior"]).groupby(np.array(r["figures"]["class"]))
    for k, (panel, (label, rows)) in enumerate(
        zip(figure("posteriors").panels(), own, strict=True)
    ):
        assert f"Actual: {label}" in panel.words
        assert panel.spans()[k] == pytest.approx(np.quantile(rows, [0.25, 0.75]), abs=0.005)


def test_the_scree_plot_has_the_variances(drawn):
    figure, r = drawn
    assert figure("scree").heights() == pytest.approx(r["tables"]["pca"]["Variance"], abs=0.01)


def test_axes_give_each_direction_its_share(drawn):
    figure, r = drawn
    for name, table in ("scores", "eigenvalues"), ("biplot", "eigenvalues"), ("pca_scores", "pca"):
        directions, shares = next(iter(r["tables"][table].values())), r["tables"][table]["Share"]
        expected = [f"{directions[m]} ({shares[m]:.1%})" for m in (0, 1)]
        assert figure(name).matching(r".*%\)") == expected


def test_the_roc_curves_enclose_their_areas(drawn):
    figure, r = drawn
    areas = [np.trapezoid(y, x) for x, y in figure("roc").curves()]
    assert sorted(areas) == pytest.approx(sorted(r["tables"]["auc"]["AUC"]), abs=0.002)


def test_the_bars_are_the_coefficients(drawn):
    figure, r = drawn
    table, chart = r["tables"]["standardized_coefficients"], figure("coefficients")
    rows = [table["Predictor"].index(name) for name in chart.matching("[a-z]+")]
    kinds = [kind.split()[0] for kind in chart.matching(r"\w+ coefficient")]
    expected = [table[f"{kind} / LD{m}"][j] for m in (1, 2) for kind in kinds for j in rows]
    assert len(expected) == 16 and chart.bars() == pytest.approx(expected, abs=0.005)
