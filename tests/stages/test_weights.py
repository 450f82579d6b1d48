"""--counts against the file written out, and --weights against brute force."""

import numpy as np
import pandas as pd
import pytest

import reportgen
from reportgen.data.cases import counts as counting
from reportgen.errors import InputError
from reportgen.stats.moments import merge, moments_of
from tests.made_up import normal_classes

BLOCKS = "descriptives", "manova", "box_m", "canonical", "classification", "anova", "posteriors"


def counted(sizes=(20, 25, 15), seed=0):
    frame = normal_classes(sizes, 3, 1.5, seed, mixed=True)
    return frame.assign(n=np.random.default_rng(seed).integers(0, 5, len(frame)))


def written_out(frame):
    return frame.loc[frame.index.repeat(frame.n)].drop(columns="n").reset_index(drop=True)


def analyze(frame, **options):
    return reportgen.analyze(frame, target="group", **options)


def numbers(value):
    if hasattr(value, "keys"):
        return [it for key in value.keys() for it in numbers(value[key])]  # noqa: SIM118
    return [it for each in value for it in numbers(each)] if isinstance(value, list) else [value]


@pytest.mark.parametrize(
    "options", [{}, {"method": "qda", "holdout": 0.2}, {"stepwise": True, "repeats": 1}]
)
def test_counts_give_the_numbers_of_the_file_written_out(options, monkeypatch):
    monkeypatch.setattr(counting, "_CELLS", 300)  # A row's cases fall into different parts.
    frame = counted()
    found = analyze(frame, counts="n", **options)
    expected = analyze(written_out(frame), copies="keep", subject="", **options)
    assert found.data.counts == expected.data.counts
    for block in (*BLOCKS, "test"):
        assert numbers(found.facts[block]) == pytest.approx(numbers(expected.facts[block]))


def test_counted_rows_keep_their_numbers():
    frame = counted()
    found = analyze(frame, counts="n")
    cases = analyze(written_out(frame), copies="keep", subject="").cases.misclassified
    rows = frame.index.repeat(frame.n)[np.array(cases) - 1] + 1
    assert sorted(found.cases.misclassified) == sorted(set(rows))
    assert found.data.rows_weightless == (frame.n == 0).sum()


def test_a_two_by_two_table_is_enough():
    table = pd.DataFrame({"x": [0, 1, 0, 1], "group": list("aabb"), "n": [40, 10, 15, 35]})
    assert analyze(table, counts="n").classification.confusion == [[40, 10], [15, 35]]


def test_a_level_is_rare_by_its_cases():
    counts = [90, 30, 1, 2, 30, 90, 2, 1]
    table = pd.DataFrame({"site": list("uvwx") * 2, "group": list("aaaabbbb"), "n": counts})
    assert analyze(table, counts="n").data.pooled == {"site": ["w", "x"]}


def test_cases_and_test_rows_follow_the_counts(tmp_path):
    frame, new = counted(), counted(seed=1)
    frame.to_csv(data := tmp_path / "data.csv", index=False)
    new.to_csv(test := tmp_path / "test.csv", index=False)
    options = {"target": "group", "counts": "n", "test": test, "format": "cases"}
    results = reportgen.build(data, out=tmp_path / "out", **options).results
    assert (results.test.rows, results.test.rows_incomplete) == (new.n.sum(), 0)
    cases = pd.read_csv(tmp_path / "out" / "cases.csv")
    assert cases.cv_predicted.isna().tolist() == (frame.n == 0).tolist()
    errors = cases.n[cases.cv_predicted != cases.group].sum()
    assert errors == results.classification.validated.errors


def test_test_cases_outside_where_are_not_called_incomplete(tmp_path):
    (new := counted(seed=1)).to_csv(test := tmp_path / "test.csv", index=False)
    found = analyze(counted(), counts="n", test=test, where="x1 < 1").test
    assert (found.rows, found.rows_incomplete) == (new.n[new.x1 < 1].sum(), 0)


def weighted(sizes=(40, 30), seed=0):
    frame = normal_classes(sizes, 2, 1.5, seed)
    return frame.assign(w=np.random.default_rng(seed).integers(1, 6, len(frame)))


def test_weighted_moments_merge_exactly():
    frame = weighted()
    x, y, w = frame[["x0", "x1"]].to_numpy(), (frame.group == "c01").to_numpy(int), frame.w / 1e4
    parts = (moments_of(x[at], y[at], 2, w.to_numpy()[at]) for at in (slice(25), slice(25, None)))
    found = merge(*parts)
    for k in (0, 1):
        rows, own = x[y == k], w[y == k]
        assert found.means[k] == pytest.approx(np.average(rows, 0, own))
        assert found.sscp[k] / len(rows) == pytest.approx(np.cov(rows.T, aweights=own, ddof=0))
        assert found.effective[k] == pytest.approx(own.sum() ** 2 / (own @ own))


def test_weights_describe_the_population_on_any_scale():
    frame = weighted()
    found = analyze(frame, weights="w")
    population = analyze(frame, counts="w")
    assert found.canonical.eigenvalues == pytest.approx(population.canonical.eigenvalues)
    assert found.lda.priors == pytest.approx(population.lda.priors)
    assert found.classification.baseline == pytest.approx(population.classification.baseline)
    assert found.anova.eta2 == pytest.approx(population.anova.eta2)
    tiny = analyze(frame.assign(w=frame.w * 1e-7), weights="w")
    for block in BLOCKS:
        assert numbers(tiny.facts[block]) == pytest.approx(numbers(found.facts[block]))


def test_equal_weights_change_no_test():
    frame = weighted().assign(w=250)
    found, plain = analyze(frame, weights="w"), analyze(frame, exclude="w")
    for block in ("descriptives", "box_m", "canonical", "anova", "distances"):
        assert numbers(found.facts[block]) == pytest.approx(numbers(plain.facts[block]))


def test_tests_take_the_effective_sizes():
    frame = weighted()
    sizes, means, squares = [], [], 0
    for _, rows in frame.groupby("group"):
        sizes.append(rows.w.sum() ** 2 / (rows.w**2).sum())
        means.append(np.average(rows.x0, weights=rows.w))
        squares += sizes[-1] * np.average((rows.x0 - means[-1]) ** 2, weights=rows.w)
    df = round(sum(sizes)) - 2
    found = analyze(frame, weights="w")
    assert found.anova.df2 == df
    t2 = (means[1] - means[0]) ** 2 / (squares / df * (1 / sizes[0] + 1 / sizes[1]))
    assert found.anova.f[0] == pytest.approx(t2)


def test_a_text_predictor_is_tested_on_the_effective_size_too():
    results = analyze(weighted().assign(site=list("uvwuv") * 14), weights="w", include="site")
    assert results.anova.factors[0].df2 == round(results.data.rows_effective) - 3


def test_accuracy_is_weighted(tmp_path):
    weighted().to_csv(data := tmp_path / "data.csv", index=False)
    weighted(seed=1).to_csv(test := tmp_path / "test.csv", index=False)
    options = {"target": "group", "weights": "w", "test": test, "format": "cases"}
    results = reportgen.build(data, out=tmp_path / "out", **options).results
    cases, new = pd.read_csv(tmp_path / "out" / "cases.csv"), results.model.predict(test)
    for found, rows, column in (
        (results.classification.validated, cases, "cv_predicted"),
        (results.classification.apparent, cases, "predicted"),
        (results.test.performance, new, "predicted"),
    ):
        right = rows[column] == rows.group
        assert found.accuracy == pytest.approx(np.average(right, weights=rows.w))
        assert found.errors == (~right).sum()


@pytest.mark.parametrize(
    ("value", "options", "message"),
    [
        (-1, {"weights": "w"}, "has -1 in row 4, and --weights takes a number of 0 or more"),
        (1.5, {"counts": "w"}, "has 1.5 in row 4.* use --weights"),
        (1e9, {"counts": "w"}, "the limit is 20,000,000"),
        ("many", {"counts": "w"}, "many"),
        (1, {"weights": "w", "counts": "w"}, "--weights cannot be combined with --counts"),
        (1, {"weights": "w", "include": "w"}, "given to --weights and to --include"),
    ],
)
def test_refusals_name_the_cause(value, options, message):
    frame = weighted().astype({"w": object})
    frame.loc[3, "w"] = value
    with pytest.raises(InputError, match=message):
        analyze(frame, **options)
