"""A real Chromium for the browser tests. Any console error fails the test that caused it."""

import os
import re
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.conftest import Server

AXE = Path(__file__).parents[2] / "node_modules/axe-core/axe.min.js"
BROWSERS = ("chromium", "chromium-browser", "google-chrome")
PATIENCE_MS = 60_000  # only a failing test waits this long, so it can suit a loaded machine

expect.set_options(timeout=PATIENCE_MS)


@pytest.fixture(scope="session")
def browser():
    """The Chromium named by $CHROMIUM or on PATH, else the one that Playwright downloaded."""
    path = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, BROWSERS)), None)
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=path, args=["--disable-gpu"])
        yield chromium
        chromium.close()


@pytest.fixture(scope="session")
def calm_server(tmp_path_factory):
    """Slow enough that a game outlasts any test on a loaded machine."""
    yield from Server(tmp_path_factory.mktemp("calm"), "--speed", "2").serving()


@pytest.fixture
def expected_errors():
    """Append a regular expression for each console error that the test provokes on purpose."""
    return []


@pytest.fixture
def new_page(browser, expected_errors, start_server):
    """Open a page as a new visitor. Keywords go to Playwright's `new_context`.

    It asks for `start_server` so that pages close before a test's own server is killed.
    """
    contexts, errors = [], []

    def note_message(message):
        if message.type == "error":
            errors.append(f"{message.text} ({message.location['url']})")

    def open_page(**options):
        context = browser.new_context(**{"viewport": {"width": 1280, "height": 720}, **options})
        contexts.append(context)
        context.set_default_timeout(PATIENCE_MS)
        context.on("console", note_message)
        context.on(
            "weberror", lambda thrown: errors.append(thrown.error.stack or thrown.error.message)
        )
        return context.new_page()

    yield open_page
    for context in contexts:
        context.close()
    unexpected = [e for e in errors if not any(re.search(p, e) for p in expected_errors)]
    assert not unexpected, "The browser reported errors:\n" + "\n".join(unexpected)


@pytest.fixture
def page(new_page):
    return new_page()


@pytest.fixture(scope="session")
def check_accessibility():
    """Fail if axe-core finds anything serious or critical on the page as it now stands."""
    axe = AXE.read_text(encoding="utf-8")

    def check(page):
        page.evaluate(axe)  # unlike a script tag, this is exempt from the content security policy
        violations = page.evaluate("axe.run({ resultTypes: ['violations'] })")["violations"]
        faults = [
            f"{violation['id']}: {node['html']}\n{node['failureSummary']}"
            for violation in violations
            for node in violation["nodes"]
            if node["impact"] in ("serious", "critical")
        ]
        assert not faults, f"axe-core on {page.url}:\n" + "\n".join(faults)

    return check
