"""The few machine operations that numba has no spelling for, each with its equivalent in plain Python."""

import ctypes
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils

from haulwise.kernel.plain import intrinsic_or
from haulwise.kernel.plain.views import BUNDLES_BY_ADDRESS, view_of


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
