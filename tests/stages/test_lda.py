import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen.errors import InputError
from reportgen.render.tables.cells import printed

CAUTIOUS = [[50, 0, 0], [0, 46, 4], [0, 0, 50]]  # MASS, with priors 0.1, 0.1 and 0.8.


def test_priors_are_matched_by_name_and_change_only_the_classification(example):
    results = example("iris", priors="virginica=0.8,setosa=0.1,versicolor=0.1")
    assert results.lda.priors == pytest.approx([0.1, 0.1, 0.8])
    assert results.lda.confusion == results.lda.loo_confusion == CAUTIOUS
    assert results.canonical == example("iris").canonical


def test_costs_give_the_rule_of_least_expected_cost(datasets, tmp_path):
    costs = tmp_path / "costs.csv"
    costs.write_text(
        "actual,setosa,versicolor,virginica\nsetosa,0,1,1\nversicolor,1,0,1\nvirginica,1,10,0\n"
    )
    results = reportgen.analyze(datasets / "iris.csv", target="Species", costs=costs)
    assert results.lda.confusion == CAUTIOUS
    assert results.classification.apparent.expected_cost == pytest.approx(4 / 150)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"priors": "setosa=0.5,versicolor=0.5"}, "no value for 'virginica'"),
        ({"priors": "setosa=0.5,versicolor=0.3,virginca=0.2"}, "Did you mean 'virginica'"),
        ({"priors": "setosa=0.5,versicolor=0.5,virginica=0.5"}, "add up to 1.5"),
        ({"class_names": "setoza=Bristle"}, "Did you mean 'setosa'"),
        ({"class_names": "setosa=virginica"}, "two classes"),
    ],
)
def test_settings_that_misname_the_classes_are_refused(example, options, message):
    with pytest.raises(InputError, match=message):
        example("iris", **options)


def test_the_functions_as_printed_classify_as_the_rule_does(datasets):
    """The year is near 2,000, so its weight needs many more digits than the others."""
    penguins = pd.read_csv(datasets / "penguins.csv").dropna()
    results = reportgen.analyze(penguins, target="species")
    _, *columns = printed(results.tables["classification_functions"])
    weights = [
        [float(c.replace("−", "-").replace(",", "")) for c in each.cells] for each in columns
    ]
    scores = penguins[results.data.predictors].assign(one=1).to_numpy() @ np.transpose(weights)
    by_hand = np.array(results.data.classes)[scores.argmax(axis=1)]
    assert list(by_hand) == list(results.model.predict(penguins).predicted)
