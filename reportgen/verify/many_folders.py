"""`verify` on many folders: one row for each, for whoever marks them."""

import multiprocessing
from collections.abc import Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import NamedTuple

from reportgen.figures.characters import printable
from reportgen.publish.manifest import Manifest
from reportgen.verify.verification import verify, wording_note

VERIFIED = "verified"


class FolderRow(NamedTuple):
    folder: str
    author: str
    result: str
    reason: str = ""


def row(folder: Path, data: str | None, run_code: bool) -> FolderRow:
    """In a process of its own, so that one author's chunks cannot disturb the next one's."""
    record = Manifest.read(folder)
    names = record.settings.get("author", []) if record else []
    author = ", ".join(map(str, names)) if isinstance(names, list) else ""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        job = pool.submit(_differences, folder, data, run_code)
        if error := job.exception():
            return FolderRow(str(folder), author, "not checked", str(error) or type(error).__name__)
        differences = job.result()
    if not differences:
        return FolderRow(str(folder), author, VERIFIED, wording_note(record) if record else "")
    more = " There are further differences." * (len(differences) > 1)
    return FolderRow(str(folder), author, "differs", differences[0] + more)


def _differences(folder: Path, data: str | None, run_code: bool) -> list[str]:
    return verify(folder, data, lambda document: run_code).differences


def table(rows: Sequence[FolderRow]) -> str:
    lines = [
        [*map(printable, each)]
        for each in [FolderRow("Folder", "Author", "Result", "Reason"), *rows]
    ]
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    return "\n".join("  ".join(map(str.ljust, line, widths)).rstrip() for line in lines)
