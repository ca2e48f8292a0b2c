"""The stages, in the order that data flows through them."""

import subprocess
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

from tlpkg.errors import TlpkgError
from tlpkg.lint import rpmlint
from tlpkg.report import Check
from tlpkg.repository import Repository
from tlpkg.roots import root_with
from tlpkg.rpmbuild import make_srpm, rebuild
from tlpkg.smoke import smoke as run_smoke_tests
from tlpkg.stage import stage
from tlpkg.switches import Switches
from tlpkg.workspace import Workspace


def srpm(workspace: Workspace, switches: Switches) -> Path:
    with stage("srpm", workspace.logs) as current:
        return make_srpm(current, workspace, switches)


def build(workspace: Workspace, switches: Switches) -> Repository:
    source_package = srpm(workspace, switches)
    with stage("build", workspace.logs) as current:
        packages = rebuild(current, workspace, source_package, switches)
    with stage("repository", workspace.logs) as current:
        return Repository.create(current, packages, workspace.dist)


def lint(workspace: Workspace, repository: Repository) -> Check:
    with stage("lint", workspace.logs) as current:
        return rpmlint(current, workspace, [package.path for package in repository.packages])


def smoke(workspace: Workspace) -> list[Check]:
    with stage("smoke", workspace.logs) as current:
        return run_smoke_tests(current, workspace)


def run(workspace: Workspace, packages: Sequence[str], command: Sequence[str], *, weak: bool) -> int:
    """Run `command` in a clean root that has `packages`, from the current folder."""
    repository = Repository.open(workspace.dist)
    here = Path.cwd()
    with ExitStack() as cleanup:
        with stage("install", workspace.logs) as current:
            root = cleanup.enter_context(root_with(current, workspace.cache, repository, packages, weak=weak))
        if any((root.path / here.relative_to("/")).glob("*")):
            raise TlpkgError(f"{here} would hide the clean root's own files; run from another folder")
        sandboxed = root.command(command, writable={str(here): here}, cwd=str(here))
        return subprocess.run(sandboxed, check=False).returncode
