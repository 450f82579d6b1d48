"""`refresh`: build only what has changed, and publish only what passes its gates.

A run counts once its folder is in the history. Everything after that step follows from the
history, so the next `refresh` completes whatever a killed one left undone.
"""

import shutil
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from reportgen.api import Report, write_draft
from reportgen.data.sources.source import expanded
from reportgen.document import load
from reportgen.errors import CheckFailed, ReportError, explained
from reportgen.publish import files, gates
from reportgen.publish.folder import OutputFolder, held
from reportgen.publish.inputs import Inputs, destination, opened
from reportgen.publish.manifest import Manifest
from reportgen.publish.metrics import METRICS, measure
from reportgen.refresh import history_page, status
from reportgen.refresh.history import SNAPSHOT, History, Outcome, Run
from reportgen.settings import Settings


def refresh(source: str, options: Mapping[str, Any], force: bool, accept: bool) -> Report:
    """The report has no files if nothing had changed."""
    flags = Settings.parse(options)
    gates.parse(flags.require)
    # Known without the document where possible, so that a broken document reaches status.json.
    out = expanded(flags.out) if flags.out else destination(load(source, options))
    with held(out) as folder:
        status.require_ours(folder)
        history_page.require_ours(folder)
        attempt, keep = Attempt(History(folder), status.now(), force, accept), None
        try:
            notes = attempt.restore()
            document = load(source, options)
            keep = document.settings.keep
            with opened(document) as inputs:
                report = attempt.run(inputs, notes)
            attempt.close(keep, "published" if report.files else "unchanged", 0)
        except BaseException as error:
            with suppress(OSError, ReportError):  # A full disk must not hide the first cause.
                attempt.fail(keep, error)
            raise
    return report


@dataclass(frozen=True)
class Attempt:
    history: History
    started: str
    force: bool
    accept: bool

    @property
    def folder(self) -> OutputFolder:
        return self.history.folder

    def restore(self) -> list[str]:
        """Put back the latest good run's files if the folder does not hold them all."""
        run = self.history.latest("published")
        record = self.history.manifest(run)
        if run is None or record is None or self._is_published(record):
            return []
        if files.altered(self.history.home(run), record.outputs):
            return []
        notes = self.folder.publish(self._copy(self.history.home(run), record))
        return [*notes, f"Put back the files of run {run.number}."]

    def run(self, inputs: Inputs, notes: list[str]) -> Report:
        if not self.force:
            published = self.history.manifest(self.history.latest("published"))
            if published and inputs.repeats(published) and self._is_published(published):
                return Report(None, self.folder.path, (), tuple(notes))
            last = self.history.latest("published", "rejected")
            if last and last.outcome == "rejected" and not self.accept:
                record = self.history.manifest(last)
                if record and inputs.repeats(record):
                    raise self._refusal(last)
        status.write(self.folder, self.started, "running", self.history.latest("published"))
        return self._build(inputs, notes)

    def close(self, keep: int | None, outcome: str, code: int, reason: str | None = None) -> None:
        status.write(
            self.folder, self.started, outcome, self.history.latest("published"), code, reason
        )
        if keep:
            self.history.prune(keep)
        history_page.update(self.history)

    def fail(self, keep: int | None, error: BaseException) -> None:
        """A fault that lasts, such as a server that is down, is one entry in the history."""
        code, reason = explained(error)
        if isinstance(error, CheckFailed):
            return self.close(keep, "rejected", code, reason)
        self.folder.scratch("report")  # Frees its space, in case the disk is full.
        if (last := self.history.latest()) is None or last.reasons != [reason]:
            run = Run(self.history.next_number(), self.started, "failed", [reason])
            self.history.add(run, self.folder.scratch("failed"))
        return self.close(keep, "failed", code, reason)

    def _build(self, inputs: Inputs, notes: list[str]) -> Report:
        from reportgen.refresh.comparing import comparison

        published = self.history.latest("published")
        scratch, snapshot = (
            self.folder.scratch("report"),
            self.folder.scratch("snapshot") / SNAPSHOT,
        )
        draft = write_draft(
            inputs, scratch, [comparison(self.history, published, snapshot, self.accept)]
        )
        if draft.failed:
            raise ReportError(" ".join(draft.failed.values()))
        changes = draft.results["changes"] if draft.results else None
        reasons = gates.reasons(inputs.required, draft.results, draft.length, self.accept)
        metrics = {name: measure(name, draft.results) for name in METRICS}
        outcome: Outcome = "rejected" if reasons else "published"
        run = Run(self.history.next_number(), self.started, outcome, reasons, metrics)
        if not reasons:
            self.folder.check(draft.manifest.outputs, draft.manifest.paths())
            copy = self._copy(scratch, draft.manifest)
        if snapshot.exists():
            snapshot.rename(scratch / SNAPSHOT)
        draft.manifest.write(scratch, self.history.home(run))
        self.history.add(run, scratch)
        if reasons:
            raise self._refusal(run)
        if changes and changes.drift:
            moved = ", ".join(repr(shift.predictor) for shift in changes.shifts.moved[:5])
            notes = [*notes, f'Drift since run {changes.since} in {moved}. See "What changed".']
        return Report.of(draft, self.folder.path, [*notes, *self.folder.publish(copy)])

    def _copy(self, origin: Path, record: Manifest) -> Path:
        """A draft of a run's outputs, for the top of the folder."""
        copy = self.folder.scratch("copy")
        for name in record.outputs:
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(origin / name, copy / name)
        record.write(copy, self.folder.path)
        return copy

    def _is_published(self, record: Manifest) -> bool:
        current = Manifest.read(self.folder.path)
        same = current and (current.outputs, current.inputs) == (record.outputs, record.inputs)
        return bool(same) and not files.altered(self.folder.path, record.outputs)

    def _refusal(self, run: Run) -> CheckFailed:
        return gates.refusal(*run.reasons, f"The run is kept in {self.history.home(run)}.")
