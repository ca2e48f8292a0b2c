"""Calls the user's function, of whichever style, for the program that it describes."""

import difflib
import inspect
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from types import ModuleType
from typing import Any

import tilelang.language as T
from tilelang.autotuner.tuner import AutoTuneImpl
from tilelang.backend.target import determine_target
from tilelang.jit import JITImpl, _merge_func_compile_args
from tilelang.transform.pass_config import normalize_pass_configs
from tvm.tirx import PrimFunc

from .architectures import target_for
from .arguments import converted
from .choices import Arguments, Choices
from .errors import BuildError
from .program import Program, as_list
from .request import Built, Python, Request
from .signature import checked_outputs
from .sources import Sources


@dataclass(frozen=True)
class Traced:
    program: Program
    # The parameters that a call from Python would get back, and so would not pass.
    returned: list[int]


def _member(module: ModuleType, source: str, name: str, what: str) -> Any:
    found: Any = module
    for part in name.split("."):
        if not hasattr(found, part):
            close = difflib.get_close_matches(part, dir(found), n=1)
            hint = f": did you mean {close[0]}?" if close else ""
            raise BuildError(f"{source} has no {what} named {name}{hint}")
        found = getattr(found, part)
    return found


def evaluated(value: Python, request: Request, module: ModuleType, **names: Any) -> Any:
    return eval(value.expression, {"T": T, "architecture": request.architecture, **vars(module), **names})


def _values(request: Request, module: ModuleType, parameters: Mapping[str, inspect.Parameter]) -> Arguments:
    values = {}
    for name, value in request.arguments.items():
        parameter = parameters.get(name)
        if isinstance(value, Python):
            value = evaluated(value, request, module)
        elif isinstance(value, Built):
            value = value.value
        else:
            value = converted(name, value, parameter)
            if type(value) is str and parameter and isinstance(parameter.default, T.dtype):
                value = T.dtype(value)
        values[name] = value
    return values


def _hashable(value: Any) -> Any:
    return tuple(map(_hashable, value)) if type(value) is list else value


def _from_jit(kernel: Any, arguments: Arguments, target: Any) -> Any:
    # The function remembers what it made for the same arguments, on whichever target.
    kernel.func.p1_cache.clear()
    function = replace(kernel, target=target).get_tir(**{name: _hashable(v) for name, v in arguments.items()})
    # An eager function takes any keyword, for the sake of its T.const names.
    constants = {
        match[-1] for made in kernel.func.p1_cache.values() for match in (made.matcher or {}).values()
    }
    known = [*kernel.signature.parameters, *sorted(constants)]
    takes_any = any(each.kind is each.VAR_KEYWORD for each in kernel.signature.parameters.values())
    if (unknown := arguments.keys() - set(known)) and not takes_any:
        raise BuildError(f"there is no parameter {min(unknown)}; it takes {', '.join(known)}")
    return function


def _from_function(kernel: Any, arguments: Arguments, target: Any) -> Any:
    signature = inspect.signature(kernel)
    try:
        signature.bind(**arguments)
    except TypeError as error:
        raise BuildError(f"{error}; it takes {', '.join(signature.parameters) or 'none'}") from None
    with target:
        return kernel(**arguments)


def _traced(request: Request, module: ModuleType, configuration: Arguments) -> Traced:
    kernel = _member(module, request.source, request.function, "kernel")
    target = determine_target(target_for(request.architecture), return_object=True)
    returned, configs, flags = [], {}, []
    if isinstance(kernel, AutoTuneImpl | JITImpl):
        jit = kernel.jit_impl if isinstance(kernel, AutoTuneImpl) else kernel
        arguments = _values(request, module, jit.signature.parameters)
        tuned = dict(configuration)
        configs = normalize_pass_configs(jit.pass_configs) | normalize_pass_configs(
            tuned.pop("pass_configs", None)
        )
        flags = as_list(jit.compile_flags)
        returned = as_list(jit.out_idx)
        function = _from_jit(jit, arguments | tuned, target)
    elif isinstance(kernel, PrimFunc):
        if request.arguments:
            raise BuildError(f"{request.function} is a T.prim_func, which takes no arguments")
        function = kernel
    elif callable(kernel):
        function = _from_function(
            kernel, _values(request, module, inspect.signature(kernel).parameters), target
        )
    else:
        function = None
    if not isinstance(function, PrimFunc):
        raise BuildError(
            f"{request.function} is not a T.prim_func, a function that returns one, or a @tilelang.jit"
        )
    declared, configs, flags = _merge_func_compile_args(
        function, None, configs | request.pass_configs, flags + request.compile_flags
    )
    out_idx = returned or declared
    program = Program.create(
        function,
        target,
        name=request.name,
        out_idx=out_idx if request.out_idx is None else request.out_idx,
        pass_configs=configs,
        compile_flags=flags,
    )
    return Traced(program, checked_outputs(function, [int(index) for index in out_idx or ()]))


def variants_of(request: Request, sources: Sources) -> Iterator[Request]:
    """One request for each of the shapes that the user's Python lists."""
    if request.shapes_from is None:
        yield request
        return
    source, _, name = request.shapes_from.rpartition(":")
    with sources.opened(source) as module:
        shapes = _member(module, source, name, "function")
        shapes = list(shapes(request.architecture) if callable(shapes) else shapes)
    for shape in shapes:
        if not isinstance(shape, Mapping):
            raise BuildError(f"{request.shapes_from} must give dictionaries of arguments, not {shape!r}")
        built = {name: Built(value) for name, value in shape.items()}
        yield replace(request, arguments=request.arguments | built, shapes_from=None)


def choices_of(request: Request, sources: Sources) -> Choices | None:
    """None unless the kernel is autotuned, and the request leaves something to choose."""
    with sources.opened(request.source) as module:
        kernel = _member(module, request.source, request.function, "kernel")
        if not isinstance(kernel, AutoTuneImpl):
            return None
        return Choices.create(kernel, _values(request, module, kernel.jit_impl.signature.parameters))


def elaborate(request: Request, sources: Sources, configuration: Arguments) -> Traced:
    with sources.opened(request.source) as module:
        return _traced(request, module, configuration)
