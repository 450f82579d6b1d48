import numpy as np
import pandas as pd
from made_up import normal_classes

import reportgen


def test_a_test_file_with_and_without_labels(datasets, tmp_path):
    iris = pd.read_csv(datasets / "iris.csv")
    iris.iloc[1::2, ::-1].to_csv(tmp_path / "labelled.csv", index=False)
    iris.iloc[1::2, :4].to_csv(tmp_path / "bare.csv", index=False)
    labelled, bare = (
        reportgen.analyze(iris.iloc[::2], target="Species", test=tmp_path / name).test
        for name in ("labelled.csv", "bare.csv")
    )
    assert labelled.confusion == [[25, 0, 0], [0, 24, 1], [0, 2, 23]]  # From MASS.
    assert (bare.confusion, bare.predicted) == (None, [25, 26, 24])


def test_the_holdout_is_stratified_seeded_and_kept_out_of_the_fit():
    frame = normal_classes([100, 50, 10], 3, shift=1)
    first, again, other = (
        reportgen.analyze(frame, target="group", holdout=0.3, seed=seed) for seed in (1, 1, 2)
    )
    assert np.sum(first.test.confusion, axis=1).tolist() == [30, 15, 3]
    assert first.data.counts == [70, 35, 7]
    assert first.to_json() == again.to_json()
    assert first.descriptives.means != other.descriptives.means


def test_the_holdout_takes_whole_subjects():
    frame = normal_classes([70, 70], 2, shift=1).assign(who=np.arange(140) // 7)
    results = reportgen.analyze(frame, target="group", holdout=0.25, subject="who")
    assert np.sum(results.test.confusion, axis=1).tolist() == [21, 21]
    assert results.classification.units == 14
