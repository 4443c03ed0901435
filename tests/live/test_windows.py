"""What differs on Windows, played out on any system."""

import mimetypes
import sqlite3

import pytest

import haulwise
from haulwise.live import store


def test_scripts_and_styles_keep_their_types_whatever_the_registry_says(room, monkeypatch):
    client = room().client
    mimetypes.init()
    for suffix in (".js", ".css", ".html"):
        monkeypatch.setitem(mimetypes.types_map, suffix, "text/plain")
    assert mimetypes.guess_type("page.js")[0] == "text/plain"
    for path, kind in {
        "/": "text/html",
        "/report.css": "text/css",
        "/static/page.js": "text/javascript",
        "/static-offline-docs/swagger-ui-bundle.js": "text/javascript",
    }.items():
        assert client.get(path).headers["content-type"].partition(";")[0] == kind


def test_a_disk_that_cannot_hold_a_journal_gets_advice(tmp_path, monkeypatch):
    """This file system of SQLite's own has no shared memory, like a network share."""

    def connect(path):
        return sqlite3.connect(f"{path.as_uri()}?vfs=unix-none", uri=True)

    monkeypatch.setattr(store, "_connect", connect)
    with pytest.raises(haulwise.InputError, match="on a local disk"):
        store.Store(tmp_path / "journal.db")
