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


@dataclass(frozen=True)
class Workload:
    """With `peer`, its further arguments, `must` and `goal` are ratios. Else they are seconds.

    `memory` gives the limit in bytes, or 0, from the peaks of the other rows by key.
    """

    key: str
    title: str
    rows: int
    data: Callable[[], Path | None]
    job: Callable[[Path, Path], Measured]
    must: float | None = None
    goal: float | None = None
    peer: tuple[str, ...] | None = None
    memory: Callable[[dict[str, int]], float] = lambda peaks: 0


def build(data, folder, *options, formats="html", command="build"):
    out = folder / "out"
    words = [command, data, "--target", TARGET, "--format", formats, "--out", out, *options]
    return measure([*REPORTGEN, *words], out / "report.html" if "html" in formats else None)


def build_with(*options, formats="html"):
    return lambda data, folder: build(data, folder, *options, formats=formats)


def start_up(*words, exit_code=0):
    return lambda data, folder: measure([*REPORTGEN, *words], exit_code=exit_code)


def predict(data, folder):
    build(ORIGINAL, folder, formats="json")
    model, out = folder / "out" / "model.json", folder / "classified.csv"
    return measure([*REPORTGEN, "predict", model, data, "--out", out])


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


def targets(samples: Samples):
    """The work that has a target."""

    def storms(key, title, rows, job, *limits, **more):
        data = partial(samples.storms, rows)
        return Workload(key, title.format(f"{rows:,} rows"), rows, data, job, *limits, **more)

    def shaped(key, rows, predictors, classes):
        title = f"{rows:,} rows, {predictors:,} predictors, {classes} classes"
        data = partial(samples.shaped, rows, predictors, classes)
        return Workload(key, title, rows, data, build, 10, 5)

    def a_fifth_more(peaks):
        return 1.2 * peaks.get("html-1m", 0)

    both = build_with(formats="html,pdf")
    misspelt = start_up("build", "data.csv", "--traget", "y", exit_code=2)
    return [
        storms("html-1k", "{}, HTML", SMALL, build, 3, 4, peer=()),
        storms("pdf-1k", "{}, HTML and PDF", SMALL, both, 2, 3, peer=("pdf",)),
        storms("html-100k", "{}, HTML", 100_000, build, 10, 15, peer=()),
        storms("html-1m", "{}, HTML", LARGE, build, 50, 80, peer=(), memory=lambda _: 600 * 2**20),
        storms("html-10m", "{}, HTML", 10 * LARGE, build, 30, 15, memory=a_fifth_more),
        shaped("classes", 20_000, 16, 26),
        shaped("predictors", 200, 60, 3),
        shaped("wide", 100, 5_000, 3),
        storms("predict", "`predict` on {}", LARGE, predict, 6, 3),
        Workload("help", "`--help`", 0, lambda: None, start_up("--help"), 0.2, 0.1),
        Workload("misspelt", "A misspelt option", 0, lambda: None, misspelt, 0.2, 0.1),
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
    return [workload for pair in zip(small, large, strict=True) for workload in pair]
