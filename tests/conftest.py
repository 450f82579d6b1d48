"""Fixtures for every test: the command line in this process, and the example data."""

import os
import shutil
from pathlib import Path

import pytest
from click.testing import CliRunner

from reportgen.cli import cli as commands

DATASETS = Path(__file__).parents[1] / "datasets"


@pytest.fixture(scope="session")
def datasets():
    return DATASETS


@pytest.fixture(scope="session")
def cli():
    """`cli("build", path, ...)` gives `.exit_code`, `.stdout` and `.stderr`.

    With `expect=N` it asserts the exit code. A crash fails the test with its traceback.
    """

    def run(*words, expect=None, input=None):
        result = CliRunner().invoke(
            commands, [str(word) for word in words], input=input, catch_exceptions=False
        )
        assert expect is None or result.exit_code == expect, result.output
        return result

    return run


@pytest.fixture(scope="session")
def needs():
    """`needs("pandoc")` gives the program's path, or skips the test. Any one name will do."""

    def find(*programs):
        for program in programs:
            if path := shutil.which(program):
                return path
        pytest.skip(f"{programs[0]} is not installed")

    return find


@pytest.fixture
def here(tmp_path, monkeypatch):
    """An empty working folder."""
    monkeypatch.chdir(tmp_path)
    return tmp_path


def pytest_sessionfinish(session):
    """Where every program is installed, a skipped test has gone unrun by mistake."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("REPORTGEN_TEST_NO_SKIPS") and reporter and reporter.stats.get("skipped"):
        reporter.write_line("\nREPORTGEN_TEST_NO_SKIPS is set, so a skip is a failure.", red=True)
        session.exitstatus = session.exitstatus or pytest.ExitCode.TESTS_FAILED
