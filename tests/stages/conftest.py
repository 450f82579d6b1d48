import json
from functools import cache
from pathlib import Path

import numpy as np
import pytest

import reportgen

EXPECTED = Path(__file__).parents[1] / "expected"


@cache
def _reference(name):
    return json.loads((EXPECTED / f"{name}.json").read_text(encoding="utf-8"))


@pytest.fixture(scope="session")
def example(datasets):
    """`example("iris", method="qda")` analyses a bundled data set, once for each set of options."""

    @cache
    def analyze(name, **options):
        return reportgen.analyze(datasets / f"{name}.csv", **_reference(name)["settings"] | options)

    return analyze


@pytest.fixture(params=["iris", "wine", "penguins", "solar_storm"])
def agrees_with_r(request, example):
    """Assert that one block of the results is R's, on each bundled data set."""

    def check(block):
        _compare(example(request.param)[block], _reference(request.param)[block])

    return check


def _compare(found, expected, name=""):
    if isinstance(expected, dict):
        for key, value in expected.items():
            _compare(found[key], value, key)
    elif np.array(expected).dtype.kind == "f":
        loose = 1e-4 if name in ("p", "shapiro_w") else 1e-7
        np.testing.assert_allclose(found, expected, rtol=loose, atol=1e-300, err_msg=name)
    else:
        assert found == pytest.approx(expected) if type(expected) is int else found == expected
