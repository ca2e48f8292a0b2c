"""TileLang's GPU smoke test. Needs an NVIDIA GPU, nvcc, g++, and Python 3.11+ with CUDA torch,
cloudpickle, ml-dtypes, numpy, psutil and tqdm. It installs nothing."""

import json
import os
import re
import shlex
import subprocess
import sys
import tempfile
from importlib.util import find_spec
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


def with_compiler(*arguments):
    [site] = BUNDLE.glob("compiler/usr/lib64/python3*/site-packages")
    return run(sys.executable, *arguments, PYTHONPATH=str(site), TILELANG_CACHE_DIR="cache")


def through_python(architecture, other):
    with_compiler(BUNDLE / "jit.py", architecture, other)
    return json.loads(Path("verdicts.json").read_text())


def build_library(architecture, other):
    def table(arguments):
        return "{" + ", ".join(f"{name} = {value}" for name, value in arguments.items()) + "}"

    Path("library.toml").write_text(f"""
        architectures = ["{other}", "cpu", "{architecture}"]
        source = "{BUNDLE}/kernels.py"
        [[kernel]]
        name = "saxpy"
        [[kernel]]
        name = "gemm"
        shapes = [{table(cases.GEMM | {"rows": 128})}, {table(cases.GEMM)}]
        on.cpu.skip = true
        [[kernel]]
        name = "attention"
        arguments = {table(cases.ATTENTION)}
        on.cpu.skip = true
    """)
    with_compiler(
        BUNDLE / "compiler/usr/bin/tilelang-compile", "--library", "library.toml", "-o", "library.tll"
    )


def through_loader():
    [package] = RUNTIME.glob("**/tilelang_runtime")
    return json.loads(
        run(sys.executable, BUNDLE / "loader.py", "library.tll", PYTHONPATH=str(package.parent))
    )


def through_cpp(case, from_library):
    arguments = []
    for number, value in enumerate(case.inputs):
        if isinstance(value, np.ndarray):
            np.save(f"{number}.npy", value)
        arguments.append(f"{number}.npy" if isinstance(value, np.ndarray) else str(value))
    shape = "x".join(map(str, case.expected.shape))
    allocates = from_library or case.kernel.endswith("_out_idx")
    output = "--output=out.npy" if allocates else f"out.npy={case.dtype}:{shape}"
    kernel = ["library.tll", f"--function={case.kernel}"] if from_library else [f"{case.kernel}.so"]
    timing = run(TILELANG_RUN, "--time=100", *kernel, *arguments, output)
    passed, text = case.verdict("library" if from_library else "C++", np.load("out.npy"))
    return passed, f"{text}, {timing.partition(',')[0]}"


def build(source):
    includes = (f"-I{RUNTIME}/include", f"-I{RUNTIME}/include/tilelang-tvm-ffi")
    libraries = (f"-L{RUNTIME}/lib64", f"-Xlinker=-rpath={RUNTIME}/lib64", "-ltilelang_runtime")
    program = Path(source).stem
    run("nvcc", "-std=c++17", "-arch=native", BUNDLE / source, "-o", program, *includes, *libraries)
    return f"./{program}"


def outputs():
    command = (build("outputs.cu"), "library.tll")
    for line in (run(*command) + run(*command, TILELANG_REUSE_OUTPUTS="0")).splitlines():
        verdict, _, text = line.partition(" ")
        yield verdict == "ok", f"outputs: {text}"


def other_frameworks():
    """The JIT with no torch. Each program checks its own results."""
    for module, program in (
        ("cupy", ["frameworks.py", "cupy"]),
        ("cupy", ["cupy_streams.py"]),
        ("jax", ["frameworks.py", "jax.numpy"]),
    ):
        if find_spec(module):
            with_compiler(BUNDLE / program[0], *program[1:])
            yield True, f"Python: {' '.join(program)}"
        else:
            print(f"not run, as this host has no {module}: {' '.join(program)}")


def tuning(architecture):
    command = (BUNDLE / "tuning.py", architecture, BUNDLE / "compiler/usr/bin/tilelang-compile")
    for options in ([], ["--remote", shlex.quote(str(RUNTIME / "bin/tilelang-rpc"))]):
        yield from json.loads(with_compiler(*command, *options))


def streams():
    passed = attempt(build("streams.cc"), "saxpy.so").returncode == 0
    return passed, "C++: eight threads on eight streams, each after a failed allocation"


def refusals():
    np.save("x.npy", np.ones(8, "float32"))
    np.save("half.npy", np.ones(8, "float16"))
    for arguments, cause in (
        ("foreign.so 1 x.npy x.npy out.npy=float32:8", "built for another GPU architecture"),
        ("saxpy.so 1 x.npy half.npy out.npy=float32:8", "dtype mismatch"),
        ("saxpy.so 1 x.npy x.npy out.npy=float32:9", "shape[0]"),
        ("library.tll -f gemm half.npy half.npy -o out.npy", "no variant of kernel gemm"),
        ("saxpy.so --device=99", "there is no device 99"),
    ):
        result = attempt(TILELANG_RUN, *arguments.split())
        yield result.returncode == 1 and cause in result.stderr, f"C++: refused: {result.stderr.strip()}"


def main():
    with tempfile.TemporaryDirectory() as scratch:
        os.chdir(scratch)
        architecture = detect_architecture()
        other = "sm_90a" if architecture.startswith("sm_8") else "sm_80"
        build_library(architecture, other)
        verdicts = [
            *through_python(architecture, other),
            *(through_cpp(case, False) for case in cases.cases()),
            *(through_cpp(case, True) for case in cases.cases() if case.kernel in cases.IN_LIBRARY),
            *through_loader(),
            *other_frameworks(),
            *outputs(),
            *tuning(architecture),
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
