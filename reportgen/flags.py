"""Command-line flags made from `Settings`, and help that lists them under headings."""

from collections.abc import Callable, Collection
from dataclasses import Field, fields
from typing import Any

import click

from reportgen.settings import Settings, flag

READING = ("query", "missing", "sep", "decimal", "encoding", "sheet", "transpose")
MOST_USED = ("target", "predictors", "length", "format", "out")


class SettingsCommand(click.Command):
    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        headings = {item.name: item.metadata["group"] for item in fields(Settings)}
        options = [option for option in self.get_params(ctx) if isinstance(option, click.Option)]
        own = [option for option in options if not isinstance(option, _SettingFlag)]
        rest = [option for option in options if isinstance(option, _SettingFlag)]
        groups: dict[str, list[click.Option]] = {"Options": own}
        if {option.name for option in rest}.issuperset(MOST_USED):
            headings |= dict.fromkeys(MOST_USED, "Most used")
            groups = {"Most used": [], **groups}
        for option in rest:
            groups.setdefault(headings[str(option.name)], []).append(option)
        for heading, members in groups.items():
            with formatter.section(heading):
                records = (option.get_help_record(ctx) for option in members)
                formatter.write_dl([record for record in records if record], col_max=28)


class _SettingFlag(click.Option):
    """Passes on the text as typed: `Settings.parse` checks it, as it does front matter."""


def settings_flags(
    only: Collection[str] | None = None, without: Collection[str] = (), **help: str
) -> Callable[[Callable[..., None]], Callable[..., None]]:
    """Give a command a flag for each setting. Keywords reword a flag's help."""

    def decorate(command: Callable[..., None]) -> Callable[..., None]:
        for item in reversed(fields(Settings)):
            if item.name not in without and (only is None or item.name in only):
                command = _option(item, help.get(item.name))(command)
        return command

    return decorate


def _option(item: Field[Any], help: str | None) -> Callable[..., Callable[..., None]]:
    name, help = flag(item.name), help or item.metadata["help"]
    if not item.metadata["metavar"]:
        switch = f"{name}/{flag(f'no_{item.name}')}"
        return click.option(switch, cls=_SettingFlag, default=None, help=help)
    if item.default not in (None, ()):
        shown = ",".join(item.default) if isinstance(item.default, tuple) else item.default
        help += f" Default: {shown}."
    repeat, is_list = item.metadata.get("repeat", False), item.metadata["list"]
    return click.option(
        name,
        cls=_SettingFlag,
        metavar=item.metadata["metavar"],
        multiple=repeat or is_list,
        callback=_joined if is_list else None,
        help=help + (" Repeatable." if repeat else ""),
    )


def _joined(ctx: click.Context, option: click.Parameter, values: tuple[str, ...]) -> str | None:
    """`--exclude a --exclude b` means both, where click would keep only the last."""
    return ",".join(values) if values else None
