import pytest


def test_auc_is_the_mann_whitney_statistic_of_mass_s_posteriors(example):
    assert example("iris").posteriors.auc[:2] == pytest.approx([1, 0.9972])


def test_misclassified_rows_start_with_the_lowest_posterior(example):
    results = example("iris")
    own = results.tables["misclassified"].columns[-2].values
    assert list(own) == pytest.approx([0.09924152866, 0.17727267044, 0.21237624358])
    assert results.cases.misclassified == [84, 71, 134]
