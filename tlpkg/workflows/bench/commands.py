"""How long each tlpkg command takes when what it builds on is cached."""

import os
import shutil
import sys
from collections.abc import Iterator
from pathlib import Path

from tlpkg.core.stage import Stage, stage
from tlpkg.project.manifest import copy_project
from tlpkg.project.matrix import load_matrix
from tlpkg.project.workspace import PACKAGE_DIR, Workspace
from tlpkg.publish.additions import Addition
from tlpkg.publish.signing import signing_key
from tlpkg.publish.site import Site
from tlpkg.release import pipeline
from tlpkg.release.dist import RECORD, SBOM, STATEMENT, TARGET, Dist
from tlpkg.rpm.repository import PACKAGES
from tlpkg.workflows.bench.loop import released
from tlpkg.workflows.bench.measure import Row, cost_of

TIMES_THE_USUAL = 10
COMMANDS = (
    *("--help", "doctor", "clean", "matrix --plan", "lint --project-only", "sync", "sources", "unpack"),
    *("patch edit tvm", "patch save tvm", "srpm", "build", "conan", "run --install tilelang-runtime true"),
    *("publish site", "lint", "smoke", "verify --runtime-only"),
)


def rows(workspace: Workspace) -> Iterator[Row]:
    target = load_matrix(workspace.project).target()
    released(workspace)
    pipeline.build_conan(workspace, target)
    pipeline.check_conan(workspace)
    with stage("bench-commands", workspace.logs) as current, workspace.cache.scratch() as scratch:
        project = copy_project(workspace.project, scratch / "project")
        shutil.copytree(
            workspace.dist, project / "dist", ignore=shutil.ignore_patterns("bench", "cells", "verify")
        )

        def seconds(command: str) -> float:
            words = [sys.executable, "-m", "tlpkg", *command.split()]
            if command != "--help":
                words.insert(5 if command.startswith("patch") else 4, f"--project={project}")
            # The development key is the benchmark's own.
            environment = {**os.environ, "XDG_DATA_HOME": str(scratch), "PYTHONPATH": str(PACKAGE_DIR.parent)}
            return cost_of(lambda: current.run(words, cwd=project, env=environment, label=command)).wall

        seconds("--help")
        yield Row("tlpkg release, with nothing changed", "s", seconds("release"))
        yield from (Row(f"tlpkg {command}", "s", seconds(command)) for command in COMMANDS)
        yield _publishing_into_a_large_site(current, workspace, scratch)


def _publishing_into_a_large_site(current: Stage, workspace: Workspace, scratch: Path) -> Row:
    """The earlier releases are this one's files under other names."""
    dist = Dist(workspace.dist)
    with signing_key(None) as key:
        site = Site(scratch / "large", current, key)
        for number in range(TIMES_THE_USUAL):
            earlier = scratch / f"earlier-{number}"
            (earlier / PACKAGES).mkdir(parents=True)
            for path in dist.files("rpm"):
                (earlier / PACKAGES / f"{number}-{path.name}").symlink_to(path)
            for name in (SBOM, STATEMENT, TARGET):
                (earlier / name).symlink_to(dist.path / name)
            (earlier / RECORD).write_text(
                dist.build.model_copy(update={"version": f"0-{number}"}).model_dump_json()
            )
        site.add([Addition(Dist(earlier), "rpm") for earlier in scratch.glob("earlier-*")])
        cost = cost_of(lambda: site.add([Addition(dist, "rpm"), Addition(dist, "wheel")]))
    return Row(f"publishing into a site of {TIMES_THE_USUAL} releases", "s", cost.wall)
