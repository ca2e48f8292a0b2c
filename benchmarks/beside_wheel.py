"""Times the installed packages beside upstream's wheel, taking turns in fresh processes.

Usage, in a root that has python3-tilelang and tilelang-cuda: beside_wheel.py WHEEL_DIR
WHEEL_DIR is from: pip install --no-deps --target WHEEL_DIR tilelang apache-tvm-ffi z3-solver
"""

import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

EXAMPLES = Path(__file__).resolve().parent.parent / "examples"
ROUNDS = 3
FIRST_RESULT = """
import kernels, tilelang, torch
x = torch.ones(4)
tilelang.compile(kernels.saxpy(), target="c")(2.0, x, x, x.clone())
"""


@contextmanager
def timed(seconds: dict[str, float], name: str) -> Iterator[None]:
    start = time.perf_counter()
    yield
    seconds[name] = time.perf_counter() - start


def measure_this_process() -> None:
    import numpy
    import torch  # noqa: F401  Its own import is not TileLang's.

    seconds = {}
    with timed(seconds, "import tilelang, after torch"):
        import tilelang
    import kernels
    from export import target_for

    programs = {
        "GEMM": kernels.gemm(4096, 4096, 4096, step=32),
        "attention": kernels.attention(16, 2048, 128),
    }
    for architecture in ("sm_90a", "gfx942"):
        for name, program in programs.items():
            with (
                timed(seconds, f"lower {name} for {architecture}"),
                tilelang.tvm.target.Target(target_for(architecture)) as target,
            ):
                tilelang.lower(program, target=target)
    with tempfile.TemporaryDirectory() as cache, timed(seconds, "first compile of a CUDA GEMM"):
        os.environ["TILELANG_CACHE_DIR"] = cache
        tilelang.compile(kernels.gemm(1024, 1024, 1024), target=target_for("sm_90a"))

    if tilelang.__file__.startswith("/usr/"):
        tilelang.compile(kernels.saxpy(), target="c").export_library("saxpy.so")
        numpy.save("x.npy", numpy.ones(4, "float32"))
    Path("seconds.json").write_text(json.dumps(seconds))


def measure(side: str, python_path: str) -> dict[str, float]:
    environment = os.environ | {"PYTHONPATH": python_path, "TILELANG_CACHE_DIR": f"cache-{side}"}

    def run(*command: str) -> None:
        subprocess.run(command, env=environment, check=True, stdout=subprocess.DEVNULL)

    run(sys.executable, __file__)
    seconds = json.loads(Path("seconds.json").read_text())
    ours = ["tilelang-run", "saxpy.so", "2", "x.npy", "x.npy", "out.npy=float32:4"]
    command = ours if side == "ours" else [sys.executable, "-c", FIRST_RESULT]
    run(*command)
    with timed(seconds, "process start to a CPU kernel's first result"):
        run(*command)
    return seconds


def main(wheel: Path) -> None:
    paths = {"ours": str(EXAMPLES), "wheel": f"{wheel}:{EXAMPLES}"}
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        rounds = [{side: measure(side, path) for side, path in paths.items()} for _ in range(ROUNDS)]
    print("| median seconds | ours | wheel | wheel / ours |\n|---|---|---|---|")
    for name in rounds[0]["ours"]:
        ours, theirs = (statistics.median(round[side][name] for round in rounds) for side in paths)
        print(f"| {name} | {ours:.3f} | {theirs:.3f} | {theirs / ours:.2f} |")


if __name__ == "__main__":
    if len(sys.argv) > 1:
        main(Path(sys.argv[1]).resolve())
    else:
        measure_this_process()
