"""Classes in a given order, and scored as grades."""

import numpy as np
import pandas as pd
import pytest
from made_up import normal_classes

import reportgen

ORDER = ["None at all", "Low", "Medium", "High"]


@pytest.fixture(scope="module")
def frame():
    frame = normal_classes([20, 30, 25, 15], 2, shift=2)
    return frame.assign(group=[ORDER[int(label[1:])] for label in frame.group])


def test_the_order_changes_no_prediction(frame):
    plain = reportgen.analyze(frame, target="group")
    ordered = reportgen.analyze(frame, target="group", classes="none at all,Low,Medium,High")
    assert ordered.data.classes == list(ordered.model.schema.classes) == ORDER
    assert list(ordered.tables["validated_confusion"].columns[0].values) == ORDER
    assert ordered.data.counts == [20, 30, 25, 15]
    before, after = (each.model.predict(frame) for each in (plain, ordered))
    pd.testing.assert_frame_equal(before, after, check_like=True)
    assert ordered.classification.validated.weighted_kappa is None


def test_weighted_kappa_is_the_concordance_of_the_grades(frame, tmp_path):
    """With quadratic weights, κ is Lin's coefficient of concordance."""
    options = {"classes": ORDER, "ordinal": True, "format": "cases", "out": tmp_path}
    scored = reportgen.build(frame, target="group", **options).results.classification
    cases = pd.read_csv(tmp_path / "cases.csv")
    a, b = (cases[name].map(ORDER.index).to_numpy() for name in ("group", "cv_predicted"))
    lin = 2 * np.cov(a, b, ddof=0)[0, 1] / (a.var() + b.var() + (a.mean() - b.mean()) ** 2)
    assert scored.validated.weighted_kappa == pytest.approx(lin)
    assert scored.validated.within_one_grade == np.mean(abs(a - b) <= 1)
    assert scored.baseline_within_one_grade == max(np.mean(abs(a - k) <= 1) for k in range(4))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"ordinal": True}, "--ordinal needs the order.*--classes"),
        ({"classes": "Low,Medium,High"}, "leaves out .None at all"),
        ({"classes": [*ORDER, "Low"]}, "repeats .Low"),
        ({"classes": "Low,Medum"}, "Did you mean .Medium"),
    ],
)
def test_an_order_that_does_not_fit_is_refused(frame, options, message):
    with pytest.raises(reportgen.InputError, match=message):
        reportgen.analyze(frame, target="group", **options)
