"""Drift, the runtime's ABI, and rpmlint with Fedora's configuration. A warning is a failure."""

import os
import sys
from pathlib import Path, PurePosixPath

from tlpkg.checks.abi import check_abi
from tlpkg.core.errors import TlpkgError
from tlpkg.core.report import Check
from tlpkg.core.stage import Stage
from tlpkg.project.pins import Selection
from tlpkg.project.workspace import Workspace
from tlpkg.rpm.repository import Repository
from tlpkg.sources.tarballs import unpacked_selection

FEDORA_CONFIGURATION = Selection(root=PurePosixPath("configs"), include=[PurePosixPath("Fedora")])


def lint_project(workspace: Workspace) -> Check:
    # Imported here because it takes longer than a rerun with nothing to do.
    from tlpkg.checks import drift

    if problems := drift.problems(workspace):
        raise TlpkgError("\n  ".join(["the project's files disagree:", *problems]))
    return Check("spec, recipes, pins and patches agree", passed=1)


def lint_packages(stage: Stage, workspace: Workspace, repository: Repository) -> list[Check]:
    check_abi(stage, workspace, repository)
    options = [
        f"--config={unpacked_selection(stage, workspace, 'rpmlint', FEDORA_CONFIGURATION) / 'Fedora'}",
        f"--rpmlintrc={workspace.spec.with_suffix('.rpmlintrc')}",
        # A build of some of the packages needs only some of the filters.
        "--ignore-unused-rpmlintrc",
    ]
    packages = [package.path for package in repository.packages]
    stage.progress(f"{len(packages)} packages")
    with workspace.cache.scratch() as programs:
        # With rpm2archive, most of rpmlint's time goes into gzipping each payload to unpack it again.
        _link_programs(programs, but="rpm2archive")
        stage.run(
            [Path(sys.executable).with_name("rpmlint"), "--strict", *options, *packages],
            env={**os.environ, "PATH": str(programs)},
        )
    return [Check("runtime ABI", passed=1), Check("rpmlint", passed=len(packages))]


def _link_programs(folder: Path, *, but: str) -> None:
    found = {path.name: path for place in reversed(os.get_exec_path()) for path in Path(place).glob("*")}
    for name in found.keys() - {but}:
        (folder / name).symlink_to(found[name].absolute())
