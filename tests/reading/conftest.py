from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

import pytest
from pages import Page
from reports import write_report


@dataclass
class Built:
    folder: Path
    printed: str

    @cached_property
    def page(self):
        return Page(self.folder / "report.html")


@pytest.fixture(scope="session")
def built(cli, tmp_path_factory):
    """`built("trees")` is one of the reports of reports.py, built once."""

    @cache
    def build(name):
        folder = tmp_path_factory.mktemp(name)
        printed = write_report(lambda *words: cli(*words, expect=0).stdout, name, folder)
        return Built(folder / "out", printed)

    return build
