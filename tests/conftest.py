import shutil
from pathlib import Path

import pytest

TESTS = Path(__file__).parent
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """One process starts on haulage and the other on the other worlds, so that little is compiled twice."""
    for item in items:
        folder = item.path.parent.name if item.path.parent.name == "learning" else item.path.relative_to(TESTS).parts[0]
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


@pytest.fixture
def lopsided_mine():
    """Too few trucks to queue for long, so the near shovel, which is listed last, is always best."""
    return {
        "kind": "haulage",
        "name": "Lopsided",
        "shift": {"length": 360},
        "fleets": {"T": {"count": 4, "payload": 100}},
        "shovels": {"far": {"load": 1}, "near": {"load": 1}},
        "dumps": {"tip": {"dump": 1, "bays": 4}},
        "routes": {"tip": {"far": {"empty": 15, "full": 15}, "near": {"empty": 4, "full": 4}}},
    }
