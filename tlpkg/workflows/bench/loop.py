"""The packager's loop: what a release costs after one of upstream's C++ files is patched."""

import os
import re
import sys
import time
from collections.abc import Iterator
from dataclasses import replace

from tlpkg.checks import drift
from tlpkg.core.stage import stage
from tlpkg.project.manifest import copy_project
from tlpkg.project.matrix import load_matrix
from tlpkg.project.workspace import PACKAGE_DIR, Workspace
from tlpkg.release import pipeline
from tlpkg.workflows.bench.measure import Row, cost_of

PATCH = """From: Benchmark <benchmark@localhost>
Subject: [PATCH] Change one file

A change that the compiler cache has not seen.

Upstream-Status: Inappropriate [benchmark]
---
--- a/src/transform/flatten_buffer.cc
+++ b/src/transform/flatten_buffer.cc
@@ -1,1 +1,2 @@
+static_assert({unique} != 0);
 /*
"""
STAGE_COST = re.compile(r"^([\w-]+): done in \d+ s \((\d+) CPU s\)$", re.MULTILINE)


def released(workspace: Workspace) -> None:
    pipeline.build(workspace, load_matrix(workspace.project).target())
    pipeline.lint(workspace)
    pipeline.smoke(workspace)


def rows(workspace: Workspace) -> Iterator[Row]:
    released(workspace)
    with stage("bench-loop", workspace.logs) as current, workspace.cache.scratch() as scratch:
        project = copy_project(workspace.project, scratch / "project")
        (project / "patches/tilelang/0099-Change-one-file.patch").write_text(
            PATCH.format(unique=time.time_ns())
        )
        drift.synchronise(replace(workspace, project=project))
        command = [sys.executable, "-m", "tlpkg", "release", f"--project={project}"]
        environment = {**os.environ, "PYTHONPATH": str(PACKAGE_DIR.parent)}
        output = []
        cost = cost_of(lambda: output.append(current.run(command, cwd=scratch, env=environment)))
    yield Row("from one patched file to the end of a release", "CPU s", cost.cpu)
    yield from (Row(f"of that, {name}", "CPU s", float(cpu)) for name, cpu in STAGE_COST.findall(output[0]))
