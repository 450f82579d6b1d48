"""One interface to a tab in Chromium and in a stock Firefox, which Playwright cannot drive."""

import json
import os
import subprocess
import time
from contextlib import closing, contextmanager, suppress
from itertools import count
from pathlib import Path

import pytest

SIZES = {"laptop": (1280, 800), "phone": (390, 800)}
KEYS = {"Tab": "\ue004", "Enter": "\ue007", "Control": "\ue009", "Escape": "\ue00c"}
TEXT_SIZES = """[...document.images].map(image => {
    const source = atob(image.currentSrc.split(",")[1]);
    const svg = new DOMParser().parseFromString(source, "image/svg+xml");
    const sizes = [...svg.querySelectorAll("text")].map(
        text => parseFloat(text.getAttribute("font-size") ?? text.style.fontSize));
    const scale = image.getBoundingClientRect().width / svg.rootElement.viewBox.baseVal.width;
    return Math.min(...sizes) * scale;
})"""
"""The smallest text of each figure, in pixels on the screen."""


def violations(tab):
    """What axe-core finds in the page as it stands."""
    if "AXE_CORE" not in os.environ:
        pytest.skip("AXE_CORE does not name an axe.min.js")
    tab.evaluate(Path(os.environ["AXE_CORE"]).read_text("utf-8") + ";0")
    return tab.evaluate("""axe.run({resultTypes: ["violations"]}).then(({violations}) =>
        violations.map(each => [each.id, each.nodes[0].html.slice(0, 200)]))""")


class ScriptError(Exception):
    """An expression threw, or its page went away."""


class Tab:
    """Has `goto(url)`, `evaluate(expression)`, `width`, `press(*keys)`, `hover` and `click`."""

    def wait_for(self, expression, seconds=60):
        for _ in range(seconds * 10):
            with suppress(ScriptError):
                if self.evaluate(f"Boolean({expression})"):
                    return
            time.sleep(0.1)
        text = self.evaluate("document.body.innerText")
        pytest.fail(f"Never true: {expression}\nThe page ends: {text[-300:]}")


class ChromiumTab(Tab):
    def __init__(self, browser, width, height):
        self.width, self._page = (
            width,
            browser.new_page(viewport={"width": width, "height": height}),
        )
        self.goto, self.click, self.close = (
            self._page.goto,
            self._page.mouse.click,
            self._page.close,
        )

    def hover(self, x, y):
        self._page.mouse.move(x, y)

    def press(self, *keys):
        self._page.keyboard.press("+".join(keys))

    def evaluate(self, expression):
        from playwright.sync_api import Error

        try:
            return self._page.evaluate(expression)
        except Error as error:
            raise ScriptError(error.message) from None


class FirefoxTab(Tab):
    def __init__(self, send, width, height):
        self.width, self._send = width, send
        self._context = send("browsingContext.create", type="tab")["context"]
        self._tell("browsingContext.setViewport", viewport={"width": width, "height": height})

    def goto(self, url):
        self._tell("browsingContext.navigate", url=url, wait="complete")

    def evaluate(self, expression):
        value = f"await (0, eval)({json.dumps(expression)}) ?? null"
        answer = self._send(
            "script.evaluate",
            expression=f"(async () => JSON.stringify({value}))()",
            target={"context": self._context},
            awaitPromise=True,
        )
        if answer["type"] != "success":
            raise ScriptError(answer["exceptionDetails"]["text"])
        return json.loads(answer["result"]["value"])

    def hover(self, x, y):
        self._act("pointer", [{"type": "pointerMove", "x": round(x), "y": round(y)}])

    def click(self, x, y):
        self.hover(x, y)
        self._act("pointer", [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")])

    def press(self, *keys):
        steps = [(kind, KEYS.get(key, key)) for kind in ("keyDown", "keyUp") for key in keys]
        self._act("key", [{"type": kind, "value": key} for kind, key in steps])

    def _act(self, device, steps):
        self._tell(
            "input.performActions", actions=[{"type": device, "id": device, "actions": steps}]
        )

    def close(self):
        self._tell("browsingContext.close")

    def _tell(self, method, **parameters):
        self._send(method, context=self._context, **parameters)


@pytest.fixture(scope="module")
def firefox(needs, tmp_path_factory):
    """A function that sends a WebDriver BiDi command, and gives its result."""
    from websockets.sync.client import connect

    program, numbers = needs("firefox-esr", "firefox"), count()
    with (
        _running(program, tmp_path_factory.mktemp("firefox")) as port,
        connect(f"ws://127.0.0.1:{port}/session", max_size=None, proxy=None) as socket,
    ):

        def send(method, **parameters):
            socket.send(json.dumps({"id": next(numbers), "method": method, "params": parameters}))
            answer = json.loads(socket.recv(120))
            if answer["type"] == "error":
                raise ScriptError(answer["message"])
            return answer["result"]

        send("session.new", capabilities={})
        yield send


@contextmanager
def _running(program, profile):
    """Gives the port that Firefox chose."""
    command = [program, "--headless", "--no-remote", "--profile", profile]
    command += ["--remote-debugging-port", "0", "about:blank"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
        try:
            yield _port(profile / "WebDriverBiDiServer.json")
        finally:
            process.terminate()


def _port(record):
    for _ in range(1200):
        with suppress(OSError, ValueError):
            return json.loads(record.read_text("utf-8"))["ws_port"]
        time.sleep(0.1)
    pytest.fail("Firefox did not start.")


@pytest.fixture(params=[f"{name}-{size}" for name in ("chromium", "firefox") for size in SIZES])
def tab(request):
    """A test that takes this runs in both browsers, at the width of a laptop and of a phone."""
    name, size = request.param.split("-")
    kind, fixture = (ChromiumTab, "browser") if name == "chromium" else (FirefoxTab, "firefox")
    with closing(kind(request.getfixturevalue(fixture), *SIZES[size])) as opened:
        yield opened
