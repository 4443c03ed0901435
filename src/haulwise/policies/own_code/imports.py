"""Finds the imports in a user's source, and marks those that happen only when a function is called."""

import ast
from collections.abc import Iterator
from contextlib import suppress
from importlib.util import resolve_name
from typing import Any

SCRIPT_GLOBAL = "__script__"  # in each of a script's modules, this names its `Script`
_IMPORTING_CALLS = ("import_module", "__import__", "load", "loads")  # a pickled model imports its class


def parse(text: bytes, file: str) -> Any:
    return compile(text, file, "exec", ast.PyCF_ONLY_AST, dont_inherit=True)


def imported_names(tree: ast.AST, package: str) -> Iterator[str]:
    """Every name that could be a module which it imports, at once or later."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            with suppress(ImportError):
                module = resolve_name("." * node.level + (node.module or ""), package)
                yield from (f"{module}.{alias.name}" for alias in node.names)
        elif isinstance(node, ast.Call) and _imports_by_name(node):
            yield from (str(name.value) for name in node.args[:1] if isinstance(name, ast.Constant))


def _imports_by_name(node: ast.AST) -> bool:
    if not isinstance(node, ast.Call):
        return False
    if isinstance(node.func, ast.Attribute):
        return node.func.attr in _IMPORTING_CALLS
    return isinstance(node.func, ast.Name) and node.func.id in _IMPORTING_CALLS


def _is_importing(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.Assign | ast.Expr | ast.Return):
        return any(map(_imports_by_name, ast.walk(statement)))
    return isinstance(statement, ast.Import | ast.ImportFrom)


class LateImports(ast.NodeTransformer):
    """Puts each import in a function inside `with __script__:`, since by then the script's modules are out of sight."""

    def __init__(self) -> None:
        self._in_function = False

    def visit(self, node: ast.AST) -> Any:
        is_in_function = self._in_function
        self._in_function = is_in_function or isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef)
        self.generic_visit(node)
        self._in_function = is_in_function
        if is_in_function and isinstance(node, ast.stmt) and _is_importing(node):
            guarded = ast.With([ast.withitem(ast.Name(SCRIPT_GLOBAL, ast.Load()))], [node])
            return ast.fix_missing_locations(ast.copy_location(guarded, node))
        return node
