"""The few machine operations that numba has no spelling for, each with its equivalent in plain Python."""

import ctypes
from typing import Any, TypeVar

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, type_callable

from haulwise.kernel.plain import intrinsic_or
from haulwise.kernel.plain.views import BUNDLES_BY_ADDRESS, view_of

Value = TypeVar("Value", int, float)


@intrinsic_or(ctypes.memmove)
def copy_bytes(typing_context: Any, target: Any, source: Any, count: Any) -> Any:
    """Copy `count` bytes to the address `target` from the address `source`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        target, source = (builder.inttoptr(address, cgutils.voidptr_t) for address in arguments[:2])
        cgutils.raw_memcpy(builder, target, source, arguments[2], 1)

    return types.none(types.int64, types.int64, types.int64), generate


@intrinsic_or(lambda value: np.float64(value).view(np.int64).item())
def float_bits(typing_context: Any, value: Any) -> Any:
    """A float's bits as an integer. Floats that are not negative keep their order."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.bitcast(arguments[0], context.get_value_type(types.int64))

    return types.int64(types.float64), generate


@intrinsic_or(lambda bits: np.int64(bits).view(np.float64).item())
def bits_as_float(typing_context: Any, bits: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.bitcast(arguments[0], context.get_value_type(types.float64))

    return types.float64(types.int64), generate


@intrinsic_or(lambda address, like: view_of(BUNDLES_BY_ADDRESS[address]))
def bundle_at(typing_context: Any, address: Any, like: Any) -> Any:
    """The bundle whose `address` this is, which must be of the same class as `like` and kept alive by Python."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.inttoptr(arguments[0], arguments[1].type)

    return like(types.int64, like), generate


@intrinsic_or(bool)
def seldom(typing_context: Any, condition: Any) -> Any:
    """The condition, with word to the optimiser that it is nearly always false.

    Without it, a shift of Mine A takes 2 % longer under `corrected`, and 1 % under `predictive`.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        bit = arguments[0].type
        expect = cgutils.get_or_insert_function(builder.module, ir.FunctionType(bit, [bit, bit]), "llvm.expect.i1")
        return builder.call(expect, [arguments[0], bit(0)])

    return types.boolean(types.boolean), generate


def either(condition: Any, if_so: Value, if_not: Value) -> Value:
    """Compiled, it chooses with no branch. That is quicker where the processor could not guess the condition.

    Without the mark that says so, a shift of Mine A takes up to 5 % longer.
    """
    return if_so if condition else if_not


@type_callable(either)
def _type_either(typing_context: Any) -> Any:
    def signature(condition: Any, if_so: Any, if_not: Any) -> Any:
        kind = typing_context.unify_types(types.unliteral(if_so), types.unliteral(if_not))
        return kind(types.boolean, kind, kind)

    return signature


@lower_builtin(either, types.boolean, types.Number, types.Number)
def _lower_either(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    chosen = builder.select(*arguments)
    chosen.set_metadata("unpredictable", builder.module.add_metadata([]))
    if not isinstance(signature.return_type, types.Integer):
        return chosen
    # An empty instruction hides the choice from later steps, which would narrow it and forget that mark.
    return builder.asm(ir.FunctionType(chosen.type, [chosen.type]), "", "=r,0", [chosen], side_effect=False)


AT_ONCE = 64  # items that `matches` compares


@intrinsic_or(lambda items, start, value: sum(1 << k for k in range(AT_ONCE) if items[start + k] == value))
def matches(typing_context: Any, items: Any, start: Any, value: Any) -> Any:
    """A number whose bit k says whether `items[start + k] == value`. The array must hold AT_ONCE from `start` on."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        array, item = context.make_array(items)(context, builder, arguments[0]), context.get_data_type(items.dtype)
        row = ir.VectorType(item, AT_ONCE)
        found = builder.load(builder.bitcast(builder.gep(array.data, [arguments[1]]), row.as_pointer()), align=1)
        wanted = builder.insert_element(row(None), builder.trunc(arguments[2], item), item(0))
        wanted = builder.shuffle_vector(wanted, wanted, ir.VectorType(ir.IntType(32), AT_ONCE)(None))
        return builder.bitcast(builder.icmp_signed("==", found, wanted), ir.IntType(AT_ONCE))

    return types.int64(items, types.int64, types.int64), generate


@intrinsic_or(lambda bits: (bits & -bits).bit_length() - 1)
def lowest_bit(typing_context: Any, bits: Any) -> Any:
    """The place of the lowest bit that is set, in a number other than 0."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], cgutils.true_bit)

    return types.int64(types.int64), generate
