"""How long each tlpkg command takes when what it builds on is cached."""

import os
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from tlpkg import pipeline
from tlpkg.bench.building import NOT_COPIED
from tlpkg.bench.measure import Row, cost_of
from tlpkg.dist import RECORD, Dist
from tlpkg.provenance import SBOM, STATEMENT
from tlpkg.publish.signing import signing_key
from tlpkg.publish.site import Addition, Site
from tlpkg.repository import PACKAGES
from tlpkg.stage import Stage, stage
from tlpkg.switches import Switches
from tlpkg.workspace import Workspace

RERUN_LIMIT_SECONDS = 5
TIMES_THE_USUAL = 10
COMMANDS = (
    *("--help", "doctor", "clean", "matrix --plan", "lint --project-only", "sync", "sources", "unpack"),
    *("patch edit tvm", "patch save tvm", "srpm", "build", "conan", "run --install tilelang-runtime true"),
    *("publish site", "lint", "smoke", "verify --runtime-only", "matrix debian-12-cuda-12 --no-verify"),
)


def rows(workspace: Workspace) -> Iterator[Row]:
    pipeline.build(workspace, Switches())
    pipeline.lint(workspace)
    pipeline.smoke(workspace)
    pipeline.build_conan(workspace, Switches())
    pipeline.test_conan(workspace, Switches())
    with stage("bench-commands", workspace.logs) as current, workspace.cache.scratch() as scratch:
        project = shutil.copytree(workspace.project, scratch / "project", ignore=NOT_COPIED)
        shutil.copytree(
            workspace.dist, project / "dist", ignore=shutil.ignore_patterns("bench", "cells", "verify")
        )

        def seconds(command: str) -> float:
            words = [sys.executable, "-m", "tlpkg", *command.split()]
            # The development key is the benchmark's own.
            environment = {**os.environ, "XDG_DATA_HOME": str(scratch), "PYTHONPATH": str(project)}
            return cost_of(lambda: current.run(words, cwd=project, env=environment, label=command)).wall

        seconds("--help")
        yield Row(
            "release, with nothing changed", "s", seconds("release"), "the limit", RERUN_LIMIT_SECONDS, 1
        )
        yield from (Row(f"tlpkg {command}", "s", seconds(command)) for command in COMMANDS)
        yield _publishing_into_a_large_site(current, workspace, scratch)


def _publishing_into_a_large_site(current: Stage, workspace: Workspace, scratch: Path) -> Row:
    """The earlier releases are this one's files under other names."""
    dist = Dist(workspace.dist)
    with signing_key(None) as key:
        site = Site(scratch / "large", current, key, workspace.project)
        for number in range(TIMES_THE_USUAL):
            earlier = scratch / f"earlier-{number}"
            (earlier / PACKAGES).mkdir(parents=True)
            for path in dist.files("rpm"):
                (earlier / PACKAGES / f"{number}-{path.name}").symlink_to(path)
            for name in (SBOM, STATEMENT):
                (earlier / name).symlink_to(dist.path / name)
            (earlier / RECORD).write_text(
                dist.build.model_copy(update={"version": f"0-{number}"}).model_dump_json()
            )
        site.add([Addition(Dist(earlier), "rpm") for earlier in scratch.glob("earlier-*")])
        cost = cost_of(lambda: site.add([Addition(dist, "rpm"), Addition(dist, "wheel")]))
    return Row(f"publishing into a site of {TIMES_THE_USUAL} releases", "s", cost.wall)
