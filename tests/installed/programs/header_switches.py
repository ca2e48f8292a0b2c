"""Compile CUDA source with and without the switches that keep nvcc out of unused headers."""

import re

import kernels
import tilelang
from export import target_for
from tilelang.contrib import nvcc

OPTIONS = ["-std=c++20", "-w", f"-I{tilelang.env.TILELANG_TEMPLATE_PATH}"]
# The switches are for source that includes nothing but the templates.
TURNS_THEM_OFF = "\n#include <cstddef>\n"


def instructions(source):
    ptx = bytes(nvcc.compile_cuda(source, options=OPTIONS)).decode()
    return re.sub(r"(?m)^\s*\.(file|loc)\b.*", "", ptx.partition(".section")[0])


with tilelang.tvm.target.Target(target_for("sm_90a")) as target:
    source = tilelang.lower(kernels.attention(2, 256, 64), target=target).kernel_source
    assert len(nvcc._unused_header_switches(source, OPTIONS)) == 4
    assert not nvcc._unused_header_switches(source + TURNS_THEM_OFF, OPTIONS)
    with_them = instructions(source)
    assert with_them == instructions(source + TURNS_THEM_OFF)
    print(with_them)
