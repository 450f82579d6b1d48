"""Time whole cold processes, with their peak memory, and print the tables as Markdown.

    python tests/benchmarks/run.py --only html-1k,pdf-1k --peer ./knit
    python tests/benchmarks/run.py --only "*-small" --repeat 1

A time is the median of the repeats, each into an empty folder. Memory is the largest sum of
resident memory over the process tree. A rival is run in turn with ours; the peer as
`PEER DATA OUT [pdf]`.
"""

import argparse
import os
import platform
import shlex
import sys
import tempfile
from dataclasses import dataclass
from fnmatch import fnmatch
from functools import partial
from pathlib import Path
from statistics import median

import psutil
from measuring import Failed, Measured
from samples import Samples
from workloads import Workload, other_paths, targets

MIB = 2**20


@dataclass(frozen=True)
class Row:
    workload: Workload
    ours: Measured
    rival: Measured | None


def parse_arguments():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    command = partial(shlex.split, posix=os.name == "posix")
    add("--peer", type=command, default=[], metavar="COMMAND", help="knits the R Markdown report")
    add("--quarto", type=command, default=[], metavar="COMMAND", help="runs Quarto")
    add("--only", default="*", metavar="KEYS", help="keys or patterns between commas")
    add("--list", action="store_true", help="print the keys and stop")
    add("--repeat", type=int, default=3, metavar="N", help="runs of each row (default: 3)")
    add(
        "--data",
        type=Path,
        default=Path(__file__).parents[2] / "output" / "benchmark-data",
        metavar="FOLDER",
        help="where generated data is kept, about 1 GB (default: output/benchmark-data)",
    )
    arguments = parser.parse_args()
    if arguments.repeat < 1:
        parser.error("--repeat takes 1 or more")
    return arguments


def run(workload, repeat):
    data, ours, theirs = workload.data(), [], []
    for _ in range(repeat):
        for job, runs in (workload.job, ours), (workload.rival and workload.rival.job, theirs):
            if job:
                with tempfile.TemporaryDirectory() as folder:
                    runs.append(job(data, Path(folder)))
    return Row(workload, summary(ours), summary(theirs) if theirs else None)


def summary(runs):
    seconds, memory = median(run.seconds for run in runs), max(run.memory for run in runs)
    return Measured(seconds, memory, runs[0].page)


def verdict(row):
    """The cells of the rival, the ratio, the two targets, and the higher one that is met."""
    rival = row.workload.rival
    limits = [f"{rival.must:g}×", f"{rival.goal:g}×"]
    if row.rival is None:
        return [rival.name, "", *limits, ""]
    power = -1 if rival.ours else 1
    ratio = (row.rival.seconds / row.ours.seconds) ** power
    must, goal = (ratio**power >= limit**power for limit in (rival.must, rival.goal))
    return [
        f"{rival.name}: {', '.join(cells(row.rival)[:2])}",
        f"{ratio:.1f}× as {'long' if rival.ours else 'fast'}",
        *limits,
        "goal" if goal else "must" if must else "neither",
    ]


def cells(measured):
    page = f"{measured.page / 1e6:.2f} MB" if measured.page else ""
    return [f"{measured.seconds:.2f} s", f"{measured.memory / MIB:,.0f} MiB", page]


def target_table(rows):
    lines = [[row.workload.title, *cells(row.ours)[:2], *verdict(row)] for row in rows]
    return markdown(["Work", "Time", "Memory", "Against", "Ratio", "Must", "Goal", "Met"], lines)


def path_table(rows):
    lines = [[row.workload.title, f"{row.workload.rows:,}", *cells(row.ours)] for row in rows]
    return markdown(["Work", "Rows", "Time", "Memory", "Page"], lines)


def markdown(headings, lines):
    rule = ["---", *["---:"] * (len(headings) - 1)]
    return "\n".join(f"| {' | '.join(line)} |" for line in [headings, rule, *lines])


def machine(repeat):
    memory = psutil.virtual_memory().total / 2**30
    return (
        f"{platform.system()} on {platform.machine()}, {os.cpu_count()} cores, {memory:.0f} GiB, "
        f"Python {platform.python_version()}. Times are medians of {repeat}."
    )


def main():
    arguments = parse_arguments()
    samples = Samples(arguments.data.absolute())
    groups = {
        target_table: targets(samples, arguments.peer, arguments.quarto),
        path_table: other_paths(samples),
    }
    keys = [workload.key for workloads in groups.values() for workload in workloads]
    if arguments.list:
        return print("\n".join(keys))
    patterns = arguments.only.split(",")
    if unknown := [p for p in patterns if not any(fnmatch(key, p) for key in keys)]:
        return f"No row matches {unknown[0]!r}. --list prints the keys."
    failures = []
    for table, workloads in groups.items():
        rows = []
        for workload in workloads:
            if any(fnmatch(workload.key, pattern) for pattern in patterns):
                print(workload.key, file=sys.stderr)
                try:
                    rows.append(run(workload, arguments.repeat))
                except (Failed, OSError) as error:
                    failures.append(f"{workload.key} failed. {error}")
        if rows:
            print(table(rows), end="\n\n", flush=True)
    print(machine(arguments.repeat))
    return "\n".join(failures) or None


if __name__ == "__main__":
    sys.exit(main())
