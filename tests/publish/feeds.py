"""Simulated data for a report that is refreshed, and readers of what a run leaves behind."""

import hashlib
import html
import json
import re

import numpy as np
import pandas as pd

CENTRES = {"a": (0, 0, 0), "b": (3, 1, 0), "c": (1, 4, 1), "d": (-4, -3, 2)}
SHORT_DOCUMENT = """\
---
data: data.csv
target: grade
format: html
---
# Size

There are {{ data.rows_used }} rows, and Wilks' lambda is {{ manova.wilks.value | num }}.
"""


def rows(n, seed, classes="abc", **shifts):
    """Three predictors with unit variance within classes, and any shifts added to them."""
    labels = np.resize(list(classes), n)
    x = np.random.default_rng(seed).normal(size=(n, 3)) + [CENTRES[label] for label in labels]
    frame = pd.DataFrame(x, columns=["mass", "width", "depth"]).assign(grade=labels)
    return frame.assign(**{name: frame[name] + by for name, by in shifts.items()}).round(5)


def save(path, *frames):
    pd.concat(frames).to_csv(path, index=False)
    return path


def project(folder, n=90):
    """A short document with its data."""
    folder.mkdir(exist_ok=True)
    save(folder / "data.csv", rows(n, 0))
    (folder / "report.md").write_text(SHORT_DOCUMENT)
    return folder / "report.md"


def read(path):
    return json.loads(path.read_bytes())


def text(path):
    page = re.sub(r"(?s)<(style|script|pre)\b.*?</\1>", "", path.read_text(encoding="utf-8"))
    return " ".join(html.unescape(re.sub(r"<[^>]+>", "", page)).split())


def contents(folder):
    return {
        path.relative_to(folder).as_posix(): path.read_bytes()
        for path in folder.rglob("*")
        if path.is_file()
    }


def names(folder):
    return sorted(path.name for path in folder.iterdir())


def runs(folder):
    return sorted(path for path in (folder / "runs").iterdir() if path.is_dir())


def kept_page(run):
    """Without the note that says which run it is."""
    return re.sub(
        rb"(?s)<!-- reportgen run.*?/reportgen run -->", b"", (run / "report.html").read_bytes()
    )


def assert_matches_manifest(folder):
    outputs = read(folder / "manifest.json")["outputs"]
    assert outputs
    for name, checksum in outputs.items():
        assert hashlib.sha256((folder / name).read_bytes()).hexdigest() == checksum, name
