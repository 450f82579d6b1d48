"""Keep the parsed values between passes: in memory while they are few, then in a temporary file."""

import pickle
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from itertools import islice
from typing import IO, Protocol, TypeVar

import pyarrow as pa

from reportgen.data.columns.profile import Profile
from reportgen.data.readers.table import Block
from reportgen.data.scan import Part, Plan, scan
from reportgen.data.threads import in_order
from reportgen.errors import ReportError

T = TypeVar("T")
_IN_MEMORY = 1 << 24


class Parts(Protocol):
    """The parts of a scan, wherever they are held."""

    sizes: list[int]  # The rows of each block of the table. One with none has no part.

    def map(self, function: Callable[[Part, int], T], most: int | None = None) -> Iterator[T]:
        """Call `function` on the first `most` parts, each with the position of its first row."""


class Spool:
    """Parts in a file that has no name, so that nothing is left behind and none can alter it."""

    def __init__(self, file: IO[bytes]) -> None:
        self.sizes: list[int] = []
        self._file = file
        self._starts: list[tuple[int, int]] = []  # Each part's first byte and first row.

    def keep(self, part: Part | None) -> None:
        if part:
            self._starts.append((self._file.tell(), sum(self.sizes)))
            try:
                pickle.dump(part, self._file, protocol=5)
                self._file.flush()
            except OSError as error:
                raise ReportError(
                    f"The parsed data cannot be kept in {tempfile.gettempdir()}: "
                    f"{error.strerror}. Free some space there, or set TMPDIR to another folder."
                ) from None
        self.sizes.append(part.rows if part else 0)

    def map(self, function: Callable[[Part, int], T], most: int | None = None) -> Iterator[T]:
        return in_order(lambda item: function(*item), islice(self._replay(), most))

    def _replay(self) -> Iterator[tuple[Part, int]]:
        for offset, row in self._starts:
            self._file.seek(offset)
            yield pickle.load(self._file), row


@contextmanager
def spooled(blocks: Iterable[Block], plan: Plan) -> Iterator[tuple[Parts, Profile | None]]:
    """Scan the blocks on this machine."""
    with tempfile.SpooledTemporaryFile(_IN_MEMORY, prefix="reportgen-") as file:
        spool = Spool(file)
        profile = scan(blocks, plan, spool.keep)
        pa.default_memory_pool().release_unused()  # Or Arrow keeps what the parsing took.
        yield spool, profile
