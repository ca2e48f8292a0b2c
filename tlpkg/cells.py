"""Runs one cell of the matrix: build, lint, smoke and verify."""

from contextlib import ExitStack
from dataclasses import replace

from tlpkg import mock, pipeline
from tlpkg.dist import RECORD, Dist
from tlpkg.matrix import Cell
from tlpkg.report import Check
from tlpkg.stage import stage
from tlpkg.verify import verify_twice
from tlpkg.workspace import Workspace


def run_cell(workspace: Workspace, name: str, cell: Cell, *, verify: bool) -> list[Check]:
    """Its results are in dist/cells/NAME."""
    workspace = replace(workspace, dist=workspace.dist / "cells" / name, mock=cell.mock_config(workspace))
    switches = cell.switches(workspace)
    with Dist(workspace.dist).locked(), ExitStack() as cleanup:
        if workspace.mock:
            with stage("mock", workspace.logs) as current:
                cleanup.enter_context(mock.repositories_of(current, workspace, cell.distribution))
        pipeline.build(workspace, switches, publishes=(cell.format,) if cell.publish else ())
        checks = [*pipeline.lint(workspace), *pipeline.smoke(workspace)]
        if cell.format == "conan":
            pipeline.build_conan(workspace, switches)
            checks += pipeline.test_conan(workspace, switches)
        if verify:
            # Without its record, a build that does not reproduce cannot be published.
            record = (workspace.dist / RECORD).rename(workspace.dist / f"{RECORD}.unverified")
            checks += verify_twice(workspace, switches, [cell.format])
            record.rename(workspace.dist / RECORD)
    return [replace(check, name=f"{name}: {check.name}") for check in checks]
