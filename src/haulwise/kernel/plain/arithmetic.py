"""Makes a Python function do its sums as the machine does.

Python raises an error where compiled code gives infinity or NaN, keeps the bits that a shift should drop, and rounds
some powers differently. So those operations are replaced, in the function's syntax tree, by calls to the functions
here. Its lines keep their numbers.
"""

import ast
import linecache
import math
import operator
from collections.abc import Callable, Iterator
from functools import cache
from types import CodeType, SimpleNamespace
from typing import Any

import numpy as np


def wrapped(value: Any) -> Any:
    """Python's integers grow without limit, where the machine's wrap round at 64 bits. Other values pass unchanged."""
    return (value + 2**63) % 2**64 - 2**63 if type(value) is int else value


def _signed(value: Any) -> int:
    return wrapped(int(value))


def _unsigned(value: Any) -> np.uint64:
    return np.uint64(int(value) % 2**64)


def _never_raising(in_python: Callable[..., Any], in_numpy: np.ufunc) -> Callable[..., Any]:
    """NumPy answers only where Python will not, as its last digit may differ from compiled code's."""

    def calculate(*numbers: Any) -> Any:
        try:
            return in_python(*numbers)
        except (ArithmeticError, ValueError):
            return in_numpy(*numbers).item()

    return calculate


_divide = _never_raising(operator.truediv, np.divide)
_float_power = _never_raising(math.pow, np.float_power)


def _power(base: Any, exponent: Any) -> Any:
    """numba works out a whole power by repeated squaring."""
    if not isinstance(exponent, int):
        return _float_power(base, exponent)
    if exponent < 0:
        return _divide(1.0, _power(base, -exponent))
    result = 1
    while exponent:
        if exponent % 2:
            result *= base
        base *= base
        exponent //= 2
    return result


# By the name of the operator in a syntax tree, or of the function with an underscore for its dot.
_MACHINE = SimpleNamespace(
    Div=_divide,
    FloorDiv=_never_raising(operator.floordiv, np.floor_divide),
    Mod=_never_raising(operator.mod, np.mod),
    Pow=_power,
    LShift=lambda bits, places: wrapped(bits << places),
    math_exp=_never_raising(math.exp, np.exp),
    math_expm1=_never_raising(math.expm1, np.expm1),
    math_log=_never_raising(math.log, np.log),
    math_log1p=_never_raising(math.log1p, np.log1p),
    math_sqrt=_never_raising(math.sqrt, np.sqrt),
    math_hypot=lambda x, y: np.hypot(x, y).item(),  # Python has a method of its own, and NumPy the C library's
    np_int64=_signed,
    np_uint64=_unsigned,
)


def with_machine_arithmetic(function: Any) -> Any:
    """Changes the function in place. One that has no source file stays as it is."""
    code = function.__code__
    function.__code__ = _rewritten(code.co_filename).get((code.co_qualname, code.co_firstlineno), code)
    function.__globals__["__machine__"] = _MACHINE
    return function


@cache
def _rewritten(file: str) -> dict[tuple[str, int], CodeType]:
    """The code of every function in a file, by its name and first line."""
    tree = _Rewriter().visit(ast.parse("".join(linecache.getlines(file))))
    module = compile(ast.fix_missing_locations(tree), file, "exec")
    return {(code.co_qualname, code.co_firstlineno): code for code in _nested(module)}


def _nested(code: CodeType) -> Iterator[CodeType]:
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield constant
            yield from _nested(constant)


class _Rewriter(ast.NodeTransformer):
    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node.left, ast.Constant) and isinstance(node.right, ast.Constant):
            return node
        return _machine_call(type(node.op).__name__, [node.left, node.right], node) or node

    def visit_AugAssign(self, node: ast.AugAssign) -> ast.AST:
        self.generic_visit(node)
        old_value = ast.parse(ast.unparse(node.target), mode="eval").body
        for part in ast.walk(old_value):
            ast.copy_location(part, node)
        new_value = _machine_call(type(node.op).__name__, [old_value, node.value], node)
        return ast.copy_location(ast.Assign([node.target], new_value), node) if new_value else node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        self.generic_visit(node)
        return _machine_call(ast.unparse(node.func).replace(".", "_"), node.args, node) or node


def _machine_call(name: str, arguments: list[ast.expr], replaced: ast.AST) -> ast.expr | None:
    if name not in vars(_MACHINE):
        return None
    function = ast.Attribute(ast.Name("__machine__", ast.Load()), name, ast.Load())
    return ast.copy_location(ast.Call(function, arguments, []), replaced)
