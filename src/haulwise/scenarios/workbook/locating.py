"""Says which cell a problem with a document is in, and words it as a workbook's user sees it."""

import re
from itertools import takewhile

from haulwise.contract.schema import Problem, dotted
from haulwise.scenarios.workbook.finding import FoundSheet, Mistake
from haulwise.scenarios.workbook.layout import Column, KeyPath, sheets_of
from haulwise.scenarios.workbook.longhand import DEFAULTS
from haulwise.scenarios.workbook.reading import Reading


def locate(problem: Problem, reading: Reading) -> Mistake:
    text = _in_words(problem.text, reading)
    if not problem.path:
        return _named_in(problem.text, text, reading)
    row_path = next((problem.path[:n] for n in range(len(problem.path), 0, -1) if problem.path[:n] in reading.rows), ())
    within = problem.path[len(row_path) :]
    if row_path in reading.rows:
        found, row = reading.rows[row_path]
        if column := _column_of(found, row, within):
            defaults = reading.rows.get((*row_path[:-1], DEFAULTS))
            if defaults and column not in found.rows[row] and column in found.rows[defaults[1]]:
                row = defaults[1]
            return found.mistake(
                column.heading + text.replace("is missing. Add it", "is empty. Fill it in"), row, column
            )
        if row_path:
            return found.mistake(
                f"{dotted(within) or row_path[-1]}{text}".removeprefix(f"{row_path[-1]}: "), row, _first(found)
            )
    sheet = next((each.name for each in sheets_of(reading.schema) if each.route[:1] == problem.path[:1]), None)
    if sheet and text.startswith(" is missing"):
        return Mistake("it needs at least one row.", sheet)
    return Mistake(dotted(problem.path) + text, sheet)


def _first(found: FoundSheet) -> Column | None:
    return None if found.sheet.upright else found.sheet.all_columns[0]


def _column_of(found: FoundSheet, row: int, within: KeyPath) -> Column | None:
    """That which shares most of the path; and of several, one that is filled in."""
    steps = [step for step in within if step != "*"]

    def shared(column: Column) -> int:
        pairs = zip((str(step).partition(":")[0] for step in column.path), map(str, steps), strict=False)
        return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))

    best = max(found.sheet.columns, key=lambda column: (shared(column), column in found.rows[row]), default=None)
    return best if best and (shared(best) or not best.path) else None


def _named_in(sentence: str, worded: str, reading: Reading) -> Mistake:
    """A check of the whole mine names the key in its sentence, or else only a machine or place."""
    named = [
        (sentence.find(name), -len(name), path) for path in reading.rows if (name := _mention(dotted(path), sentence))
    ]
    if named:
        start, length, path = min(named, key=lambda each: each[:2])
        found, row = reading.rows[path]
        keys = re.match(r"(\.\w+)*", sentence[start - length :])
        column = _column_of(found, row, tuple(keys[0].split(".")[1:])) if keys else None
        return found.mistake(worded, row, column or _first(found))
    for word in re.findall(r"called (.+?)\. |^(?:no road leads from )?(.+?) (?:is|has|to) ", sentence):
        for found, row in reading.rows.values():
            for column, cell in found.rows[row].items():
                if column.value.kind == "text" and "".join(word) in re.split(r"\s*[;,]\s*", cell):
                    return found.mistake(worded, row, column)
    return Mistake(worded)


def _mention(name: str, sentence: str) -> str | None:
    return (
        name if name and name in sentence and re.search(rf"(?<![\w.\[]){re.escape(name)}(?![\w-])", sentence) else None
    )


def _in_words(text: str, reading: Reading) -> str:
    """With sheets in place of TOML's tables, and names in place of keys."""
    sheets = {str(sheet.route[0]): sheet.name for sheet in reversed(sheets_of(reading.schema)) if sheet.route}
    tables = "|".join(sheets)

    def on_sheet(found: re.Match[str]) -> str:
        under = f"on the sheet {sheets[found[2]]}" if found[1] else sheets[found[2]]
        return f"{under}, in a row for {found[3]}" if found[3] else under

    text = re.sub(rf"(under )?\[\[?({tables})(?:\.([^\]]+))?\]\]?", on_sheet, text)
    text = re.sub(rf"^(?:{tables})[\w.]*\[\d+\][\w.]*: ", "", text)
    text = re.sub(r"\b(fleet|shovel|dump|face|charger)s\.(?=\S)", r"\1 ", text)
    return re.sub(r"\b[a-z]+(?:_[a-z]+)+\b", lambda key: _without_underscores(key[0], reading), text)


def _without_underscores(word: str, reading: Reading) -> str:
    is_a_key = any(word in column.path for sheet in sheets_of(reading.schema) for column in sheet.columns)
    return word.replace("_", " ") if is_a_key else word
