import shutil

import pytest

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """One process starts on haulage and the other on the other worlds, so that little is compiled twice."""
    for item in items:
        folder = item.path.parent.name
        item.add_marker(pytest.mark.xdist_group("other worlds" if folder in ("chain", "freight") else folder))


@pytest.fixture
def page():
    """A tab in a real browser. Any error in a script fails the test."""
    sync_api = pytest.importorskip("playwright.sync_api")
    if not shutil.which("chromium"):
        pytest.skip("needs chromium on the PATH")
    with sync_api.sync_playwright() as playwright:
        tab, errors = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET).new_page(), []
        tab.on("pageerror", lambda error: errors.append(error))
        yield tab
    assert not errors
