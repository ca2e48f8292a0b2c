"""What a build costs with an empty compiler cache."""

from collections.abc import Iterator
from dataclasses import replace

from tlpkg.core.stage import stage
from tlpkg.project.matrix import load_matrix
from tlpkg.project.workspace import Workspace
from tlpkg.release import pipeline
from tlpkg.workflows.bench.measure import Row, cost_of
from tlpkg.workflows.bench.stock import estimate_cpu_seconds

STOCK = "upstream's build, estimated"


def rows(workspace: Workspace) -> Iterator[Row]:
    target = load_matrix(workspace.project).target()
    with stage("stock", workspace.logs) as current:
        stock = estimate_cpu_seconds(current, workspace)
    with workspace.cache.scratch() as scratch:
        # The roots and downloads that a cold build needs are not part of its cost.
        pipeline.build(replace(workspace, dist=scratch / "warm-up"), target)
        fresh = replace(workspace.from_nothing(scratch / "results"), dist=scratch / "dist")
        cold = cost_of(lambda: pipeline.build(fresh, target))
        yield Row("cold build, against an estimate", "CPU s", cold.cpu, STOCK, stock, 10)
        yield Row(
            "the Conan packages after that", "CPU s", cost_of(lambda: pipeline.build_conan(fresh, target)).cpu
        )
