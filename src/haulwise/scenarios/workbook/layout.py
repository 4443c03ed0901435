"""Lays a schema out as sheets: one for each kind of thing, with a column for each of its figures."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

from haulwise.contract.about import Label
from haulwise.contract.schema import Scenario
from haulwise.scenarios.workbook.longhand import DEFAULTS, bare
from haulwise.scenarios.workbook.shapes import Key, Listed, Named, Parts, Shape, Table, Value, table_of

SETTINGS = "Settings"
KeyPath = tuple[str | int, ...]
_NAME = Value(str, "text")


@dataclass(frozen=True, eq=False)
class Column:
    title: str
    value: Value = field(default_factory=lambda: _NAME)
    path: KeyPath = ()  # from its row
    unit: str = ""
    help: str = ""
    usual: bool = True  # it is shown even when empty
    refers: bool = False  # it holds names of machines or places

    @property
    def heading(self) -> str:
        return f"{self.title} ({self.unit})" if self.unit else self.title

    @property
    def choices(self) -> tuple[str, ...]:
        return ("yes", "no") if self.value.kind == "flag" else self.value.choices


@dataclass(frozen=True)
class ByName:
    """A step into a table of names."""

    column: Column


@dataclass(frozen=True)
class InOrder:
    """A step into a list. The columns tell its items apart, for a sheet that adds to them."""

    columns: tuple[Column, ...] = ()


Step = str | ByName | InOrder
Route = tuple[Step, ...]


@dataclass(frozen=True, eq=False)
class Sheet:
    name: str
    help: str
    route: Route  # from the document to a row
    columns: list[Column] = field(default_factory=list)  # of a row's figures
    parent: "Sheet | None" = None  # the sheet whose rows it adds to
    christens: bool = False  # its rows are machines or places, which other sheets refer to by name

    @property
    def upright(self) -> bool:
        """It has only one row, so its columns run down the page."""
        return all(isinstance(step, str) for step in self.route)

    @property
    def inherited_steps(self) -> int:
        """How many steps of its route lead to a row of its parent."""
        return len(self.parent.route) if self.parent else 0

    @property
    def name_columns(self) -> list[Column]:
        return [column for step in self.route for column in columns_of(step)]

    @property
    def all_columns(self) -> list[Column]:
        return [*self.name_columns, *self.columns]


def columns_of(step: Step) -> Sequence[Column]:
    if isinstance(step, str):
        return ()
    return (step.column,) if isinstance(step, ByName) else step.columns


@cache
def sheets_of(schema: type[Scenario]) -> list[Sheet]:
    """Each sheet comes before those that add to its rows."""
    settings = Sheet(SETTINGS, "What holds for the whole mine. An empty value takes its default.", ())
    return [settings, *_add_table(settings, (), table_of(schema), Column(""))]


def _add(sheet: Sheet, row: Route, shape: Shape, column: Column, key: Key) -> Iterator[Sheet]:
    """Adds columns for the shape to the sheet, whose rows are at `row`. Gives the further sheets that it needs."""
    parts = key.about.parts
    if isinstance(shape, Table):
        retitled = {
            name: replace(each, about=part) for (name, each), part in zip(shape.keys.items(), parts, strict=False)
        }
        yield from _add_table(sheet, row, replace(shape, keys=shape.keys | retitled), column)
    elif isinstance(shape, Parts):
        for place, part in enumerate(parts):
            own = replace(column, title=str(part.title), unit=part.unit or "", help=part.help)
            sheet.columns.append(replace(own, value=shape.item, path=(*column.path, place)))
    elif isinstance(shape, Value):
        unit = column.unit if shape.kind == "number" else ""
        sheet.columns.append(replace(column, value=shape, unit=unit, help=_whole_help(column.help, shape, key.default)))


def _add_table(sheet: Sheet, row: Route, table: Table, above: Column) -> Iterator[Sheet]:
    # A row begins with what makes it a fleet or a route, and not with what it shares with other kinds.
    own = vars(table.model).get("__annotations__", {})
    names = sorted(table.keys, key=lambda name: (name not in own, not table.keys[name].required))
    for name in names:
        key = table.keys[name]
        column = _below(above, name, key, first=name == names[0])
        if key.bare:
            help = f"{column.help} Or use the sheet {_sheet_name(key, sheet)}."
            yield from _add(sheet, row, key.bare, replace(column, path=(*above.path, bare(name)), help=help), key)
        if key.about.sheet:
            yield from _own_sheet(sheet, (*row, *map(str, column.path)), key, column.unit)
        else:
            yield from _add(sheet, row, key.shape, column, key)


def _below(above: Column, name: str, key: Key, first: bool) -> Column:
    """The first column of a group, such as a breakdown's, also has the group's help."""
    told = key.about
    title = name.replace("_", " ").capitalize() if told.title is None else told.title
    if above.title:
        title = f"{above.title} {title if title.isupper() else title.lower()}".strip()
    return Column(
        title,
        path=(*above.path, name),
        unit=above.unit if told.unit is None else told.unit,
        help=f"{above.help if first else ''} {told.help}".strip(),
        usual=above.usual and (key.required or told.usual),
        refers=told.refers,
    )


def _whole_help(help: str, shape: Value, default: Any) -> str:
    if shape.several:
        return f"{help} Put ; between several."
    if isinstance(default, bool):
        return f"{help} Default: {'yes' if default else 'no'}."
    return f"{help} Default: {default}." if default and isinstance(default, int | float | str) else help


def _sheet_name(key: Key, parent: Sheet) -> str:
    return key.about.sheet.format(parent.name.removesuffix("s"))


def _own_sheet(parent: Sheet, route: Route, key: Key, unit: str) -> Iterator[Sheet]:
    told, shape = key.about, key.shape
    titles = iter(told.by)
    christens = len(route) == 1 and isinstance(shape, Named) and isinstance(shape.item, Table)
    while isinstance(shape, Named | Listed):
        if isinstance(shape, Listed):
            route += (InOrder(),)
        else:
            title = next(titles)
            help = f"A row named {DEFAULTS} gives its figures to all the others." if told.defaults else ""
            route += (ByName(Column(title, help=help, refers=not (christens or isinstance(title, Label)))),)
        shape = shape.item
    sheet = Sheet(
        _sheet_name(key, parent), told.help, route, parent=parent if parent.route else None, christens=christens
    )
    if told_apart_by := list(titles):
        columns = tuple(Column(name.capitalize(), path=(name,), refers=True) for name in told_apart_by)
        route = (*route[:-1], InOrder(columns))
    further = list(
        _add(
            sheet,
            route,
            shape,
            Column(told.each, unit=unit, help=told.help if told.each else ""),
            replace(key, default=None),
        )
    )
    return iter([sheet, *further])
