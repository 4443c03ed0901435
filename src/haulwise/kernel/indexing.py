"""Arrays whose indices count from the front only.

numba lets any index be negative, which costs four instructions at each of the many look-ups of an event.
With bounds checks on, a negative index into one of these is an error, which also catches a stray NOBODY.

Without it, a shift of Mine A takes 20 % longer under `corrected`, and 16 % under `predictive`.
"""

import operator
from contextlib import AbstractContextManager, nullcontext
from typing import Any

from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, lower_cast, models, register_model
from numba.np.arrayobj import load_item, store_item

from haulwise.kernel.aliasing import touching_only


class ForwardArray(types.Array):
    def __init__(self, plain: types.Array) -> None:
        super().__init__(plain.dtype, plain.ndim, plain.layout, not plain.mutable, name=f"forward {plain.name}")

    @property
    def key(self) -> Any:
        return "forward", super().key


register_model(ForwardArray)(models.ArrayModel)


@lower_cast(ForwardArray, types.Array)
def _cast(context: Any, builder: Any, forward: ForwardArray, plain: types.Array, array: Any) -> Any:
    return array


def _pointer(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """The address of one item, or None if the index picks out more than one."""
    kind, index = signature.args[:2]
    if isinstance(index, types.BaseTuple):
        kinds, values = list(index), cgutils.unpack_tuple(builder, arguments[1])
    else:
        kinds, values = [index], [arguments[1]]
    if len(kinds) != kind.ndim or not all(isinstance(each, types.Integer) for each in kinds):
        return None
    array = context.make_array(kind)(context, builder, arguments[0])
    indices = [context.cast(builder, value, each, types.intp) for value, each in zip(values, kinds, strict=True)]
    return cgutils.get_item_pointer(context, builder, kind, array, indices, boundscheck=context.enable_boundscheck)


def _touching_items(builder: Any, kind: ForwardArray) -> AbstractContextManager:
    """A whole row overlaps its fields, so it stays unmarked."""
    return nullcontext() if isinstance(kind.dtype, types.Record) else touching_only(builder, f"{kind.dtype} items")


def _as_plain(operation: Any, context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    plain = signature.return_type(signature.args[0].copy(), *signature.args[1:])
    return context.get_function(operation, plain)(builder, arguments)


@lower_builtin(operator.getitem, ForwardArray, types.Integer)
@lower_builtin(operator.getitem, ForwardArray, types.BaseTuple)
def _get(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    if (pointer := _pointer(context, builder, signature, arguments)) is None:
        return _as_plain(operator.getitem, context, builder, signature, arguments)
    with _touching_items(builder, signature.args[0]):
        return load_item(context, builder, signature.args[0], pointer)


@lower_builtin(operator.setitem, ForwardArray, types.Any, types.Any)
def _set(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    if (pointer := _pointer(context, builder, signature, arguments)) is None:
        return _as_plain(operator.setitem, context, builder, signature, arguments)
    kind = signature.args[0]
    value = context.cast(builder, arguments[2], signature.args[2], kind.dtype)
    with _touching_items(builder, kind):
        store_item(context, builder, kind, value, pointer)
    return context.get_dummy_value()
