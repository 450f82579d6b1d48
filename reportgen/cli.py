"""The command line: flags in, messages and an exit code out.

Each command imports its work when it runs, so that `--help` and a misspelt flag answer at once.
"""

import atexit
import gc
import os
import signal
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from reportgen import __version__
from reportgen.errors import (
    FAILURES,
    CheckFailed,
    InputError,
    explained,
    plain_interrupts,
    suggestion,
)
from reportgen.flags import READING, SettingsCommand, settings_flags

if TYPE_CHECKING:
    from reportgen.api import Report

DEMOS = ("solar-storm", "wine", "iris", "penguins")


class Commands(click.Group):
    """Ends every failure that is not a bug in a message and an exit code."""

    command_class = SettingsCommand

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with plain_interrupts():
                return super().invoke(ctx)
        except BrokenPipeError:
            raise  # click ends quietly, as a program piped into `head` should.
        except FAILURES as error:
            code, message = explained(error)
            _say(message if isinstance(error, KeyboardInterrupt) else f"Error: {message}")
            ctx.exit(code)


@click.group(
    cls=Commands,
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    epilog="""\b
    Start with:
      reportgen demo
      reportgen build DATA.csv --target COLUMN
      reportgen COMMAND --help""",
)
@click.version_option(__version__, message="reportgen %(version)s")
def cli() -> None:
    """Turn a table with a grouping column into an interpreted discriminant analysis report."""


@cli.command(short_help="Write the report for a data file or a document.")
@click.argument("source")
@settings_flags(without=["keep"])
def build(source: str, **options: Any) -> None:
    """Write the report for SOURCE: a data file, a folder or glob of them, a URL, or a document
    (.md, .qmd or .ipynb) that names its data. A flag beats the document's front matter.

    \b
    reportgen build iris.csv --target Species
    reportgen build report.md --format html,docx
    """
    _build(source, options)


@cli.command(short_help="Build a bundled example.")
@click.argument("name", default=DEMOS[0])
@settings_flags(without=["data", "keep"])
def demo(name: str, **options: Any) -> None:
    """Build an example into output/NAME: solar-storm (synthetic; the default), wine, iris or
    penguins.
    """
    from importlib.resources import files

    name = name.lower().replace("_", "-")
    if name not in DEMOS:
        raise InputError(
            f"There is no example {name!r}.{suggestion(name, DEMOS)} "
            f"The examples are {', '.join(DEMOS)}."
        )
    document = files("reportgen.datasets") / f"{name.replace('-', '_')}.md"
    _build(str(document), {**options, "out": options["out"] or str(Path("output", name))})


@cli.command(short_help="Write an editable document for a data file.")
@click.argument("source", metavar="DATA")
@settings_flags(without=["data"], out="Where to write report.md. Default: <name of DATA>.")
def init(source: str, **options: Any) -> None:
    """Write a report.md for DATA that builds as it stands, with places for your own words."""
    from reportgen.document import starter

    document = starter.init(source, _given(options))
    click.echo(f"Wrote {document}")
    _say("Edit it, and see it with `reportgen preview` or `reportgen build`.")


@cli.command(short_help="Copy out a stock section or the style sheet, to edit it.")
@click.argument("name", required=False)
@click.option("--out", default=".", metavar="FOLDER", help="Your document's folder. Default: here.")
def copy(name: str | None, out: str) -> None:
    """Copy a stock file beside your document, where it overrides the original. Without NAME,
    list the stock files.

    \b
    reportgen copy box_m
    reportgen copy style.css
    """
    from reportgen.document import files, starter

    if name is None:
        click.echo("\n".join(files.stock_names()))
    else:
        click.echo(f"Wrote {starter.copy_stock(name, Path(out))}")


@cli.command(short_help="Show a document in the browser, and update it on every save.")
@click.argument("document")
@click.option("--port", type=click.IntRange(0, 65535), metavar="N", help="Default: any free one.")
@click.option("--no-browser", is_flag=True, help="Only print the address.")
@settings_flags(without=["format", "out", "require", "keep"])
def preview(document: str, port: int | None, no_browser: bool, **options: Any) -> None:
    """Serve DOCUMENT to this computer alone, and rebuild it whenever a file is saved."""
    from reportgen.preview import serve

    serve(document, _given(options), port=port or 0, browse=not no_browser)


@cli.command(short_help="Classify new rows with a saved model.")
@click.argument("model", metavar="MODEL.json")
@click.argument("new")
@click.option("--out", metavar="FILE.csv", help="Where to write. Default: standard output.")
@click.option("--prepared", is_flag=True, help="NEW is prepared as the document's chunks would.")
@settings_flags(only=READING)
def predict(model: str, new: str, out: str | None, prepared: bool, **options: Any) -> None:
    """Classify the rows of NEW with the model.json of a build. Columns are matched by name.

    \b
    reportgen predict output/iris/model.json new.csv --out classified.csv
    """
    from reportgen.data.sources.source import fetched
    from reportgen.model.predict import write_cases
    from reportgen.model.stored import load_model
    from reportgen.settings import Settings

    settings, rule = Settings.parse(options), load_model(model)
    rule.check_preparation(prepared)
    path = Path(out) if out and out != "-" else None
    with fetched(new, settings.query) as source:
        summary = write_cases(rule, source, settings, path)
    _say(str(summary))
    if path:
        click.echo(f"Wrote {out}")


@cli.command(short_help="Rebuild a report and say whether it is the same.")
@click.argument("folders", metavar="FOLDER...", nargs=-1, required=True)
@click.option("--data", metavar="FILE", help="The data, if it is not where the manifest says.")
@click.option("--run-code", is_flag=True, help="Run the document's Python chunks without asking.")
def verify(folders: tuple[str, ...], data: str | None, run_code: bool) -> None:
    """Rebuild the report in FOLDER from its manifest, and name any edited file, changed input or
    differing number. Exits with 3 if there is one. FOLDER is left as it is. Several folders give
    one table.
    """
    if len(folders) > 1:
        _verify_all(folders, data, run_code)
        return
    [folder] = folders
    _begin("Rebuilding the report to compare it")
    from reportgen.verify import verification

    def allowed(document: Path) -> bool:
        question = f"{document} has Python chunks, which can do anything that you can. Run them?"
        return run_code or (sys.stdin.isatty() and click.confirm(question, err=True))

    outcome = verification.verify(Path(folder), data, allowed)
    _say(*outcome.notes)
    click.echo("\n".join([*outcome.confirmed, *outcome.differences]))
    if outcome.differences:
        raise CheckFailed(f"{folder} is not verified.")
    click.echo(f"{folder} is verified.")


@cli.command(short_help="Build for a scheduler: skip, compare, gate, keep history.")
@click.argument("source")
@click.option("--force", is_flag=True, help="Rebuild although nothing has changed.")
@click.option("--accept", is_flag=True, help="Take what changed as the new normal.")
@settings_flags()
def refresh(source: str, force: bool, accept: bool, **options: Any) -> None:
    """Build SOURCE if it has changed, say what changed, and publish it if it passes its gates.
    Every run is kept under runs/ and listed in index.html.

    \b
    reportgen refresh sales.csv --target tier --out site --require "loo_accuracy >= 0.9"
    """
    _begin("Refreshing the report")
    from reportgen.refresh import refreshing

    outcome = refreshing.refresh(source, _given(options), force=force, accept=accept)
    if not outcome.files:
        _say(*outcome.notes)
        click.echo(f"Nothing has changed. {outcome.folder} is up to date.")
    else:
        _announce(outcome)


@cli.command(short_help="Print the scheduler entry that runs refresh.")
@click.argument("source")
@click.option(
    "--every",
    type=click.Choice(["hour", "day", "weekday", "week", "month"]),
    default="day",
    help="Default: day. A week starts on Monday, and a month on the 1st.",
)
@click.option("--at", default="06:00", metavar="HH:MM", help="Default: 06:00. UTC on GitHub.")
@click.option(
    "--for",
    "system",
    type=click.Choice(["cron", "systemd", "github", "windows"]),
    default="windows" if os.name == "nt" else "cron",
    help="Default: cron, or windows on Windows.",
)
@settings_flags()
def schedule(source: str, every: str, at: str, system: str, **options: Any) -> None:
    """Print an entry that runs `reportgen refresh SOURCE` with these settings. Installs nothing.

    \b
    reportgen schedule sales.csv --target tier --out site --every day --for systemd
    """
    from reportgen.refresh import scheduling

    click.echo(scheduling.entry(source, _given(options), system, every, at))


def main() -> None:
    """Run a command, in a process tuned for one short job."""
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    gc.set_threshold(1_000_000)  # Imports make many objects and no garbage.
    for stream in sys.stdout, sys.stderr:
        if hasattr(stream, "reconfigure"):  # A label must not crash a console that lacks it.
            stream.reconfigure(errors="backslashreplace")
    atexit.register(gc.freeze)  # Spares the collections that would end the interpreter.
    signal.signal(signal.SIGTERM, _terminate)
    if not os.access(os.path.expanduser("~"), os.W_OK):  # noqa: PTH111 (Path.home may raise)
        _lend_caches()
    cli(prog_name="reportgen", windows_expand_args=False)


def _terminate(*_: object) -> None:
    """As Ctrl-C, but once: `timeout` sends the signal twice, which would stop the clearing up."""
    signal.signal(signal.SIGTERM, lambda *_: None)
    raise KeyboardInterrupt


def _lend_caches() -> None:
    """Without a home folder, Matplotlib and Fontconfig would warn on every run."""
    import logging
    import tempfile

    folder = tempfile.TemporaryDirectory(prefix="reportgen-")
    atexit.register(folder.cleanup)
    for variable in "MPLCONFIGDIR", "XDG_CACHE_HOME":
        os.environ.setdefault(variable, folder.name)
    fonts = logging.getLogger("matplotlib.font_manager")
    fonts.addFilter(lambda record: "building the font cache" not in record.getMessage())


def _build(source: str, options: dict[str, Any]) -> None:
    _begin("Building the report")
    from reportgen import api

    try:
        _announce(api.build(source, **_given(options)))
    except api.Incomplete as error:
        _announce(error.report)
        raise


def _verify_all(folders: tuple[str, ...], data: str | None, run_code: bool) -> None:
    from reportgen.progress import track
    from reportgen.verify import many_folders

    rows = [
        many_folders.row(Path(folder), data, run_code) for folder in track(folders, "Verifying")
    ]
    click.echo(many_folders.table(rows))
    if failed := sum(row.result != many_folders.VERIFIED for row in rows):
        raise CheckFailed(f"Not verified: {failed} of {len(rows)} folders.")


def _announce(report: "Report") -> None:
    from reportgen.render.formats.terminal import findings

    if report.results is not None:
        click.echo(findings(report.results).rstrip() + "\n")
    for name in dict.fromkeys(path.relative_to(report.folder).parts[0] for path in report.files):
        click.echo(f"Wrote {report.folder / name}")
    if report.length:
        click.echo(report.length)
    _say(*report.notes)


def _given(options: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in options.items() if value not in (None, ())}


def _begin(work: str) -> None:
    """Only long steps get a bar, so tell a person at a terminal that work has begun."""
    if sys.stderr.isatty():
        _say(f"{work}...")


def _say(*lines: str) -> None:
    for line in lines:
        click.echo(line, err=True)
