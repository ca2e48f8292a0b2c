"""What builds cost: cold, and after small changes."""

import shutil
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from tlpkg import drift, pipeline
from tlpkg.bench.measure import Cost, Row, cost_of
from tlpkg.bench.stock import estimate_cpu_seconds
from tlpkg.cache import Cache
from tlpkg.stage import stage
from tlpkg.switches import Switches
from tlpkg.workspace import Workspace

STOCK = "upstream's build"
COLD = "our cold build"
NOT_COPIED = shutil.ignore_patterns(".*", "build", "dist", "upstream", "mutants", "__pycache__")
PATCH = """From: Benchmark <benchmark@localhost>
Subject: [PATCH] Change one file

A change that the compiler cache has not seen.

Upstream-Status: Inappropriate [benchmark]
---
--- a/src/transform/flatten_buffer.cc
+++ b/src/transform/flatten_buffer.cc
@@ -1,1 +1,2 @@
+static_assert(true);
 /*
"""


def rows(workspace: Workspace) -> Iterator[Row]:
    # The roots and downloads that a cold build needs are not part of its cost.
    pipeline.build(replace(workspace, dist=workspace.dist / "bench/warm-up"), Switches())
    shutil.rmtree(workspace.dist / "bench/warm-up")
    with stage("stock", workspace.logs) as current:
        stock = estimate_cpu_seconds(current, workspace)
    with workspace.cache.scratch() as scratch:
        yield from _runtime_rows(_fresh(workspace, scratch / "runtime"), stock)
        yield from _full_rows(_fresh(workspace, scratch / "full"), stock)


def _fresh(workspace: Workspace, folder: Path) -> Workspace:
    shutil.copytree(workspace.project, folder / "project", ignore=NOT_COPIED)
    return replace(
        workspace, project=folder / "project", dist=folder / "dist", results=Cache(folder / "results")
    )


def _runtime_rows(workspace: Workspace, stock: float) -> Iterator[Row]:
    def install_and_test() -> None:
        pipeline.build(workspace, Switches(on=("runtime_only",)))
        pipeline.smoke(workspace)

    yield Row(
        "cold runtime-only build, installed and tested",
        "CPU s",
        cost_of(install_and_test).cpu,
        STOCK,
        stock,
        30,
    )


def _full_rows(workspace: Workspace, stock: float) -> Iterator[Row]:
    def build(*off: str) -> Cost:
        return cost_of(lambda: pipeline.build(workspace, Switches(off=off)))

    def change_spec() -> None:
        workspace.spec.write_text(f"# A change.\n{workspace.spec.read_text()}")

    # ROCm's share is what adding it to a warm build costs beyond a warm build without it.
    cuda_only = build("rocm")
    change_spec()
    warm, with_rocm = build("rocm"), build()
    rocm = Cost(with_rocm.wall - warm.wall, with_rocm.cpu - warm.cpu)
    cold = Cost(cuda_only.wall + rocm.wall, cuda_only.cpu + rocm.cpu)
    yield Row("cold build of every package", "CPU s", cold.cpu, STOCK, stock, 6)
    yield Row("a second GPU variant", "CPU s", rocm.cpu, "our build with one", cuda_only.cpu, 50)

    conan = cost_of(lambda: pipeline.build_conan(workspace, Switches()))
    yield Row("the Conan packages after the RPMs", "CPU s", conan.cpu, COLD, cold.cpu, 1 / 0.15)

    change_spec()
    yield Row("a changed spec, to RPMs that pass %check", "s", build().wall, COLD, cold.wall, 10)
    (workspace.project / "patches/tilelang/9999-Change-one-file.patch").write_text(PATCH)
    drift.synchronise(workspace)
    yield Row("a patched source file, to RPMs that pass %check", "s", build().wall, COLD, cold.wall, 10)
