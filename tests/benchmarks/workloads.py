"""What the benchmark times. Each job gets a data file and an empty folder."""

import re
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

from measuring import Failed, Measured, MemoryWatch, measure
from samples import ORIGINAL, TARGET, Samples

REPORTGEN = [sys.executable, "-m", "reportgen"]
SMALL, LARGE = 1_000, 1_000_000
API = """import sys, pandas, reportgen
frame = pandas.read_parquet(sys.argv[1])
reportgen.build(frame, target=sys.argv[2], out=sys.argv[3], format="html")
"""
SCIKIT_LEARN = """import sys, numpy, pandas
from scipy.stats import chi2
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
training, new, target, out = pandas.read_csv(sys.argv[1]), *sys.argv[2:]
x = training.select_dtypes("number").drop(columns=[target, "event_id"])
rule = LinearDiscriminantAnalysis(store_covariance=True).fit(x, training[target])
rows = pandas.read_csv(new)
x = rows[x.columns]
rows["predicted"] = rule.predict(x)
scores = rule.transform(x)
rows[[f"LD{j + 1}" for j in range(scores.shape[1])]] = scores
precision = numpy.linalg.inv(rule.covariance_)
gaps = x.to_numpy() - rule.means_[:, None]
d2 = (gaps @ precision * gaps).sum(axis=2).T
tails = chi2.sf(d2, x.shape[1])
found = rule.predict_proba(x), rule.decision_function(x), d2, tails
for name, values in zip(["posterior", "score", "d2", "atypicality"], found):
    rows[[f"{name}_{it}" for it in rule.classes_]] = values
rows["atypical"] = tails.max(axis=1) < 0.001
rows.to_csv(out, index=False)
"""
QMD = """---
title: Penguins
format: {html: {embed-resources: true}}
---

```{python}
import pandas as pd
birds = pd.read_csv("penguins.csv")
birds.groupby("species").body_mass_g.describe()
```

```{python}
#| label: fig-mass
#| fig-cap: Mass and flipper length
birds.plot.scatter("flipper_length_mm", "body_mass_g");
```

Heavier birds have longer flippers (@fig-mass).
"""
Job = Callable[[Path, Path], Measured]


@dataclass(frozen=True)
class Rival:
    """What a workload is timed against: another program, or other work of ours.

    `must` and `goal` are how many times as fast the workload is to be. Against our own work they
    are how many times as long it may take. A rival without a `job` was not given.
    """

    name: str
    job: Job | None
    must: float
    goal: float
    ours: bool = False


@dataclass(frozen=True)
class Workload:
    key: str
    title: str
    rows: int
    data: Callable[[], Path | None]
    job: Job
    rival: Rival | None = None


def build(data, folder, *options, formats="html", command="build"):
    out = folder / "out"
    words = [command, data, "--target", TARGET, "--format", formats, "--out", out, *options]
    return measure([*REPORTGEN, *words], out / "report.html" if "html" in formats else None)


def build_with(*options, formats="html"):
    return lambda data, folder: build(data, folder, *options, formats=formats)


def predict(data, folder):
    build(ORIGINAL, folder, formats="json")
    model, out = folder / "out" / "model.json", folder / "classified.csv"
    return measure([*REPORTGEN, "predict", model, data, "--out", out])


def scikit_learn(data, folder):
    return measure([sys.executable, "-c", SCIKIT_LEARN, ORIGINAL, data, TARGET, folder / "out.csv"])


def document(command, *options):
    def job(data, folder):
        shutil.copy(data, folder)
        (folder / "birds.qmd").write_text(QMD, encoding="utf-8")
        return measure([*command, folder / "birds.qmd", *options])

    return job


def api(data, folder):
    return measure([sys.executable, "-c", API, data, TARGET, folder], folder / "report.html")


def refresh(data, folder, earlier):
    """The second of two runs. `earlier` gives the data of the first."""
    for content in (earlier(), data):
        shutil.copyfile(content, folder / "data.csv")
        measured = build(folder / "data.csv", folder, command="refresh")
    return measured


def preview(data, folder):
    """From saving a new sentence to the arrival of the page that holds it."""
    measure([*REPORTGEN, "init", data, "--target", TARGET, "--out", folder])
    document, sentence = folder / "report.md", "A sentence written just now."
    command = [*REPORTGEN, "preview", document, "--no-browser"]
    browser = build_opener(ProxyHandler({}))
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            with MemoryWatch(server.pid) as memory:
                address = _found(r"http://127\.0\.0\.1:\d+/", server.stderr.readline())[0]
                version = _found(r'data-version="(\w+)"', browser.open(address).read().decode())[1]
                time.sleep(2)  # An author does not save while the first page is still loading.
                start = time.perf_counter()
                with document.open("a", encoding="utf-8") as file:
                    file.write(f"\n{sentence}\n")
                page = browser.open(f"{address}next/{version}").read()
                seconds = time.perf_counter() - start
        finally:
            server.terminate()
    _found(sentence, page.decode())
    return Measured(seconds, memory.peak, len(page))


def _found(pattern, text):
    if match := re.search(pattern, text):
        return match
    raise Failed(f"The preview gave no {pattern!r} in: {text[-500:]}")


def targets(samples: Samples, peer: list[str], quarto: list[str]):
    """The work that has a target. `peer` and `quarto` are commands, or empty."""

    def storms(key, title, rows, job, rival):
        data = partial(samples.storms, rows, seed=2)
        return Workload(key, title.format(f"{rows:,} rows"), rows, data, job, rival)

    def r_markdown(must, goal, *more):
        def job(data, folder):
            return measure([*peer, data, folder, *more])

        return Rival("R Markdown", job if peer else None, must, goal)

    def own(name, job, rows, must, goal):
        return Rival(name, lambda _, folder: job(samples.storms(rows), folder), must, goal, True)

    both, paper = (build_with("--length", it, formats="html,pdf") for it in ("full", "paper"))
    ours = [*REPORTGEN, "build"]
    million = own("1,000,000 rows", build, LARGE, 10, 10)
    return [
        storms("html-1k", "{}, HTML", SMALL, build, r_markdown(4.5, 6)),
        storms("pdf-1k", "{}, HTML and PDF", SMALL, both, r_markdown(2.2, 3.5, "pdf")),
        storms("paper-1k", "{}, `paper`, HTML and PDF", SMALL, paper, r_markdown(3.5, 5, "pdf")),
        storms("html-100k", "{}, HTML", 100_000, build, r_markdown(20, 30)),
        storms("html-10m", "{}, HTML", 10 * LARGE, build, million),
        Workload(
            "qmd",
            "A `.qmd` with a table and a plot",
            344,
            lambda: ORIGINAL.with_name("penguins.csv"),
            lambda data, folder: document(ours, "--out", folder / "out")(data, folder),
            Rival("Quarto", document([*quarto, "render"]) if quarto else None, 2, 4),
        ),
        Workload(
            "best",
            "`--method best`, 5,000 rows, 20 predictors",
            5_000,
            partial(samples.shaped, 5_000, 20, 3),
            build_with("--method", "best"),
            Rival("the default", build, 3, 1.5, ours=True),
        ),
        storms(
            "predict", "`predict`, {}", LARGE, predict, Rival("scikit-learn", scikit_learn, 3, 6)
        ),
        Workload(
            "classes",
            "26 classes, 20,000 rows, HTML and PDF",
            20_000,
            partial(samples.shaped, 20_000, 16, 26),
            both,
            own("1,000 rows", both, SMALL, 2, 1.3),
        ),
    ]


def other_paths(samples: Samples):
    """Each other way in and out, small and large."""
    workloads = []
    for size, rows in (("small", SMALL), ("large", LARGE)):
        storms = partial(samples.storms, rows)
        idle = partial(refresh, earlier=storms)
        changed = partial(refresh, earlier=partial(samples.storms, rows * 9 // 10, seed=1))
        exports = build_with(formats="xlsx,figures,cases,md,r")
        for key, title, make, job in [
            ("api", "Python API on a DataFrame, with loading it", samples.parquet, api),
            ("excel", "Excel input", samples.excel, build),
            ("parquet", "Parquet input", samples.parquet, build),
            ("semicolons", "Semicolons and decimal commas", samples.semicolons, build),
            ("stepwise", "`--stepwise`", samples.storms, build_with("--stepwise")),
            ("subject", "`--subject`", samples.subjects, build_with("--subject", "station")),
            ("idle", "`refresh`, nothing changed", samples.storms, idle),
            ("changed", "`refresh`, new data", samples.storms, changed),
            ("preview", "`preview`, after an edit of prose", samples.storms, preview),
            ("word", "Word", samples.storms, build_with(formats="docx")),
            ("exports", "Exports: xlsx, figures, cases, md, r", samples.storms, exports),
        ]:
            n = min(rows, 100_000) if key == "excel" else rows
            workloads.append(Workload(f"{key}-{size}", title, n, partial(make, n), job))
    small, large = workloads[: len(workloads) // 2], workloads[len(workloads) // 2 :]
    return [
        *(workload for pair in zip(small, large, strict=True) for workload in pair),
        Workload("wide", "5,000 predictors", 100, partial(samples.shaped, 100, 5_000, 3), build),
        Workload("help", "`--help`", 0, lambda: None, lambda *_: measure([*REPORTGEN, "--help"])),
    ]
