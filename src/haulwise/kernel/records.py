"""Records and arrays, declared once for mypy, NumPy and numba."""

from collections.abc import Iterator
from typing import (
    TYPE_CHECKING,
    Annotated,
    Any,
    ClassVar,
    Generic,
    TypeVar,
    get_args,
    get_origin,
    get_type_hints,
    overload,
)

import numpy as np
from numpy.typing import NDArray

Floats = Annotated[NDArray[np.float64], np.float64, 1]
Floats2 = Annotated[NDArray[np.float64], np.float64, 2]
Floats3 = Annotated[NDArray[np.float64], np.float64, 3]
Ints = Annotated[NDArray[np.int64], np.int64, 1]
Ints2 = Annotated[NDArray[np.int64], np.int64, 2]
Ints3 = Annotated[NDArray[np.int64], np.int64, 3]
SmallInts = Annotated[NDArray[np.int32], np.int32, 1]
Bools = Annotated[NDArray[np.bool_], np.bool_, 1]
Bools2 = Annotated[NDArray[np.bool_], np.bool_, 2]

SCALARS: dict[Any, type] = {int: np.int64, float: np.float64, bool: np.bool_}


class Record:
    """A row type. A field is an int, float, bool, another Record, or `Annotated[Floats, length]`.

    It is never instantiated: `Truck.table(23)` makes rows, and `Truck` annotates one of them.
    """

    dtype: ClassVar[np.dtype]

    def __init_subclass__(cls) -> None:
        hints = get_type_hints(cls, include_extras=True)
        cls.dtype = np.dtype([(name, _dtype(hint)) for name, hint in hints.items() if name != "dtype"], align=True)

    @classmethod
    def columns(cls) -> tuple[str, ...]:
        return cls.dtype.names or ()

    @classmethod
    def table(cls, rows: int, **columns: Any) -> Any:
        """Rows of zeros, with the given columns filled in."""
        table = np.zeros(rows, cls.dtype)
        if rows > 0:
            for name, values in columns.items():
                table[name] = values
        return table.view(np.recarray)


def _dtype(hint: Any) -> Any:
    if get_origin(hint) is Annotated:
        _, element, _, length = get_args(hint)
        return element, (length,)
    return SCALARS.get(hint) or hint.dtype


Row = TypeVar("Row", bound=Record)


class Table(Generic[Row]):
    """Annotates an array of records: `trucks[3].phase` is one field, and `trucks.phase` the column."""

    if TYPE_CHECKING:

        @overload
        def __getitem__(self, index: int) -> Row: ...
        @overload
        def __getitem__(self, index: slice | np.ndarray) -> Any: ...
        def __getitem__(self, index: Any) -> Any: ...
        def __setitem__(self, index: int, row: Row) -> None: ...
        def __getattr__(self, column: str) -> Any: ...
        def __iter__(self) -> Iterator[Row]: ...
        def __len__(self) -> int: ...
        def __array__(self) -> np.ndarray: ...
