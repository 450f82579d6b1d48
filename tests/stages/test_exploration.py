"""The values that the wine tutorial prints."""

import pytest


def columns(table):
    return {column.heading: list(column.values) for column in table.columns}


def test_strongest_correlations(example):
    table = columns(example("wine").tables["correlations"])
    pairs = list(zip(table["Predictor"], table["With"], strict=True))
    assert pairs[:4] == [("V7", "V8"), ("V8", "V13"), ("V7", "V13"), ("V8", "V10")]
    printed = [0.8645635, 0.7871939, 0.6999494, 0.6526918, 0.6437200]
    printed += [0.6124131, 0.5654683, -0.5612957, 0.5463642, 0.5434786]
    assert table["r"][:10] == pytest.approx(printed, abs=1e-7)

    at = pairs.index(("V2", "V3"))
    assert (table["From"][at], table["To"][at]) == pytest.approx((-0.05342959, 0.23817474))
    assert table["p"][at] == pytest.approx(0.2101, abs=5e-5)

    at = pairs.index(("V8", "V11"))
    assert (table["Within"][at], table["Between"][at]) == pytest.approx((0.2866783, -60.41077))


def test_separations(example):
    table = columns(example("wine").tables["separations"])
    found = dict(zip(table["Variable"], table["Separation"], strict=True))
    expected = {"V8": 233.93, "V14": 207.92, "V2": 135.08, "LD1": 794.65, "LD2": 361.24}
    assert {name: found[name] for name in expected} == pytest.approx(expected, abs=5e-3)


def test_standardized_means(example):
    means = example("wine").exploration.standardized_means
    assert [row[0] for row in means] == pytest.approx([0.9166093, -0.8892116, 0.1886265], abs=1e-7)


def test_principal_component_deviations(example):
    printed = [2.1692972, 1.5801816, 1.2025273, 0.9586313, 0.9237035, 0.8010350, 0.7423128]
    printed += [0.5903367, 0.5374755, 0.5009017, 0.4751722, 0.4108165, 0.3215244]
    pca = example("wine").pca
    assert pca.sdev == pytest.approx(printed, abs=1e-7)
    assert (pca.above_one, pca.needed) == (3, 5)
