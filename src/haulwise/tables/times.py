"""Dates and times as people and programs write them."""

from datetime import datetime

import polars as pl

# By their first three letters, in English, Spanish and Portuguese.
_MONTHS = "jan ene|feb fev|mar|apr abr|may mai|jun|jul|aug ago|sep set|oct out|nov|dec dic dez"
MONTHS = {name: number for number, names in enumerate(_MONTHS.split("|"), start=1) for name in names.split()}
_SECONDS = r"[0-5][0-9](?:[.,][0-9]+)?"
_WRITTEN = (
    r"^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
    r"(?<first>[0-9]{1,4}|[a-z]{3,})(?:st|nd|rd|th)?(?<mark>[-/., ]+)(?<second>[0-9]{1,2}|[a-z]{3,})(?:st|nd|rd|th)?"
    r"[-/., ]+(?<third>[0-9]{1,4})"
    rf"(?:[t ,]+(?<hour>[0-9]{{1,2}})[:.](?<minute>[0-5][0-9])(?:[:.](?<seconds>{_SECONDS}))?)?"
    r" ?(?:(?<half>[ap])\.? ?m\.?)? ?(?<zone>z|utc|gmt)?"
    r"(?:(?<sign>[-+])(?<zone_hours>[0-9]{1,2}):?(?<zone_minutes>[0-9]{2})?)?$"
)
_PLAIN = r"^[0-9]{4}-[0-9-]{5} [0-9:]{8}$"
_EPOCH_AS_SERIAL = 25_569  # 1 January 1970, as spreadsheets count days
DAY_ZERO = datetime(1899, 12, 31)
# A workbook gives a cell formatted as a time or a duration as that long after its day zero.
_ELAPSED = (
    r"^(?:(?<date>1899-12-3[01]|1900-\d\d-\d\d)[ t]|(?<days>\d+) days?,? )?"
    r"(?<hours>\d+):(?<minutes>[0-5]\d):(?<seconds>[0-5]\d(?:\.\d+)?)$"
)
_OF_DAY = (
    r"^(?<hour>[01]?\d|2[0-4])(?:[:.h]?(?<minute>[0-5]\d)(?::(?<seconds>[0-5]\d(?:\.\d+)?))?)?"
    r" ?(?:(?<half>[ap])\.? ?m\.?|h|hrs)?$"
)


def elapsed_hours(text: pl.Series) -> pl.Series:
    """Of lower-case text such as 26:30:00. Null for anything else."""
    if not text.str.contains(":", literal=True).any():
        return pl.repeat(None, len(text), dtype=pl.Float64, eager=True)
    days = (pl.col("date").str.to_datetime("%Y-%m-%d", strict=False) - DAY_ZERO).dt.total_days().clip(0)
    days = pl.when(days >= 60).then(days + 1).otherwise(days)  # spreadsheets count a 29 February 1900
    hours, minutes, seconds = (pl.col(name).cast(pl.Float64) for name in ("hours", "minutes", "seconds"))
    total = 24 * pl.coalesce(days, _whole("days"), 0) + hours + minutes / 60 + seconds / 3600
    return text.str.extract_groups(_ELAPSED).struct.unnest().select(total).to_series()


def time_of_day(cells: pl.Series) -> pl.Series:
    """The time since midnight. 0830 is half past eight, and so is 0.354 of a day."""
    distinct = cells.unique()
    text = distinct.str.normalize("NFKC").str.to_lowercase()
    parts = text.str.extract_groups(_OF_DAY).struct.unnest()
    hour, minute, seconds = (pl.col(name).cast(pl.Float64) for name in ("hour", "minute", "seconds"))
    on_a_clock = _hour_of_24(hour, pl.col("half")) + minute.fill_null(0) / 60 + seconds.fill_null(0) / 3600
    share = text.str.extract(r"^(0[.,][0-9]+)$").str.replace(",", ".").cast(pl.Float64, strict=False)
    hours = parts.select(pl.coalesce(24 * share, on_a_clock, elapsed_hours(text))).to_series()
    times = pl.select(cell=distinct, since=_as_duration(pl.lit(3600 * hours).round(2))).filter(hours <= 24)
    return cells.to_frame("cell").join(times, "cell", "left", maintain_order="left")["since"]


def split_times(cells: pl.Series) -> pl.DataFrame:
    """The `clock` of each cell that is a number, and the parts of the others."""
    cell = pl.col("cell")
    number = cell.str.replace(",", ".").cast(pl.Float64, strict=False)
    # Its size tells a spreadsheet's count of days from seconds or milliseconds since 1970.
    micros = (
        pl.when(number.is_between(20_000, 80_000))
        .then(((number - _EPOCH_AS_SERIAL) * 86_400).round(2) * 1e6)
        .when(number.is_between(1e9, 4e9))
        .then(number * 1e6)
        .when(number.is_between(1e12, 4e12))
        .then(number * 1e3)
    )
    table = cells.to_frame("cell").with_columns(clock=micros.round().cast(pl.Int64).cast(pl.Datetime("us")))
    if table["clock"].null_count() == cells.null_count():
        return table
    text = cell.str.normalize("NFKC").str.to_lowercase()
    text = text.str.replace(r"^(20\d\d)(\d\d)(\d\d)t?(\d\d)(\d\d)(\d\d)(z?)$", "$1-$2-$3 $4:$5:$6$7")
    text = text.str.replace(r"^(20\d\d)(\d\d)(\d\d)$", "$1-$2-$3")
    parts = table.select(text.str.extract_groups(_WRITTEN)).to_series().struct.unnest()
    return table.hstack(parts) if parts["first"].count() else table


def either_order(split: pl.DataFrame) -> pl.DataFrame:
    """The cells that start with a day and a month in figures, in an order that they do not state."""
    if "first" not in split.columns:
        return pl.DataFrame(schema={"cell": pl.String, "mark": pl.String, "first": pl.Int64, "second": pl.Int64})
    figures = split.select("cell", "mark", _whole("first"), _whole("second"))
    return figures.drop_nulls().filter(pl.col("first") <= 31)


def date_order(unstated: pl.DataFrame) -> str | None:
    """The order that the dates themselves show, if they do."""
    days_first, months_first = ((unstated[part] > 12).sum() for part in ("first", "second"))
    if days_first != months_first:
        return "day-first" if days_first > months_first else "month-first"
    # Nobody writes the month first between dots.
    harmless = (unstated["first"] == unstated["second"]) | (unstated["mark"] == ".")
    return "day-first" if harmless.all() else None


def parse_times(cells: pl.Series, order: str) -> pl.DataFrame:
    """The `clock` as written, and its `offset` from UTC in minutes where that is stated."""
    # Most programs write one spelling, which is far quicker to read by itself.
    if cells.head(100).str.contains(_PLAIN).all():
        plain = cells.str.to_datetime("%Y-%m-%d %H:%M:%S", time_unit="us", strict=False, cache=False)
        if plain.null_count() == cells.null_count() and not (plain < datetime(1901, 1, 1)).any():
            return plain.to_frame("clock").with_columns(offset=pl.lit(None, pl.Int64))
    # Reading any spelling is slow. Without their seconds, a long export's times are mostly repeats.
    hour, minute, rest = pl.col("hour"), pl.col("minute"), pl.col("rest")
    after = rest.str.strip_chars_start("0123456789.,")
    seconds = rest.str.strip_suffix(after)
    has_seconds = (minute.str.len_bytes() == 2) & seconds.str.contains(f"^{_SECONDS}$")
    parts = cells.str.splitn(":", 3).struct.rename_fields(["hour", "minute", "rest"]).struct.unnest()
    table = (
        parts.lazy()
        .select(
            cell=pl.when(has_seconds).then(hour + ":" + minute + ":00" + after).otherwise(pl.lit(cells)),
            seconds=pl.when(has_seconds)
            .then(seconds.str.replace(",", ".").cast(pl.Float64, strict=False))
            .otherwise(0),
        )
        .collect()
    )
    distinct = table["cell"].unique()
    minutes = _assembled(split_times(distinct), order).with_columns(cell=distinct)
    joined = table.join(minutes, "cell", "left", maintain_order="left")
    return joined.select(pl.col("clock") + _as_duration(pl.col("seconds")), "offset")


def dates_in_either_order(cells: pl.Series) -> pl.Series:
    """With the day first or, where that makes no date, with the month first."""
    split = split_times(cells)
    dates = _assembled(split, "day-first")["clock"]
    if dates.has_nulls() and either_order(split).height:
        return dates.fill_null(_assembled(split, "month-first")["clock"])
    return dates


def _as_duration(seconds: pl.Expr) -> pl.Expr:
    return pl.duration(microseconds=(seconds * 1e6).round().cast(pl.Int64))


def _assembled(split: pl.DataFrame, order: str) -> pl.DataFrame:
    if "first" not in split.columns:
        return split.select("clock", offset=pl.lit(None, pl.Int64))
    first, second, third = (_whole(part) for part in ("first", "second", "third"))
    first_as_month, second_as_month = _month_named("first"), _month_named("second")
    year_first = first.fill_null(0) > 31
    month_first = first_as_month.is_not_null() | (~year_first & second_as_month.is_null() & (order == "month-first"))
    year = pl.when(year_first).then(first).otherwise(third)
    year = pl.when(year < 100).then(year + 2000).when(year > 1000).then(year)
    month = pl.when(month_first).then(first_as_month.fill_null(first)).otherwise(second_as_month.fill_null(second))
    day = pl.when(year_first).then(third).when(month_first).then(second).otherwise(first)
    hour = _hour_of_24(_whole("hour").fill_null(0), pl.col("half"))
    seconds = pl.col("seconds").str.replace(",", ".").cast(pl.Float64).fill_null(0)
    seconds += 3600 * pl.when(hour <= 24).then(hour) + 60 * _whole("minute").fill_null(0)
    date = pl.format("{}-{}-{}", year, month, day).str.to_datetime("%Y-%m-%d", time_unit="us", strict=False)
    offset = 60 * _whole("zone_hours") + _whole("zone_minutes").fill_null(0)
    offset = pl.when(pl.col("sign") == "-").then(-offset).otherwise(offset)
    return split.select(
        clock=pl.col("clock").fill_null(date + _as_duration(seconds)),
        offset=offset.fill_null(pl.when(pl.col("zone").is_not_null()).then(0)),
    )


def _hour_of_24(hour: pl.Expr, half: pl.Expr) -> pl.Expr:
    """`half` is "a" for a.m., "p" for p.m., and null where the hour is already one of 24."""
    return pl.when(half == "a").then(hour % 12).when(half == "p").then(hour % 12 + 12).otherwise(hour)


def _month_named(part: str) -> pl.Expr:
    return pl.col(part).str.head(3).replace_strict(MONTHS, default=None)


def _whole(part: str) -> pl.Expr:
    return pl.col(part).cast(pl.Int64, strict=False)
