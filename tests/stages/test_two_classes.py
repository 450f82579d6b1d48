import numpy as np
import pandas as pd
import pytest
from made_up import normal_classes

import reportgen


@pytest.fixture
def two_species(datasets):
    return pd.read_csv(datasets / "iris.csv").iloc[50:]


def test_hotelling_sensitivity_and_specificity_are_rs(two_species):
    results = reportgen.analyze(two_species, target="Species")
    two = results.two_classes
    assert (two.hotelling.t2, two.hotelling.f) == pytest.approx((3.627266788 * 98, 86.14758621))
    assert (two.positive, two.sensitivity, two.specificity) == ("virginica", 0.98, 0.96)
    assert not {"biplot", "territories"} & results.figures.keys()


def test_the_cut_off_is_the_rule_in_use(two_species):
    results = reportgen.analyze(
        two_species, target="Species", priors="versicolor=0.95,virginica=0.05"
    )
    sums = two_species.iloc[:, :4].to_numpy() @ results.two_classes.vector
    predicted = results.model.predict(two_species).predicted == "virginica"
    assert np.array_equal(sums > results.two_classes.rule_cutoff, predicted)
    assert not np.array_equal(sums > results.two_classes.cutoff, predicted)


def test_the_main_figure_draws_the_cut_off_that_classifies(two_species):
    results = reportgen.analyze(
        two_species, target="Species", priors="versicolor=0.95,virginica=0.05"
    )
    scores = two_species.iloc[:, :4].to_numpy() @ results.canonical.raw
    scores += results.canonical.constants
    (drawn,) = results.figures["scores"].arguments[2]
    predicted = results.model.predict(two_species).predicted == "virginica"
    assert np.array_equal(scores[:, 0] > drawn, predicted)


@pytest.mark.parametrize(
    ("labels", "sizes", "given", "positive"),
    [
        (["cancer", "healthy"], [20, 40], None, "cancer"),
        (["cancer", "healthy"], [20, 40], "healthy", "healthy"),
        (["No", "Yes"], [20, 40], None, "Yes"),
        (["0", "1"], [20, 40], None, "1"),
    ],
)
def test_the_positive_class(labels, sizes, given, positive):
    frame = normal_classes(sizes, 2, shift=2).replace(
        dict(zip(["c00", "c01"], labels, strict=True))
    )
    results = reportgen.analyze(frame, target="group", positive=given)
    two, at = results.two_classes, labels.index(positive)
    assert two.positive == positive
    assert two.sensitivity == results.classification.confusion[at][at] / sizes[at]
    sums = frame[["x0", "x1"]].to_numpy() @ two.vector
    assert np.array_equal(
        sums > two.rule_cutoff, results.model.predict(frame).predicted == positive
    )


def test_a_positive_class_must_be_one_of_two(datasets, two_species):
    with pytest.raises(reportgen.InputError, match="needs two classes"):
        reportgen.analyze(datasets / "iris.csv", target="Species", positive="setosa")
    with pytest.raises(reportgen.InputError, match="Did you mean 'virginica'"):
        reportgen.analyze(two_species, target="Species", positive="virginca")
