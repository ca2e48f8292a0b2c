"""Sources to packages: make the SRPM, then rebuild that, each in a clean root at one fixed path."""

import resource
import shutil
from collections.abc import Sequence
from pathlib import Path

from tlpkg.cache import file_sha256, key_of
from tlpkg.roots import Root, clean_root, host_platform
from tlpkg.rpmfile import Package
from tlpkg.sources import write_sources
from tlpkg.stage import Stage
from tlpkg.switches import Switches
from tlpkg.workspace import Workspace

# The SRPM records this path, and ccache and the debug information depend on it.
TOP_DIR = "/builddir"
CCACHE_DIR = "/ccache"
BUILDS_KEPT = 6

DEFINITIONS = {
    "_topdir": TOP_DIR,
    "_buildhost": "reproducible",
    "source_date_epoch_from_changelog": "1",
    "use_source_date_epoch_as_buildtime": "1",
}
CCACHE_ENVIRONMENT = {
    "CMAKE_C_COMPILER_LAUNCHER": "ccache",
    "CMAKE_CXX_COMPILER_LAUNCHER": "ccache",
    "CCACHE_DIR": CCACHE_DIR,
    # Every source was unpacked moments ago, and none changes during the build.
    "CCACHE_SLOPPINESS": "include_file_ctime,include_file_mtime",
}


def make_srpm(stage: Stage, workspace: Workspace, switches: Switches) -> Path:
    with workspace.cache.scratch() as top:
        sources = top / "SOURCES"
        write_sources(stage, workspace, sources)
        for path in sources.iterdir():
            path.chmod(0o644)

        def make(folder: Path) -> None:
            spec = f"{TOP_DIR}/SOURCES/{workspace.spec.name}"
            with clean_root(stage, workspace.cache, ["rpm-build"]) as root:
                root.install(stage, ["rpm-build"])
                _rpmbuild(stage, workspace, root, top, ["-bs", *switches.rpmbuild_arguments, spec])
            _collect(top / "SRPMS", folder)

        inputs = {path.name: file_sha256(path) for path in sources.iterdir()}
        platform = host_platform().identity(stage, ["rpm-build"])
        key = key_of(inputs, switches.rpmbuild_arguments, DEFINITIONS, platform)
        [srpm] = workspace.cache.entry("srpms", key, make).iterdir()
    workspace.cache.keep_recent("srpms", BUILDS_KEPT)
    return srpm


def rebuild(stage: Stage, workspace: Workspace, srpm: Path, switches: Switches) -> Path:
    """A folder that holds the SRPM and the packages built from it."""
    needs = ["rpm-build", "ccache", *Package.read(srpm).requires]

    def make(folder: Path) -> None:
        with clean_root(stage, workspace.cache, needs) as root, workspace.cache.scratch() as top:
            root.install(stage, needs)
            shutil.copy(srpm, top)
            arguments = ["--rebuild", *switches.rpmbuild_arguments, f"{TOP_DIR}/{srpm.name}"]
            _rpmbuild(stage, workspace, root, top, arguments)
            _collect(top, folder)
        peak_mib = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss // 1024
        stage.note(f"the largest process used {peak_mib} MiB")

    platform = host_platform().identity(stage, needs)
    key = key_of(file_sha256(srpm), switches.rpmbuild_arguments, DEFINITIONS, platform)
    folder = workspace.cache.entry("builds", key, make)
    workspace.cache.keep_recent("builds", BUILDS_KEPT)
    return folder


def _rpmbuild(stage: Stage, workspace: Workspace, root: Root, top: Path, arguments: Sequence[str]) -> None:
    definitions = [f"--define={name} {value}" for name, value in DEFINITIONS.items()]
    command = root.command(
        ["rpmbuild", *definitions, *arguments],
        writable={TOP_DIR: top, CCACHE_DIR: workspace.cache.folder("ccache")},
        environment=CCACHE_ENVIRONMENT,
        as_init=True,
    )
    stage.run(command, label="rpmbuild")


def _collect(top: Path, destination: Path) -> None:
    for path in list(top.rglob("*.rpm")):
        path.rename(destination / path.name)
