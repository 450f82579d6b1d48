"""What the reader is told of text columns and rows that the analysis left out."""

import numpy as np
import pandas as pd
import pytest
from made_up import normal_classes
from scipy.stats import chi2_contingency
from weak_findings import barely_better, with_gaps, with_tendency

import reportgen
from reportgen.render.formats.terminal import findings


def analyze(frame, **options):
    return reportgen.analyze(frame, target="group", **options)


def test_a_text_that_goes_with_the_class_is_named_where_the_numbers_fail():
    frame = with_tendency(normal_classes([600, 200], 2, seed=1))
    frame["coin"] = np.random.default_rng(3).choice(["heads", "tails"], len(frame))
    results, table = analyze(frame), pd.crosstab(frame.area, frame.group)
    p = max(chi2_contingency(table, correction=False, lambda_=it).pvalue for it in (0, 1))
    assert results.overlooked.texts_p == pytest.approx(2 * p, rel=1e-6, abs=0)
    assert "Build again with --include area." in findings(results)
    included = analyze(frame, include="area")
    assert included.verdicts.separated
    assert not included.overlooked.texts


def test_repeated_rows_of_a_subject_do_not_make_a_text_significant():
    people = normal_classes([10, 10], 2).assign(area=[*"aaaaaabbbb", *"aaaabbbbbb"])
    frame = people.loc[people.index.repeat(30)].reset_index(names="who")
    frame[["x0", "x1"]] = np.random.default_rng(1).normal(size=(600, 2))
    assert analyze(frame.drop(columns="who")).overlooked.texts == ["area"]
    assert not analyze(frame, subject="who").overlooked.texts


def test_a_column_is_blamed_for_lost_rows_only_if_they_return_without_it():
    assert "33% of the rows were left out" in (text := findings(analyze(with_gaps("x1"))))
    assert "--exclude x1 brings most of them back" in text
    assert analyze(with_gaps("x1"), exclude="x1").data.rows_used == 180
    assert "--exclude" not in findings(analyze(with_gaps("x1", "x2")))


def test_a_significant_but_useless_rule_is_called_so_until_the_priors_free_it():
    results = analyze(barely_better())
    assert results.verdicts.beats_chance
    assert "too little to be of use" in findings(results)
    assert "too little" not in findings(analyze(barely_better(), priors="equal"))
