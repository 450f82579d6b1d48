"""One task in the language of each scheduler, each of which quotes in its own way."""

import re
import shlex
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from html import escape

CRON_LENGTH = 990  # Bytes. cron refuses or cuts a command of 1,000.


class Secret(str):
    """The name of an environment variable that holds a URL with credentials."""


@dataclass(frozen=True)
class ScheduledTask:
    name: str
    program: Sequence[str]
    arguments: Sequence[str]
    out: str
    formats: Sequence[str]
    every: str
    hour: int
    minute: int
    path: str  # Where the programs that a run starts are found.
    tokens: Sequence[str]  # The variables that hold the tokens of its URLs.

    @property
    def secrets(self) -> Mapping[str, str]:
        """What each variable is to hold."""
        urls = (word for word in self.arguments if isinstance(word, Secret))
        return dict.fromkeys(urls, "the whole URL") | dict.fromkeys(self.tokens, "the token")

    @property
    def clock(self) -> str:
        return f"{self.hour:02}:{self.minute:02}:00"

    @property
    def cron_time(self) -> str:
        days = {"weekday": "* * 1-5", "week": "* * 1", "month": "1 * *"}.get(self.every, "* * *")
        return f"{self.minute} {'*' if self.every == 'hour' else self.hour} {days}"


def cron(task: ScheduledTask) -> str:
    """cron reads % as a line break, and some versions drop one of two backslashes."""
    whole = f"PATH={shlex.quote(task.path)} {_shell([*task.program, *task.arguments])}"
    command = whole.replace("\\", "\\''").replace("%", "\\%")
    line, script = f"{task.cron_time} {command} > /dev/null", []
    if len(line.encode()) > CRON_LENGTH:
        file = f"~/.{task.name}.sh"
        script = [f'# The command is too long for cron. Save it as {file}, without the "# ":']
        script.append(f"# {whole}")
        line = f"{task.cron_time} sh {file} > /dev/null"
    return _lines(
        "# Add this with `crontab -e`. cron mails you the reason when a run fails.",
        *(f"# Above it, add the line {name}=<{what}>" for name, what in task.secrets.items()),
        *script,
        line,
    )


def systemd(task: ScheduledTask) -> str:
    calendar = {
        "hour": f"*-*-* *:{task.minute:02}:00",
        "day": f"*-*-* {task.clock}",
        "weekday": f"Mon..Fri *-*-* {task.clock}",
        "week": f"Mon *-*-* {task.clock}",
        "month": f"*-*-01 {task.clock}",
    }[task.every]
    secrets = [
        f"# Put {name}=<{what}> in ~/.config/{task.name}.env" for name, what in task.secrets.items()
    ]
    return _lines(
        f"# ~/.config/systemd/user/{task.name}.service",
        "[Unit]",
        f"Description=Refresh {task.name}",
        "",
        "[Service]",
        "Type=oneshot",
        *([*secrets, f"EnvironmentFile=%E/{task.name}.env"] if secrets else []),
        "ExecStart=" + " ".join(map(_unit_word, [*task.program, *task.arguments])),
        "",
        f"# ~/.config/systemd/user/{task.name}.timer",
        "[Unit]",
        f"Description=Refresh {task.name} every {task.every}",
        "",
        "[Timer]",
        f"OnCalendar={calendar}",
        "Persistent=true",
        "",
        "[Install]",
        "WantedBy=timers.target",
        "",
        f"# Save the two files, then run: systemctl --user enable --now {task.name}.timer",
        "# To keep it going while you are logged out: loginctl enable-linger",
    )


def github(task: ScheduledTask) -> str:
    """The output folder is committed, because a runner forgets the history after each run."""

    def command(*words: str) -> str:
        return _shell(words).replace("${{", "$''{{")  # GitHub expands ${{ }} even in quotes.

    packages = ["libpangoft2-1.0-0", "libharfbuzz-subset0"] + ["pandoc"] * ("docx" in task.formats)
    secrets = [f"          {name}: ${{{{ secrets.{name} }}}}" for name in task.secrets]
    return _lines(
        f"# Save this as .github/workflows/{task.name}.yml. Times are UTC.",
        "# requirements.txt must name your copy of reportgen: a git+https:// URL or a wheel.",
        *(
            f"# Add a repository secret {name} that holds {what}."
            for name, what in task.secrets.items()
        ),
        f"name: {task.name}",
        "on:",
        "  schedule:",
        f'    - cron: "{task.cron_time}"',
        "  workflow_dispatch:",
        f"concurrency: {task.name}",
        "permissions:",
        "  contents: write",
        "jobs:",
        "  refresh:",
        "    runs-on: ubuntu-latest",
        "    steps:",
        "      - uses: actions/checkout@v5",
        "      - uses: actions/setup-python@v6",
        "        with:",
        f'          python-version: "{sys.version_info.major}.{sys.version_info.minor}"',
        f"      - run: sudo apt-get update && sudo apt-get install -y {' '.join(packages)}",
        "      - run: pip install -r requirements.txt",
        "      - name: Refresh the report",
        *(["        env:", *secrets] if secrets else []),
        "        run: |",
        f"          {command('reportgen', *task.arguments)}",
        "      - name: Keep the report and its history",
        "        if: ${{ !cancelled() }}",
        "        run: |",
        "          git config user.name 'github-actions[bot]'",
        "          git config user.email 'github-actions[bot]@users.noreply.github.com'",
        f"          {command('git', 'add', '--force', '--', task.out)}",
        "          git diff --cached --quiet || git commit -m 'Refresh the report'",
        "          git push",
    )


def windows(task: ScheduledTask) -> str:
    """A task definition in XML, since `schtasks /TR` takes no more than 262 characters."""

    def tags(*names: str) -> str:
        return "".join(f"<{name}/>" for name in names)

    def weekly(days: str) -> str:
        within = f"<WeeksInterval>1</WeeksInterval><DaysOfWeek>{tags(*days.split())}</DaysOfWeek>"
        return f"<ScheduleByWeek>{within}</ScheduleByWeek>"

    months = "January February March April May June July August September October November December"
    calendar = {
        "weekday": weekly("Monday Tuesday Wednesday Thursday Friday"),
        "week": weekly("Monday"),
        "month": "<ScheduleByMonth><DaysOfMonth><Day>1</Day></DaysOfMonth>"
        f"<Months>{tags(*months.split())}</Months></ScheduleByMonth>",
    }.get(task.every, "<ScheduleByDay><DaysInterval>1</DaysInterval></ScheduleByDay>")
    hourly = "      <Repetition><Interval>PT1H</Interval><Duration>P1D</Duration></Repetition>"
    arguments = " ".join(
        f'"%{word}%"' if isinstance(word, Secret) else subprocess.list2cmdline([word])
        for word in [*task.program[1:], *task.arguments]
    )
    return _lines(
        "# Paste this into PowerShell. The task runs while you are signed in.",
        *(f"# First run: setx {name} '<{what}>'" for name, what in task.secrets.items()),
        f"Register-ScheduledTask -TaskName {task.name} -Xml @'",
        '<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">',
        "  <Triggers>",
        "    <CalendarTrigger>",
        f"      <StartBoundary>2024-01-01T{task.clock}</StartBoundary>",
        *([hourly] if task.every == "hour" else []),
        f"      {calendar}",
        "    </CalendarTrigger>",
        "  </Triggers>",
        "  <Settings>",
        "    <StartWhenAvailable>true</StartWhenAvailable>",
        "    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>",
        "    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>",
        "  </Settings>",
        "  <Actions>",
        "    <Exec>",
        f"      <Command>{_xml(task.program[0])}</Command>",
        f"      <Arguments>{_xml(arguments)}</Arguments>",
        "    </Exec>",
        "  </Actions>",
        "</Task>",
        "'@",
    )


SCHEDULERS: dict[str, Callable[[ScheduledTask], str]] = {
    "cron": cron,
    "systemd": systemd,
    "github": github,
    "windows": windows,
}


def _shell(words: Sequence[str]) -> str:
    return " ".join(f'"${w}"' if isinstance(w, Secret) else shlex.quote(w) for w in words)


def _unit_word(word: str) -> str:
    """See "Command lines" in systemd.service(5)."""
    if isinstance(word, Secret):
        return f"${{{word}}}"
    if re.fullmatch(r"[\w/.,=:-]+", word, re.ASCII):
        return word
    escaped = word.replace("\\", "\\\\").replace('"', '\\"').replace("%", "%%").replace("$", "$$")
    return f'"{escaped}"'


def _xml(text: str) -> str:
    """In ASCII, which survives any console's code page."""
    return escape(text, quote=False).encode("ascii", "xmlcharrefreplace").decode()


def _lines(*lines: str) -> str:
    return "\n".join(lines)
