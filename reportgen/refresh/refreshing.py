"""`refresh`: build only what has changed, and publish only what passes its gates.

A run counts once its folder is in the history. Everything after that step follows from the
history, so the next `refresh` completes whatever a killed one left undone.
"""

import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any

from reportgen.api import Draft, Report, write_draft
from reportgen.data.sources.source import expanded
from reportgen.document import Document, load
from reportgen.errors import FAILURES, CheckFailed, ReportError, explained, plain_interrupts
from reportgen.publish import files, gates
from reportgen.publish.folder import OutputFolder, held
from reportgen.publish.inputs import Inputs, destination, opened, unchanged_data
from reportgen.publish.manifest import Manifest
from reportgen.publish.metrics import AGE, METRICS, measure
from reportgen.refresh import copies, history_page, reasons, status
from reportgen.refresh.history import History, Outcome, Run
from reportgen.refresh.pruning import prune
from reportgen.refresh.status import Status
from reportgen.settings import Settings


def refresh(source: str, options: Mapping[str, Any], force: bool, accept: bool) -> Report:
    """The report has no files if nothing had changed."""
    flags = Settings.parse(options)
    gates.parse(flags.require)
    # Known without the document where possible, so that a broken document reaches status.json.
    out = expanded(flags.out) if flags.out else destination(load(source, options))
    with held(out) as folder:
        history_page.require_ours(folder)
        attempt = Attempt(History(folder), flags.keep, force, accept)
        try:
            with plain_interrupts():
                attempt.prune()
                notes = attempt.restore()
                document = load(source, options)
                attempt.take_settings(document)
                with attempt.opened(document) as inputs:
                    report = attempt.run(inputs, notes)
                attempt.check_age(inputs)
                attempt.close("published" if report.files else "unchanged", 0)
        except KeyboardInterrupt as interrupt:
            with suppress(Exception):  # A library that it left half loaded may raise anything.
                attempt.fail(interrupt)
            raise
        except BaseException as error:
            with suppress(OSError, MemoryError, ReportError):  # A full disk must not hide `error`.
                attempt.fail(error)
            raise
    return report


class Stale(CheckFailed):
    """The report is current, but its data has not changed for too long."""


class Attempt:
    """One check of the feed, which may or may not become a run."""

    def __init__(self, history: History, keep: int | None, force: bool, accept: bool) -> None:
        self.history, self.keep, self.force, self.accept = history, keep, force, accept
        self.started, self._clock = status.now(), time.monotonic()
        self.status = replace(Status.read(history.folder), last_attempt=self.started)
        self._last_success = self.status.last_success

    @property
    def folder(self) -> OutputFolder:
        return self.history.folder

    def take_settings(self, document: Document) -> None:
        title = document.settings.title
        is_plain = title and "{" not in title
        self.status = replace(self.status, report=title if is_plain else document.name)
        if document.settings.keep != self.keep:
            self.keep = document.settings.keep
            self.prune()

    def prune(self) -> None:
        if self.keep:
            prune(self.history, self.keep)

    def restore(self) -> list[str]:
        """Put back the latest good run's files if the folder does not hold them all."""
        run = self.history.latest("published")
        record = self.history.manifest(run)
        if run is None or record is None or self._is_published(run, record):
            return []
        if files.altered(self.history.home(run), record.outputs):
            return []
        notes = self.folder.publish(copies.for_the_top(self.history.home(run), record, self.folder))
        return [*notes, f"Put back the files of run {run.number}."]

    @contextmanager
    def opened(self, document: Document) -> Iterator[Inputs]:
        """Without a download, if there is nothing to build."""
        published = self.history.manifest(self.history.latest("published"))
        if not self.force and (data := unchanged_data(document, published)):
            with opened(document, data) as inputs:
                if self._is_current(inputs):
                    yield inputs
                    return
        with opened(document) as inputs:
            yield inputs

    def run(self, inputs: Inputs, notes: list[str]) -> Report:
        if self.history.is_lost() and not self.accept:
            raise ReportError(
                f"The published run is missing from {self.history.path}, so no gate can compare "
                "with it. Put it back, or add --accept to start afresh."
            )
        self.status = replace(self.status, data_changed=self._data_changed(inputs))
        if not self.force:
            if self._is_current(inputs):
                return Report(None, self.folder.path, (), tuple(notes))
            last = self.history.standing()
            if last and last.outcome == "rejected" and not self.accept:
                record = self.history.manifest(last)
                if record and inputs.repeats(record):
                    raise self._refusal(last, last.reasons)
        self.folder.check([])
        self._write_status("running")
        return self._build(inputs, notes)

    def check_age(self, inputs: Inputs) -> None:
        if found := gates.overdue(inputs.required, self._age() or 0):
            raise Stale("\n".join(found))

    def close(self, outcome: str, code: int, reason: str | None = None) -> None:
        self.prune()
        if outcome == "unchanged" and (last := self.history.standing()):
            self.history.amend(replace(last, ended=self.started))
        self._write_status(outcome, code, reason)
        history_page.update(self.history, self.status)

    def fail(self, error: BaseException) -> None:
        """A fault that lasts, such as a server that is down, is one entry in the history."""
        (code, message), last = explained(error), self.history.standing()
        if isinstance(error, Stale):
            if not (last and last.outcome == "stale"):
                self._note("stale", message)
            return self.close("stale", code, message)
        if isinstance(error, CheckFailed) and last:
            return self.close("rejected", code, str(gates.refusal(*last.reasons)))
        self.folder.scratch("report")  # Frees its space, in case the disk is full.
        told = message if isinstance(error, FAILURES) else f"A bug: {type(error).__name__}"
        reason = reasons.of_failure(told, self.history.names_shown())
        if not (last and last.reasons == [reason]):
            self._note("failed", reason)
        return self.close("failed", code, reason)

    def _note(self, outcome: Outcome, reason: str) -> None:
        run = Run(self.history.next_number(), self.started, outcome, [reason])
        self.history.add(run, self.folder.scratch("note"))

    def _write_status(self, outcome: str, code: int | None = None, why: str | None = None) -> None:
        published = self.history.latest("published")
        self.status = replace(
            self.status,
            outcome=outcome,
            exit_code=code,
            reason=why,
            last_success=self.started if code == 0 else self._last_success,
            published_run=published.name if published else None,
            duration_seconds=None if code is None else round(time.monotonic() - self._clock, 2),
            metrics={**(published.metrics if published else {}), AGE: self._age()},
        )
        self.status.write(self.folder)

    def _age(self) -> float | None:
        changed = self.status.data_changed
        return round(status.days_between(changed, self.started), 4) if changed else None

    def _data_changed(self, inputs: Inputs) -> str:
        """Now, unless the data is that of the published run or of the last rejected one."""
        for run in self.history.latest("published"), self.history.latest("published", "rejected"):
            record = self.history.manifest(run)
            if run and record and record.inputs.get("data") == inputs.checksums.get("data"):
                return run.data_changed or run.started
        return self.started

    def _is_current(self, inputs: Inputs) -> bool:
        """Drift that was published can still be accepted, which moves the baseline."""
        run = self.history.latest("published")
        record = self.history.manifest(run)
        if not (run and record) or (self.accept and run.metrics.get("drift") and not run.accepted):
            return False
        return inputs.repeats(record) and self._is_published(run, record)

    def _build(self, inputs: Inputs, notes: list[str]) -> Report:
        from reportgen.refresh.comparing import Comparer

        number, scratch = self.history.next_number(), self.folder.scratch("report")
        comparer = Comparer(self.history, number, self.accept)
        draft = write_draft(inputs, scratch, [comparer.stage])
        if draft.failed:
            raise ReportError(" ".join(draft.failed.values()))
        if comparer.saw_nothing_new and (last := self.history.latest("published", "rejected")):
            self.status = replace(self.status, data_changed=last.data_changed or last.started)
        found = gates.reasons(inputs.required, draft.results, draft.length, self.accept)
        run = Run(
            number,
            self.started,
            "rejected" if found else "published",
            list(map(reasons.of_gate, found)),
            {name: measure(name, draft.results) for name in METRICS} | {AGE: self._age()},
            comparer.levels(draft.results),
            self.status.data_changed,
            self.accept and not found,
        )
        if not found:
            self.folder.check(draft.manifest.outputs, draft.manifest.paths())
            copy = copies.for_the_top(scratch, draft.manifest, self.folder)
        comparer.save(scratch, is_published=not found)
        copies.mark(scratch, draft.manifest, run).write(scratch, self.history.home(run))
        self.history.add(run, scratch)
        if found:
            raise self._refusal(run, found)
        notes = [*notes, *_drift_notice(draft), *self.folder.publish(copy)]
        return Report.of(draft, self.folder.path, notes)

    def _is_published(self, run: Run, record: Manifest) -> bool:
        record = copies.as_published(self.history.home(run), record)
        current = Manifest.read(self.folder.path)
        same = current and (current.outputs, current.inputs) == (record.outputs, record.inputs)
        return bool(same) and not files.altered(self.folder.path, record.outputs)

    def _refusal(self, run: Run, found: list[str]) -> CheckFailed:
        return gates.refusal(*found, f"The run is kept in {self.history.home(run)}.")


def _drift_notice(draft: Draft) -> list[str]:
    changes = draft.results.changes if draft.results else None
    if not (changes and changes.drift):
        return []
    since = changes.baseline if changes.drifts[0].from_baseline else changes.since
    return [f'Drift since run {since} in {gates.drifted(draft.results)}. See "What changed".']
