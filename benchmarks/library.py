"""One round of the library benchmark, on whichever TileLang Python finds. Writes results.json.

Usage: library.py ours|wheel UPSTREAM_EXAMPLES

Both sides compile the same 16 of upstream's examples for two architectures, from an empty cache, and
export them: the wheel in a Python loop, ours with tilelang-compile. Then one kernel changes. This is done
with the files as they are, and with the kernels alone: without the tests and demos that import torch.
"""

import ast
import json
import re
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

from clock import cpu_seconds_of

ARCHITECTURES = ["sm_80", "sm_90a"]
SIZES = {"M": 4096, "N": 4096, "K": 4096}
TILES = {"block_M": 128, "block_N": 128, "block_K": 32}
HEADS = {"batch": 4, "heads": 32, "dim": 64}
SMALL_TILES = {"block_M": 64, "block_N": 64, "num_stages": 1, "threads": 128}
# The file, the function and its arguments. Nothing in tilelang-compile is particular to them.
KERNELS: dict[str, tuple[str, str, dict[str, Any]]] = {
    "gemm": (
        "gemm/example_gemm_persistent.py",
        "matmul_non_persistent",
        SIZES | TILES | {"threads": 256, "num_stages": 3},
    ),
    "gemm_autotuned": (
        "gemm/example_gemm_autotune_pass_configs.py",
        "matmul_decorator",
        SIZES | TILES | {"num_stages": 2, "thread_num": 128},
    ),
    "gemm_split_k": (
        "gemm_splitk/example_tilelang_gemm_splitk_vectorize_atomicadd.py",
        "matmul",
        SIZES | TILES | {"split_k": 4},
    ),
    "gemm_dynamic": (
        "dynamic_shape/example_dynamic.py",
        "matmul_dynamic_mnk",
        TILES
        | {"trans_A": False, "trans_B": False, "num_stages": 3, "threads": 128}
        | {"in_dtype": "float16", "out_dtype": "float16", "accum_dtype": "float32"},
    ),
    "gemm_block_sparse": (
        "blocksparse_gemm/example_blocksparse_gemm.py",
        "blocksparse_matmul",
        SIZES | TILES | {"num_stages": 2, "thread_num": 128, "enable_rasteration": True},
    ),
    "gemv": (
        "gemv/example_gemv.py",
        "get_autotuned_kernel",
        {"N": 8192, "K": 8192, "BLOCK_N": 4, "reduce_threads": 32},
    ),
    "attention_grouped": (
        "flash_attention/example_gqa_fwd_bshd.py",
        "flashattn",
        HEADS | SMALL_TILES | {"seq_len": 2048, "is_causal": True, "groups": 8},
    ),
    "attention_delta": (
        "flash_attention/example_mha_bwd_bshd.py",
        "flashattn_bwd_preprocess",
        HEADS | {"seq_len": 2048},
    ),
    "attention_sink_gradient": (
        "attention_sink/example_mha_sink_bwd_bhsd.py",
        "flashattn_bwd_dsink",
        {"batch": 4, "heads": 32, "seq_len": 4096},
    ),
    "layer_norm": ("norm/layernorm.py", "_layernorm_fwd", {"N": 4096, "D": 4096}),
    "rms_norm_split_k": (
        "norm/rms_norm.py",
        "rms_norm_splitk",
        {"M": 8192, "N": 8192, "blk_m": 1, "blk_k": 512},
    ),
    "top_k": (
        "topk/example_topk.py",
        "tl_topk",
        {"M": 4096, "N": 128, "topk": 6, "blk_m": 64, "threads": 128},
    ),
    "cast_to_fp8": (
        "cast/example_per_token_cast_to_fp8.py",
        "per_token_cast_to_fp8",
        {"M": 8192, "N": 8192, "blk_m": 8},
    ),
    "hadamard": (
        "hadamard_transform/example_hadamard.py",
        "hadamard",
        {"b": 1024, "n": 4096, "dtype": "float32"},
    ),
    "hyper_connections": ("deepseek_mhc/example_mhc_post.py", "mhc_post_tilelang", {"hc": 4, "hidden": 2560}),
    "mamba_state": (
        "linear_attention/example_mamba_chunk_state.py",
        "chunk_state_fwd",
        {
            "batch": 4,
            "seqlen": 2048,
            "chunk_size": 256,
            "ngroups": 1,
            "nheads": 32,
            "headdim": 64,
            "dstate": 128,
        }
        | {"block_M": 64, "block_N": 64, "block_K": 64, "num_stages": 2, "threads": 128},
    ),
}
# The edit that one kernel gets.
CHANGED_FILE, BEFORE, AFTER = "norm/layernorm.py", r"eps=1e-0?5, blk_m", "eps=1e-6, blk_m"
LOOP = """
import json, runpy, sys
import tilelang
kernels, architectures = json.loads(sys.argv[1])
files = {file: runpy.run_path(file) for file, _, _ in kernels.values()}
for name, (file, function, arguments) in kernels.items():
    kernel = files[file][function]
    kernel = getattr(kernel, "jit_impl", kernel)
    for architecture in architectures:
        kernel.target = {"kind": "cuda", "arch": architecture}
        kernel.func.p1_cache.clear()
        kernel.compile(**arguments).export_library(f"{name}-{architecture}.so")
"""


def manifest() -> str:
    lines = [f"architectures = {json.dumps(ARCHITECTURES)}"]
    for name, (file, function, arguments) in KERNELS.items():
        lines += ["[[kernel]]", f'name = "{name}"', f'source = "{file}"', f'function = "{function}"']
        lines += [f"arguments.{key} = {json.dumps(value)}" for key, value in arguments.items()]
    return "\n".join(lines)


def kernels_alone(source: str) -> str:
    module = ast.parse(source)
    module.body = [
        statement
        for statement in module.body
        if "T.Kernel" in (text := ast.unparse(statement)) or not re.search(r"torch|einops|\.apply\b", text)
    ]
    return ast.unparse(module)


def build_twice(side: str, examples: Path, prepared: Callable[[str], str]) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        for file, _, _ in KERNELS.values():
            (folder / file).parent.mkdir(exist_ok=True)
            (folder / file).write_text(prepared((examples / file).read_text()))
        (folder / "kernels.toml").write_text(manifest())
        command = {
            "ours": ["tilelang-compile", "--library", "kernels.toml", "-o", "kernels.tllib"],
            "wheel": [sys.executable, "-c", LOOP, json.dumps([KERNELS, ARCHITECTURES])],
        }[side]
        whole = cpu_seconds_of(command, folder)
        changed, count = re.subn(BEFORE, AFTER, (folder / CHANGED_FILE).read_text())
        assert count == 1
        (folder / CHANGED_FILE).write_text(changed)
        return whole, cpu_seconds_of(command, folder)


def main(side: str, examples: Path) -> None:
    seconds = {}
    for kind, prepared in (("kernels alone", kernels_alone), ("files that import torch", str)):
        whole, again = build_twice(side, examples, prepared)
        seconds[f"library of 16 kernels for two architectures, from {kind}"] = whole
        seconds[f"library again after one change, from {kind}"] = again
    Path("results.json").write_text(json.dumps({"seconds": seconds}))


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))
