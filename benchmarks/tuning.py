"""Tunes a GEMM and attention on an NVIDIA GPU, with tilelang-compile and with upstream's autotuner.

Usage: tuning.py WHEEL ARCHITECTURE [OPTION]...

WHEEL is a folder that upstream's wheel is installed in, and this Python has torch. Each OPTION goes to
tilelang-compile, as in --remote tilelang-rpc. Both sides get the configurations of examples/autotuned.py,
an empty cache and their default settings. Upstream's benchmark then times both winners, in turns.
"""

import json
import os
import subprocess
import sys
import tempfile
import time
import tomllib
from itertools import permutations
from pathlib import Path
from statistics import median
from typing import Any

EXAMPLES = Path(__file__).resolve().parent.parent / "examples"
KERNELS = {
    "gemm": {"rows": 4096, "columns": 4096, "depth": 4096},
    "attention": {"heads": 32, "length": 4096, "width": 128},
}
ROUNDS = 5


def tune_with_wheel(name: str) -> dict[str, Any]:
    import autotuned
    import torch

    torch.cuda.init()
    start = time.perf_counter()
    kernel = getattr(autotuned, name)(**KERNELS[name])
    return {"winner": kernel.config, "seconds without imports": time.perf_counter() - start}


def time_with_wheel(name: str, ours: dict[str, int], theirs: dict[str, int]) -> dict[str, float]:
    """Microseconds. Ours is the file that tilelang-compile has built."""
    import autotuned
    import torch
    import tvm_ffi
    from tilelang.profiler import do_bench

    jit = getattr(autotuned, name).jit_impl
    their_kernel, our_choice = jit(**KERNELS[name], **theirs), jit(**KERNELS[name], **ours)
    inputs = their_kernel.get_profiler()._get_inputs()
    expected = their_kernel(*inputs)
    output = torch.empty_like(expected)
    module = tvm_ffi.load_module("./ours.so")
    calls = {
        "ours": lambda: module["main"](*inputs, output),
        "ours, compiled by the wheel": lambda: our_choice(*inputs),
        "wheel": lambda: their_kernel(*inputs),
    }
    calls["ours"]()
    torch.testing.assert_close(output, expected, rtol=1e-2, atol=1e-3)
    times: dict[str, list[float]] = {side: [] for side in calls}
    # In every order, since each run warms the card for the next.
    for order in [*permutations(calls)] * ROUNDS:
        for side in order:
            times[side].append(1000 * do_bench(calls[side], warmup=5, rep=30))
    return {side: median(each) for side, each in times.items()}


def seconds_of(command: list[str], folder: Path, **environment: str) -> float:
    start = time.perf_counter()
    subprocess.run(command, cwd=folder, env=os.environ | environment, check=True)
    return time.perf_counter() - start


def compare(name: str, wheel: Path, architecture: str, options: list[str], folder: Path) -> dict[str, Any]:
    def with_wheel(function: str, *arguments: Any) -> tuple[Any, float]:
        script = f"import json, tuning; json.dump(tuning.{function}(*{arguments}), open('reply.json', 'w'))"
        path = os.pathsep.join(map(str, (wheel, EXAMPLES, Path(__file__).resolve().parent)))
        seconds = seconds_of(
            [sys.executable, "-c", script], folder, PYTHONPATH=path, TILELANG_CACHE_DIR="wheel"
        )
        return json.loads((folder / "reply.json").read_text()), seconds

    command = [
        "tilelang-compile",
        "--tune",
        *options,
        "-a",
        architecture,
        "--winners=winners.toml",
        "-oours.so",
    ]
    command += [f"{EXAMPLES}/autotuned.py", name, *(f"{key}={value}" for key, value in KERNELS[name].items())]
    our_seconds = seconds_of(command, folder, TILELANG_CACHE_DIR="ours")
    [ours] = tomllib.loads((folder / "winners.toml").read_text())["winner"]
    theirs, their_seconds = with_wheel("tune_with_wheel", name)
    microseconds, _ = with_wheel("time_with_wheel", name, ours["configuration"], theirs["winner"])
    return {
        "device": ours["device"],
        "ours": {"winner": ours["configuration"], "seconds": our_seconds},
        "wheel": theirs | {"seconds": their_seconds},
        "microseconds": microseconds,
        "our winner's time / the wheel's": microseconds["ours"] / microseconds["wheel"],
        "our tuning time / the wheel's": our_seconds / their_seconds,
    }


def main(wheel: str, architecture: str, *options: str) -> None:
    # Neither side pays for Python's byte code, or for reading its libraries from the disk.
    seconds_of(["tilelang-compile", "--version"], Path.cwd())
    seconds_of([sys.executable, "-c", "import tilelang"], Path.cwd(), PYTHONPATH=wheel)
    results = {}
    for name in KERNELS:
        with tempfile.TemporaryDirectory() as folder:
            results[name] = compare(name, Path(wheel).resolve(), architecture, list(options), Path(folder))
        Path("results.json").write_text(json.dumps(results, indent=2))


if __name__ == "__main__":
    main(*sys.argv[1:])
