"""Approved text. After a deliberate change, set REPORTGEN_UPDATE_SNAPSHOTS=1 and read the diff."""

import difflib
import os

import pytest


def assert_unchanged(text, path):
    if os.environ.get("REPORTGEN_UPDATE_SNAPSHOTS"):
        path.write_text(text, encoding="utf-8", newline="\n")
    lines = path.read_text(encoding="utf-8").splitlines(), text.splitlines()
    if diff := "\n".join(difflib.unified_diff(*lines, path.name, "now", n=1, lineterm="")):
        pytest.fail(f"{diff}\n\nIf that is meant, set REPORTGEN_UPDATE_SNAPSHOTS=1.", pytrace=False)
