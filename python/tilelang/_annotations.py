"""The variables of enclosing functions that only the annotations in a kernel's body name.

TileLang evaluates those, as in `A: T.Tensor((n,), dtype)`. Python does not, and from 3.14 it leaves their
names out of the closure, as `from __future__ import annotations` does. A global would take their place.
"""

import __future__

import ast
import builtins
import linecache
import sys
from collections.abc import Iterator
from functools import lru_cache
from inspect import CO_NESTED, CO_OPTIMIZED
from types import CodeType, FrameType, FunctionType
from typing import Any

# A function keeps the values under this name, for when the one that defined it has returned.
KEPT = "_tilelang_annotation_values"
FILES_KEPT = 32


@lru_cache(FILES_KEPT)
def _names_by_first_line(source: str) -> dict[int, set[str]]:
    """For each function, those in its body's annotations."""
    found: dict[int, set[str]] = {}

    def names_in(node: ast.AST) -> set[str]:
        if isinstance(node, ast.AnnAssign):
            return {each.id for each in ast.walk(node.annotation) if isinstance(each, ast.Name)}
        blocks = (child for child in ast.iter_child_nodes(node) if not isinstance(child, ast.expr))
        names = {name for child in blocks for name in names_in(child)}
        if isinstance(node, ast.FunctionDef):
            found[min([node.lineno, *(each.lineno for each in node.decorator_list)])] = names
        return names

    names_in(ast.parse(source))
    return found


def _variables(code: CodeType) -> set[str]:
    """A class's are not in scope for its methods."""
    return (
        {*code.co_varnames, *code.co_cellvars, *code.co_freevars} if code.co_flags & CO_OPTIMIZED else set()
    )


def _in_scope_around(wanted: CodeType, scope: CodeType, outer: set[str]) -> Iterator[str]:
    if (scope.co_name, scope.co_firstlineno) == (wanted.co_name, wanted.co_firstlineno):
        yield from outer
    for inner in scope.co_consts:
        if isinstance(inner, CodeType):
            yield from _in_scope_around(wanted, inner, outer | _variables(scope))


@lru_cache(FILES_KEPT)
def _compiled(source: str) -> CodeType:
    code: CodeType = compile(source, "<kernel>", "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT, dont_inherit=True)
    return code


def _refuse_namesakes(function: FunctionType, names: set[str], code: CodeType, source: str) -> None:
    """The function around `code` has returned. Where no global has the name, Python itself will object."""
    for name in sorted(names.intersection(_in_scope_around(code, _compiled(source), set()))):
        if name in function.__globals__ or hasattr(builtins, name):
            raise NameError(
                f"{function.__name__} names {name} only in an annotation, so Python has not kept its value "
                f"from the enclosing function. Add a line with just `{name}` to {function.__name__}."
            )


def outer_values(function: FunctionType) -> dict[str, Any]:
    """Taken from the calls that are defining `function`, as they are while a decorator runs."""
    code = function.__code__
    is_kept_by_python = (
        sys.version_info < (3, 14) and not code.co_flags & __future__.annotations.compiler_flag
    )
    if is_kept_by_python or not code.co_flags & CO_NESTED:
        return {}
    linecache.checkcache(code.co_filename)
    source = "".join(linecache.getlines(code.co_filename, function.__globals__))
    try:
        names = _names_by_first_line(source).get(code.co_firstlineno, set()) - _variables(code)
    except SyntaxError:
        # A notebook's cell, with its magics, or a file that is being edited.
        return {}
    values: dict[str, Any] = vars(function).setdefault(KEPT, {})
    frame: FrameType | None = sys._getframe()
    # Outwards through functions and classes, to the first function that is in no other.
    while names and code.co_flags & (CO_NESTED | CO_OPTIMIZED) != CO_OPTIMIZED:
        while frame and not any(constant is code for constant in frame.f_code.co_consts):
            frame = frame.f_back
        if frame is None:
            _refuse_namesakes(function, names - values.keys(), code, source)
            break
        code = frame.f_code
        values.update(
            {name: frame.f_locals[name] for name in names & _variables(code) if name in frame.f_locals}
        )
        names -= _variables(code)
    return values
