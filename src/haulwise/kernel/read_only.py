"""The same memory, handed to users' code so that it can be read and not written, in Python and when compiled."""

from typing import Any, NoReturn

import numpy as np
from numba import types
from numba.core.errors import TypingError
from numba.core.imputils import lower_setattr_generic
from numba.extending import models, register_model

from haulwise.kernel.indexing import ForwardArray
from haulwise.kernel.lowering import BundleType
from haulwise.kernel.plain import intrinsic_or
from haulwise.kernel.rows import RowType

ADVICE = "Copy it first, or keep your own figures in memory."


class ReadOnlyList(list):
    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise TypeError("this list is read-only. Copy it first.")

    append = clear = extend = insert = pop = remove = reverse = sort = _refuse
    __setitem__ = __delitem__ = __iadd__ = __imul__ = _refuse

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (list(self),)


def read_only(value: Any) -> Any:
    """A view of an array or bundle, or a copy of a list, that refuses changes."""
    if isinstance(value, np.ndarray):
        view = value.view()
        view.flags.writeable = False
        return view
    if isinstance(value, memoryview):
        return value.toreadonly()
    if isinstance(value, list):
        return ReadOnlyList(map(read_only, value))
    if isinstance(getattr(value, "_numba_type_", None), BundleType):
        return value.read_only()
    return value


class ReadOnlyRow(RowType):
    """numba lets the rows of a read-only table be written, so they need a type of their own."""

    def __init__(self, plain: types.Record) -> None:
        super().__init__(plain)
        self.name: str = f"read-only {plain.name}"

    def typeof(self, name: str) -> Any:
        return read_only_type(super().typeof(name))


register_model(ReadOnlyRow)(models.RecordModel)


@lower_setattr_generic(ReadOnlyRow)
def _refuse_to_set(context: Any, builder: Any, signature: Any, arguments: Any, name: str) -> None:
    raise TypingError(f"{name} is read-only. {ADVICE}")


class _ReadOnlyTable(ForwardArray):
    def copy(self, dtype: Any = None, ndim: Any = None, layout: Any = None, readonly: Any = None) -> Any:
        """numba types `table.copy()` through this, and that copy's rows are the user's to change."""
        if dtype is None and readonly is False:
            dtype = RowType(self.dtype.plain)
        return super().copy(dtype, ndim, layout, readonly)


register_model(_ReadOnlyTable)(models.ArrayModel)

READ_ONLY_TYPES: dict[BundleType, BundleType] = {}  # each class of bundle adds its own


def read_only_type(kind: Any) -> Any:
    if isinstance(kind, BundleType):
        return READ_ONLY_TYPES.get(kind, kind)
    if isinstance(kind, RowType):
        return ReadOnlyRow(kind.plain)
    if isinstance(kind, types.Array):
        plain = kind.copy(dtype=read_only_type(kind.dtype), readonly=True)
        if not isinstance(kind, ForwardArray):
            return plain
        return _ReadOnlyTable(plain) if isinstance(kind.dtype, RowType) else ForwardArray(plain)
    return kind


@intrinsic_or(lambda view: view._read_only)
def as_read_only(typing_context: Any, bundle: Any) -> Any:
    """For compiled code. Whatever then writes through it fails to compile, so it costs nothing to run."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return arguments[0]

    return read_only_type(bundle)(bundle), generate
