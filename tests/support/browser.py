"""Headless Chromium for tests. conftest.py imports these fixtures, so a test just takes `page`."""

import shutil

import pytest

NAMES = ["chromium", "chromium-browser", "google-chrome"]
FLAGS = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


@pytest.fixture(scope="module")
def chromium(pytestconfig):
    """Closed with each test file, as Playwright keeps an event loop running that would trouble later kernels."""
    if pytestconfig.option.quick:
        pytest.skip("it starts a browser")
    sync_api = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed")
    program = next(filter(None, map(shutil.which, NAMES)), None)
    if program is None:
        pytest.skip(f"no browser on PATH (looked for {', '.join(NAMES)})")
    with sync_api.sync_playwright() as playwright:
        started = playwright.chromium.launch(executable_path=program, args=FLAGS)
        yield started
        started.close()


@pytest.fixture
def page(chromium):
    """A tab that reaches only files and loopback. `page.refused` lists whatever else it asked for."""
    context = chromium.new_context(viewport={"width": 1200, "height": 900})
    tab = context.new_page()
    tab.refused = []

    def refuse(route):
        tab.refused.append(route.request.url)
        route.abort()

    context.route(lambda url: url.startswith("http") and not url.startswith("http://127.0.0.1:"), refuse)
    yield tab
    context.close()
