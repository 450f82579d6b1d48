"""The cross-validated columns of `cases.csv`."""

import numpy as np
import pandas as pd
import pytest
from made_up import normal_classes

import reportgen
from reportgen.model import predict


def exported(frame, folder, **options):
    report = reportgen.build(frame, target="group", format="cases", out=folder, **options)
    return report.results, pd.read_csv(folder / "cases.csv")


def confusion(cases):
    return pd.crosstab(cases.group, cases.cv_predicted).to_numpy().tolist()


def test_a_posterior_is_that_of_the_rule_without_its_row(tmp_path):
    frame = normal_classes([12, 9, 10], 2, shift=2)
    _, cases = exported(frame, tmp_path, priors="equal")
    for row in 0, 15, 30:
        model = reportgen.analyze(frame.drop(row), target="group", priors="equal").model
        expected = model.predict(frame).filter(regex="^posterior").loc[row]
        np.testing.assert_allclose(cases.filter(regex="^cv_posterior").loc[row], expected)


@pytest.mark.parametrize(
    "options",
    [
        {"stepwise": True},
        {"threshold": "youden", "method": "qda"},
        {"holdout": 0.3},
        {"transform": "snv"},
    ],
    ids=str,
)
def test_only_fitted_rows_have_them_and_they_are_the_reports(tmp_path, options):
    frame = normal_classes([40, 30], 4, shift=2)
    frame.loc[3, "x1"], frame.loc[50, "group"] = np.nan, ""
    results, cases = exported(frame, tmp_path, drop_rows=[1, 70], **options)
    assert cases.loc[[0, 3, 50, 69]].filter(regex="^cv_").isna().all(axis=None)
    assert confusion(cases) == results.classification.confusion


def test_they_stay_with_their_rows_across_batches(tmp_path):
    frame = normal_classes([30_000] * 3, 3, shift=4).sample(frac=1, random_state=0)
    frame.iloc[20_000:50_000:2, -1] = ""
    frame.to_csv(tmp_path / "data.csv", index=False)
    results, cases = exported(tmp_path / "data.csv", tmp_path / "out")
    assert cases.cv_predicted.isna().equals(cases.group.isna())
    assert (cases.cv_posterior_c01 - cases.posterior_c01).abs().max() < 0.001
    assert confusion(cases) == results.classification.confusion


def test_rows_that_a_chunk_drops_are_neither_classified_nor_written(tmp_path, monkeypatch):
    frame = normal_classes([300, 300], 2, shift=2).sample(frac=1, random_state=0)
    frame.to_csv(tmp_path / "data.csv", index=False)
    chunk = "```{python}\ndf = df[250:][::2]\n```"
    (path := tmp_path / "a.qmd").write_text(
        f"---\ndata: data.csv\n---\n{chunk}\n\n{{{{ data.p }}}}\n"
    )
    sizes, classify = [], predict._classify
    monkeypatch.setattr(predict, "_CELLS", 1)  # The first slice of 200 rows is dropped whole.
    monkeypatch.setattr(predict, "_classify", lambda *it: sizes.append(len(it[2])) or classify(*it))
    results, cases = exported(path, tmp_path / "out")
    np.testing.assert_allclose(cases.x1, frame.x1[250:][::2])
    assert confusion(cases) == results.classification.confusion
    assert sum(sizes) == 175
