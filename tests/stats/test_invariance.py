"""No test depends on units, on the order of the rows, or on how they are cut into batches."""

import json

import numpy as np
import pytest
from made_up import normal_classes

import reportgen
from reportgen import pipeline
from reportgen.data.dataset import read
from reportgen.data.sources.source import fetched
from reportgen.fitting.rows import take
from reportgen.settings import Settings

TESTS = [
    "verdicts",
    "manova",
    "distances",
    "comparison",
    "classification",
    "normality",
    "canonical.eigenvalues",
    "canonical.standardized",
    "canonical.chi2",
    "box_m.chi2",
    "anova.f",
    "anova.f_to_remove",
    "diagnostics.vif",
    "posteriors.auc",
]


def leaves(value, path=""):
    if isinstance(value, dict | list):
        for key, item in value.items() if isinstance(value, dict) else enumerate(value):
            yield from leaves(item, f"{path}{key}.")
    else:
        yield path, value


def facts(results, prefixes=("",)):
    every = leaves(json.loads(results.to_json()))
    return {path: value for path, value in every if path.startswith(tuple(prefixes))}


def about(expected, **tolerance):
    return {
        path: pytest.approx(value, **tolerance) if type(value) is float else value
        for path, value in expected.items()
    }


def drawn(seed):
    return normal_classes([30, 22, 17], 4, 1.0, seed, spread=[1, 1.5, 1], mixed=True)


@pytest.mark.parametrize("seed", range(4))
def test_units_and_offsets(seed):
    frame, rng = drawn(seed), np.random.default_rng(seed)
    rescaled = frame.copy()
    rescaled.iloc[:, :4] = (frame.iloc[:, :4] + rng.normal(size=4) * 1e4) * 10.0 ** rng.integers(
        -9, 9, 4
    )
    before, after = (reportgen.analyze(each, target="group") for each in (frame, rescaled))
    assert facts(after, TESTS) == about(facts(before, TESTS), rel=1e-6)


@pytest.mark.parametrize("seed", range(4))
def test_row_order(seed):
    frames = drawn(seed), drawn(seed).sample(frac=1, random_state=seed)
    before, after = (reportgen.analyze(frame, target="group") for frame in frames)
    assert facts(after, TESTS) == about(facts(before, TESTS), rel=1e-9)


class InBatches:
    """A data set that hands over its rows `size` at a time."""

    def __init__(self, dataset, size):
        self.dataset, self.size = dataset, size

    def __getattr__(self, name):
        return getattr(self.dataset, name)

    def map(self, fn, label):
        for batch in self.dataset.map(lambda whole: whole, label):
            for at in range(0, len(batch.y), self.size):
                yield fn(take(batch, slice(at, at + self.size)))


@pytest.mark.parametrize(
    ("frame", "size", "options"),
    [
        (drawn(0), 1, {}),
        (drawn(1), 7, {"stepwise": True, "holdout": 0.2}),
        (drawn(2), 16, {"shrinkage": "auto", "method": "qda"}),
        (drawn(3).assign(who=np.arange(69) % 9), 10, {"subject": "who"}),
        (normal_classes([6, 6], 30, shift=3), 5, {}),
        (normal_classes([30_000, 9_000, 40], 3, shift=1), 4_099, {}),
    ],
)
def test_batch_size(frame, size, options):
    settings = Settings.parse({"target": "group", **options})
    with fetched(frame) as source, read(source, settings) as dataset:
        whole, streamed = (pipeline.run(d, settings) for d in (dataset, InBatches(dataset, size)))
    assert facts(streamed) == about(facts(whole), rel=1e-9, abs=1e-11)


def test_a_large_file_is_sampled_by_class_and_counted_whole():
    results = reportgen.analyze(normal_classes([30_000, 9_000, 40], 3, shift=1), target="group")
    assert results.data.rows_sampled == 5_000 + 5_000 + 40
    assert np.sum(results.lda.loo_confusion, axis=1).tolist() == [30_000, 9_000, 40]
    points = results.figures["scores"].arguments[0]
    assert np.bincount(points.y).tolist() == [1_000, 1_000, 40]
