"""Keeps the CUDA compiler out of large headers that a generated kernel has no use for.

The switches do nothing unless the optional patches that test them are applied.
"""

import re
import subprocess
from collections.abc import Callable, Sequence
from typing import TypeVar

import tvm_ffi
from tilelang._install_layout import JIT_INCLUDE_DIR
from tilelang.env import env

_Binary = TypeVar("_Binary")

NO_16BIT_MATH = "-DTL_NO_16BIT_MATH"

# All that the code generator writes by itself: its includes, then kernels, declared and defined.
_GENERATED = re.compile(
    r"""
    (\#if\ defined\(_MSC_VER\).*\n (\#.*(alignas|<cuda\.h>).*\n)* \#endif\n)?
    (\#include\ <(tl_templates/.*|cuda\.h|math_constants\.h)>\n | \#ifdef\ ENABLE_BF16\n | \#endif\n | \n)*
    (extern\ "C"\ __global__\ void\ \w+\(.*\);\n)+
    (extern\ "C"\ __global__\ .*\{\n (\ +([^\ \#\n].*|\#pragma\ unroll.*)\n | \ *\n)* \}\n+)+
    """,
    re.VERBOSE,
)
_ADDS_CODE = re.compile(r"-include(?!-path)|-optf|--options-file")


def compile_with_switches(
    compile_: Callable[[list[str]], _Binary], code: str, options: Sequence[str]
) -> _Binary:
    """`compile_(options)`, tried first with the switches. A wrong guess costs time, and no more."""
    if switches := switches_for(code, options):
        try:
            return compile_([*options, *switches])
        # Where SIGCHLD is ignored, a failure shows as a missing output.
        except (RuntimeError, FileNotFoundError) as error:
            if isinstance(error.__cause__, subprocess.TimeoutExpired):
                raise
    return compile_(list(options))


def switches_for(code: str, options: Sequence[str]) -> list[str]:
    """None of them if the user has written any of what is compiled."""
    if (
        not _GENERATED.fullmatch(code)
        or _ADDS_CODE.search(" ".join(options))
        or env.TILELANG_TEMPLATE_PATH != JIT_INCLUDE_DIR
        or tvm_ffi.get_global_func("tilelang_callback_cuda_postproc", allow_missing=True)
    ):
        return []
    switches = []
    basic = re.findall(r"tl::wgmma_[sr]s<(?:tl::DataType::\w+, ){3}64, (?:8|16|32|64|96|128|192|256),", code)
    if len(basic) == len(re.findall(r"wgmma_[sr]s|Wgmma[SR]S|MMA_64x|GMMA", code)):
        switches.append("-DTL_WGMMA_BASIC_SHAPES_ONLY")
    if not re.search(r"std::(?!numeric_limits)", code):
        switches.append("-DCUTLASS_NO_HOST_LIBRARY")
        if not re.search(r"asin|acos|atan|log1p|hypot|ldexp", code):
            switches.append(NO_16BIT_MATH)
        if not re.search(r"CumSum|CumMax|Scan|cuda::", code):
            switches.append("-DTL_NO_SCAN")
    return switches
