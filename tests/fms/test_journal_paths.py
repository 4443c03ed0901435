import sqlite3
from pathlib import PureWindowsPath

import pytest

from haulwise.fms.journal import _read_only_uri


def test_sqlite_takes_the_name_of_a_journal_on_a_network_share(tmp_path):
    """Elsewhere than on Windows, //tmp/folder is a local path, so a share of that name can be opened."""
    if tmp_path.drive:
        pytest.skip("needs a share")
    sqlite3.connect(tmp_path / "a journal.db").execute("CREATE TABLE reports (unit)").connection.close()
    share = PureWindowsPath(f"/{tmp_path}/a journal.db")
    assert share.drive.startswith("\\\\")
    assert sqlite3.connect(_read_only_uri(share), uri=True).execute("SELECT * FROM reports").fetchall() == []
