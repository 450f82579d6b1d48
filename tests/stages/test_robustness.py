"""What the reader is told of gross outliers, placeholder zeros and uneven gaps."""

import re
import shlex

import numpy as np
import pytest
from made_up import normal_classes
from situations import typo, uneven_gaps, with_zeros

import reportgen
from reportgen.render.formats.terminal import findings


def analyze(frame, **options):
    return reportgen.analyze(frame, target="group", **options)


def advised(text, flag):
    """What the findings say to type after a flag."""
    return shlex.split(re.search(rf"{flag} (\S+?)\.?(\s|$)", text)[1])[0]


def test_a_typo_that_hides_the_leading_predictor_is_named_with_both_results():
    frame = typo([60, 60], shift=3, other=1)
    results = analyze(frame)
    text = findings(results)
    assert results.audit.influential == [4]
    assert {"top_predictor", "accuracy"} <= set(results.audit.overturned)
    assert "Row 4 has x0 1,000" in text
    assert "leans most on" not in text
    assert results.data.rows_used == 120
    by_hand = analyze(frame.drop(index=3))
    assert f"{by_hand.classification.validated.accuracy:.1%} without" in text
    assert f"without it {by_hand.verdicts.top_predictor} has" in text
    assert analyze(frame, drop_rows=advised(text, "--drop-rows")).audit.outliers is None


def test_a_difference_that_a_typo_hides_is_not_denied():
    results = analyze(typo([30, 30], shift=2))
    assert results.verdicts.separated is False
    assert results.outcome.story == "unsettled"
    assert "does not show that" not in findings(results)


def test_a_harmless_outlier_stays_off_page_one():
    results = analyze(typo([60, 60], shift=4, column="x2", value=15.0))
    assert results.audit.outliers.rows == 1
    assert results.audit.influential == []
    assert "outlier" not in findings(results)


def test_zeros_get_the_result_that_the_advice_gives():
    frame = with_zeros()
    results = analyze(frame)
    text = findings(results)
    assert results.audit.placeholders == ["x0"]
    assert "does not show that" not in text
    followed = analyze(frame, missing=advised(text, "--missing"))
    assert followed.data.rows_used == (frame.x0 != 0).sum()
    assert f"{followed.classification.validated.accuracy:.1%} without" in text


def test_uneven_gaps_are_reported_with_the_priors_that_undo_them():
    frame = uneven_gaps()
    text = findings(analyze(frame))
    assert "share fell from 60% to 33%" in text
    restored = analyze(frame, priors=advised(text, "--priors"))
    assert restored.lda.priors == pytest.approx([0.6, 0.4])


def test_gaps_that_ignore_the_class_are_no_finding():
    frame = normal_classes([600, 400], 2, shift=2)
    frame.loc[np.random.default_rng(0).random(1000) < 0.4, "x1"] = np.nan
    assert analyze(frame).audit.missing_related is False
