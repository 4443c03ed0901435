"""Teaches numba to read a bundle's fields from its block of words."""

from typing import Any

from numba import types
from numba.core import cgutils
from numba.core.errors import TypingError
from numba.core.typeconv import Conversion
from numba.core.typing.templates import AttributeTemplate
from numba.extending import (
    NativeValue,
    infer_getattr,
    lower_cast,
    lower_getattr_generic,
    lower_setattr_generic,
    models,
    register_model,
    unbox,
)

from haulwise.kernel.aliasing import touching_only
from haulwise.kernel.indexing import WORD, array_at


class BundleType(types.Type):
    def __init__(self, name: str, layout: tuple[tuple[str, Any, int], ...], read_only: bool = False) -> None:
        self.layout, self.read_only = layout, read_only
        self.fields = {field: (kind, word) for field, kind, word in layout}
        super().__init__(f"read-only {name}" if read_only else name)

    @property
    def key(self) -> Any:
        return self.name, self.layout

    def __hash__(self) -> int:
        """numba's would go through every field of every nested bundle, each time that it looks a type up."""
        return hash(self.name)

    def can_convert_to(self, context: Any, other: Any) -> Any:
        return Conversion.safe if other == OPAQUE else None


OPAQUE = BundleType("Bundle", ())  # any bundle, with no fields to be seen
PROPERTIES: dict[tuple[BundleType, str], Any] = {}  # getters, by type and name


@register_model(BundleType)
class _Pointer(models.PrimitiveModel):
    def __init__(self, manager: Any, kind: BundleType) -> None:
        super().__init__(manager, kind, WORD.as_pointer())


@lower_cast(BundleType, BundleType)
def _forget_type(context: Any, builder: Any, known: BundleType, opaque: BundleType, block: Any) -> Any:
    return block


@infer_getattr
class _Fields(AttributeTemplate):
    key = BundleType

    def generic_resolve(self, bundle: BundleType, name: str) -> Any:
        if (bundle, name) in PROPERTIES:
            _, signature = _getter(self.context, bundle, name)
            return signature.return_type
        return bundle.fields[name][0] if name in bundle.fields else None


def _getter(typing_context: Any, bundle: BundleType, name: str) -> tuple[Any, Any]:
    function = typing_context.resolve_value_type(PROPERTIES[bundle, name])
    return function, typing_context.resolve_function_type(function, (bundle,), {})


@unbox(BundleType)
def _unbox(kind: BundleType, bundle: Any, c: Any) -> NativeValue:
    address = c.pyapi.object_getattr_string(bundle, "address")
    pointer = c.builder.bitcast(c.pyapi.long_as_voidptr(address), WORD.as_pointer())
    c.pyapi.decref(address)
    return NativeValue(pointer)


@lower_getattr_generic(BundleType)
def _get(context: Any, builder: Any, bundle: BundleType, block: Any, name: str) -> Any:
    if (bundle, name) in PROPERTIES:
        getter = context.get_function(*_getter(context.typing_context, bundle, name))
        return getter(builder, [block])
    kind, word = bundle.fields[name]

    def fixed(offset: int, as_type: Any) -> Any:
        """Only Python changes addresses and shapes, so the optimiser is told that it may keep them in registers.

        Without that, a shift of Mine A takes 2 to 4 % longer under `corrected`, and a run of the Outback 5 %.
        """
        value = builder.load(_slot(builder, block, word + offset, as_type))
        value.set_metadata("invariant.load", builder.module.add_metadata([]))
        return value

    if isinstance(kind, types.Array):
        data = fixed(0, context.get_data_type(kind.dtype).as_pointer())
        return array_at(context, builder, kind, data, shape=[fixed(1 + axis, WORD) for axis in range(kind.ndim)])
    if isinstance(kind, BundleType):
        return fixed(0, WORD.as_pointer())
    if isinstance(kind, types.FunctionType):
        function = cgutils.create_struct_proxy(kind)(context, builder)
        function.jit_addr = fixed(0, cgutils.voidptr_t)
        return function._getvalue()
    with touching_only(builder, f"{bundle}.{name}"):
        return context.unpack_value(builder, kind, _slot(builder, block, word, context.get_data_type(kind)))


@lower_setattr_generic(BundleType)
def _set(context: Any, builder: Any, signature: Any, arguments: Any, name: str) -> None:
    bundle, given = signature.args
    kind, word = bundle.fields[name]
    if bundle.read_only:
        raise TypingError(f"{name} is read-only. Keep your own figures in memory.")
    if not isinstance(kind, types.Number | types.Boolean):
        raise TypeError(f"compiled code cannot replace {name}; change its items instead")
    value = context.cast(builder, arguments[1], given, kind)
    with touching_only(builder, f"{bundle}.{name}"):
        context.pack_value(builder, kind, value, _slot(builder, arguments[0], word, context.get_data_type(kind)))


def _slot(builder: Any, block: Any, word: int, as_type: Any) -> Any:
    return builder.bitcast(builder.gep(block, [WORD(word)], inbounds=True), as_type.as_pointer())
