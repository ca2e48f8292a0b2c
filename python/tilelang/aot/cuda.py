"""Compiles an export's CUDA code, to the same bytes wherever it is built."""

import os
import re
from contextvars import ContextVar
from dataclasses import dataclass
from pathlib import Path

from tilelang import _toolkit
from tilelang._header_switches import NO_16BIT_MATH, compile_with_switches, switches_for
from tilelang.contrib import nvcc
from tilelang.contrib.cuda_include import discover_cuda_include_paths

from . import nvrtc
from .errors import BuildError
from .tools import ANONYMOUS_FILE, run_tool

# Every kernel gets all of these, so that one precompiled header serves an architecture. They only
# declare things, unlike math.h, whose macros would change a kernel that had not asked for it.
HEADERS = ("nvrtc_std", "reduce", "scan", "ldsm", "threadblock_swizzle", "debug", "copy")
MMA_HEADERS = ("instruction/mma",)
HOPPER_HEADERS = ("instruction/wgmma", "intrin", "barrier", "copy_sm90")
ANONYMOUS_ASSERT = """#ifndef NDEBUG
#undef assert
#define assert(x) ((x) ? (void)0 : __assertfail(#x, "kernel", __LINE__, __func__, sizeof(char)))
#endif
"""
# NVRTC cannot list what it includes, so it gets only code whose headers are TileLang's or the toolkit's.
OTHER_INCLUDE = re.compile(
    r"#\s*include(?!\s*<(tl_templates/[\w/]+|cuda|cuda_fp6|math_constants|mma|cooperative_groups)\.(h|cuh)>)"
)
# The precompiled headers come first, so they would miss this. alignas is only redefined for MSVC.
DEFINITION = re.compile(r"#\s*(define|undef)\s+(?!(_tl_orig_)?alignas)")
NVRTC_TAKES = re.compile(r"-[DU]\w.*|--?std=c\+\+(17|20)|--?use_fast_math")
# NVRTC always does what these ask of nvcc.
NVRTC_IMPLIES = re.compile(r"-O3|-w|--?expt-relaxed-constexpr|--?(expt-)?extended-lambda")
FOR_PTXAS = re.compile(r"(?:--ptxas-options|-Xptxas)=(.*)")
NVCC_VARIABLES = ("NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS")
# What T.device_assert puts before the name of the Python file that called it.
ASSERTION_FOLDER = re.compile(r'(?<=  at )[^"\n]*?/(?=[^/"\n]+:\d+ in )')
# nvcc makes private names unique with a checksum of the source's path.
PATH_CHECKSUM = re.compile(rb"_[0-9a-f]{8}(_9_kernel_cu_)[0-9a-f]{8}")


@dataclass
class CudaCompiler:
    scratch: Path
    needs_nvcc: bool
    # Where precompiled headers are kept, if other kernels will want them.
    precompiled: Path | None

    def compile(self, code: str, kind: str, architecture: list[str], options: list[str]) -> bytearray:
        """Takes what TileLang would give to nvcc."""
        code = ASSERTION_FOLDER.sub("", code)
        output = self.scratch / f"kernel.{kind}"
        if not self._with_nvrtc(code, architecture, options, output):
            self._with_nvcc(code, [f"--{kind}", *architecture, *options], output)
        return bytearray(PATH_CHECKSUM.sub(rb"_00000000\g<1>00000000", output.read_bytes()))

    def _with_nvcc(self, code: str, options: list[str], output: Path) -> None:
        source = self.scratch / "kernel.cu"
        source.write_text(ANONYMOUS_FILE + code, encoding="utf-8")
        toolkit = _toolkit.require()
        command = [toolkit.nvcc, *toolkit.options_for(code), "-O3", "--no-compress", "-o", output, source]
        command += ["-MD", "-MF", self.scratch / "kernel.d"]
        try:
            compile_with_switches(lambda chosen: run_tool([*command, *chosen]), code, options)
        except BuildError as error:
            raise BuildError(f"{error}\n{_toolkit.advice(code)}".rstrip()) from None

    def _with_nvrtc(self, code: str, architecture: list[str], options: list[str], output: Path) -> bool:
        """False where only nvcc will do, which is also left to report errors in the code."""
        if self.needs_nvcc or any(map(os.environ.get, NVCC_VARIABLES)) or OTHER_INCLUDE.search(code):
            return False
        if DEFINITION.search(code.rpartition("<tl_templates/")[0]):
            return False
        if len(architecture) != 1 or (library := nvrtc.find()) is None:
            return False
        name = architecture[0].removeprefix("-arch=sm_")
        major, minor = nvcc.get_nvcc_version()[:2]
        home = nvrtc.toolkit_home()
        ours = nvcc.default_compile_options()
        for_nvrtc = [
            f"-arch=compute_{name}",
            "-default-device",
            "-w",
            # Without the toolkit's version, the templates take slower paths, as for atomic vectors.
            f"-DCUDART_VERSION={major * 1000 + minor * 10}",
            # nvcc gets the kernels that use the other shapes.
            "-DTL_WGMMA_BASIC_SHAPES_ONLY",
            # What libcu++ chooses for nvcc. Expanding its macros for 16 is half of a small compile.
            "-D_CCCL_META_UNROLL_LIMIT=10",
            *(f"-I{folder}" for folder in discover_cuda_include_paths(os.fspath(home))),
        ]
        # Each set of switches needs precompiled headers of its own, so only this, the largest, is used.
        for_nvrtc += {NO_16BIT_MATH}.intersection(switches_for(code, options))
        for_ptxas: list[str] = []
        for option in options:
            if option in ours or NVRTC_TAKES.fullmatch(option):
                for_nvrtc.append(option)
            elif match := FOR_PTXAS.fullmatch(option):
                for_ptxas += match[1].split(",")
            elif not NVRTC_IMPLIES.fullmatch(option):
                return False
        headers = (*HEADERS, *(HOPPER_HEADERS if name == "90a" else MMA_HEADERS))
        prelude = ANONYMOUS_ASSERT + "".join(
            f"#include <tl_templates/cuda/{header}.h>\n" for header in headers
        )
        ptx = nvrtc.to_ptx(library, prelude, code, for_nvrtc, self.precompiled)
        if ptx is None:
            return False
        source = self.scratch / "kernel.ptx"
        source.write_text(ptx, encoding="utf-8")
        run_tool([home / "bin/ptxas", f"-arch=sm_{name}", "-m64", *for_ptxas, source, "-o", output])
        return True


# Set while a kernel is being exported. TileLang's CUDA back end then hands its code to this.
export_compiler: ContextVar[CudaCompiler | None] = ContextVar("export_compiler", default=None)
