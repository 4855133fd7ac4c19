"""Open a page in headless Chromium, noting what goes wrong and what it asks the network for."""

import shutil
from contextlib import contextmanager

import pytest

FLAGS = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
]


@contextmanager
def opened(path, width, **context):
    playwright = pytest.importorskip(
        "playwright.sync_api", reason="envs/requirements-ci.txt is not installed"
    )
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("no Chromium on the PATH")
    with playwright.sync_playwright() as driver:
        browser = driver.chromium.launch(executable_path=chromium, args=FLAGS)
        page, problems = (
            browser.new_context(viewport={"width": width, "height": 900}, offline=True, **context).new_page(),
            [],
        )
        page.on("pageerror", lambda error: problems.append(str(error)))
        page.on(
            "request",
            lambda request: (
                request.url.startswith(("file:", "data:", "blob:")) or problems.append(request.url)
            ),
        )
        page.goto(path.as_uri())
        yield page
        browser.close()
    assert not problems
