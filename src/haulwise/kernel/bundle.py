"""State that compiled code receives as one pointer.

numba passes a tuple of arrays by value, seven words an array, through every call. A bundle keeps the
addresses in one block instead, so calls stay cheap and compile quickly however much state there is.
"""

import math
from collections.abc import Callable, Iterator
from functools import cache, lru_cache
from inspect import getmembers
from typing import Annotated, Any, ClassVar, NamedTuple, Self, get_args, get_origin, get_type_hints

import numba
import numpy as np
from numba import types

from haulwise.errors import suggest
from haulwise.kernel.compile import getter
from haulwise.kernel.indexing import ForwardArray
from haulwise.kernel.lowering import OPAQUE, PROPERTIES, BundleType
from haulwise.kernel.plain import IN_PLAIN_PYTHON
from haulwise.kernel.plain.views import BUNDLES_BY_ADDRESS
from haulwise.kernel.read_only import ADVICE, READ_ONLY_TYPES, read_only, read_only_type
from haulwise.kernel.records import SCALARS, Record, Table
from haulwise.kernel.rows import RowType

WORD_BYTES = 8


class Field(NamedTuple):
    type: Any  # as numba sees it
    word: int  # where it starts in the block


class Bundle:
    """Declare fields by annotation and pass them by keyword. Scalars that are left out start at zero.

    A field is a scalar, an array (`Floats2`), a `Table[Truck]`, another bundle, or a `Callable` to be given
    an `entry`. A field annotated as plain `Bundle` holds any bundle, for a callable that knows its type.
    Fields of other types exist in Python only. Properties work on both sides. Kernels may set scalars.
    A class declared with `forward=True` has quicker arrays, which compiled code may not index from the end, and
    which must share no memory with a record's field or with an array of another element type.
    The arrays that it names in `writable` stay so in its `read_only` view.
    """

    _numba_type_: ClassVar[BundleType] = OPAQUE
    _fields: ClassVar[dict[str, Field]] = {}
    _names: ClassVar[frozenset[str]] = frozenset()  # of all fields, with those that exist in Python only
    _writable: ClassVar[tuple[str, ...]] = ()
    _size: ClassVar[int] = 1  # words in the block
    _scalar_count: ClassVar[int] = 0

    def __init_subclass__(cls, forward: bool = False, writable: tuple[str, ...] = ()) -> None:
        if issubclass(cls, _ReadOnly):
            return
        hints = get_type_hints(cls, include_extras=True)
        cls._names = frozenset(name for name, hint in hints.items() if get_origin(hint) is not ClassVar)
        cls._writable = writable
        cls._lay_out(hints, forward)
        cls._declare_to_numba()

    @classmethod
    def _lay_out(cls, hints: dict[str, Any], forward: bool) -> None:
        """Each field takes one word of the block, and an array one more for each dimension. Scalars come first."""
        scalars = {name: hint for name, hint in hints.items() if hint in SCALARS}
        cls._fields, cls._size, cls._scalar_count = {}, 0, len(scalars)
        for name, hint in (scalars | hints).items():
            kind = numba_type(hint)
            if kind is None:
                continue
            if forward and isinstance(kind, types.Array):
                kind = ForwardArray(kind)
            if name in scalars:
                setattr(cls, name, _Scalar(hint, cls._size))
            cls._fields[name] = Field(kind, cls._size)
            cls._size += 1 + getattr(kind, "ndim", 0)

    @classmethod
    def _declare_to_numba(cls) -> None:
        """Make its type and the type of its read-only view, and give both its properties."""
        layout = tuple((name, kind, word) for name, (kind, word) in cls._fields.items())
        guarded = tuple(
            (name, kind if name in cls._writable else read_only_type(kind), word) for name, kind, word in layout
        )
        own = cls._numba_type_ = BundleType(f"{cls.__module__}.{cls.__qualname__}", layout)
        view = READ_ONLY_TYPES[own] = BundleType(own.name, guarded, read_only=True)
        for name, member in getmembers(cls):
            if isinstance(member, property) and member.fget:
                PROPERTIES[own, name] = PROPERTIES[view, name] = getter(member.fget)

    def __init__(self, **values: Any) -> None:
        self.keep_in(np.zeros(max(self._size, 1), np.int64))
        for name, value in values.items():
            setattr(self, name, value)
        if missing := [name for name in self._fields if not hasattr(self, name)]:
            raise TypeError(f"{type(self).__name__} needs {', '.join(missing)}")

    def keep_in(self, block: np.ndarray) -> None:
        """Use this array of words as its block from now on."""
        vars(self).update(block=block, address=block.ctypes.data, _ints=block.data, _floats=block.view(np.float64).data)
        vars(self).pop("_view", None)
        if IN_PLAIN_PYTHON:
            BUNDLES_BY_ADDRESS[block.ctypes.data] = self

    def __setattr__(self, name: str, value: Any) -> None:
        if name not in self._names:
            raise AttributeError(f"{type(self).__name__} has no field {name}. {suggest(name, sorted(self._names))}")
        kind, word = self._fields.get(name, (None, 0))
        block = vars(self)["block"]
        if isinstance(kind, types.Array):
            value = _as_declared(name, value, kind)
            block[word : word + 1 + kind.ndim] = value.ctypes.data, *value.shape
        elif isinstance(kind, BundleType):
            if kind not in (OPAQUE, value._numba_type_):
                raise TypeError(f"{name} must be a {kind}")
            block[word] = value.address
        elif isinstance(kind, types.FunctionType):
            block[word] = 0 if value is None or IN_PLAIN_PYTHON else _address_of(value, kind)
        super().__setattr__(name, value)
        if "_view" in vars(self) and name in vars(self):  # a scalar is only in the block, which the view shares
            vars(self.read_only())[name] = value if name in self._writable else read_only(value)

    def read_only(self) -> Self:
        """A view for users' code. It follows this bundle, and refuses every change."""
        if "_view" not in vars(self):
            view: Any = object.__new__(_read_only_class(type(self)))  # type: ignore[arg-type]
            guarded = self._names.difference(self._writable) | {"_ints", "_floats"}
            vars(view).update(
                {name: read_only(value) if name in guarded else value for name, value in vars(self).items()}
            )
            vars(self)["_view"] = view
        return vars(self)["_view"]

    def with_parts(self) -> Iterator["Bundle"]:
        """This bundle, and those nested in its typed fields."""
        yield self
        for name, field in self._fields.items():
            if isinstance(field.type, BundleType) and field.type != OPAQUE:
                yield from getattr(self, name).with_parts()

    def scalar_words(self) -> np.ndarray:
        """The start of the block, which holds every scalar and no address."""
        return vars(self)["block"][: self._scalar_count]

    def __reduce__(self) -> tuple[Any, ...]:
        """Copies get a block of their own, since the addresses in this one would go stale."""
        return _rebuild, (type(self), self._values())

    def _values(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in (*self._fields, *vars(self)) if name in self._names}


class _ReadOnly:
    """Comes before a bundle's own class, in the class of its view."""

    def __setattr__(self, name: str, value: Any) -> None:
        raise AttributeError(f"{name} is read-only. {ADVICE}")

    def __delattr__(self, name: str) -> None:
        self.__setattr__(name, None)

    def read_only(self) -> Self:
        return self

    def __reduce__(self: Any) -> tuple[Any, ...]:
        """A deep copy is the user's own, to change as they like."""
        return _rebuild, (type(self).__bases__[1], self._values())


@cache
def _read_only_class(cls: Any) -> type:
    return type(cls.__name__, (_ReadOnly, cls), {"_numba_type_": read_only_type(cls._numba_type_)})


def _rebuild(cls: type[Bundle], values: dict[str, Any]) -> Bundle:
    return cls(**values)


class _Scalar:
    """Reads and writes a scalar field in the block, where compiled code sees it too."""

    def __init__(self, kind: type, word: int) -> None:
        self.kind, self.word = kind, word
        self.view = "_floats" if kind is float else "_ints"

    def __get__(self, bundle: Any, owner: type) -> Any:
        return self if bundle is None else self.kind(getattr(bundle, self.view)[self.word])

    def __set__(self, bundle: Any, value: Any) -> None:
        getattr(bundle, self.view)[self.word] = self.kind(value)


def padded_size(array: np.ndarray) -> int:
    """Its bytes, rounded up to whole words."""
    return WORD_BYTES * math.ceil(array.nbytes / WORD_BYTES)


def numba_type(hint: Any) -> Any:
    """The compiled type that an annotation stands for, or None."""
    origin, args = get_origin(hint), get_args(hint)
    if origin is Annotated:
        element, dimensions = args[1:3]
        return types.Array(numba.from_dtype(np.dtype(element)), dimensions, "C")
    if origin is Table:
        return types.Array(numba_type(args[0]), 1, "C")
    if origin is Callable:
        parameters, result = args
        return types.FunctionType(numba_type(result)(*map(numba_type, parameters)))
    if hint in (None, type(None)):
        return types.none
    if origin is not None or not isinstance(hint, type):
        return None
    if issubclass(hint, Record):
        return RowType(numba.from_dtype(hint.dtype))
    if issubclass(hint, Bundle):
        return hint._numba_type_
    return numba.from_dtype(np.dtype(SCALARS[hint])) if hint in SCALARS else None


_dtype_of = cache(numba.np.numpy_support.as_dtype)


def _as_declared(name: str, value: Any, kind: types.Array) -> np.ndarray:
    array = np.require(value, _dtype_of(kind.dtype), "C")
    if array.ndim != kind.ndim:
        raise TypeError(f"{name} must have {kind.ndim} dimensions, not {array.ndim}")
    return array.view(np.recarray) if array.dtype.names else array


@lru_cache(maxsize=256)
def _address_of(function: Any, kind: types.FunctionType) -> int:
    """Compile an entry for the field's signature. Its own annotations say what each opaque bundle is."""
    hints = get_type_hints(function.py_func, include_extras=True)
    names = function.py_func.__code__.co_varnames
    declared = kind.signature.args
    arguments = tuple(numba_type(hints[names[k]]) if arg == OPAQUE else arg for k, arg in enumerate(declared))
    if arguments not in function.overloads:
        function.compile(kind.signature.return_type(*arguments))
    compiled = function.overloads[arguments]
    return compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name)
