"""The stages, in the order that data flows through them."""

import json
import os
import shutil
import subprocess
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path

from tlpkg.cache import checksums, key_of
from tlpkg.conan.build import ARCHIVE, build_variants, test_variants
from tlpkg.dist import FOLDERS, RECORD, Build, Dist, Format
from tlpkg.errors import TlpkgError
from tlpkg.files import files_under, mirror_folder, write_text
from tlpkg.lint import lint_packages, lint_project
from tlpkg.provenance import write_provenance
from tlpkg.report import Check
from tlpkg.repository import Repository
from tlpkg.roots import host_platform, root_with
from tlpkg.rpmbuild import TOOLCHAIN_FILE, make_srpm, rebuild
from tlpkg.smoke import smoke as run_smoke_tests
from tlpkg.stage import Stage, console, stage
from tlpkg.switches import Switches
from tlpkg.wheel import can_make_wheel, make_wheel
from tlpkg.workspace import Workspace

# Besides the packages, what decides whether they pass.
JUDGES = (
    *("abi", "ci", "conan.lock", "conandata.yml", "conanfile.py", "examples", "profiles", "recipes"),
    *("requirements", "test_package", "tests", "tilelang.rpmlintrc", "tlpkg"),
)


def srpm(workspace: Workspace, switches: Switches) -> Path:
    with stage("srpm", workspace.logs) as current:
        return make_srpm(current, workspace, switches)


def build(
    workspace: Workspace, switches: Switches, publishes: tuple[Format, ...] | None = None
) -> Repository:
    """The RPMs, their repository and the wheel. Unless told, only a build of everything is for publishing."""
    source_package = srpm(workspace, switches)
    with stage("build", workspace.logs) as current:
        packages = rebuild(current, workspace, source_package, switches)
    (workspace.dist / RECORD).unlink(missing_ok=True)
    with stage("repository", workspace.logs) as current:
        repository = Repository.create(current, packages, workspace.dist)
    if can_make_wheel(repository):
        with stage("wheel", workspace.logs) as current:
            mirror_folder(
                make_wheel(current, workspace, repository).iterdir(), workspace.dist / FOLDERS["wheel"]
            )
    else:
        shutil.rmtree(workspace.dist / FOLDERS["wheel"], ignore_errors=True)

    family, release = host_platform().distribution()
    record = Build(
        version=repository.packages[0].version,
        epoch=repository.packages[0].build_time,
        family=family,
        release=release,
        arch=os.uname().machine,
        switches=switches,
        publishes=(tuple(FOLDERS) if switches == Switches() else ()) if publishes is None else publishes,
        toolchain=json.loads((packages / TOOLCHAIN_FILE).read_text()),
    )
    _drop_stale_conan_packages(workspace, packages)
    write_text(workspace.dist / RECORD, record.model_dump_json(indent=2))
    write_provenance(workspace, repository)
    return repository


def _drop_stale_conan_packages(workspace: Workspace, packages: Path) -> None:
    """They belong with the RPMs that they were built beside."""
    marker = workspace.dist / ".build"
    if not marker.exists() or marker.read_text() != packages.name:
        shutil.rmtree(workspace.dist / FOLDERS["conan"], ignore_errors=True)
        marker.write_text(packages.name)


def build_conan(workspace: Workspace, switches: Switches) -> None:
    with stage("conan", workspace.logs) as current:
        mirror_folder(
            build_variants(current, workspace, switches).iterdir(), workspace.dist / FOLDERS["conan"]
        )
    write_provenance(workspace, Repository.open(workspace.dist))


def _checked(
    workspace: Workspace, name: str, check: Callable[[Stage], list[Check]], *, again: bool
) -> list[Check]:
    """Run a stage of checks and record its pass, which publishing asks for."""
    dist = Dist(workspace.dist)
    judge = key_of(checksums(workspace.project, files_under(workspace.project, JUDGES)))
    if not again and (checks := dist.passed(name, judge)):
        console.print(f"{name}: passed before, and nothing has changed")
        return checks
    dist.forget(name)
    with stage(name, workspace.logs) as current:
        checks = check(current)
    dist.record_pass(name, judge, checks)
    return checks


def lint(workspace: Workspace, *, again: bool = False) -> list[Check]:
    def check(current: Stage) -> list[Check]:
        return [lint_project(workspace), *lint_packages(current, workspace, Repository.open(workspace.dist))]

    return _checked(workspace, "lint", check, again=again)


def smoke(workspace: Workspace, *, again: bool = False) -> list[Check]:
    return _checked(workspace, "smoke", lambda current: run_smoke_tests(current, workspace), again=again)


def test_conan(workspace: Workspace, switches: Switches) -> list[Check]:
    archive = workspace.dist / FOLDERS["conan"] / ARCHIVE
    return _checked(
        workspace,
        "conan-test",
        lambda current: [test_variants(current, workspace, switches, archive)],
        again=False,
    )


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
