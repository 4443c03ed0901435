"""Teaches numba that the fields of a record are apart from each other, and that its arrays count from the front.

Without it, a shift of Mine A takes 4 % longer under `corrected`, and 1 to 2 % under `predictive`.
"""

from contextlib import AbstractContextManager, nullcontext
from typing import Any

from numba import types
from numba.core.imputils import lower_getattr_generic, lower_setattr_generic
from numba.extending import models, register_model
from numba.np.arrayobj import record_getattr, record_setattr

from haulwise.kernel.aliasing import touching_only
from haulwise.kernel.indexing import ForwardArray


class RowType(types.Record):
    def __init__(self, plain: types.Record) -> None:
        self.plain = plain
        super().__init__([(name, field._asdict()) for name, field in plain.fields.items()], plain.size, plain.aligned)

    def __repr__(self) -> str:
        """numba asks for it at every step, and its own spells out all the fields each time."""
        return self.name

    def typeof(self, name: str) -> Any:
        kind = self.plain.typeof(name)
        if isinstance(kind, types.NestedArray):
            return ForwardArray(types.Array(kind.dtype, kind.ndim, "C"))
        return RowType(kind) if isinstance(kind, types.Record) else kind

    def touching(self, builder: Any, name: str) -> AbstractContextManager:
        """A field that has parts overlaps them, so it stays unmarked."""
        nested = isinstance(self.typeof(name), ForwardArray | RowType)
        return nullcontext() if nested else touching_only(builder, f"{name} at {self.offset(name)} of {self.size}")


register_model(RowType)(models.RecordModel)


@lower_getattr_generic(RowType)
def _get(context: Any, builder: Any, row: RowType, value: Any, name: str) -> Any:
    with row.touching(builder, name):
        return record_getattr(context, builder, row.plain, value, name)


@lower_setattr_generic(RowType)
def _set(context: Any, builder: Any, signature: Any, arguments: Any, name: str) -> None:
    row, given = signature.args
    plain = signature.replace(args=(row.plain, given.plain if isinstance(given, RowType) else given))
    with row.touching(builder, name):
        record_setattr(context, builder, plain, arguments, name)
