"""TileLang's GPU smoke test. Needs an NVIDIA GPU, nvcc, g++, and Python 3.11+ with CUDA torch,
cloudpickle, ml-dtypes, numpy, psutil and tqdm. It installs nothing."""

import json
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import cases
import numpy as np

BUNDLE = Path(__file__).resolve().parent
RUNTIME = BUNDLE / "runtime/usr"
TILELANG_RUN = RUNTIME / "bin/tilelang-run"


def attempt(*command, **environment):
    return subprocess.run(command, capture_output=True, text=True, env=os.environ | environment)


def run(*command, **environment):
    result = attempt(*command, **environment)
    if result.returncode != 0:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{result.stdout}{result.stderr}")
    return result.stdout


def detect_architecture():
    info = run(TILELANG_RUN, "--info")
    print(info, flush=True)
    if not (found := re.search(r"device 0: .*, sm_(\d+),", info)):
        sys.exit("error: there is no NVIDIA GPU to test on")
    # From Hopper on, TMA and the newer matrix instructions are in the architecture-specific set.
    return f"sm_{found[1]}" + ("a" if int(found[1]) >= 90 else "")


def through_python(architecture):
    [site] = BUNDLE.glob("compiler/usr/lib64/python3*/site-packages")
    other = "sm_90a" if architecture.startswith("sm_8") else "sm_80"
    run(
        sys.executable,
        BUNDLE / "jit.py",
        architecture,
        other,
        PYTHONPATH=str(site),
        TILELANG_CACHE_DIR="cache",
    )
    return json.loads(Path("verdicts.json").read_text())


def through_cpp(case):
    arguments = []
    for number, value in enumerate(case.inputs):
        if isinstance(value, np.ndarray):
            np.save(f"{number}.npy", value)
        arguments.append(f"{number}.npy" if isinstance(value, np.ndarray) else str(value))
    shape = "x".join(map(str, case.expected.shape))
    output = "--output=out.npy" if case.kernel.endswith("_out_idx") else f"out.npy={case.dtype}:{shape}"
    timing = run(TILELANG_RUN, "--time=100", f"{case.kernel}.so", *arguments, output)
    passed, text = case.verdict("C++", np.load("out.npy"))
    return passed, f"{text}, {timing.partition(',')[0]}"


def streams():
    includes = (f"-I{RUNTIME}/include", f"-I{RUNTIME}/include/tilelang-tvm-ffi")
    libraries = (f"-L{RUNTIME}/lib64", f"-Wl,-rpath,{RUNTIME}/lib64", "-ltilelang_runtime", "-pthread")
    run("g++", "-std=c++17", BUNDLE / "streams.cc", "-o", "streams", *includes, *libraries)
    return attempt(
        "./streams", "saxpy.so"
    ).returncode == 0, "C++: eight threads on eight streams, each after a failed allocation"


def refusals():
    np.save("x.npy", np.ones(8, "float32"))
    np.save("half.npy", np.ones(8, "float16"))
    for arguments, cause in (
        ("foreign.so 1 x.npy x.npy out.npy=float32:8", "built for another GPU architecture"),
        ("saxpy.so 1 x.npy half.npy out.npy=float32:8", "dtype mismatch"),
        ("saxpy.so 1 x.npy x.npy out.npy=float32:9", "shape[0]"),
        ("saxpy.so --device=99", "there is no device 99"),
    ):
        result = attempt(TILELANG_RUN, *arguments.split())
        yield result.returncode == 1 and cause in result.stderr, f"C++: refused: {result.stderr.strip()}"


def main():
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        verdicts = [
            *through_python(detect_architecture()),
            *map(through_cpp, cases.cases()),
            streams(),
            *refusals(),
        ]
    for passed, text in verdicts:
        print("ok    " if passed else "FAILED", text)
    failed = sum(not passed for passed, _ in verdicts)
    print(f"{len(verdicts) - failed} passed, {failed} failed")
    sys.exit(1 if failed else 0)


if __name__ == "__main__":
    main()
