"""The GPU smoke test, as a bundle of the packages' files that needs no rpm to run."""

import shutil
import tarfile
from pathlib import Path

from tlpkg.errors import TlpkgError
from tlpkg.repository import Repository
from tlpkg.roots import root_with
from tlpkg.stage import Stage
from tlpkg.workspace import Workspace

BUNDLE_TOP = "tilelang-gpu-smoke"
RUNTIME = ["tilelang-tvm-ffi", "tilelang-runtime", "tilelang-runtime-cuda"]
# Two trees, so that the C++ half runs where no compiler is.
TREES = {
    "runtime": [*RUNTIME, "tilelang-runtime-devel", "tilelang-tvm-ffi-devel"],
    "compiler": [
        *RUNTIME,
        *("tilelang", "tilelang-cuda", "python3-tilelang"),
        *("python3-tilelang-tvm-ffi", "tilelang-tvm-ffi-devel"),
    ],
}
PROGRAMS = (
    "tests/gpu/run.py",
    "tests/gpu/jit.py",
    "tests/gpu/cases.py",
    "tests/gpu/streams.cc",
    "examples/kernels.py",
)


def write_bundle(stage: Stage, workspace: Workspace, repository: Repository, destination: Path) -> None:
    if missing := {name for names in TREES.values() for name in names} - set(repository.binaries):
        raise TlpkgError(f"the GPU test needs a build with {', '.join(sorted(missing))}")
    for tree, names in TREES.items():
        (destination / tree).mkdir(parents=True)
        for name in names:
            repository.binaries[name].unpack(stage, destination / tree)
    for program in PROGRAMS:
        shutil.copy(workspace.project / program, destination)

    # The one library that the compiler takes from the distribution and a GPU host may lack.
    with root_with(stage, workspace.cache, repository, ["tilelang"], weak=False) as root:
        script = "ldd /usr/lib64/tilelang/libtilelang_tvm.so.* | while read -r name _ path _; do "
        script += 'case $name in libz3*) cp "$path" /tmp/out;; esac; done'
        private_libraries = destination / "compiler/usr/lib64/tilelang"
        stage.run(root.command(["sh", "-c", script], writable={"/tmp/out": private_libraries}))


def save_bundle(stage: Stage, workspace: Workspace, repository: Repository, archive: Path) -> None:
    with workspace.cache.scratch() as scratch:
        write_bundle(stage, workspace, repository, scratch / BUNDLE_TOP)
        with tarfile.open(scratch / "bundle", "w:gz", compresslevel=4) as tar:
            tar.add(scratch / BUNDLE_TOP, BUNDLE_TOP)
        shutil.move(scratch / "bundle", archive)


def run_bundle(stage: Stage, workspace: Workspace, repository: Repository, python: str) -> str:
    with workspace.cache.scratch() as bundle:
        write_bundle(stage, workspace, repository, bundle)
        return stage.run([python, bundle / "run.py"], label="the GPU test")
