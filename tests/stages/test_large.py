"""Past the sizes that memory allows, with the limits lowered: the same numbers, or a reason."""

import json

import numpy as np
import openpyxl
import pandas as pd
import pytest

import reportgen
from reportgen.data import limits
from reportgen.errors import InputError
from reportgen.fitting import assessment, validation
from reportgen.render.formats import xlsx
from reportgen.stats import moments
from reportgen.verify import releases
from reportgen.verify.differences import in_values

CLASSES, PREDICTORS, ROWS = 4, 6, 120


def table(extra=None):
    rng, y = np.random.default_rng(3), np.arange(ROWS) % CLASSES
    x = rng.normal(size=(ROWS, PREDICTORS)) + rng.normal(size=(ROWS, 1))
    x[:, :2] += 2 * rng.normal(size=(CLASSES, 2))[y]
    frame = pd.DataFrame(x).add_prefix("x").assign(kind=np.array(list("abcd"))[y])
    if extra == "incomplete":
        frame.iloc[::7, 1] = frame.iloc[::9, 3] = np.nan
    columns = {"subject": [f"s{at % 40}" for at in range(ROWS)], "weights": rng.uniform(1, 3, ROWS)}
    return frame.assign(**{extra: columns[extra]}) if extra in columns else frame


def without_room(monkeypatch, predictors=PREDICTORS - 1):
    monkeypatch.setattr(moments, "CLASS_CELLS", CLASSES * predictors**2)
    monkeypatch.setattr(validation, "MOST_CELLS", CLASSES * predictors**2)


@pytest.mark.parametrize("weighted", [False, True])
def test_pooled_moments_merge_to_the_sums_of_the_definition(weighted):
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(40, 3)) + 50, np.sort(rng.integers(3, size=40))
    w = rng.uniform(1, 9, 40) if weighted else np.ones(40)
    cuts = slice(0, 0), slice(0, 17), slice(17, 40)
    a, b, c = (moments.moments_of(x[s], y[s], 3, w[s] if weighted else None, True) for s in cuts)
    found = moments.merge(moments.merge(a, b), c)
    d = x - np.array([np.average(x[y == k], 0, w[y == k]) for k in range(3)])[y]
    assert found.sscp.shape == (3, 3)
    np.testing.assert_allclose(moments.within(found), d.T * w @ d / w.mean())
    squares = [w[y == k] @ d[y == k] ** 2 / w[y == k].mean() for k in range(3)]
    np.testing.assert_allclose(found.squares, squares)


@pytest.mark.parametrize(
    "settings",
    [
        {},
        {"shrinkage": "auto"},
        {"subject": "subject", "shrinkage": 0.2},
        {"weights": "weights"},
        {"incomplete": "use"},
    ],
    ids=lambda it: next(iter(it), "plain"),
)
def test_lda_needs_no_matrix_per_class(monkeypatch, settings):
    frame = table(next(iter(settings), None))
    whole = reportgen.analyze(frame, target="kind", repeats=2, **settings)
    without_room(monkeypatch)
    pooled = reportgen.analyze(frame, target="kind", repeats=2, **settings)
    assert pooled.unavailable["box_m"].cause == pooled.unavailable["qda"].cause == "large"
    assert pooled.classification.validated.accuracy == whole.classification.validated.accuracy
    for block in "lda", "descriptives", "sscp":
        assert not list(in_values(whole[block], pooled[block]))
    if not settings:
        monkeypatch.setattr(releases, "CLASS_CELLS", moments.CLASS_CELLS)
        names = "box_m", "qda", "comparison", "verdicts"
        earlier = releases.comparable(json.loads(whole.to_json()))
        assert not list(in_values({it: earlier[it] for it in names if it in earlier}, pooled.facts))
    np.testing.assert_allclose(pooled.anova.f, whole.anova.f)
    assert pooled.manova.wilks.f == pytest.approx(whole.manova.wilks.f, rel=0.02)
    if "incomplete" not in settings:
        np.testing.assert_allclose(pooled.canonical.score_sds, whole.canonical.score_sds)


def test_qda_is_refused_without_room_but_runs_on_what_stepwise_keeps(monkeypatch):
    settings = {"target": "kind", "method": "qda", "repeats": 1}
    whole = reportgen.analyze(table(), stepwise=True, **settings)
    without_room(monkeypatch)
    with pytest.raises(InputError, match=r"each of 4 classes.*--stepwise"):
        reportgen.analyze(table(), **settings)
    selected = reportgen.analyze(table(), stepwise=True, **settings)
    for block in "qda", "box_m", "comparison":
        assert not list(in_values(whole[block], selected[block]))


def test_qda_is_not_refitted_where_the_folds_would_hold_too_much(monkeypatch):
    monkeypatch.setattr(validation, "MOST_CELLS", CLASSES * 5**2)
    with pytest.raises(InputError, match="more than 5 predictors"):
        reportgen.analyze(table(), target="kind", method="qda", shrinkage=0.1)


def test_a_dealing_that_was_not_kept_is_made_again(monkeypatch):
    settings = {"target": "kind", "shrinkage": 0.3, "repeats": 7}
    kept = reportgen.analyze(table(), **settings)
    monkeypatch.setattr(assessment, "KEPT_CELLS", 0)
    again = reportgen.analyze(table(), **settings)
    assert (again.classification, again.cases) == (kept.classification, kept.cases)


def test_large_matrices_are_in_the_tables_but_not_in_the_json(monkeypatch):
    whole = reportgen.analyze(table(), target="kind")
    monkeypatch.setattr(limits, "STORED_PREDICTORS", PREDICTORS - 1)
    monkeypatch.setattr(limits, "STORED_COMPONENTS", 2)
    lean = reportgen.analyze(table(), target="kind")
    stored = json.loads(lean.to_json())
    assert stored["sscp"]["within"] is stored["matrices"]["class_covariance"] is None
    assert np.shape(stored["pca"]["loadings"]) == (PREDICTORS, 2)
    np.testing.assert_allclose(lean.tables["within"].to_frame(), whole.sscp.within)
    np.testing.assert_allclose(lean.tables["loadings"].to_frame(), whole.pca.loadings)
    first_release = json.loads(whole.to_json())
    del first_release["matrices"]["canonical_correlation"]  # It had no such name.
    assert not list(in_values(releases.comparable(first_release), stored))


def test_a_large_workbook_is_streamed_with_the_same_cells(monkeypatch, tmp_path):
    def cells(folder):
        reportgen.build(table(), target="kind", format="xlsx", out=folder)
        book = openpyxl.load_workbook(folder / "tables.xlsx")
        return {sheet.title: list(sheet.values) for sheet in book}

    held = cells(tmp_path / "held")
    monkeypatch.setattr(xlsx, "_HELD_CELLS", 0)
    assert cells(tmp_path / "streamed") == held


def test_too_many_class_means_are_refused(monkeypatch):
    monkeypatch.setattr(limits, "MEAN_CELLS", 20)
    with pytest.raises(InputError, match="With 4 classes the limit is 5 predictors"):
        reportgen.analyze(table(), target="kind")
