"""The expected values are those that R computes."""

import json
import subprocess

import pytest
from reports import EXPECTED


def written(folder):
    files = [*folder.rglob("*.json"), *folder.rglob("*.csv")]
    return {path.relative_to(folder): path.read_text(encoding="utf-8") for path in files}


def about(number):
    return pytest.approx(float(number), rel=1e-8, abs=1e-10)


def test_the_script_reproduces_the_committed_files(needs, tmp_path):
    subprocess.run([needs("Rscript"), EXPECTED / "reference.R", tmp_path], check=True)
    fresh, committed = written(tmp_path), written(EXPECTED)
    assert fresh.keys() == committed.keys()
    for path, text in fresh.items():
        if path.suffix == ".csv":
            assert text == committed[path], path
        else:
            assert json.loads(text) == json.loads(committed[path], parse_float=about), path
