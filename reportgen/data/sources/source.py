"""Where the data is: a file, a folder, a glob, a URL, a database or a DataFrame.

Only the standard library is imported, so that a run with nothing to do stays quick.
"""

import glob
import hashlib
import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import unquote

from reportgen.data.sources import growing
from reportgen.errors import InputError, suggestion

if TYPE_CHECKING:
    from numpy import ndarray
    from pandas import DataFrame

_DATA_FILE = re.compile(
    r"(?![._~]|readme).*\.(csv|tsv|tab|txt|dat|data|prn|xlsx|xlsm|xlsb|xls|ods|parquet|pq"
    r"|sav|zsav|dta|sas7bdat|xpt)(\.gz|\.bz2|\.xz|\.zip)?",
    re.IGNORECASE,
)
# Beside those above, these are seldom the data.
_OTHER_FILE = re.compile(
    r"(?![._~]|readme).*\.(arff|rds|rda|rdata|json|jsonl|ndjson)(\.gz|\.bz2|\.xz|\.zip)?",
    re.IGNORECASE,
)
_PARTITION = re.compile(r"([^=]+)=(.*)")


@dataclass(frozen=True, eq=False)
class Source:
    """Data that is ready to be read. Neither `name` nor `public` holds credentials."""

    name: str
    public: str | None
    files: tuple[Path, ...] = ()
    frame: "DataFrame | None" = None
    left_out: "ndarray | None" = None  # Marks rows of the frame that only hold a number's place.
    prepared: bool = False  # The frame was made from a file that has already been read.
    keys: tuple[str, ...] = ()  # Of a partitioned folder: the columns that its subfolders name.
    digest: str | None = None  # The checksum, where it is not that of the files.
    etag: str | None = None  # By which its web server can say that it has not changed.

    def file_names(self) -> list[str]:
        """Each file's path from the folder that holds them all."""
        paths = [path.absolute() for path in self.files]
        top = os.path.commonpath([path.parent for path in paths]) if paths else ""
        return [path.relative_to(top).as_posix() for path in paths]

    def checksum(self) -> str:
        """The SHA-256 of the content, read afresh. For one file it is that of `sha256sum`."""
        if self.digest:
            return self.digest
        if self.frame is not None:
            return _frame_checksum(self.frame)
        digests = [_file_checksum(path) for path in self.files]
        if self.keys:
            digests += [partitions(path).get(key, "") for path in self.files for key in self.keys]
        if len(digests) == 1:
            return digests[0]
        return hashlib.sha256(" ".join(digests).encode()).hexdigest()


def partitions(path: Path) -> dict[str, str]:
    """What the folders around a file say of its rows, as `kind=oak/year=2026` does."""
    found: dict[str, str] = {}
    for folder in path.absolute().parents:
        if not (named := _PARTITION.fullmatch(folder.name)):
            break
        value = "" if named[2] == "__HIVE_DEFAULT_PARTITION__" else unquote(named[2])
        found = {unquote(named[1]): value} | found
    return found


def is_url(spec: object) -> bool:
    """Whether `spec` names data on a web server or in a database."""
    return isinstance(spec, str) and re.match(r"\w[\w+]+://", spec) is not None


def is_database(spec: object) -> bool:
    return is_url(spec) and not str(spec).lower().startswith(("http://", "https://"))


def file_name(text: str) -> str:
    """A name from elsewhere, as one that any system allows and that leads to no other folder."""
    return re.sub(r'[\x00-\x1f<>:"/\\|?*]', "_", text).strip(". ")[-100:] or "data"


def absolute(spec: str) -> str:
    """A path from the root. A URL stays as it is."""
    return spec if is_url(spec) else str(expanded(spec).absolute())


def relative(spec: str, folder: Path) -> str:
    """A path from `folder`, unless it is on another drive. A URL stays as it is."""
    if is_url(spec):
        return spec
    path, folder = Path(absolute(spec)), folder.resolve()
    path = path.parent.resolve() / path.name
    return Path(os.path.relpath(path, folder) if path.anchor == folder.anchor else path).as_posix()


def expanded(spec: str) -> Path:
    """A path with a leading ~ as the home folder, if there is such a user."""
    return Path(os.path.expanduser(spec))  # noqa: PTH111 (Path.expanduser raises on "~$a.xlsx")


@contextmanager
def fetched(
    spec: "str | os.PathLike[str] | DataFrame", query: str | None = None
) -> Iterator[Source]:
    """Find the data that `spec` names. A download or a query's result lasts as long as the context.

    So does the length of a text file: what is appended meanwhile is not read.
    """
    require_query(spec, query)
    if query:
        from reportgen.data.sources.database import queried

        with queried(str(spec), query) as source:
            yield source
    elif is_url(spec):
        from reportgen.data.sources.download import downloaded

        with downloaded(str(spec)) as source:
            yield source
    elif isinstance(spec, str | os.PathLike):
        source = _on_disk(os.fspath(spec))
        with growing.pinned(growing.lengths(source.files)):
            yield source
    elif hasattr(spec, "iloc") and hasattr(spec, "columns"):
        yield Source("DataFrame", None, frame=spec)
    else:
        raise InputError(f"Data is a path, a URL or a pandas DataFrame, not {type(spec).__name__}.")


def require_query(spec: object, query: str | None) -> None:
    """A database needs one, and nothing else takes one."""
    if is_database(spec) != bool(query):
        raise InputError(
            "--query needs a database as the data, such as sqlite:///plant.db."
            if query
            else f"{str(spec).partition(':')[0]}:// is read as a database, which needs --query. "
            "Otherwise give a path or an HTTP(S) URL."
        )


def _on_disk(spec: str) -> Source:
    path = expanded(spec)
    if path.is_file():
        return Source(path.name, spec, (path,))
    if path.is_dir():
        files = _data_files(path)
        hint = f"For those in its subfolders, give a pattern such as '{path / '**' / '*.csv'}'."
        source = _several(spec, files, f"The folder {spec} holds no data files. {hint}")
        return replace(source, keys=tuple(partitions(files[0])) if files[0].parent != path else ())
    if path.exists():
        raise InputError(f"{spec} is a pipe or a device. Save the data to a file and give that.")
    if re.search(r"[*?[]", spec):
        files = [Path(item) for item in glob.glob(_pattern(path), recursive=True)]  # noqa: PTH207
        files = [item for item in files if not item.name.startswith("~$")]
        return _several(spec, files, f"No file matches {spec}.")
    nearby = [item.name for item in path.parent.glob("*")]
    raise InputError(f"There is no file {spec}.{suggestion(path.name, nearby)}")


def _data_files(folder: Path) -> list[Path]:
    """Those directly inside, or else those of its partitions."""
    items = sorted(folder.iterdir())
    files = [item for item in items if item.is_file() or not item.exists()]
    inner = (it for it in items if it.is_dir() and _PARTITION.fullmatch(it.name))
    return (
        [file for file in files if _DATA_FILE.fullmatch(file.name)]
        or [file for part in inner for file in _data_files(part)]
        or [file for file in files if _OTHER_FILE.fullmatch(file.name)]
    )


def _pattern(path: Path) -> str:
    """Brackets in the name of a folder that exists are not wildcards."""
    folder = next((parent for parent in path.parents if parent.is_dir()), Path())
    return str(Path(glob.escape(str(folder))) / path.relative_to(folder))


def _several(spec: str, paths: list[Path], complaint: str) -> Source:
    for path in paths:
        if not path.exists():
            raise InputError(f"{path} is a link to a file that is not there. Mend or remove it.")
    files = sorted((path for path in paths if path.is_file()), key=lambda path: path.parts)
    if not files:
        raise InputError(complaint)
    folder = Path(spec)
    while not folder.is_dir() and folder != folder.parent:
        folder = folder.parent
    return Source(folder.resolve().name or "data", spec, tuple(files))


def _file_checksum(path: Path) -> str:
    try:
        with path.open("rb") as stream:
            read = stream if growing.is_torn(path) else growing.as_it_stood(path, stream)
            return hashlib.file_digest(read, "sha256").hexdigest()
    except OSError as error:
        raise InputError(f"{path.name} cannot be read: {error.strerror}.") from None


def _frame_checksum(frame: "DataFrame") -> str:
    from pandas.util import hash_pandas_object

    digest = hashlib.sha256(repr(list(map(str, frame.columns))).encode())
    for _, column in frame.items():
        values = column.map(str) if column.dtype == object else column
        digest.update(hash_pandas_object(values, index=any(frame.index.names)).to_numpy().tobytes())
    return digest.hexdigest()
