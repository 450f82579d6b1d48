"""A feed that is refreshed every day, with incidents at random dates and a person who mends them.

    python tests/publish/daily_feed.py [DAYS [SEED]]

Each incident lasts some days, while good rows go on arriving. A false alarm is accepted at once.
"""

import sys
import tempfile
from collections import Counter
from dataclasses import dataclass, field
from datetime import UTC, datetime, timedelta
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd
from click.testing import CliRunner
from feeds import read, rows, text

from reportgen.cli import cli

DAILY = 24
GATES = ("--require", "drift == false", "--require", "days_unchanged < 1.5")
CREEP, HARMFUL = 0.11, 1.0  # In standard deviations: a day, and in all.


def wild(batch):
    return batch.assign(mass=(batch.mass + 10) * np.where(batch.index < 2, 1000, 1) - 10)


# What each does to the first day's rows, and what the history page must then say.
BAD_ROWS = {
    "two rows in the wrong unit": (wild, "Check the unit"),
    "a day in the wrong unit": (lambda it: it.assign(width=it.width * 1000), "Check the unit"),
    "dead sensor": (lambda it: it.assign(depth=np.nan), "cannot be used"),
    "labels a row out": (lambda it: it.assign(grade=np.roll(it.grade, 1)), "Check the labels"),
    "shift before the labels": (
        lambda it: it.assign(depth=it.depth + 3, grade=""),
        "drift is true",
    ),
}
BAD_FILES = {
    "lost class": (lambda it: it[it.grade != "c"], "lost a class"),
    "cut short": (lambda it: it[: int(0.55 * len(it))], "The data"),
    "exported twice": (lambda it: pd.concat([it, it.assign(export="again")]), "repeat published"),
}
OTHERS = {
    "outage": "There is no file data.csv",
    "malformed line": "cells where the table has",
    "dead feed": "The data is too old",
    "lost history": "published run is missing",
    "creep": "drift is true",
}
INCIDENTS = [*BAD_ROWS, *BAD_FILES, *OTHERS, "outage"]


@dataclass
class Feed:
    """`tally` counts days as (good or bad, published or stopped). `after` sees each incident."""

    folder: Path
    seed: int
    after: object = None
    day: int = 0
    level: float = 0.0
    batches: list = field(default_factory=list)
    tally: Counter = field(default_factory=Counter)

    def batch(self, n=DAILY):
        self.day += 1
        return rows(n, [self.seed, self.day], depth=self.level).assign(export="first")

    def deliver(self, frame=None):
        frame = pd.concat(self.batches) if frame is None else frame
        frame.to_csv(self.folder / "data.csv", index=False)

    def refresh(self, *flags, says=None):
        """Whether the check passed. The history page must agree with the status."""
        today, out = datetime(2030, 1, 1, 6, tzinfo=UTC) + timedelta(self.day), self.folder / "out"
        words = ["refresh", str(self.folder / "data.csv"), "--target", "grade", "--out", str(out)]
        with patch("reportgen.refresh.status.now", lambda: f"{today:%Y-%m-%dT%H:%M:%SZ}"):
            options = ["--format", "json", "--keep", "10", *GATES, *flags]
            result = CliRunner().invoke(cli, words + options, catch_exceptions=False)
        page, now = text(out / "index.html"), read(out / "status.json")
        head = page.partition("The runs, newest first")[0]
        assert now["exit_code"] == result.exit_code
        assert f"last check was on {today:%Y-%m-%d}" in head
        assert ("was up to date" in head) == (result.exit_code == 0), head
        if now["published_run"]:
            assert f"is that of run {int(now['published_run'][:5])}," in head
        assert not (says and result.exit_code) or says in head, head
        assert "@example" not in page + str(now) and str(self.folder) not in page + str(now)
        return result.exit_code == 0

    def good_day(self, *flags):
        self.batches.append(self.batch(DAILY if self.batches else 600))
        self.deliver()
        passed = self.refresh(*flags)
        self.tally["good", "published" if passed else "stopped"] += 1
        assert passed or self.refresh("--accept")
        used = read(self.folder / "out/results.json")["data"]["rows_used"]
        assert used == sum(map(len, self.batches))

    def bad_day(self, says):
        self.tally["bad", "published" if self.refresh(says=says) else "stopped"] += 1

    def incident(self, kind, days):
        if kind == "creep":
            self.creep()
        elif kind == "dead feed":
            self.day += 1
            assert self.refresh(), "One quiet day is within the gate."
        elif kind == "lost history":
            (self.folder / "out/runs").rename(self.folder / "mislaid")
        bad = BAD_ROWS[kind][0](rows(DAILY, [self.seed, self.day, 1])) if kind in BAD_ROWS else None
        for _ in range(days * (kind != "creep")):
            self.spoil(kind, bad)
            self.bad_day(OTHERS.get(kind) or (BAD_ROWS | BAD_FILES)[kind][1])
        if self.after:
            self.after(kind)
        if kind == "creep":
            assert self.refresh("--accept")
        self.good_day(*["--accept"] * (kind == "lost history"))

    def spoil(self, kind, bad):
        batch, path = self.batch(), self.folder / "data.csv"
        if kind == "dead feed":
            return
        self.batches.append(batch)
        whole = pd.concat([*self.batches, None if bad is None else bad.assign(export="first")])
        self.deliver(BAD_FILES[kind][0](whole) if kind in BAD_FILES else whole)
        if kind == "outage":
            path.unlink()
        elif kind == "malformed line":
            path.write_text(path.read_text() + "1,2,3,a,first,Surname,ann@example.org\n")

    def creep(self):
        """Until it is stopped. Its first steps are neither good nor bad."""
        start, passed = self.level, True
        while passed:
            self.level += CREEP
            self.batches.append(self.batch())
            self.deliver()
            passed = self.refresh(says=OTHERS["creep"])
            if not passed or self.level - start > HARMFUL:
                self.tally["bad", "published" if passed else "stopped"] += 1


def simulate(folder, days, seed, incidents=INCIDENTS, after=None):
    """The page's plots are left out, as they would take most of the time."""
    chance, feed = np.random.default_rng(seed), Feed(folder, seed, after)
    dates = np.sort(chance.choice(np.arange(6, max(days - 10, 7)), len(incidents)))
    with patch("reportgen.refresh.trends._plot", return_value=None):
        for date, kind in zip(dates, chance.permutation(incidents).tolist(), strict=True):
            while feed.day < date:
                feed.good_day()
            feed.incident(kind, chance.integers(2, 5) if days > 100 else 2)
        while feed.day < days:
            feed.good_day()
    return feed


if __name__ == "__main__":
    days, seed = [*map(int, sys.argv[1:]), *(365, 0)[len(sys.argv) - 1 :]]
    with tempfile.TemporaryDirectory() as scratch:
        for (kind, fate), count in sorted(simulate(Path(scratch), days, seed).tally.items()):
            print(f"{count:4} {kind} days were {fate}")
