"""Lowering and compiling inside one process, on whichever TileLang Python finds. Writes results.json.

Usage: compiler.py ours|wheel UPSTREAM_EXAMPLES
"""

import gc
import hashlib
import json
import os
import re
import runpy
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import tilelang
from clock import cpu_seconds
from export import target_for

GEMM = {"M": 1024, "N": 1024, "K": 1024, "block_M": 128, "block_N": 128, "block_K": 32}
# Upstream's examples: the file, the function and its arguments.
EXAMPLES = {
    "elementwise": (
        "elementwise/example_elementwise_add.py",
        "elementwise_add",
        {"M": 1024, "N": 1024, "block_M": 32, "block_N": 32, "threads": 128}
        | dict.fromkeys(("in_dtype", "out_dtype"), "float32"),
    ),
    "GEMM": ("gemm/example_gemm.py", "matmul", GEMM),
    "attention": (
        "flash_attention/example_mha_fwd_bshd.py",
        "flashattn",
        {
            "batch": 8,
            "heads": 32,
            "seq_len": 4096,
            "dim": 128,
            "is_causal": True,
            "block_M": 128,
            "block_N": 64,
        },
    ),
    "MLA decode": (
        "deepseek_mla/example_mla_decode.py",
        "flashattn",
        {"batch": 16, "heads": 128, "kv_head_num": 1, "seqlen_kv": 8192, "dim": 512, "pe_dim": 64}
        | {"block_N": 64, "block_H": 64, "num_split": 4, "softmax_scale": 0.04},
    ),
    # No profile of these three has shaped a patch.
    "convolution": (
        "convolution/example_convolution.py",
        "convolution",
        {"N": 128, "C": 128, "H": 64, "W": 64, "F": 128, "K": 3, "S": 1, "D": 1, "P": 1}
        | {"block_M": 64, "block_N": 128, "block_K": 32, "num_stages": 3, "threads": 256},
    ),
    "RMS norm": ("norm/rms_norm.py", "rms_norm", {"M": 8192, "N": 8192, "blk_m": 1}),
    "split-K GEMM": ("gemm_splitk/example_tilelang_gemm_splitk.py", "matmul", GEMM | {"split_k": 4}),
}
LOWERED = {
    "sm_80": ("elementwise", "GEMM", "attention", "convolution"),
    "sm_90a": ("GEMM", "attention", "MLA decode", "RMS norm"),
    "gfx942": ("GEMM", "attention", "split-K GEMM"),
}
COMPILED = {"sm_80": ("elementwise", "GEMM", "convolution"), "sm_90a": ("GEMM", "attention", "split-K GEMM")}

side, examples = sys.argv[1], Path(sys.argv[2])
seconds: dict[str, float] = {}
sources: dict[str, str] = {}


@contextmanager
def timed(name: str) -> Iterator[None]:
    # Or a full collection, which walks all of torch, lands on whichever kernel is being timed.
    gc.collect()
    start = cpu_seconds()
    yield
    seconds[name] = cpu_seconds() - start


assert tilelang.__file__.startswith("/usr/") == (side == "ours")


def program(name: str, architecture: str) -> tuple[object, dict[str, object]]:
    file, function, arguments = EXAMPLES[name]
    kernel = runpy.run_path(str(examples / file))[function]
    kernel = getattr(kernel, "jit_impl", kernel)
    kernel.target = target_for(architecture)
    return kernel.get_tir(**arguments), kernel.pass_configs or {}


for architecture, names in LOWERED.items():
    for name in names:
        function, configs = program(name, architecture)
        with (
            tilelang.transform.PassContext(opt_level=3, config=configs),
            tilelang.tvm.target.Target(target_for(architecture)) as target,
            timed(f"lower {name} for {architecture}"),
        ):
            source = tilelang.lower(function, target=target).kernel_source
        # Upstream numbers these in an order that changes from run to run.
        source = re.sub(r"\bworkspace_\d+", "workspace", source)
        sources[f"{name} for {architecture}"] = hashlib.sha256(source.encode()).hexdigest()

for name, architecture in ((name, key) for key, names in COMPILED.items() for name in names):
    function, configs = program(name, architecture)
    with tempfile.TemporaryDirectory() as cache:
        os.environ["TILELANG_CACHE_DIR"] = cache
        with timed(f"first compile of {name} for {architecture}"):
            tilelang.compile(function, target=target_for(architecture), pass_configs=configs)

Path("results.json").write_text(json.dumps({"seconds": seconds, "sources": sources}))
