"""Bundles, tables and arrays as compiled code sees them. Each view shares its memory with the original.

Numbers come out as Python's own. NumPy's would not do: its True + True is True, a float32 keeps a product at 32 bits,
and a row's field called `mean` or `shape` is hidden by the attribute of that name.
"""

from collections.abc import Iterator
from functools import cache, cached_property
from inspect import getmembers, isdatadescriptor
from typing import Any
from weakref import WeakValueDictionary

import numpy as np

from haulwise.kernel.plain.arithmetic import wrapped

BUNDLES_BY_ADDRESS: WeakValueDictionary[int, Any] = WeakValueDictionary()


def view_of(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return TableView(np.asarray(value)) if value.dtype.names else value.view(ArrayView)
    if isinstance(value, np.generic):
        return value.item()
    if hasattr(type(value), "_numba_type_"):
        return _bundle_view_class(type(value))(value)  # type: ignore[arg-type]
    return value


class ArrayView(np.ndarray):
    def __getitem__(self, index: Any) -> Any:
        found = np.ndarray.__getitem__(self, index)
        return found if type(found) is ArrayView else found.item()

    def __setitem__(self, index: Any, value: Any) -> None:
        np.ndarray.__setitem__(self, index, wrapped(value))

    def __array_wrap__(self, result: Any, context: Any = None, return_scalar: bool = False) -> Any:
        """A sum over the array is a number, and not an array with no dimensions."""
        return view_of(result[()])


class TableView:
    def __init__(self, table: np.ndarray) -> None:
        self._table = table
        self._columns = {name: table[name] for name in table.dtype.names or ()}
        self._rows: dict[int, RowView] = {}

    def __len__(self) -> int:
        return len(self._table)

    def __iter__(self) -> Iterator[Any]:
        return (self[row] for row in range(len(self)))

    def __getitem__(self, index: Any) -> Any:
        if not isinstance(index, int | np.integer):
            return view_of(self._table[index])
        if index not in self._rows:
            self._rows[int(index)] = _row_view_class(self._table.dtype)(self, int(index))
        return self._rows[int(index)]

    def __setitem__(self, index: int, row: "RowView") -> None:
        self._table[index] = row._record

    def __getattr__(self, name: str) -> Any:
        return self[name] if name in self._columns else getattr(self._table.view(np.recarray), name)

    def __repr__(self) -> str:
        return repr(list(self))


class RowView:
    """Each kind of record has a subclass, with a property for each field."""

    def __init__(self, table: TableView, row: int) -> None:
        self._record, self._columns, self._row = table._table[row], table._columns, row
        self._parts: dict[str, Any] = {}

    def __getitem__(self, name: str) -> Any:
        return getattr(self, name)

    def __repr__(self) -> str:
        return repr({name: self[name] for name in self._columns})


@cache
def _row_view_class(dtype: np.dtype) -> type[RowView]:
    return type("Row", (RowView,), {name: _field(name, dtype[name]) for name in dtype.names or ()})


def _field(name: str, dtype: np.dtype) -> property:
    def number(row: RowView) -> Any:
        return row._columns[name].item(row._row)

    def array_or_record(row: RowView) -> Any:
        if name not in row._parts:
            row._parts[name] = view_of(row._columns[name])[row._row]
        return row._parts[name]

    def store(row: RowView, value: Any) -> None:
        if isinstance(value, RowView):
            value = value._record
        row._columns[name][row._row] = wrapped(value)

    return property(array_or_record if dtype.shape or dtype.names else number, store)


class BundleView:
    """Each class of bundle has a subclass, which borrows its scalars and properties."""

    def __init__(self, bundle: Any) -> None:
        self._bundle, self._ints, self._floats = bundle, bundle._ints, bundle._floats

    def __getattr__(self, name: str) -> Any:
        """Any other field. Only Python replaces those, so the view is good until the entry returns."""
        if name not in self._bundle._fields:
            raise AttributeError(f"compiled code has no {type(self).__name__}.{name}")
        view = vars(self)[name] = view_of(getattr(self._bundle, name))
        return view

    @cached_property
    def _read_only(self) -> "BundleView":
        return view_of(self._bundle.read_only())


@cache
def _bundle_view_class(cls: type) -> type[BundleView]:
    borrowed = {name: member for name, member in getmembers(cls, isdatadescriptor) if not name.startswith("__")}
    return type(cls.__name__, (BundleView,), borrowed)
