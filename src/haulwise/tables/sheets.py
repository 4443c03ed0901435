"""Opens a CSV file, a workbook or a Parquet file as sheets of text."""

import csv
import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from xml.etree.ElementTree import ParseError
from zipfile import BadZipFile, ZipFile, is_zipfile

import polars as pl

from haulwise.errors import InputError, suggest
from haulwise.tables.columns import Spelling
from haulwise.tables.files import WORKBOOKS, check_input
from haulwise.tables.headings import fold
from haulwise.tables.special_cells import special_cells

SEPARATORS = ",;\t|"
HEADER_WITHIN = 50  # rows
MAX_BYTES = 2 * 10**9  # unpacked
_ROWS_AT_ONCE = 25_000
_BETWEEN_CELLS = "\x1f"
_NOT_BLANK = r"[^\s\x1f]"
_EMPTY = r"(?i)^(|-+|=+|```\w*|—|–|n/a|nan|nat|null|<na>|\\N)$"


@dataclass(frozen=True)
class Sheet:
    """One way to see a file: a sheet of a workbook, or a text file split at one separator."""

    top: Sequence[Sequence[str]]  # the first rows, among which is the header
    # (the header's index in `top`, column positions, the most rows or None) -> the rows below it that are not blank:
    # each `row`'s number, whether it has `more` cells than headings, and its tidy cells in columns named "0", "1", ...
    below: Callable[[int, Sequence[int], int | None], pl.DataFrame]
    name: str = ""
    separator: str = ""
    first_column: int = 0  # of a workbook's sheet, whose empty columns on the left are left out


def open_sheets(path: Path, sheet: str | None, spelling: Spelling, exact: bool = False) -> list[Sheet]:
    """exact: keep every digit of a workbook's numbers, and not nine decimals. That takes twice as long."""
    with _reading(path, spelling):
        if path.suffix.lower() in WORKBOOKS:
            return _workbook(path, sheet, exact)
        if path.suffix.lower() in (".parquet", ".pq"):
            return [_parquet(path, spelling)]
        return _text_file(path, spelling)


def sheet_names(path: str | Path) -> list[str]:
    """The sheets of a workbook; none for any other file."""
    if Path(path).suffix.lower() not in WORKBOOKS:
        return []
    from fastexcel import read_excel

    with _reading(Path(path), Spelling()):
        _check_unpacked_size(Path(path))
        return read_excel(path).sheet_names


@contextmanager
def _reading(path: Path, spelling: Spelling) -> Iterator[None]:
    from fastexcel import FastExcelError

    try:
        check_input(path)
        _check_size(path, path.stat().st_size)
        yield
    except LookupError as error:
        if isinstance(error, KeyError):  # a part that a workbook must have
            raise InputError(f"{path} cannot be read as a workbook. Save or export it again.") from None
        raise InputError(f"{path}: there is no encoding {spelling.encoding}. Try cp1252 or utf-16.") from None
    except OSError as error:
        raise InputError(f"{path} cannot be read: {error.strerror or error}.") from None
    except (pl.exceptions.PolarsError, FastExcelError, BadZipFile, ParseError, csv.Error, UnicodeError) as error:
        reason = str(error).partition("\n")[0][:120]
        if isinstance(error, UnicodeError):
            raise InputError(
                f"{path} is not {spelling.encoding or 'UTF-8'} text. Save it as CSV UTF-8, "
                f"or {spelling.how('encoding', 'cp1252', 'utf-16')}."
            ) from None
        if isinstance(error, csv.Error):
            reason = "a quotation mark is not closed, or stands inside a cell that is quoted"
        raise InputError(f"{path} cannot be read as a table: {reason}. Save or export it again.") from None


def _check_size(path: Path, size: int) -> None:
    if size > MAX_BYTES:
        raise InputError(f"{path} holds over {MAX_BYTES // 10**9} GB. Split it, or keep fewer columns.")


def _check_unpacked_size(path: Path) -> None:
    if is_zipfile(path):
        with ZipFile(path) as archive:
            _check_size(path, sum(member.file_size for member in archive.infolist()))


def _tidy(cells: pl.DataFrame) -> pl.DataFrame:
    """Trimmed, and null where empty."""
    text = pl.col(pl.String)
    trimmed = cells.lazy().with_columns(text.str.strip_chars())
    return trimmed.with_columns(pl.when(~text.str.contains(_EMPTY)).then(text).name.keep()).collect()


def _filled_rows(cells: pl.LazyFrame, header: int, positions: Sequence[int], most: int | None) -> pl.DataFrame:
    """`cells` are all those below the header."""
    filled = pl.any_horizontal(pl.col(pl.String).str.contains(r"\S"))
    rows = cells.with_row_index("row", header + 2).filter(filled).slice(0, most)
    return _tidy(rows.select(pl.col("row").cast(pl.Int64), *map(str, positions), more=False).collect())


def _text_file(path: Path, spelling: Spelling) -> list[Sheet]:
    @contextmanager
    def records(separator: str, strict: bool) -> Iterator[Iterator[list[str]]]:
        with _reading(path, spelling), path.open(encoding=spelling.encoding or "utf-8-sig", newline="") as file:
            yield csv.reader(file, delimiter=separator, skipinitialspace=True, strict=strict)

    def split_at(separator: str) -> Sheet:
        with records(separator, strict=False) as reader:  # at a wrong separator, quotes stand anywhere
            top = list(islice(reader, HEADER_WITHIN))

        def below(header: int, positions: Sequence[int], most: int | None) -> pl.DataFrame:
            parts = []
            first = header + 2  # the next row's number, as a spreadsheet counts
            wanted = math.inf if most is None else most
            with records(separator, strict=True) as reader:
                # Polars takes each row as one string far faster than it takes its cells one by one.
                rows = map(_BETWEEN_CELLS.join, islice(reader, header + 1, None))
                while wanted > 0:
                    chunk = pl.Series("cells", list(islice(rows, _ROWS_AT_ONCE)), pl.String)
                    parts.append(_as_columns(chunk, first, len(top[header]), positions))
                    if chunk.is_empty():
                        break
                    first += len(chunk)
                    wanted -= parts[-1].height
            return pl.concat(parts, rechunk=False).slice(0, most)

        return Sheet(top, below, separator=separator)

    return [split_at(separator) for separator in SEPARATORS]


def _as_columns(chunk: pl.Series, first: int, width: int, positions: Sequence[int]) -> pl.DataFrame:
    rows = chunk.to_frame().with_row_index("row", first).filter(pl.col("cells").str.contains(_NOT_BLANK))
    cells = rows["cells"].str.splitn(_BETWEEN_CELLS, width + 1).struct.unnest().get_columns()
    wanted = [cells[position].alias(str(position)) for position in positions]
    more = cells[width].str.contains(_NOT_BLANK).fill_null(False).alias("more")
    return _tidy(pl.DataFrame([rows["row"].cast(pl.Int64), *wanted, more]))


def _workbook(path: Path, wanted: str | None, exact: bool) -> list[Sheet]:
    from fastexcel import read_excel

    _check_unpacked_size(path)
    special = {}
    if is_zipfile(path):
        with ZipFile(path) as archive:
            special = special_cells(archive)
    book = read_excel(path)
    names = [name for name in book.sheet_names if wanted is None or fold(name) == fold(wanted)]
    if wanted is not None and not names:
        raise InputError(f"{path} has no sheet {wanted}. {suggest(wanted, book.sheet_names)}")

    def load(name: str) -> Sheet:
        sheet = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
        columns = sheet.to_polars().get_columns()
        if exact:
            numbers = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="float").to_polars()
            columns = [_with_all_digits(*pair) for pair in zip(columns, numbers, strict=True)]
        first = sheet.selected_columns[0].absolute_index if columns else 0
        cells = _with_special_cells(dict(enumerate(columns, first)), special.get(name, {}))

        def below(header: int, positions: Sequence[int], most: int | None) -> pl.DataFrame:
            return _filled_rows(cells[header + 1 :].lazy(), header, positions, most)

        return Sheet(cells.head(HEADER_WITHIN).fill_null("").rows(), below, name, first_column=first)

    return [load(name) for name in names]


def _with_all_digits(text: pl.Series, numbers: pl.Series) -> pl.Series:
    rounded = (text.cast(pl.Float64, strict=False) != numbers).fill_null(False)
    return numbers.cast(pl.String).zip_with(rounded, text)


def _with_special_cells(columns: dict[int, pl.Series], special: dict[int, dict[int, str]]) -> pl.DataFrame:
    """`columns` are by their place in the sheet. A cell that was read as empty may lie below or beyond them all."""
    if not columns:
        return pl.DataFrame()
    height = max([len(columns[min(columns)]), *(max(rows) + 1 for rows in special.values())])
    whole: list[pl.Series] = []
    for place in range(min(columns), max([*columns, *special]) + 1):
        column = columns.get(place, pl.Series(dtype=pl.String))
        column = column.extend_constant(None, height - len(column))
        if texts := special.get(place):
            column.scatter(sorted(texts), [texts[row] for row in sorted(texts)])
        whole.append(column.alias(str(len(whole))))
    return pl.DataFrame(whole)


def _parquet(path: Path, spelling: Spelling) -> Sheet:
    source = pl.scan_parquet(path, glob=False)
    types = source.collect_schema().dtypes()

    def as_text(position: int) -> pl.Expr:
        cells = pl.nth(position)
        if types[position] == pl.Duration:
            cells = (cells.dt.total_milliseconds() / 1000).cast(pl.String) + " s"
        return cells.cast(pl.String).alias(str(position))

    def below(header: int, positions: Sequence[int], most: int | None) -> pl.DataFrame:
        with _reading(path, spelling):
            return _filled_rows(source.select(map(as_text, positions)), header, positions, most)

    return Sheet([source.collect_schema().names()], below)
