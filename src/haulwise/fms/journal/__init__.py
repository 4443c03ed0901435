"""The format of the live service's journal, a SQLite file. Its times are seconds since 1970, in UTC."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path, PurePath
from typing import TYPE_CHECKING

from haulwise.errors import InputError
from haulwise.tables.files import check_input

if TYPE_CHECKING:
    import polars as pl

APPLICATION_ID = int.from_bytes(b"Haul")
VERSION = 3
ROWS_AT_ONCE = 200_000
_SQLITE = b"SQLite format 3\0"

SCHEMA = f"""
BEGIN;
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {VERSION};
CREATE TABLE reports (
    number INTEGER PRIMARY KEY,  -- in order of arrival
    unit TEXT NOT NULL,
    state TEXT NOT NULL,
    event_time REAL NOT NULL,
    station TEXT,
    at TEXT,
    serial INTEGER NOT NULL,
    received_time REAL NOT NULL,
    notice INTEGER NOT NULL,     -- 1 if a controller gave it, and 0 if the feed did
    charge REAL,                 -- percent of a truck's battery or tank
    until REAL                   -- when a unit that a controller marked down is expected back
);
CREATE UNIQUE INDEX once ON reports (event_time, unit, serial, state, ifnull(station, '')) WHERE NOT notice;
CREATE TABLE orders (
    number INTEGER PRIMARY KEY,
    after_report INTEGER NOT NULL,  -- the last report received before it
    id TEXT NOT NULL UNIQUE,
    time REAL NOT NULL,
    truck TEXT NOT NULL,
    destination TEXT NOT NULL,
    basis TEXT NOT NULL,            -- dispatcher, plan, fallback or override
    question TEXT NOT NULL,         -- JSON
    answer TEXT NOT NULL            -- JSON
);
CREATE INDEX by_truck ON orders (truck);
CREATE TABLE checkpoint (           -- one row: the picture, from which later rows are played again at a restart
    after_report INTEGER NOT NULL,
    after_order INTEGER NOT NULL,
    about TEXT NOT NULL,            -- JSON
    arrays BLOB NOT NULL            -- NumPy's .npz
);
COMMIT;
"""
UPGRADES = {  # from each format to the next
    1: "ALTER TABLE reports ADD COLUMN charge REAL",
    2: "ALTER TABLE reports ADD COLUMN until REAL; CREATE INDEX by_truck ON orders (truck)",
}


def upgrade(database: sqlite3.Connection) -> None:
    for version in range(database.execute("PRAGMA user_version").fetchone()[0], VERSION):
        database.executescript(f"BEGIN; {UPGRADES[version]}; PRAGMA user_version = {version + 1}; COMMIT;")


def check_format(database: sqlite3.Connection, path: Path) -> None:
    if database.execute("PRAGMA application_id").fetchone()[0] != APPLICATION_ID:
        raise InputError(f"{path} is not a journal written by `haulwise serve`.")
    if (version := database.execute("PRAGMA user_version").fetchone()[0]) > VERSION:
        raise InputError(f"{path} is a journal of format {version}, and this reads up to {VERSION}. Upgrade Haulwise.")


def _read_only_uri(path: PurePath) -> str:
    """SQLite refuses file://server/share, and takes a network share as file:////server/share."""
    place = path.as_uri().removeprefix("file://")
    return f"file://{place if place.startswith('/') else '//' + place}?mode=ro"


def is_a_database(path: Path) -> bool:
    """As against a table."""
    check_input(path)
    with path.open("rb") as file:
        return file.read(len(_SQLITE)) == _SQLITE


@contextmanager
def reading(path: Path) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(_read_only_uri(path.resolve()), uri=True)) as database:
            check_format(database, path)
            yield database
    except sqlite3.Error as error:
        advice = "If it is on a network share or in a folder that you cannot write, copy it to a local disk."
        raise InputError(f"{path} cannot be read as a journal: {error}. {advice}") from error


def read_reports(path: str | Path) -> "pl.DataFrame":
    """The feed's reports: `unit`, and `event_time` and `received_time` as UTC times with no zone attached.

    A report that came twice counts once, when it first came. The service may be running.
    """
    import polars as pl

    path = Path(path)
    columns = pl.Schema({"unit": pl.String, "event_time": pl.Float64, "received_time": pl.Float64})
    parts = [columns.to_frame()]
    with reading(path) as database:
        rows = database.execute(f"SELECT {', '.join(columns)} FROM reports WHERE NOT notice ORDER BY number")
        while part := rows.fetchmany(ROWS_AT_ONCE):
            parts.append(pl.DataFrame(part, columns, orient="row"))
    times = pl.col("event_time", "received_time")
    return pl.concat(parts).select("unit", (times * 1e6).round().cast(pl.Int64).cast(pl.Datetime("us")))
