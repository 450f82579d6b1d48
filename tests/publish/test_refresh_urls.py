"""`refresh` against a real HTTP server on this computer."""

import base64
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from feeds import contents, read, rows, runs

LOGIN = "Basic " + base64.b64encode(b"reader:hunter2").decode()


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        body = self.server.body
        tag = f'"{len(body)}"'
        status = 304 if self.headers["If-None-Match"] == tag else 200
        body = body if status == 200 else b""
        self.server.statuses.append(status)
        self.send_response(status if self.headers["Authorization"] == LOGIN else 401)
        self.send_header("ETag", tag)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[: self.server.cut])

    def log_message(self, *arguments):
        pass


@pytest.fixture
def server(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("reportgen.data.sources.download.PAUSES", (0, 0))
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.body, server.cut = rows(90, 0).to_csv(index=False).encode(), None
        server.statuses = []
        thread = threading.Thread(target=server.serve_forever, args=[0.01])
        thread.start()
        yield server
        server.shutdown()
        thread.join()


def test_a_url_is_refreshed_and_its_credentials_stay_secret(cli, here, server):
    url = f"http://reader:hunter2@127.0.0.1:{server.server_port}/feed.csv?token=sesame"
    out, said = here / "output/feed", []

    def refresh(code, formats="json"):
        said.append(cli("refresh", url, "--target", "grade", "--format", formats, expect=code))
        return read(out / "status.json")

    assert refresh(0)["outcome"] == "published"
    assert refresh(0)["outcome"] == "unchanged"

    server.body += rows(30, 1).to_csv(index=False, header=False).encode()
    server.cut = server.body.rindex(b"\n", 0, -1) + 1
    assert "cut off" in refresh(1)["reason"]
    assert read(out / "results.json")["data"]["rows_used"] == 90

    server.cut = None
    assert refresh(0, "html,r")["reason"] is None
    assert read(out / "results.json")["changes"]["rows"]["new"] == 30
    assert len(runs(out)) == 3
    cli("verify", out, "--data", url, expect=0)

    for content in *contents(here).values(), *(result.output.encode() for result in said):
        assert b"hunter2" not in content and b"sesame" not in content


def test_an_etag_spares_the_download_only_when_nothing_is_to_be_built(cli, here, server):
    def refresh(*flags, day=1):
        url = f"http://reader:hunter2@127.0.0.1:{server.server_port}/feed.csv?day={day}"
        server.statuses.clear()
        cli("refresh", url, "--format", "json", "--out", "out", *flags, expect=0)
        return read(here / "out/status.json")["outcome"], server.statuses

    assert refresh() == ("published", [200])
    assert refresh() == ("unchanged", [304])
    assert refresh(day=2) == ("unchanged", [200])
    assert refresh("--force") == ("published", [200])
    assert refresh("--alpha", "0.1") == ("published", [304, 200])
