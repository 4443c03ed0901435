"""Writes the journal. Nothing is safe until `commit` has returned."""

import sqlite3
from collections.abc import Sequence
from contextlib import ExitStack, closing, suppress
from pathlib import Path

from haulwise.errors import InputError
from haulwise.fms.journal import SCHEMA, check_format, upgrade
from haulwise.fms.journal.rows import ORDER_COLUMNS, TIME_COLUMN, Checkpoint, OrderRow, Reader, ReportRow

PRUNED_AT_ONCE = 100  # rows beyond the number added since the last pruning; few, so that no request waits long
LOG_PAGES = 20_000  # when its log is this long, SQLite copies it into the file without waiting for `settle`
PROBE_BYTES = 200_000
LOCAL_DISK = "Give a --journal in a folder that you can write, on a local disk: a network share cannot hold one safely."
_NOT_A_JOURNAL = (sqlite3.SQLITE_NOTADB, sqlite3.SQLITE_CORRUPT)


_REPORT_COLUMNS = ", ".join(ReportRow._fields)


class Store(Reader):
    def __init__(self, path: Path | None) -> None:
        """With no path it is kept in memory, which is enough for a demo."""
        self.path, self._added_since_pruning = path, 0
        with ExitStack() as opened:
            try:
                self._open(opened)
            except sqlite3.Error as error:
                if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                    raise InputError(
                        f"Another service is writing {path}. Stop it, or give another --journal. "
                        "A network share can also refuse the lock: keep the journal on a local disk."
                    ) from None
                advice = "Give another --journal." if error.sqlite_errorcode in _NOT_A_JOURNAL else LOCAL_DISK
                raise InputError(f"{path} cannot be used as a journal: {error}. {advice}") from None
            super().__init__(self.database)
            self.close = opened.pop_all().close

    def _open(self, opened: ExitStack) -> None:
        database = self.database = opened.enter_context(closing(_connect(self.path)))
        if database.execute("SELECT count(*) FROM sqlite_master").fetchone()[0] == 0:
            database.executescript(SCHEMA)
        if self.path is None:
            return
        check_format(database, self.path)
        # The system lets go of this lock however the process ends, and it leaves the journal open to readers.
        lock = opened.enter_context(closing(_connect(Path(f"{self.path.resolve()}-lock"))))
        lock.executescript("PRAGMA journal_mode = OFF; BEGIN EXCLUSIVE")
        if database.execute("PRAGMA journal_mode = WAL").fetchone()[0] != "wal":  # it declines without an error
            raise InputError(f"{self.path} is on a disk that cannot hold a journal. {LOCAL_DISK}")
        database.executescript(
            "PRAGMA synchronous = FULL; PRAGMA fullfsync = ON;"
            f"PRAGMA wal_autocheckpoint = {LOG_PAGES}; PRAGMA journal_size_limit = 100000000"
        )
        upgrade(database)

    def commit(self) -> None:
        self.database.commit()

    def settle(self) -> None:
        """Copy SQLite's log into the file. Late reports touch the same pages again and again, so seldom is cheapest."""
        with suppress(sqlite3.Error):  # the log keeps it all, and the next write reports a disk that is full
            self.database.execute("PRAGMA wal_checkpoint(PASSIVE)")

    def probe(self) -> None:
        """Writes more than most messages need, and takes it back, to see whether the disk has room again."""
        self.database.executescript(
            f"DROP TABLE IF EXISTS probe; CREATE TABLE probe AS SELECT zeroblob({PROBE_BYTES}); DROP TABLE probe"
        )

    def add_reports(self, rows: Sequence[ReportRow]) -> Sequence[ReportRow]:
        """Gives those that are new."""
        before = self.last("reports")
        added = self.database.executemany(
            f"INSERT OR IGNORE INTO reports ({_REPORT_COLUMNS}) VALUES (?,?,?,?,?,?,?,?,?,?)", rows
        )
        self._added_since_pruning += added.rowcount
        return rows if added.rowcount == len(rows) else list(self.reports(before))

    def add_order(self, row: OrderRow) -> None:
        self.database.execute(f"INSERT INTO orders ({ORDER_COLUMNS}) VALUES (?,?,?,?,?,?,?,?)", row)

    def save(self, about: str, arrays: bytes) -> None:
        self.database.execute("DELETE FROM checkpoint")
        row = Checkpoint(self.last("reports"), self.last("orders"), about, arrays)
        self.database.execute("INSERT INTO checkpoint VALUES (?,?,?,?)", row)

    def prune(self, before: float) -> None:
        """Deletes old rows that the checkpoint covers. The last row stays, since the next is numbered from it."""
        most = PRUNED_AT_ONCE + self._added_since_pruning
        self._added_since_pruning = 0
        for table, covered in (("reports", "after_report"), ("orders", "after_order")):
            query = f"SELECT number, {TIME_COLUMN[table]} FROM {table} ORDER BY number LIMIT 1"
            oldest = self.database.execute(query).fetchone()
            if oldest and oldest[1] < before:
                limit = f"min(?, (SELECT {covered} FROM checkpoint))"
                query = f"DELETE FROM {table} WHERE number < {limit} AND {TIME_COLUMN[table]} < ?"
                self.database.execute(query, (oldest[0] + most, before))


def _connect(path: Path | None) -> sqlite3.Connection:
    # One thread uses it at a time, but that need not be the one that opened it.
    return sqlite3.connect(path.resolve() if path else ":memory:", timeout=0.5, check_same_thread=False)
