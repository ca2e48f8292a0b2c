"""Sources to packages: make the SRPM, then rebuild that, each in a clean root."""

import json
import resource
import shutil
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

from tlpkg import mock
from tlpkg.builder import TOP_DIR, Builder, builder
from tlpkg.cache import file_sha256, key_of
from tlpkg.roots import host_platform
from tlpkg.rpmfile import Package
from tlpkg.sources import sources_key, write_sources
from tlpkg.stage import Stage
from tlpkg.switches import Switches
from tlpkg.toolchain import Toolchain, read_toolchain
from tlpkg.variation import USUAL
from tlpkg.workspace import Workspace

BUILDS_KEPT = 6
TOOLCHAIN_FILE = "toolchain.json"
REPRODUCIBLE = [
    "--define=_buildhost reproducible",
    "--define=source_date_epoch_from_changelog 1",
    "--define=use_source_date_epoch_as_buildtime 1",
]


def make_srpm(stage: Stage, workspace: Workspace, switches: Switches) -> Path:
    def make(folder: Path) -> None:
        # The SRPM records who owns its files, so that is one user whoever builds.
        owner = replace(workspace.variation, user=USUAL.user, user_id=USUAL.user_id)
        with builder(stage, replace(workspace, variation=owner), ["rpm-build"]) as build:
            sources = build.folder("SOURCES")
            write_sources(stage, workspace, sources)
            for path in sources.iterdir():
                path.chmod(0o644)
            # The SRPM holds the expanded spec, so the number of jobs must not vary here.
            _rpmbuild(build, switches, folder, 1, ["-bs", f"{TOP_DIR}/SOURCES/{workspace.spec.name}"])

    key = key_of(
        sources_key(workspace),
        switches,
        REPRODUCIBLE,
        host_platform().identity(workspace.cache, ["rpm-build"]),
    )
    [srpm] = workspace.results.entry("srpms", key, make).iterdir()
    workspace.results.keep_recent("srpms", BUILDS_KEPT)
    return srpm


def rebuild(
    stage: Stage,
    workspace: Workspace,
    srpm: Path,
    switches: Switches,
    *,
    extra_needs: Sequence[str] = (),
    before_start: Callable[[Toolchain], None] = lambda toolchain: None,
) -> Path:
    """A folder that holds the SRPM, the packages built from it and TOOLCHAIN_FILE."""
    needs = ["rpm-build", "ccache", *Package.read(srpm).requires, *extra_needs]

    def make(folder: Path) -> None:
        def record(toolchain: Toolchain) -> None:
            before_start(toolchain)
            (folder / TOOLCHAIN_FILE).write_text(json.dumps(toolchain))

        if workspace.mock:
            mock.rebuild(
                stage, workspace, srpm, [*REPRODUCIBLE, *switches.rpmbuild_arguments], folder, record
            )
            return
        with builder(stage, workspace, needs) as build:
            record(read_toolchain(lambda command: build.run(command, label="sh")))
            shutil.copy(srpm, build.folder("SRPMS"))
            _rpmbuild(
                build,
                switches,
                folder,
                workspace.variation.jobs,
                ["--rebuild", f"{TOP_DIR}/SRPMS/{srpm.name}"],
            )
        peak_mib = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024
        stage.note(f"the largest process used {peak_mib} MiB")

    key = key_of(file_sha256(srpm), switches, REPRODUCIBLE, host_platform().identity(workspace.cache, needs))
    folder = workspace.results.entry("builds", key, make)
    workspace.results.keep_recent("builds", BUILDS_KEPT)
    return folder


def _rpmbuild(build: Builder, switches: Switches, results: Path, jobs: int, arguments: Sequence[str]) -> None:
    outputs = [build.folder("RPMS"), build.folder("SRPMS")]
    definitions = [f"--define=_topdir {TOP_DIR}", f"--define=_smp_build_ncpus {jobs}", *REPRODUCIBLE]
    build.run(["rpmbuild", *definitions, *switches.rpmbuild_arguments, *arguments], label="rpmbuild")
    for path in [path for folder in outputs for path in folder.rglob("*.rpm")]:
        path.rename(results / path.name)
