"""The GPU smoke test, as a bundle of the packages' files that needs no rpm to run."""

import shutil
import tarfile
from collections.abc import Collection
from dataclasses import dataclass, replace
from pathlib import Path

from tlpkg.checks import upstream_suite, upstream_tests
from tlpkg.core.errors import TlpkgError
from tlpkg.core.files import replacing
from tlpkg.core.stage import Stage
from tlpkg.project.manifest import own_files
from tlpkg.project.workspace import Workspace
from tlpkg.roots.backend import Backend, root_with
from tlpkg.rpm.repository import Repository

BUNDLE_TOP = "tilelang-gpu-smoke"
RUNTIME = ["tilelang-tvm-ffi", "tilelang-runtime", "tilelang-runtime-cuda"]
# Two trees, so that the C++ half runs where no compiler is.
TREES = {
    "runtime": [
        *RUNTIME,
        "tilelang-runtime-rpc",
        "tilelang-runtime-devel",
        "tilelang-tvm-ffi-devel",
        "python3-tilelang-runtime",
    ],
    "compiler": [
        *RUNTIME,
        *("tilelang", "tilelang-cuda", "python3-tilelang"),
        *("python3-tilelang-tvm-ffi", "tilelang-tvm-ffi-devel"),
    ],
}
PROGRAMS = (
    "tests/gpu",
    "tests/installed/programs/frameworks.py",
    "tests/installed/programs/cupy_streams.py",
    "examples/export.py",
    "examples/kernels.py",
)


def _unpack(stage: Stage, repository: Repository, names: Collection[str], tree: Path) -> None:
    if missing := set(names) - set(repository.binaries):
        raise TlpkgError(f"the GPU test needs a build with {', '.join(sorted(missing))}")
    tree.mkdir(parents=True, exist_ok=True)
    for name in names:
        repository.binaries[name].unpack(stage, tree)


def write_bundle(
    stage: Stage, workspace: Workspace, backend: Backend, repository: Repository, destination: Path
) -> None:
    for tree, names in TREES.items():
        _unpack(stage, repository, names, destination / tree)
    for program in own_files(workspace.project, PROGRAMS):
        shutil.copy(program, destination)

    # The one library that the compiler takes from the distribution and a GPU host may lack.
    with root_with(stage, backend, repository, ["tilelang"], weak=False) as root:
        script = "ldd /usr/lib64/tilelang/libtilelang_tvm.so.* | while read -r name _ path _; do "
        script += 'case $name in libz3*) cp "$path" /tmp/out;; esac; done'
        private_libraries = destination / "compiler/usr/lib64/tilelang"
        stage.run(root.command(["sh", "-c", script], writable={"/tmp/out": private_libraries}))


def _add_upstream_suite(stage: Stage, workspace: Workspace, backend: Backend, destination: Path) -> None:
    wheels = backend.wheelhouse(stage)
    parts = {
        "upstream": upstream_tests.suite_folder(stage, workspace),
        "wheel": upstream_tests.upstream_wheel(stage, wheels),
        # tvm-ffi's wheel is for one Python before 3.12, and for all from then on.
        "wheel-abi3": replace(wheels, python="3.12").installed(stage, ["--no-deps", "apache-tvm-ffi"]),
        "tools": wheels.installed(stage, upstream_tests.TOOLS),
    }
    for name, folder in parts.items():
        shutil.copytree(folder, destination / name, ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(upstream_suite.__file__, destination)


def _is_a_bundle(archive: Path) -> bool:
    if not tarfile.is_tarfile(archive):
        return False
    with tarfile.open(archive) as tar:
        return getattr(tar.next(), "name", None) == BUNDLE_TOP


@dataclass(frozen=True)
class GpuTest:
    workspace: Workspace
    backend: Backend
    repository: Repository
    # Upstream's suite, or just these folders of it, in place of our own test.
    upstream: bool = False
    folders: tuple[str, ...] = ()

    def _write(self, stage: Stage, bundle: Path) -> list[str]:
        """Returns the script to run, and its arguments."""
        write_bundle(stage, self.workspace, self.backend, self.repository, bundle)
        if not self.upstream:
            return ["run.py"]
        # Some of upstream's tests generate code for AMD's GPUs, on any host.
        _unpack(stage, self.repository, ["tilelang-runtime-rocm", "tilelang-rocm"], bundle / "compiler")
        _add_upstream_suite(stage, self.workspace, self.backend, bundle)
        return ["upstream_suite.py", *self.folders]

    def save(self, stage: Stage, archive: Path) -> str:
        if archive.exists() and not _is_a_bundle(archive):
            raise TlpkgError(f"{archive} is not a GPU test of tlpkg's; move it, or name another file")
        with self.workspace.cache.scratch() as scratch, replacing(archive.absolute()) as new:
            command = self._write(stage, scratch / BUNDLE_TOP)
            with tarfile.open(new, "w:gz", compresslevel=4) as tar:
                tar.add(scratch / BUNDLE_TOP, BUNDLE_TOP)
        return f"On the GPU host: tar -xf {archive.name} && python3 {BUNDLE_TOP}/{' '.join(command)}"

    def run(self, stage: Stage, python: str) -> str:
        with self.workspace.cache.scratch() as bundle:
            script, *arguments = self._write(stage, bundle)
            try:
                return stage.run([python, bundle / script, *arguments], label="the GPU test")
            finally:
                for report in bundle.glob("*.xml"):
                    shutil.copy(report, self.workspace.logs / f"gpu-{report.name}")
