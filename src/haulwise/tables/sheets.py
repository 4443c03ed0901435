"""Opens a CSV file, a workbook or a Parquet file as grids of text."""

import csv
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from zipfile import BadZipFile, ZipFile, is_zipfile

import polars as pl

from haulwise.errors import InputError, suggest
from haulwise.tables.columns import Spelling, fold
from haulwise.tables.files import check_input

WORKBOOKS = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
SEPARATORS = ",;\t|"
HEADER_WITHIN = 50  # rows
MAX_BYTES = 2 * 10**9  # unpacked
_EMPTY = r"(?i)^(|-+|=+|—|–|n/a|nan|nat|null|<na>|\\N|#[a-z/0]+[!?]|#n/a)$"


@dataclass(frozen=True)
class Sheet:
    """One way to see a file: a sheet of a workbook, or a text file split at one separator."""

    top: Sequence[Sequence[str]]  # the first rows, among which is the header
    # (the header's index in `top`, column positions) -> the tidy rows below it, in columns named "0", "1", ...
    below: Callable[[int, Sequence[int]], pl.DataFrame]
    name: str = ""
    separator: str = ""


def open_sheets(path: Path, sheet: str | None, spelling: Spelling) -> list[Sheet]:
    with _reading(path, spelling):
        if path.suffix.lower() in WORKBOOKS:
            return _workbook(path, sheet)
        return [_parquet(path, spelling)] if path.suffix.lower() in (".parquet", ".pq") else _text(path, spelling)


def sheet_names(path: str | Path) -> list[str]:
    """The sheets of a workbook; none for any other file."""
    if Path(path).suffix.lower() not in WORKBOOKS:
        return []
    return [sheet.name for sheet in open_sheets(Path(path), None, Spelling())]


@contextmanager
def _reading(path: Path, spelling: Spelling) -> Iterator[None]:
    from fastexcel import FastExcelError

    try:
        check_input(path)
        _check_size(path, path.stat().st_size)
        yield
    except LookupError:
        raise InputError(f"{path}: there is no encoding {spelling.encoding}. Try cp1252 or utf-16.") from None
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror or error}.") from None
    except (pl.exceptions.PolarsError, FastExcelError, BadZipFile, csv.Error, UnicodeError) as error:
        reason = str(error).partition("\n")[0][:120]
        if isinstance(error, UnicodeError) or "utf-8" in reason.lower() or "utf8" in reason:
            raise InputError(
                f"{path} is not {spelling.encoding or 'UTF-8'} text. Save it as CSV UTF-8, "
                f"or name its encoding: set {spelling.how('encoding', 'cp1252', 'utf-16')}."
            ) from None
        if isinstance(error, csv.Error) or "CSV" in reason or "could not parse" in reason:
            reason = "a quotation mark is not closed, or stands inside a cell that is not quoted"
        raise InputError(f"{path} cannot be read as a table: {reason}. Save or export it again.") from None


def _check_size(path: Path, size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"{path} holds over {MAX_BYTES // 10**9} GB. Split it, or keep fewer columns.")


def _tidy(cells: pl.LazyFrame) -> pl.DataFrame:
    """Trimmed, and null where empty."""
    trimmed = cells.select(pl.all().str.strip_chars().str.replace_all("\xa0", " ", literal=True))
    return trimmed.select(pl.when(~pl.all().str.contains(_EMPTY)).then(pl.all()).name.keep()).collect(
        engine="streaming"
    )


def _text(path: Path, spelling: Spelling) -> list[Sheet]:
    with path.open(encoding=spelling.encoding or "utf-8-sig") as file:
        lines = [line[:100_000] for line in islice(file, HEADER_WITHIN)]
        line_end = "\r" if file.newlines == "\r" and not spelling.encoding else "\n"
    # Polars reads UTF-8 straight from the disk, which a large file needs.
    content = path.read_text(spelling.encoding).encode() if spelling.encoding else path

    def split_at(separator: str) -> Sheet:
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        top, ends = [], []
        for cells in reader:
            top.append(cells)
            ends.append(reader.line_num)

        def below(header: int, positions: Sequence[int]) -> pl.DataFrame:
            schema = {str(position): pl.String for position in range(len(top[header]) + 1)}
            with _reading(path, spelling):
                cells = pl.scan_csv(
                    content,
                    has_header=False,
                    separator=separator,
                    skip_lines=ends[header],
                    schema=schema,
                    truncate_ragged_lines=True,
                    missing_columns="insert",
                    extra_columns="ignore",
                    raise_if_empty=False,
                    eol_char=line_end,
                    glob=False,
                )
                return _tidy(cells.select(map(str, positions)))

        return Sheet(top, below, separator=separator)

    return [split_at(separator) for separator in SEPARATORS]


def _workbook(path: Path, wanted: str | None) -> list[Sheet]:
    from fastexcel import read_excel

    if is_zipfile(path):
        with ZipFile(path) as archive:
            _check_size(path, sum(member.file_size for member in archive.infolist()))
    book = read_excel(path)
    names = [name for name in book.sheet_names if wanted is None or fold(name) == fold(wanted)]
    if wanted is not None and not names:
        raise InputError(f"{path} has no sheet {wanted}. {suggest(wanted, book.sheet_names)}")

    def load(name: str) -> Sheet:
        cells = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string").to_polars()
        cells.columns = [str(position) for position in range(cells.width)]
        top = cells.head(HEADER_WITHIN).fill_null("").rows()
        return Sheet(top, lambda header, positions: _tidy(cells[header + 1 :].lazy().select(map(str, positions))), name)

    return [load(name) for name in names]


def _parquet(path: Path, spelling: Spelling) -> Sheet:
    source = pl.scan_parquet(path, glob=False)
    types = source.collect_schema().dtypes()

    def as_text(position: int) -> pl.Expr:
        cells = pl.nth(position)
        if types[position] == pl.Duration:
            cells = (cells.dt.total_milliseconds() / 1000).cast(pl.String) + " s"
        return cells.cast(pl.String).alias(str(position))

    def below(header: int, positions: Sequence[int]) -> pl.DataFrame:
        with _reading(path, spelling):
            return _tidy(source.select(map(as_text, positions)))

    return Sheet([source.collect_schema().names()], below)
