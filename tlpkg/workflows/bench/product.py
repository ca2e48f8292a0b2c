"""The installed packages beside upstream's wheel: their size, and their speed."""

import json
import statistics
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tlpkg.checks import upstream_tests
from tlpkg.core.errors import TlpkgError
from tlpkg.core.stage import stage
from tlpkg.project.workspace import Workspace
from tlpkg.release.dist import Dist
from tlpkg.roots import backend_for
from tlpkg.roots.backend import root_with
from tlpkg.rpm.repository import Repository
from tlpkg.workflows.bench.measure import Row

RUNTIME = ("tilelang-runtime", "tilelang-runtime-cuda", "tilelang-tvm-ffi")
PACKAGES = (
    *("python3-tilelang", "python3-tilelang-runtime", "tilelang-cuda", "cuda-toolkit-13-0"),
    *("python3dist(ml-dtypes)", "python3dist(torch)"),
)
ROUNDS = 3
# The least ratio that will do.
GOALS = {"installed to run a CUDA kernel": 100, "export one GEMM": 3, "library of 16 kernels": 4}
REBUILD_SHARE = 0.15
WORK = "/tmp/work"


def _row(what: str, unit: str, ours: float, theirs: float) -> Row:
    goal = next((goal for start, goal in GOALS.items() if what.startswith(start)), None)
    return Row(what, unit, ours, "the wheel", theirs, goal)


def _megabytes(paths: Iterator[Path]) -> float:
    return sum(path.stat().st_size for path in paths if path.is_file() and path.suffix != ".pyc") / 10**6


def size_rows(workspace: Workspace) -> Iterator[Row]:
    sizes = {
        name: each.installed_size / 10**6 for name, each in Repository.open(workspace.dist).binaries.items()
    }
    with stage("bench-size", workspace.logs) as current:
        wheelhouse = backend_for(workspace, Dist(workspace.dist).target).wheelhouse(current)
        wheel = upstream_tests.upstream_wheel(current, wheelhouse)
    yield _row(
        "installed to run a CUDA kernel",
        "MB",
        sum(sizes[name] for name in RUNTIME),
        _megabytes(wheel.rglob("*")),
    )
    libraries = (wheel / f"tilelang/lib/lib{name}.so" for name in ("tilelang", "tvm_compiler"))
    yield _row("compiler libraries", "MB", sizes["tilelang"], _megabytes(libraries))


def speed_rows(workspace: Workspace) -> Iterator[Row]:
    for script in ("processes.py", "compiler.py"):
        yield from _side_by_side(workspace, script, ROUNDS)


def library_rows(workspace: Workspace) -> Iterator[Row]:
    rows = _side_by_side(workspace, "library.py", 1)
    for whole, again in zip(rows, rows, strict=True):
        yield from (whole, again)
        name = f"{again.what}, against our first build"
        yield Row(name, "CPU s", again.ours, "our first", whole.ours, 1 / REBUILD_SHARE)


def _side_by_side(workspace: Workspace, script: str, rounds: int) -> Iterator[Row]:
    """Each side in turn, in fresh processes in one root; the median of the rounds."""
    backend = backend_for(workspace, Dist(workspace.dist).target)
    with (
        stage(f"bench-{Path(script).stem}", workspace.logs) as current,
        root_with(current, backend, Repository.open(workspace.dist), PACKAGES, weak=False) as root,
        workspace.cache.scratch() as scratch,
    ):
        wheelhouse = backend.wheelhouse(current)
        mounts = {
            "/tmp/project": workspace.project,
            "/tmp/upstream": upstream_tests.suite_folder(current, workspace),
            "/tmp/tools": wheelhouse.installed(current, ["einops"]),
            "/tmp/wheel": upstream_tests.upstream_wheel(current, wheelhouse),
        }

        def measure(side: str) -> dict[str, Any]:
            current.note(f"measuring {side}")
            path = [*(["/tmp/wheel"] if side == "wheel" else []), "/tmp/project/examples", "/tmp/tools"]
            command = root.command(
                ["python3", f"/tmp/project/benchmarks/{script}", side, "/tmp/upstream/examples"],
                readable=mounts,
                writable={WORK: scratch},
                environment={"PYTHONPATH": ":".join(path)},
                cwd=WORK,
            )
            current.run(command, label=f"benchmarks/{script}")
            return dict(json.loads((scratch / "results.json").read_text()))

        results = [(measure("ours"), measure("wheel")) for _ in range(rounds)]
    ours, wheel = results[0]
    if other := [
        name for name, digest in wheel.get("sources", {}).items() if ours["sources"][name] != digest
    ]:
        raise TlpkgError(f"the generated code is not the wheel's for: {', '.join(other)}")
    for name in ours["seconds"]:
        medians = (statistics.median(each[side]["seconds"][name] for each in results) for side in (0, 1))
        yield _row(name, "CPU s", *medians)
