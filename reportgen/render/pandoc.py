"""Run pandoc, which writes the Word file and follows citation styles."""

import re
import shutil
import subprocess
from pathlib import Path

from reportgen.errors import ReportError

_OLDEST = (2, 17)  # Earlier ones lose the cells of tables with grouped headings.
_REMEDY = "install pandoc (https://pandoc.org/installing.html) and put it on the PATH."


def convert(source: str, arguments: list[str], folder: Path, failure: str) -> bytes:
    """What pandoc writes when it runs in `folder`. `failure` opens the message of an error."""
    found = shutil.which("pandoc")
    if found is None:
        raise ReportError(f"{failure}: {_REMEDY}")
    program = Path(found).absolute()
    said = subprocess.run([program, "--version"], capture_output=True, check=False).stdout
    version = re.match(rb"\S+ (\d+)\.(\d+)", said)
    if version and (number := (int(version[1]), int(version[2]))) < _OLDEST:
        raise ReportError(
            f"{failure}: this is pandoc {number[0]}.{number[1]}, and 2.17 or later is needed. "
            "Install a current one from https://pandoc.org/installing.html, or with "
            "`conda install -c conda-forge pandoc`."
        )
    done = subprocess.run(
        [program, *arguments], input=source.encode(), cwd=folder, capture_output=True, check=False
    )
    if done.returncode:
        reason = " ".join(done.stderr.decode(errors="replace").split())[:200]
        raise ReportError(f"{failure}: pandoc failed ({reason}).")
    return done.stdout
