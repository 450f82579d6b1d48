"""A run's files in the history, where its page is marked, and at the top, where it is not."""

import hashlib
import shutil
from dataclasses import replace
from pathlib import Path

from reportgen.publish import banner
from reportgen.publish.banner import PAGE
from reportgen.publish.folder import OutputFolder
from reportgen.publish.manifest import Manifest
from reportgen.refresh.history import Run


def mark(draft: Path, record: Manifest, run: Run) -> Manifest:
    """Say on the draft's page which run it is. Returns the manifest that now holds."""
    if PAGE not in record.outputs:
        return record
    from reportgen.refresh.history_page import rendered

    page = banner.added((draft / PAGE).read_bytes(), rendered("run.html", run=run))
    (draft / PAGE).write_bytes(page)
    return _with_page(record, page)


def as_published(home: Path, record: Manifest) -> Manifest:
    if PAGE not in record.outputs or not (home / PAGE).is_file():
        return record
    return _with_page(record, banner.removed((home / PAGE).read_bytes()))


def for_the_top(home: Path, record: Manifest, folder: OutputFolder) -> Path:
    """A draft of a run's outputs, to publish."""
    copy = folder.scratch("copy")
    for name in record.outputs:
        (copy / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(home / name, copy / name)
    if PAGE in record.outputs:
        (copy / PAGE).write_bytes(banner.removed((copy / PAGE).read_bytes()))
    as_published(home, record).write(copy, folder.path)
    return copy


def _with_page(record: Manifest, page: bytes) -> Manifest:
    return replace(record, outputs={**record.outputs, PAGE: hashlib.sha256(page).hexdigest()})
