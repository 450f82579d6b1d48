"""Run a query, and keep its rows in a temporary file. No message holds the password."""

import hashlib
import json
import re
import sqlite3
import tempfile
from collections.abc import Generator, Iterator
from contextlib import closing, contextmanager
from datetime import timedelta
from pathlib import Path
from typing import TYPE_CHECKING, Any

import pyarrow as pa
import pyarrow.parquet

from reportgen.data.columns.names import column_names
from reportgen.data.columns.notation import reads_both_ways
from reportgen.data.columns.values import as_text
from reportgen.data.readers.text import extra
from reportgen.data.sources.source import Source, expanded, file_name
from reportgen.errors import InputError, ReportError

if TYPE_CHECKING:
    from sqlalchemy import URL, Engine

BATCH_ROWS = 5_000
_READ_ONLY = {"sqlite": "PRAGMA query_only = ON", "postgresql": "SET TRANSACTION READ ONLY"}


@contextmanager
def queried(address: str, query: str) -> Iterator[Source]:
    """The result as Parquet of text, since a column of SQLite may change its type in any row."""
    extra("sqlalchemy", "sqlalchemy", "sql", "A database")
    url = _parsed(address)
    public = url.create(url.drivername, host=url.host, port=url.port, database=url.database)
    name = file_name(Path(url.database or "").name)
    with tempfile.TemporaryDirectory(prefix="reportgen-") as folder:
        path = Path(folder, name)
        with closing(_batches(url, query, name)) as batches:
            checksum = _save(batches, path)
        # SQLAlchemy would escape the characters of a path.
        shown = address.partition("?")[0] if _is_file(url) else str(public)
        yield Source(name, shown, (path,), digest=checksum)


def _is_file(url: "URL") -> bool:
    return url.get_backend_name() == "sqlite"


def _parsed(address: str) -> "URL":
    from sqlalchemy import make_url
    from sqlalchemy.exc import ArgumentError

    invalid = InputError(
        "The database's URL is not valid. Write it as postgresql://user:password@host/name or "
        "sqlite:///path, with any @ or ? in the password as %40 or %3F."
    )
    try:
        url = make_url(address)
    except (ArgumentError, ValueError):
        raise invalid from None
    if _is_file(url):
        if url.host or url.username or not url.database:
            raise invalid
        path = expanded(address.partition(":///")[2].partition("?")[0])
        if not path.is_file():  # Connecting would create it.
            raise InputError(f"There is no file {path}.")
        return url.set(database=str(path))
    if re.search("[@?].*@", address):  # Part of the password would pass for the host.
        raise invalid
    return url


def _engine(url: "URL") -> "Engine":
    from sqlalchemy import NullPool, create_engine
    from sqlalchemy.exc import ArgumentError, NoSuchModuleError

    try:
        return create_engine(url, poolclass=NullPool)
    except NoSuchModuleError:
        raise InputError(
            f"SQLAlchemy knows no database {url.drivername}://. Give a path, an HTTP(S) URL, or "
            "one that starts as postgresql:// or sqlite:/// does."
        ) from None
    except ImportError as error:
        raise InputError(
            f"{url.drivername}:// needs a driver. Install the Python package {error.name or error}."
        ) from None
    except (ArgumentError, ValueError) as error:
        raise InputError(f"The database's URL is not valid: {_cause(error, url)}") from None


def _batches(url: "URL", query: str, name: str) -> Generator[list[list[str]], None, None]:
    """The names as a batch of one row, and then the rows. Nothing is ever committed."""
    from sqlalchemy.exc import DBAPIError, SQLAlchemyError

    engine, connection = _engine(url), None
    try:
        with engine.connect() as connection:
            if guard := _READ_ONLY.get(engine.name):
                connection.exec_driver_sql(guard)
            if isinstance(own := connection.connection.driver_connection, sqlite3.Connection):
                own.setlimit(sqlite3.SQLITE_LIMIT_ATTACHED, 0)  # ATTACH and VACUUM INTO make files.
            # As typed: a colon or a percent sign in the query marks no parameter.
            options = {"stream_results": True, "no_parameters": True}
            result = connection.exec_driver_sql(query, execution_options=options)
            if not result.returns_rows:
                raise InputError("--query gives no table. Write a SELECT statement.")
            with result:
                yield [list(result.keys())]
                for rows in result.partitions(BATCH_ROWS):
                    yield [list(map(_text, row)) for row in rows]
    except SQLAlchemyError as error:
        is_lost = isinstance(error, DBAPIError) and error.connection_invalidated
        if connection is None or is_lost:
            raise ReportError(f"The connection to {name} failed: {_cause(error, url)}") from None
        raise InputError(f"--query failed on {name}: {_cause(error, url)}") from None


def _text(cell: Any) -> str:
    """A number such as 1.234 gets a further zero, so that its point cannot pass for thousands."""
    text = as_text(cell.total_seconds() if isinstance(cell, timedelta) else cell)
    return text + "0" if not isinstance(cell, str) and reads_both_ways(text) else text


def _save(batches: Iterator[list[list[str]]], path: Path) -> str:
    """Returns a checksum of the cells, which no version of a library changes."""
    [header] = next(batches)
    schema = pa.schema(dict.fromkeys(column_names(header), pa.string()))
    digest = hashlib.sha256(json.dumps(header).encode())
    with pyarrow.parquet.ParquetWriter(path, schema) as writer:
        for rows in batches:
            digest.update("".join(map(json.dumps, rows)).encode())
            writer.write_table(pa.table(list(map(list, zip(*rows, strict=True))), schema=schema))
    return digest.hexdigest()


def _cause(error: Exception, url: "URL") -> str:
    """The first line of the driver's words, without the URL's user, password and options."""
    words = str(getattr(error, "orig", None) or error).strip().partition("\n")[0]
    options = (it for values in url.normalized_query.values() for it in values)
    for secret in sorted(filter(None, {url.password, url.username, *options}), key=len)[::-1]:
        words = re.sub(rf"(?<!\w){re.escape(secret)}(?!\w)", "***", words)
    return words
