"""Upstream's own test suite, on the installed packages and on upstream's wheel."""

import functools
import shutil
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path, PurePosixPath

from tlpkg.cache import key_of
from tlpkg.errors import TlpkgError
from tlpkg.pins import Selection, load_pins
from tlpkg.portable import upstream_suite
from tlpkg.report import Check
from tlpkg.repository import Repository
from tlpkg.roots import Root, host_platform, root_with
from tlpkg.sources import unpacked_selection
from tlpkg.stage import Stage
from tlpkg.wheelhouse import installed_wheels
from tlpkg.workspace import Workspace

# Some tests read the examples. With no tilelang/ beside them, they import what is installed.
SUITE = Selection(include=[PurePosixPath("testing"), PurePosixPath("examples")])
PACKAGES = ("python3-tilelang", "python3dist(torch)", "tilelang-cuda", "tilelang-rocm")
TOOLS = ("einops", "pytest", "pytest-timeout", "pytest-xdist", "z3-solver")
WHEEL_MOUNT = "/tmp/wheel"
TOOLS_MOUNT = "/tmp/tools"
SUITE_MOUNT = "/tmp/suite"


def upstream_wheel(stage: Stage, workspace: Workspace) -> Path:
    """A folder with upstream's own wheel of the pinned release, and its native dependencies."""
    version = load_pins(workspace.project).version_of("tilelang")
    return installed_wheels(
        stage, workspace.cache, ["--no-deps", f"tilelang=={version}", "apache-tvm-ffi", "z3-solver"]
    )


def suite_folder(stage: Stage, workspace: Workspace) -> Path:
    return unpacked_selection(stage, workspace, "tilelang", SUITE)


def compare_with_wheel(
    stage: Stage, workspace: Workspace, repository: Repository, folders: Sequence[str] = ()
) -> list[Check]:
    """Run `folders` of testing/python, by default all. What the wheel gave is remembered."""
    suite = suite_folder(stage, workspace)
    known = sorted(path.name for path in (suite / "testing/python").iterdir() if path.is_dir())
    if unknown := set(folders) - set(known):
        raise TlpkgError(
            f"upstream's tests have no folder {', '.join(sorted(unknown))}; they have {', '.join(known)}"
        )
    tools = {TOOLS_MOUNT: installed_wheels(stage, workspace.cache, TOOLS)}
    wheel = {WHEEL_MOUNT: upstream_wheel(stage, workspace), **tools}
    system = host_platform().identity(workspace.cache, repository.needs_of(PACKAGES, weak=False))
    reports = workspace.logs / "upstream"
    reports.mkdir(exist_ok=True)
    checks = []
    with root_with(stage, workspace.cache, repository, PACKAGES, weak=False) as root:
        for folder in folders or known:
            theirs = workspace.cache.entry(
                "upstream-outcomes",
                key_of(suite, wheel, system, folder),
                functools.partial(_run, stage, workspace, root, wheel, folder, "wheel.xml"),
            )
            shutil.copyfile(theirs / "wheel.xml", reports / f"{folder}-wheel.xml")
            _run(stage, workspace, root, tools, folder, f"{folder}-ours.xml", reports)
            outcomes = [
                upstream_suite.read_outcomes(reports / f"{folder}-{side}.xml") for side in ("wheel", "ours")
            ]
            checks.append(
                _check(folder, upstream_suite.compare(outcomes[0], outcomes[1], reports / f"{folder}.xml"))
            )
    return checks


def _run(
    stage: Stage,
    workspace: Workspace,
    root: Root,
    path: Mapping[str, Path],
    folder: str,
    junit: str,
    results: Path,
) -> None:
    stage.note(f"{folder}, on {'the wheel' if WHEEL_MOUNT in path else 'our packages'}")
    with workspace.cache.scratch() as scratch:
        shutil.copytree(suite_folder(stage, workspace), scratch, dirs_exist_ok=True)
        command = root.command(
            ["python3", *upstream_suite.pytest_arguments([folder], "junit.xml")],
            readable=path,
            writable={SUITE_MOUNT: scratch},
            environment={"PYTHONPATH": ":".join(path)},
            cwd=SUITE_MOUNT,
        )
        # Tests may fail, and 5 is for a folder whose tests are all skipped.
        stage.run(command, label="pytest", statuses=(0, 1, 5))
        shutil.copyfile(scratch / "junit.xml", results / junit)


def _check(folder: str, counts: Counter[str]) -> Check:
    others = [verdict for verdict in counts.elements() if verdict not in ("passed", "regressed")]
    return Check(f"upstream: {folder}", counts["passed"], counts["regressed"], tuple(others))
