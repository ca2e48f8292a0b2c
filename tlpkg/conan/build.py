"""Recipes to packages: every variant, built where the RPMs were so that ccache has its objects."""

import json
import os
import shutil
import sysconfig
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from tlpkg.builder import TOP_DIR, Builder, builder
from tlpkg.cache import checksums, key_of
from tlpkg.conan.data import EXPORTED, TREES, conan_version
from tlpkg.fetch import fetch
from tlpkg.files import files_under
from tlpkg.pins import load_pins
from tlpkg.report import Check
from tlpkg.roots import host_platform
from tlpkg.sources import PROJECT_TOP
from tlpkg.stage import Stage
from tlpkg.switches import Switches
from tlpkg.wheelhouse import downloaded_wheels
from tlpkg.workspace import Workspace

ARCHIVE = "packages.tgz"
REVISIONS = "revisions.json"
MANIFESTS = "manifests.txt"
BUILDS_KEPT = 4
INPUTS = (*EXPORTED, "conan.lock", "conandata.yml", "profiles")
NEEDS = ("ccache", "cmake", "gcc-c++", "make", "python3-devel", "python3-pip")
# Their recipes are published, but not their binaries.
LOCAL_ONLY = ("cmake", "cuda-headers", "ninja")
PROJECT = "/tmp/project"
HOME = f"{TOP_DIR}/conan"
# Where the spec builds.
BINARY_DIR = f"{TOP_DIR}/BUILD/{PROJECT_TOP}/redhat-linux-build"
# ccache tells builds apart by their locale too, and Python would change this one unless told not to.
RPMBUILD_LOCALE = {"LANG": "C", "PYTHONCOERCECLOCALE": "0", "PYTHONUTF8": "1"}
# tlpkg's own Conan, on the root's Python, whose other packages the build must not see.
CONAN_MOUNT = "/tmp/conan"
LAUNCHER = f"""import os, sys
os.umask(0o22)
sys.path.insert(0, "{CONAN_MOUNT}")
from conans.conan import run
run()"""
CONAN = ("python3", "-c", LAUNCHER)


def variants_for(switches: Switches) -> dict[str, list[str]]:
    """Conan's arguments for each variant that the RPM build with these switches also covers."""
    vendors = [vendor for vendor in ("cuda", "rocm") if vendor not in switches.off]
    profiles = ["cpu", *vendors, *([] if "runtime_only" in switches.on else ["compiler"])]
    without = [f"--options=tilelang/*:with_{vendor}=False" for vendor in {"cuda", "rocm"} & set(switches.off)]
    return {name: [f"--profile:all={PROJECT}/profiles/{name}", *sorted(without)] for name in profiles}


def offline_mounts(stage: Stage, workspace: Workspace, folder: Path, *, python: bool) -> dict[str, Path]:
    """Conan itself, and folders under /tmp/links with all that the recipes would download."""
    pins = load_pins(workspace.project)
    archives = {pins.archives[pins.trees[tree].archive] for tree in ("tilelang", "z3", *TREES)}
    archives |= {
        file
        for wheels in pins.wheels.values()
        for file in wheels.files.get("any") or wheels.files[os.uname().machine]  # type: ignore[index]
    }
    folder.mkdir()
    for archive in archives:
        (folder / archive.file).hardlink_to(fetch(stage, workspace.cache, archive))
    for requirements in ("build", "run", "nvcc") if python else ():
        for wheel in downloaded_wheels(
            stage, workspace.cache, workspace.project / f"requirements/{requirements}.txt"
        ).iterdir():
            if not (folder / wheel.name).exists():
                (folder / wheel.name).hardlink_to(wheel)
    return {"/tmp/links": folder, CONAN_MOUNT: Path(sysconfig.get_path("purelib"))}


OFFLINE = {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": "/tmp/links", "PIP_DISABLE_PIP_VERSION_CHECK": "1"}


@dataclass(frozen=True)
class _Conan:
    build: Builder
    mounts: dict[str, Path]

    def __call__(self, *arguments: str) -> str:
        environment = {**OFFLINE, **RPMBUILD_LOCALE, "CONAN_HOME": HOME}
        return self.build.run(
            [*CONAN, *arguments], label="conan", readable=self.mounts, environment=environment
        )


@contextmanager
def _conan(stage: Stage, workspace: Workspace, variants: Collection[str]) -> Iterator[_Conan]:
    with builder(stage, workspace, NEEDS) as build:
        mounts = offline_mounts(stage, workspace, build.scratch / "links", python="compiler" in variants)
        settings = ["core.gzip:compresslevel=1", f"tools.build:jobs={workspace.variation.jobs}"]
        (build.folder("conan") / "global.conf").write_text("\n".join(settings))
        (build.folder("conan") / "remotes.json").write_text('{"remotes": []}')
        build.folder("out")
        yield _Conan(build, {**mounts, PROJECT: workspace.project})


def _reference(workspace: Workspace) -> str:
    return f"tilelang/{conan_version(load_pins(workspace.project).version_of('tilelang'))}"


def build_variants(stage: Stage, workspace: Workspace, switches: Switches) -> Path:
    """A folder with ARCHIVE, for `conan cache restore`, and two lists of what that holds."""
    variants = variants_for(switches)

    def make(folder: Path) -> None:
        with _conan(stage, workspace, variants) as conan:
            conan("remote", "add", "recipes", PROJECT, "--type=local-recipes-index")
            lockfile = f"--lockfile={PROJECT}/conan.lock"
            # Those that no variant needs are for people who build others from our remote.
            conan("download", "*", "--only-recipe", "--remote=recipes")
            for name, arguments in variants.items():
                stage.note(f"the {name} variant")
                where = f"--conf=user.tilelang:binary_dir={BINARY_DIR}"
                wanted = [f"--requires={_reference(workspace)}", "--build=missing", "--build=tilelang/*"]
                conan("install", *wanted, *arguments, lockfile, where, "--output-folder=/tmp/generated")
            for name in LOCAL_ONLY:
                conan("remove", f"{name}/*@tilelang:*", "--confirm")
            conan("list", "*#*:*#*", "--format=json", f"--out-file={TOP_DIR}/out/list.json")
            conan(
                "cache",
                "save",
                f"--list={TOP_DIR}/out/list.json",
                f"--file={TOP_DIR}/out/{ARCHIVE}",
                "--no-source",
            )
            shutil.move(conan.build.folder("out") / ARCHIVE, folder)
            listing = json.loads((conan.build.folder("out") / "list.json").read_text())["Local Cache"]
            (folder / REVISIONS).write_text(json.dumps(revisions_in(listing), indent=2) + "\n")
            # A revision is a digest of these, less the time that each begins with.
            manifests = conan.build.folder("conan").glob("p/b/*/p/conanmanifest.txt")
            (folder / MANIFESTS).write_text(
                "\n".join(sorted(path.read_text().partition("\n")[2] for path in manifests))
            )

    inputs = checksums(workspace.project, files_under(workspace.project, INPUTS))
    key = key_of(inputs, variants, host_platform().identity(workspace.cache, NEEDS))
    folder = workspace.results.entry("conan-builds", key, make)
    workspace.results.keep_recent("conan-builds", BUILDS_KEPT)
    return folder


def revisions_in(
    listing: dict[str, dict[str, dict[str, dict[str, dict[str, dict[str, Sequence[str]]]]]]],
) -> list[str]:
    """What `conan list` found, as NAME/VERSION#REVISION and, for binaries, that with :ID#REVISION."""
    found = []
    for reference, recipe in listing.items():
        for revision, details in recipe.get("revisions", {}).items():
            found.append(f"{reference}#{revision}")
            for package_id, package in details.get("packages", {}).items():
                found += [
                    f"{reference}#{revision}:{package_id}#{built}" for built in package.get("revisions", ())
                ]
    return sorted(found)


def test_variants(stage: Stage, workspace: Workspace, switches: Switches, archive: Path) -> Check:
    """Restore the packages to an empty Conan home, and run the test package on each variant."""
    variants = variants_for(switches)
    with _conan(stage, workspace, variants) as conan:
        shutil.copytree(
            workspace.project / "test_package", conan.build.folder("test_package"), dirs_exist_ok=True
        )
        (conan.build.folder("out") / ARCHIVE).hardlink_to(archive)
        conan("cache", "restore", f"{TOP_DIR}/out/{ARCHIVE}")
        for name, arguments in variants.items():
            stage.note(f"the {name} variant")
            conan("test", f"{TOP_DIR}/test_package", _reference(workspace), "--build=never", *arguments)
    return Check("conan: test_package", passed=len(variants))
