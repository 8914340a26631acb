import os
import re
import shutil
import subprocess
import sys

import pytest

FLAGS = ["--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking"]
FLAGS += ["--disable-component-update", "--disable-sync"]
LAUNCHING = {
    "chromium": {"args": FLAGS},
    "firefox": {  # Mozilla's own build, not Playwright's
        "channel": "moz-firefox",
        "firefox_user_prefs": {"dom.events.testing.asyncClipboard": True},
    },
}
WINDOW = {"width": 1280, "height": 720}
PATIENCE_MS = 120_000  # for a busy machine


@pytest.fixture(scope="module")
def engine():
    """`TEST_BROWSER=firefox pytest tests/browser` runs every test here in Firefox."""
    return os.environ.get("TEST_BROWSER", "chromium")


@pytest.fixture(scope="module")  # Playwright's event loop must not outlive these tests: others run their own
def browser(engine):
    if (path := shutil.which(engine) or shutil.which(f"{engine}-esr")) is None:
        pytest.skip(f"needs {engine} on PATH")
    playwright = pytest.importorskip("playwright.sync_api", reason="needs playwright, from the dev extra")
    playwright.expect.set_options(timeout=PATIENCE_MS)
    with playwright.sync_playwright() as driver:
        yield driver[engine].launch(executable_path=path, **LAUNCHING[engine])


@pytest.fixture(scope="module")  # a new one costs more than most tests do
def tab(browser, engine):
    permissions = ["clipboard-read", "clipboard-write"] if engine == "chromium" else []
    with browser.new_context(permissions=permissions, viewport=WINDOW) as context:
        context.set_default_timeout(PATIENCE_MS)
        page, faults = context.new_page(), []
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: "Security Policy" in message.text and faults.append(message.text))
        page.on("request", lambda r: r.url.startswith(("file:", "http://127.0.0.1:")) or faults.append(r.url))
        yield page, faults


@pytest.fixture
def page(tab):
    """Blank. The test fails on an uncaught error, a breach of the page's policy or an outside request."""
    page, faults = tab
    faults.clear()
    yield page
    for other in page.context.pages[1:]:
        other.close()
    page.unroute_all()
    page.goto("about:blank")
    page.set_viewport_size(WINDOW)
    assert not faults


@pytest.fixture(scope="session")
def token():
    return "sésame-鍵"


def serve(model, token):
    command = [sys.executable, "-m", "nestling", "serve", model, "--port", "0"]
    environment = os.environ | {"NESTLING_TOKEN": token}
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True, env=environment) as process:
        try:
            yield next(found[0] for line in process.stderr if (found := re.search(r"http://\S+/play", line)))
        finally:
            process.kill()


@pytest.fixture(scope="session")
def url(model):
    yield from serve(model, "")


@pytest.fixture(scope="session")
def guarded_url(tools_model, token):
    yield from serve(tools_model, token)


@pytest.fixture
def play(page, url):
    page.goto(url)
    return page
