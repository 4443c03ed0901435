"""Says which cell a problem with a document is in, and words it as a workbook's user sees it."""

import re
from itertools import takewhile

from haulwise.contract.schema import Problem, dotted
from haulwise.scenarios.workbook.finding import FoundSheet, Mistake
from haulwise.scenarios.workbook.layout import Column, KeyPath, sheets_of
from haulwise.scenarios.workbook.longhand import DEFAULTS
from haulwise.scenarios.workbook.reading import Reading

# Where a sentence quotes a name that is wrong: "no dump called X. ", "no road leads from X to", "X is not on any road".
_QUOTES_A_NAME = re.compile(r"(?:called|no model) (.+?)\. |^(?:no road leads from )?(.+?) (?:is|has|to) ")


def locate(problem: Problem, reading: Reading) -> Mistake:
    text = _in_words(problem.text, reading)
    if not problem.path:
        return _from_the_sentence(problem.text, text, reading)
    starts = (problem.path[:steps] for steps in range(len(problem.path), 0, -1))
    row_path = next((path for path in starts if path in reading.rows), ())
    if row_path in reading.rows:
        found, row = reading.rows[row_path]
        if column := _column_at(found, row, problem.path[len(row_path) :]):
            defaults = reading.rows.get((*row_path[:-1], DEFAULTS))
            if defaults and column not in found.rows[row] and column in found.rows[defaults[1]]:
                row = defaults[1]
            return found.mistake(
                column.heading + text.replace("is missing. Add it", "is empty. Fill it in"), row, column
            )
        if row_path:
            sentence = (dotted(problem.path[len(row_path) :]) + text).removeprefix(": ")
            return found.mistake(sentence, row, _column_quoted(found, row, problem.text) or _first(found))
    sheet = next((each.name for each in sheets_of(reading.schema) if each.route[:1] == problem.path[:1]), None)
    if sheet and text.startswith(" is missing"):
        return Mistake("it needs at least one row.", sheet)
    return Mistake(dotted(problem.path) + text, sheet)


def _from_the_sentence(sentence: str, worded: str, reading: Reading) -> Mistake:
    """A check of the whole mine names a key in its sentence, or else only a machine or place."""
    mentions = [(each, path) for path in reading.rows if (each := _mention(dotted(path), sentence))]
    if mentions:
        mention, path = min(mentions, key=lambda pair: (pair[0].start(), -len(pair[1])))
        found, row = reading.rows[path]
        column = _column_quoted(found, row, sentence) or _column_at(found, row, tuple(mention["keys"].split(".")[1:]))
        return found.mistake(worded, row, column or _first(found))
    for found, row in reading.rows.values():
        if column := _column_quoted(found, row, sentence):
            return found.mistake(worded, row, column)
    return Mistake(worded)


def _mention(key: str, sentence: str) -> re.Match[str] | None:
    if not key or key not in sentence:  # far quicker than the search
        return None
    return re.search(rf"(?<![\w.\[]){re.escape(key)}(?![\w-])(?P<keys>(\.\w+)*)", sentence)


def _first(found: FoundSheet) -> Column | None:
    return None if found.sheet.upright else found.sheet.all_columns[0]


def _column_at(found: FoundSheet, row: int, within: KeyPath) -> Column | None:
    """That which shares most of the path; and of several, one that is filled in."""
    steps = [str(step) for step in within if step != "*"]

    def shared(column: Column) -> int:
        pairs = zip((str(step).partition(":")[0] for step in column.path), steps, strict=False)
        return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))

    best = max(found.sheet.columns, key=lambda column: (shared(column), column in found.rows[row]))
    return best if shared(best) or not best.path else None


def _column_quoted(found: FoundSheet, row: int, sentence: str) -> Column | None:
    quoted = {"".join(groups) for groups in _QUOTES_A_NAME.findall(sentence)}
    texts = ((column, text) for column, text in found.rows[row].items() if column.value.kind == "text")
    return next((column for column, text in texts if quoted & {text, *re.split(r"\s*[;,]\s*", text)}), None)


def _in_words(text: str, reading: Reading) -> str:
    """With sheets in place of TOML's tables, and names in place of keys."""
    sheets = {str(sheet.route[0]): sheet.name for sheet in reversed(sheets_of(reading.schema)) if sheet.route}
    tables = "|".join(sheets)

    def on_sheet(found: re.Match[str]) -> str:
        under = f"on the sheet {sheets[found[2]]}" if found[1] else sheets[found[2]]
        return f"{under}, in a row for {found[3]}" if found[3] else under

    text = re.sub(rf"(under )?\[\[?({tables})(?:\.([^\]]+))?\]\]?", on_sheet, text)
    text = re.sub(rf"^(?:{tables})[\w.]*\[\d+\][\w.]*: ", "", text)
    text = re.sub(rf"^(?:{tables})\b[^:,]*: (?=there is no)", "", text)
    for path in sorted((path for path in reading.rows if path[:1] == ("routes",) and len(path) == 3), reverse=True):
        text = text.replace(f" {dotted(path)},", f" the route from {path[2]} to {path[1]},")
    text = re.sub(r"\b(fleet|shovel|dump|face|charger)s\.(?=\S)", r"\1 ", text)
    return re.sub(r"\b[a-z]+(?:_[a-z]+)+\b", lambda key: _without_underscores(key[0], reading), text)


def _without_underscores(word: str, reading: Reading) -> str:
    is_a_key = any(word in column.path for sheet in sheets_of(reading.schema) for column in sheet.columns)
    return word.replace("_", " ") if is_a_key else word
