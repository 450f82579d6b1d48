"""`--keep`: delete the files of old runs, and keep their records for the trends."""

import shutil
from dataclasses import asdict

from reportgen.publish import files, manifest
from reportgen.refresh.history import PRUNED, RECORD, RUNS, SNAPSHOT, History, Run


def prune(history: History, keep: int) -> None:
    """Spares the newest runs, those that the next is compared with, and any with others' files.

    Nothing is written until the space is freed, so it works on a full disk.
    """
    needed = history.latest("published"), history.latest("published", "rejected")
    runs = (run for run in history.runs()[:-keep] if run not in needed)
    old = [run for run in runs if not _has_guests(history, run)]
    if not old:
        return
    for home in map(history.home, old):
        # The manifest goes last, since it tells our files from others' after a kill.
        for name in [*(set(files.names_in(home)) - {RECORD, manifest.NAME}), manifest.NAME]:
            (home / name).unlink(missing_ok=True)
    records = {run.name: asdict(run) for run in (*history.pruned(), *old)}
    history.folder.write(f"{RUNS}/{PRUNED}", files.stamped({"runs": list(records.values())}))
    for run in old:
        shutil.rmtree(history.home(run).rename(history.folder.scratch("pruned") / run.name))


def _has_guests(history: History, run: Run) -> bool:
    record = history.manifest(run)
    ours = {RECORD, SNAPSHOT, manifest.NAME, *(record.outputs if record else ())}
    others = set(files.names_in(history.home(run))) - ours
    return any(not name.rpartition("/")[2].startswith(".") for name in others)
