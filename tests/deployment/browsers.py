"""Real Firefox over WebDriver BiDi, and WebKitGTK over WebDriver. Playwright drives only its own
patched builds of them.
"""

import base64
import json
import os
import shutil
import signal
import socket
import subprocess
import time
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

import requests
import websocket

from tests.conftest import wait_until
from tests.deployment.services import free_port

ENTER, ALT, UP = "\ue007", "\ue00a", "\ue013"
PATIENCE = 180  # seconds
MIDDLE = """(selector) => {
  const node = document.querySelector(selector);
  if (document.readyState !== "complete" || !node?.offsetWidth || node.matches(":disabled")) return;
  node.scrollIntoView({ block: "nearest" });
  const { left, top, width, height } = node.getBoundingClientRect();
  return { x: Math.round(left + width / 2), y: Math.round(top + height / 2) };
}"""


class DriverError(Exception):
    pass


class Browser:
    """What a person does, by real input events. A subclass speaks one protocol."""

    def evaluate(self, function, *arguments):
        call = f"Promise.resolve(({function})(...{json.dumps(arguments)}))"
        return json.loads(self._run(f"{call}.then((value) => JSON.stringify(value ?? null))"))

    def wait_for(self, function, *arguments):
        def holds():
            time.sleep(0.2)  # each look costs the browser some work
            with suppress(DriverError):  # the page is being replaced
                return self.evaluate(function, *arguments)

        return wait_until(holds, PATIENCE)

    def wait_for_text(self, selector, text):
        look = "(selector, text) => document.querySelector(selector)?.innerText.includes(text)"
        self.wait_for(look, selector, text)

    def click(self, selector):
        moves = [{"type": "pointerMove", **self.wait_for(MIDDLE, selector)}]
        moves += [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        self._perform([{"type": "pointer", "id": "mouse", "actions": moves}])

    def type(self, keys, holding=""):
        steps = [(kind, key) for key in keys for kind in ("keyDown", "keyUp")]
        if holding:
            steps = [("keyDown", holding), *steps, ("keyUp", holding)]
        actions = [{"type": kind, "value": key} for kind, key in steps]
        self._perform([{"type": "key", "id": "keyboard", "actions": actions}])

    def photograph(self, name):
        if folder := os.environ.get("SCREENSHOTS"):
            Path(folder, f"{name}.png").write_bytes(base64.b64decode(self._screenshot()))


class Firefox(Browser):
    def __init__(self, port):
        address = f"ws://127.0.0.1:{port}/session"
        self._socket = websocket.create_connection(address, PATIENCE, suppress_origin=True)
        self._ids = count()
        self._call("session.new", capabilities={"alwaysMatch": {"acceptInsecureCerts": True}})
        self._tab = self._call("browsingContext.getTree")["contexts"][0]["context"]

    def goto(self, url):
        self._call("browsingContext.navigate", context=self._tab, url=url, wait="complete")

    def resize(self, width, height):
        size = {"width": width, "height": height}
        self._call("browsingContext.setViewport", context=self._tab, viewport=size)

    def _run(self, expression):
        how = {"target": {"context": self._tab}, "awaitPromise": True}
        ran = self._call("script.evaluate", expression=expression, **how)
        if ran["type"] != "success":
            raise DriverError(ran["exceptionDetails"]["text"])
        return ran["result"]["value"]

    def _perform(self, actions):
        self._call("input.performActions", context=self._tab, actions=actions)

    def _screenshot(self):
        return self._call("browsingContext.captureScreenshot", context=self._tab)["data"]

    def _call(self, method, **params):
        self._socket.send(json.dumps({"id": next(self._ids), "method": method, "params": params}))
        answer = json.loads(self._socket.recv())  # no event is subscribed to
        if answer["type"] == "error":
            raise DriverError(answer["message"])
        return answer["result"]


class WebKit(Browser):
    def __init__(self, port):
        self._url = f"http://127.0.0.1:{port}/session"
        wanted = {"alwaysMatch": {"acceptInsecureCerts": True}}
        self._url += "/" + self._call("", capabilities=wanted)["sessionId"]

    def goto(self, url):
        self._call("/url", url=url)

    def resize(self, width, height):
        """Of the window, which is a little larger than the page."""
        self._call("/window/rect", width=width, height=height)

    def _run(self, expression):
        return self._call("/execute/sync", script=f"return {expression}", args=[])

    def _perform(self, actions):
        self._call("/actions", actions=actions)

    def _screenshot(self):
        return requests.get(f"{self._url}/screenshot", timeout=PATIENCE).json()["value"]

    def _call(self, path, **body):
        answer = requests.post(self._url + path, json=body, timeout=PATIENCE)
        if not answer.ok:
            raise DriverError(answer.text)
        return answer.json()["value"]


def _listens(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


@contextmanager
def _running(command, port, folder):
    assert shutil.which(command[0]), f"{command[0]} is not installed: see .ci/run"
    with (folder / "browser.log").open("w") as log:
        how = {"stdout": log, "stderr": log, "env": os.environ | {"HOME": str(folder)}}
        process = subprocess.Popen(list(map(str, command)), start_new_session=True, **how)
    try:
        wait_until(lambda: process.poll() is not None or _listens(port), PATIENCE)
        assert process.poll() is None, (folder / "browser.log").read_text()
        yield
    finally:
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGTERM)
        process.wait(PATIENCE)


@contextmanager
def firefox(folder):
    name, port = "firefox" if shutil.which("firefox") else "firefox-esr", free_port()
    options = ["--headless", "--no-remote", "--profile", folder, "--remote-debugging-port", port]
    # No spare processes, and no animation for a busy machine to draw.
    settings = {"dom.ipc.processPrelaunch.enabled": "false", "ui.prefersReducedMotion": 1}
    (folder / "user.js").write_text("".join(f'user_pref("{k}", {v});' for k, v in settings.items()))
    with _running([name, *options], port, folder):
        yield Firefox(port)


@contextmanager
def webkit(folder):
    port = free_port()
    screen = ["xvfb-run", "--auto-servernum", "--server-args=-screen 0 1280x900x24"]
    # Its compositor can crash in Mesa's software OpenGL, which is all that Xvfb has.
    driver = ["env", "WEBKIT_DISABLE_COMPOSITING_MODE=1", "WebKitWebDriver", f"--port={port}"]
    with _running([*screen, *driver], port, folder):
        yield WebKit(port)
