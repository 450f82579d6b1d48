"""Time whole cold processes, with their peak memory, and print the tables as Markdown.

    python tests/benchmarks/run.py --only html-1k,pdf-1k --peer ./knit
    python tests/benchmarks/run.py --only "*-small" --repeat 1

A time is the median of the repeats, each into an empty folder. Memory is the largest sum of
resident memory over the process tree. A peer is run as `PEER DATA OUT [pdf]`, turn and turn about.
"""

import argparse
import os
import platform
import shlex
import sys
import tempfile
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path
from statistics import median

import psutil
from measuring import Failed, Measured, measure
from samples import Samples
from workloads import Workload, other_paths, targets

MIB = 2**20


@dataclass(frozen=True)
class Row:
    workload: Workload
    ours: Measured
    peer: Measured | None

    @property
    def ratio(self):
        return self.peer.seconds / self.ours.seconds if self.peer else None


def parse_arguments():
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    add = parser.add_argument
    add("--peer", metavar="COMMAND", help="a program to time beside ours")
    add("--peer-rows", type=int, default=1_000_000, metavar="N", help="skip the peer above N rows")
    add("--peer-repeat", type=int, metavar="N", help="runs of the peer, if fewer than --repeat")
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


def run(workload, arguments):
    data = workload.data()
    compared = arguments.peer and workload.peer is not None and workload.rows <= arguments.peer_rows
    ours, theirs = [], []
    for turn in range(arguments.repeat):
        with tempfile.TemporaryDirectory() as folder:
            ours.append(workload.job(data, Path(folder)))
        if compared and turn < (arguments.peer_repeat or arguments.repeat):
            with tempfile.TemporaryDirectory() as folder:
                peer = shlex.split(arguments.peer, posix=os.name == "posix")
                theirs.append(measure([*peer, data, folder, *workload.peer]))
    return Row(workload, summary(ours), summary(theirs) if theirs else None)


def summary(runs):
    seconds, memory = median(run.seconds for run in runs), max(run.memory for run in runs)
    return Measured(seconds, memory, runs[0].page)


def reached(row, memory_limit):
    """The higher target that the row meets, or nothing if it cannot be judged."""
    workload = row.workload
    if memory_limit and row.ours.memory > memory_limit:
        return "neither: memory"
    if workload.peer is None:
        met = [row.ours.seconds <= limit for limit in (workload.goal, workload.must)]
    elif row.ratio:
        met = [row.ratio >= limit for limit in (workload.goal, workload.must)]
    else:
        return ""
    return "goal" if met[0] else "must" if met[1] else "neither"


def cells(measured):
    page = f"{measured.page / 1e6:.2f} MB" if measured.page else ""
    return [f"{measured.seconds:.2f} s", f"{measured.memory / MIB:,.0f} MiB", page]


def target_table(rows):
    peaks = {row.workload.key: row.ours.memory for row in rows}
    lines = []
    for row in rows:
        workload = row.workload
        unit = " s" if workload.peer is None else "×"
        limit = workload.memory(peaks)
        must = f"{workload.must:g}{unit}" + (f", {limit / MIB:,.0f} MiB" if limit else "")
        peer = [", ".join(cells(row.peer)[:2]), f"{row.ratio:.1f}×"] if row.peer else ["", ""]
        verdict = [must, f"{workload.goal:g}{unit}", reached(row, limit)]
        lines.append([workload.title, *cells(row.ours), *peer, *verdict])
    headings = ["Work", "Time", "Memory", "Page", "Peer", "Ratio", "Must reach", "Goal", "Reached"]
    return markdown(headings, lines)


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
    groups = {target_table: targets(samples), path_table: other_paths(samples)}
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
                    rows.append(run(workload, arguments))
                except (Failed, OSError) as error:
                    failures.append(f"{workload.key} failed. {error}")
        if rows:
            print(table(rows), end="\n\n", flush=True)
    print(machine(arguments.repeat))
    return "\n".join(failures) or None


if __name__ == "__main__":
    sys.exit(main())
