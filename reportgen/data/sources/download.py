"""Fetch a URL to a temporary file. No message holds its password, token, query or fragment."""

import base64
import email.utils
import hashlib
import http.client
import os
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
from typing import Any
from urllib.parse import quote, unquote, urlsplit

from reportgen.data.sources.source import Source, file_name
from reportgen.errors import InputError, ReportError

TIMEOUT = 30.0  # Seconds of silence.
DEADLINE = 3600.0  # Seconds for one whole attempt, against a server that only trickles.
PAUSES = (0.5, 2.0)  # Seconds before the second and third attempts.
LONGEST_WAIT = 300.0  # Seconds that a server may ask for between attempts.
_PASSING_STATUSES = (408, 425, 429)
_FAULTS = (OSError, ValueError, http.client.HTTPException)
_THIS_COMPUTER = ("localhost", "127.0.0.1", "::1")
_ETAG = re.compile(r'(W/)?"[!#-~]{1,200}"')


class _Interrupted(Exception):
    """A failure that another attempt may not meet, after the `wait` that the server asks for."""

    def __init__(self, cause: str, wait: float = 0) -> None:
        super().__init__(cause)
        self.wait = wait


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


def token_variable(url: str) -> str:
    """Named for the host, so that a token goes to no other, whatever a document asks for."""
    host = (urlsplit(public_url(url)).hostname or "").replace("-", "__")
    return "REPORTGEN_TOKEN_" + re.sub(r"\W", "_", host).upper()


@contextmanager
def downloaded(url: str) -> Iterator[Source]:
    """A whole copy of the file at `url`."""
    public = public_url(url)
    with tempfile.TemporaryDirectory(prefix="reportgen-") as folder:
        for pause in (*PAUSES, None):
            try:
                source = _download(url, Path(folder))
                break
            except _Interrupted as error:
                if pause is None:
                    raise ReportError(
                        f"{public} could not be downloaded in {len(PAUSES) + 1} attempts: {error}."
                    ) from None
                if error.wait > LONGEST_WAIT:
                    raise ReportError(
                        f"{public} could not be downloaded: {error}, and asks for a wait of "
                        f"over {LONGEST_WAIT:.0f} seconds. Run again later."
                    ) from None
                time.sleep(max(pause, error.wait))
        yield source


def is_unchanged(url: str, etag: str) -> bool:
    """Whether the server still has what gave a `Source` this `etag`. In doubt, it has not."""
    address, _, tag = etag.partition(" ")
    if address != _address_mark(url) or not _ETAG.fullmatch(tag):
        return False
    request = _request(url)
    request.add_unredirected_header("If-None-Match", tag)
    try:
        _open(request).close()
    except urllib.error.HTTPError as error:
        error.close()
        return error.code == http.HTTPStatus.NOT_MODIFIED
    except _FAULTS:
        pass  # The download that follows names the cause.
    return False


def _address_mark(url: str) -> str:
    """A tag holds for one address, query and all. This is too short to give a key away."""
    return hashlib.sha256(_address(url).encode()).hexdigest()[:8]


def _address(url: str) -> str:
    query = urlsplit(url).query
    return quote(public_url(url) + (f"?{query}" if query else ""), safe=string.punctuation)


def _download(url: str, folder: Path) -> Source:
    request = _request(url)
    with _network(url):
        reply = _open(request)
    with reply:
        name = reply.headers.get_filename() or unquote(urlsplit(url).path).rstrip("/")
        path = folder / file_name(re.split(r"[/\\]", name)[-1])
        with path.open("wb") as sink:
            sink.writelines(_pieces(url, reply))
    tag = reply.headers.get("ETag", "")
    is_own = reply.url == request.full_url and _ETAG.fullmatch(tag)  # Not that of a redirect.
    etag = f"{_address_mark(url)} {tag}" if is_own else None
    return Source(path.name, public_url(url), (path,), etag=etag)


def _request(url: str) -> urllib.request.Request:
    request = urllib.request.Request(_address(url), headers={"User-Agent": "reportgen"})
    if login := _login(url):
        request.add_unredirected_header("Authorization", login)
    return request


def _login(url: str) -> str | None:
    parts, variable = urlsplit(url), token_variable(url)
    if parts.username is not None:
        login = f"{unquote(parts.username)}:{unquote(parts.password or '')}".encode()
        return f"Basic {base64.b64encode(login).decode()}"
    token = os.environ.get(variable, "").strip()
    if token and not re.fullmatch("[!-~]+", token):
        raise InputError(f"{variable} must hold the token alone, without spaces or line breaks.")
    if token and parts.scheme != "https" and parts.hostname not in _THIS_COMPUTER:
        raise InputError(f"The token in {variable} is not sent unencrypted. Use https://.")
    return f"Bearer {token}" if token else None


def _open(request: urllib.request.Request) -> Any:
    """Cookies last through the redirects of one attempt."""
    opener = urllib.request.build_opener(_Redirects, urllib.request.HTTPCookieProcessor)
    return opener.open(request, timeout=TIMEOUT)


class _Redirects(urllib.request.HTTPRedirectHandler):
    """The login follows a redirect only to the same scheme, host and port."""

    def redirect_request(self, req, fp, code, msg, headers, newurl):  # type: ignore[no-untyped-def]
        onward = super().redirect_request(req, fp, code, msg, headers, newurl)
        login = req.get_header("Authorization")
        if onward and login and urlsplit(newurl)[:2] == urlsplit(req.full_url)[:2]:
            onward.add_unredirected_header("Authorization", login)
        return onward


def _pieces(url: str, reply: http.client.HTTPResponse) -> Iterator[bytes]:
    deadline = time.monotonic() + DEADLINE
    with _network(url):
        while piece := reply.read1(1 << 20):
            if time.monotonic() > deadline:
                raise TimeoutError
            yield piece
        if reply.length:
            raise http.client.IncompleteRead(b"")


@contextmanager
def _network(url: str) -> Iterator[None]:
    """Faults of the network are told apart here from those of the local disk."""
    try:
        yield
    except urllib.error.HTTPError as error:
        error.close()
        status = f"the server answered {error.code} {http.client.responses.get(error.code, '')}"
        if error.code >= 500 or error.code in _PASSING_STATUSES:
            raise _Interrupted(
                status.strip(), _wait(error.headers.get("Retry-After", ""))
            ) from None
        raise InputError(
            f"{public_url(url)} could not be downloaded: {status.strip()}. "
            f"Check the address, and its user and password or the token in {token_variable(url)}."
        ) from None
    except _FAULTS as error:
        raise _Interrupted(_cause(error)) from None


def _wait(retry_after: str) -> float:
    """The header has seconds or a date."""
    if retry_after.strip().isdecimal():
        return float(retry_after)
    date = email.utils.parsedate_tz(retry_after)
    return email.utils.mktime_tz(date) - time.time() if date else 0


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
