import numpy as np
import pandas as pd
import pytest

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
