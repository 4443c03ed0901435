"""Arrays whose indices count from the front only.

numba lets any index be negative, which costs four instructions at each of the many look-ups of an event.
With bounds checks on, a negative index into one of these is an error, which also catches a stray NOBODY.

Without it, a shift of Mine A takes 20 % longer under `corrected`, and 16 % under `predictive`.
"""

import operator
from functools import cache
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, lower_cast, models, register_model
from numba.np.arrayobj import load_item, store_item
from numba.np.numpy_support import as_dtype

from haulwise.kernel.aliasing import touching_only

WORD = ir.IntType(64)
ITEMS, ITEM_SIZE, DATA, SHAPE, STRIDES = range(2, 7)  # the members of an array, as numba lays it out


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


def array_at(context: Any, builder: Any, kind: types.Array, data: Any, shape: list[Any]) -> Any:
    """numba's own way to make an array goes through memory, and so takes longer to compile."""
    array = context.get_value_type(kind)(None)
    item_size = WORD(_size_of(kind.dtype))
    stride, items = item_size, WORD(1)
    for axis in reversed(range(kind.ndim)):
        array = builder.insert_value(array, shape[axis], [SHAPE, axis])
        array = builder.insert_value(array, stride, [STRIDES, axis])
        stride, items = builder.mul(stride, shape[axis]), builder.mul(items, shape[axis])
    for member, value in ((ITEMS, items), (ITEM_SIZE, item_size), (DATA, data)):
        array = builder.insert_value(array, value, member)
    return array


@cache
def _size_of(item: types.Type) -> int:
    return as_dtype(item).itemsize


@lower_builtin(len, ForwardArray)
def _length(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    return builder.extract_value(arguments[0], [SHAPE, 0])


def _pointer(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    """The address of one item, or None if the index picks out more than one."""
    kind, index = signature.args[:2]
    if isinstance(index, types.BaseTuple):
        kinds, values = list(index), cgutils.unpack_tuple(builder, arguments[1])
    else:
        kinds, values = [index], [arguments[1]]
    if len(kinds) != kind.ndim or not all(isinstance(each, types.Integer) for each in kinds):
        return None
    array, item = arguments[0], None
    for axis, (value, each) in enumerate(zip(values, kinds, strict=True)):
        position = context.cast(builder, value, each, types.intp)
        if context.enable_boundscheck:
            cgutils.do_boundscheck(context, builder, position, builder.extract_value(array, [SHAPE, axis]), axis)
        if item is not None:
            position = builder.add(builder.mul(item, builder.extract_value(array, [SHAPE, axis])), position)
        item = position
    return builder.gep(builder.extract_value(array, DATA), [item])


def _as_plain(operation: Any, context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    plain = signature.return_type(signature.args[0].copy(), *signature.args[1:])
    return context.get_function(operation, plain)(builder, arguments)


@lower_builtin(operator.getitem, ForwardArray, types.Integer)
@lower_builtin(operator.getitem, ForwardArray, types.BaseTuple)
def _get(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    if (pointer := _pointer(context, builder, signature, arguments)) is None:
        return _as_plain(operator.getitem, context, builder, signature, arguments)
    kind = signature.args[0]
    with touching_only(builder, f"{kind.dtype} items"):
        return load_item(context, builder, kind, pointer)


@lower_builtin(operator.setitem, ForwardArray, types.Any, types.Any)
def _set(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    if (pointer := _pointer(context, builder, signature, arguments)) is None:
        return _as_plain(operator.setitem, context, builder, signature, arguments)
    kind = signature.args[0]
    value = context.cast(builder, arguments[2], signature.args[2], kind.dtype)
    if isinstance(kind.dtype, types.Record):  # numba would copy it byte by byte
        cgutils.raw_memmove(builder, pointer, value, WORD(kind.dtype.size), 1)
    else:
        with touching_only(builder, f"{kind.dtype} items"):
            store_item(context, builder, kind, value, pointer)
    return context.get_dummy_value()
