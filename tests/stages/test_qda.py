import pandas as pd
import pytest
from made_up import normal_classes

import reportgen
from reportgen.errors import InputError


@pytest.mark.parametrize(
    ("method", "expected"),
    [("lda", [0.2532282247, 0.7293881280]), ("qda", [0.3359441831, 0.6049611315])],
)
def test_the_stored_model_gives_the_posteriors_of_mass(
    example, datasets, tmp_path, method, expected
):
    (tmp_path / "model.json").write_text(example("iris", method=method).model.to_json())
    rows = pd.read_csv(datasets / "iris.csv").iloc[[70, 133]]
    found = reportgen.load_model(tmp_path).predict(rows)
    assert list(found.posterior_versicolor) == pytest.approx(expected)


def test_the_classification_follows_the_method(example):
    assert example("iris", method="qda").classification.confusion[1] == [0, 47, 3]


@pytest.mark.parametrize("smallest", [3, 5])
def test_qda_is_refused_where_a_class_is_too_small_to_fit_or_validate(smallest):
    frame = normal_classes([30, smallest], 4)
    with pytest.raises(InputError, match=f"“c01” has {smallest} rows"):
        reportgen.analyze(frame, target="group", method="qda")
    assert reportgen.analyze(frame, target="group", method="qda", shrinkage=0.5).qda
