"""Tunes kernels whose configurations go wrong in each way that a GPU's can. Prints a JSON list of verdicts.

Usage: tuning.py ARCHITECTURE TILELANG_COMPILE [OPTION]...
"""

import json
import subprocess
import sys
import tempfile

import tilelang
import tilelang.language as T

FAULTS = {
    "illegal address": "*(volatile int *)8 = 1;",
    # For about half a minute, should nothing end it.
    "hang": "for (long long start = clock64(); clock64() - start < 50000000000;);",
}
# With what tuning must say of each.
DROPPED = {
    "wrong": "disagrees with the majority",
    "illegal address": "illegal",
    "too much shared memory": "shared memory",
    "hang": "did not end within 2 s",
    "last element": "NaN or unwritten",
}
CONFIGS = [{"block": 256, "fault": fault} for fault in DROPPED]
CONFIGS += [{"block": block, "fault": ""} for block in (32, 64, 256)]


@tilelang.autotune(configs=CONFIGS, timeout=2)
@tilelang.jit
def scale(dtype, block=None, fault=None):
    length = T.dynamic("length")
    prelude = f'extern "C" __device__ int misbehave() {{ {FAULTS.get(fault, "")} return 0; }}'

    @T.prim_func
    def scale(alpha: T.float32, X: T.Tensor((length,), dtype), Out: T.Tensor((length,), "bfloat16")):
        with T.Kernel(T.ceildiv(length, block), threads=block, prelude=prelude) as x:
            staged = T.alloc_shared((1 << 17 if fault == "too much shared memory" else block,), "float32")
            T.evaluate(T.call_extern("int32", "misbehave"))
            for i in T.Parallel(block):
                if x * block + i < length - (fault == "last element"):
                    staged[i] = X[x * block + i]
                    Out[x * block + i] = alpha * staged[i] + (fault == "wrong")

    return scale


def verdicts(architecture, tilelang_compile, *options):
    command = [sys.executable, tilelang_compile, "--tune", *options, "-a", architecture, "--winners=w.toml"]
    command += [__file__, "scale", "dtype=float8_e4m3fn", "--input=length=10000000", "--input=alpha=3"]
    with tempfile.TemporaryDirectory() as folder:
        log = subprocess.run(command, cwd=folder, capture_output=True, text=True).stderr
    where = "tuning through the server" if options else "tuning"
    for fault, cause in DROPPED.items():
        said = [line.partition(f"fault={fault!r}: ")[2] for line in log.splitlines() if "dropped" in line]
        yield cause in "".join(said), f"{where}, {fault}: {''.join(said)}"
    yield "winner: block=256, fault=''" in log, f"{where}: {log.splitlines()[-1]}"


if __name__ == "__main__":
    print(json.dumps(list(verdicts(*sys.argv[1:]))))
