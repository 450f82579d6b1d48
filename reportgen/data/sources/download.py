"""Fetch a URL to a temporary file. No message holds its password, query or fragment."""

import base64
import http.client
import re
import ssl
import string
import tempfile
import time
import urllib.error
import urllib.request
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import quote, unquote, urlsplit

from reportgen.errors import InputError, ReportError

TIMEOUT = 30.0  # Seconds of silence.
DEADLINE = 3600.0  # Seconds for one whole attempt, against a server that only trickles.
PAUSES = (0.5, 2.0)  # Seconds before the second and third attempts.
_PASSING_STATUSES = (408, 425, 429)


class _Interrupted(Exception):
    """A failure that another attempt may not meet."""


def public_url(url: str) -> str:
    """`url` without its user, password, query and fragment."""
    try:
        parts = urlsplit(url)
        valid = parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    # A bare / ? or # in a password ends the host early, and leaves the rest looking like a path.
    if not valid or re.match(r"\w+://[^/?#]*:[^/?#]*(/[^?#]*|[?#].*)@", url):
        raise InputError(
            "The URL is not valid. Write it as https://user:password@host/path, with any "
            "/ ? or # in the password as %2F %3F or %23, and any other @ as %40."
        )
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"


@contextmanager
def downloaded(url: str) -> Iterator[tuple[str, Path]]:
    """The name of the file at `url`, and a whole copy of it."""
    public = public_url(url)
    name = unquote(urlsplit(public).path).rstrip("/").rpartition("/")[2]
    name = re.sub(r'[\x00-\x1f<>:"\\|?*]', "_", name).strip(". ")[-100:] or "data"
    with tempfile.TemporaryDirectory(prefix="reportgen-") as folder:
        path = Path(folder, name)
        for pause in (*PAUSES, None):
            try:
                with path.open("wb") as sink:
                    sink.writelines(_pieces(url))
                break
            except _Interrupted as error:
                if pause is None:
                    raise ReportError(
                        f"{public} could not be downloaded in {len(PAUSES) + 1} attempts: {error}."
                    ) from None
                time.sleep(pause)
        yield name, path


def _request(url: str) -> urllib.request.Request:
    parts = urlsplit(url)
    address = public_url(url) + (f"?{parts.query}" if parts.query else "")
    request = urllib.request.Request(
        quote(address, safe=string.punctuation), headers={"User-Agent": "reportgen"}
    )
    if parts.username is not None:
        login = f"{unquote(parts.username)}:{unquote(parts.password or '')}".encode()
        request.add_unredirected_header(
            "Authorization", f"Basic {base64.b64encode(login).decode()}"
        )
    return request


class _Redirects(urllib.request.HTTPRedirectHandler):
    """The password follows a redirect only to the same scheme, host and port."""

    def redirect_request(self, req, fp, code, msg, headers, newurl):  # type: ignore[no-untyped-def]
        onward = super().redirect_request(req, fp, code, msg, headers, newurl)
        login = req.get_header("Authorization")
        if onward and login and urlsplit(newurl)[:2] == urlsplit(req.full_url)[:2]:
            onward.add_unredirected_header("Authorization", login)
        return onward


def _pieces(url: str) -> Iterator[bytes]:
    """The body. Faults of the network are told apart here from those of the local disk."""
    deadline = time.monotonic() + DEADLINE
    try:
        with urllib.request.build_opener(_Redirects).open(_request(url), timeout=TIMEOUT) as reply:
            while piece := reply.read1(1 << 20):
                if time.monotonic() > deadline:
                    raise TimeoutError
                yield piece
            if reply.length:
                raise http.client.IncompleteRead(b"")
    except urllib.error.HTTPError as error:
        error.close()
        status = f"the server answered {error.code} {http.client.responses.get(error.code, '')}"
        if error.code >= 500 or error.code in _PASSING_STATUSES:
            raise _Interrupted(status.strip()) from None
        raise InputError(
            f"{public_url(url)} could not be downloaded: {status.strip()}. "
            "Check the address, and its user and password."
        ) from None
    except (OSError, ValueError, http.client.HTTPException) as error:
        raise _Interrupted(_cause(error)) from None


def _cause(error: BaseException) -> str:
    """Our own words, since a library's message may quote the whole URL."""
    if isinstance(error, urllib.error.URLError) and isinstance(error.reason, BaseException):
        error = error.reason
    if isinstance(error, TimeoutError):
        return "the server timed out"
    if isinstance(error, http.client.IncompleteRead):
        return "the download was cut off"
    if isinstance(error, ssl.SSLCertVerificationError):
        return f"the server's certificate is not trusted ({error.verify_message})"
    return getattr(error, "strerror", None) or "the server gave no valid answer"
