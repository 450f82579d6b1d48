"""Failures that a user can act on. Each is shown as its message, without a traceback."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class ReportError(Exception):
    """Something outside the input failed, such as a full disk or a missing program."""

    exit_code = 1


class InputError(ReportError, ValueError):
    """The data, the document or a setting is wrong. Say what, where, and what to type."""

    exit_code = 2


class SettingError(InputError):
    """A setting does not fit the data. A document adds the line on which it was set."""

    def __init__(self, message: str, setting: str = "") -> None:
        super().__init__(message)
        self.setting = setting


class CheckFailed(ReportError):
    """A gate failed, or a verification found a difference."""

    exit_code = 3


class FolderBusy(ReportError):
    """Another run holds the output folder."""

    exit_code = 4


FAILURES = (ReportError, OSError, MemoryError, KeyboardInterrupt)


@contextmanager
def plain_interrupts() -> Iterator[None]:
    """An extension module that is interrupted as it loads raises an ImportError instead."""
    try:
        yield
    except Exception as error:
        cause = error.__cause__
        while isinstance(cause, Exception):
            cause = cause.__cause__
        if isinstance(cause, KeyboardInterrupt):
            raise KeyboardInterrupt from None
        raise


def explained(error: BaseException) -> tuple[int, str]:
    """The exit code and the message for one of `FAILURES`, or for a bug."""
    match error:
        case ReportError():
            return error.exit_code, str(error)
        case KeyboardInterrupt():
            return 130, "Interrupted. No file was left half written."
        case MemoryError():
            return 1, "The computer ran out of memory. No file was left half written."
        case OSError():
            name = error.filename2 or error.filename
            cause = f"{error.strerror or error}{f': {name}' if name else ''}"
            return 1, f"{cause}. No file was left half written."
    return 1, f"{type(error).__name__}: {error}"


def suggestion(typed: str, known: Iterable[str]) -> str:
    """A sentence that offers the nearest known name, or nothing when none is near."""
    folded = {name.casefold(): name for name in known}
    nearest = get_close_matches(typed.casefold(), folded, n=1)
    return f" Did you mean {folded[nearest[0]]!r}?" if nearest else ""
