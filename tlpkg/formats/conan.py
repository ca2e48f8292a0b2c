"""Recipes to packages: every variant, built where the RPMs were so that ccache has its objects."""

import json
import shutil
import sysconfig
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tlpkg.core.cache import file_sha256, key_of
from tlpkg.core.files import read_text
from tlpkg.core.stage import Stage
from tlpkg.formats import conan_signatures
from tlpkg.formats.conan_data import conan_version
from tlpkg.project.manifest import CONAN_INPUTS, copy_project, own_files
from tlpkg.project.pins import load_pins
from tlpkg.project.target import Target
from tlpkg.project.workspace import Workspace
from tlpkg.roots.builder import TOP_DIR, Builder, builder
from tlpkg.roots.layered import CROSS_TOOLS, LayeredBackend
from tlpkg.sources.fetch import fetch
from tlpkg.sources.tarballs import PROJECT_TOP

ARCHIVE = "packages.tgz"
REVISIONS = "revisions.json"
MANIFESTS = "manifests.txt"
# For `conan config install`: the profiles, and the plug-in that verifies downloads. A site adds its key.
CONFIG = "config.zip"
PLUGIN_PLACE = "extensions/plugins/sign/sign.py"
BUILDS_KEPT = 4
NEEDS = ("ccache", "cmake", "gcc-c++", "make", "python3-devel", "python3-pip")
# Their recipes are published, but not their binaries.
LOCAL_ONLY = ("cmake", "cuda-headers", "ninja")
PROJECT = "/tmp/project"
HOME = f"{TOP_DIR}/conan"
CCACHE_RECORD = {"CCACHE_STATSLOG": f"{TOP_DIR}/out/ccache.log"}
OFFLINE = {"PIP_NO_INDEX": "1", "PIP_FIND_LINKS": "/tmp/links", "PIP_DISABLE_PIP_VERSION_CHECK": "1"}
# tlpkg's own Conan, on the root's Python, whose other packages the build must not see.
CONAN_MOUNT = "/tmp/conan"
LAUNCHER = f"""import os, sys
os.umask(0o22)
sys.path.insert(0, "{CONAN_MOUNT}")
from conans.conan import run
run()"""
CONAN = ("python3", "-c", LAUNCHER)


def variants_for(target: Target) -> dict[str, list[str]]:
    """Conan's arguments for each variant that the target's RPMs also cover."""
    features = {feature for needs in target.packages.values() for feature in needs}
    vendors = [vendor for vendor in ("cuda", "rocm") if vendor in features]
    profiles = [
        "cpu",
        *vendors,
        *["cuda-rocm"] * (len(vendors) == 2),
        "rpc",
        *["compiler"] * ("compiler" in features),
    ]
    without = [
        f"--options=tilelang/*:with_{vendor}=False" for vendor in ("cuda", "rocm") if vendor not in vendors
    ]
    cross = [f"--profile:host=tilelang/{target.arch}"] if target.is_cross_built else []
    return {
        name: ["--profile:build=tilelang/cpu", f"--profile:host=tilelang/{name}", *cross, *without]
        for name in profiles
    }


def binary_dir(workspace: Workspace) -> str:
    """Where the spec builds."""
    version = load_pins(workspace.project).version_of("tilelang")
    return f"{TOP_DIR}/BUILD/tilelang-{version}-build/{PROJECT_TOP}/redhat-linux-build"


def offline_mounts(stage: Stage, workspace: Workspace, folder: Path, *, python: bool) -> dict[str, Path]:
    """Conan itself, and a folder at /tmp/links with all that the recipes would download."""
    pins = load_pins(workspace.project)
    archives = {pins.archives[tree.archive] for tree in pins.trees.values()}
    archives |= {
        file for wheels in pins.wheels.values() for file in wheels.files.get("any") or wheels.files["x86_64"]
    }
    files = [fetch(stage, workspace, archive) for archive in archives]
    wheelhouse = LayeredBackend(workspace).wheelhouse(stage)
    for requirements in ("build", "run", "nvcc") if python else ():
        files += wheelhouse.downloaded(stage, requirements).iterdir()
    folder.mkdir()
    for file in {file.name: file for file in files}.values():
        if file.is_relative_to(workspace.cache.path):
            (folder / file.name).hardlink_to(file)
        else:
            shutil.copy(file, folder)
    return {"/tmp/links": folder, CONAN_MOUNT: Path(sysconfig.get_path("purelib"))}


@dataclass(frozen=True)
class Conan:
    build: Builder
    mounts: dict[str, Path]

    def __call__(self, *arguments: str) -> str:
        environment = {**OFFLINE, **CCACHE_RECORD, "CONAN_HOME": HOME}
        return self.build.run(
            [*CONAN, *arguments], label="conan", readable=self.mounts, environment=environment
        )


def _needs(target: Target) -> tuple[str, ...]:
    return (*NEEDS, *CROSS_TOOLS) if target.is_cross_built else NEEDS


@contextmanager
def conan_in_a_root(stage: Stage, workspace: Workspace, target: Target) -> Iterator[Conan]:
    """With an empty home, no remote and no network."""
    with builder(stage, workspace, LayeredBackend(workspace), _needs(target)) as build:
        python = "compiler" in variants_for(target)
        mounts = offline_mounts(stage, workspace, build.scratch / "links", python=python)
        settings = ["core.gzip:compresslevel=1", f"tools.build:jobs={workspace.variation.jobs}"]
        (build.folder("conan") / "global.conf").write_text("\n".join(settings))
        (build.folder("conan") / "remotes.json").write_text('{"remotes": []}')
        build.folder("out")
        project = copy_project(workspace.project, build.scratch / "project", CONAN_INPUTS)
        yield Conan(build, {**mounts, PROJECT: project})


def reference(workspace: Workspace) -> str:
    return f"tilelang/{conan_version(load_pins(workspace.project).version_of('tilelang'))}"


def _write_config(workspace: Workspace, destination: Path) -> None:
    files = {f"profiles/tilelang/{path.name}": path for path in own_files(workspace.project, ["profiles"])}
    with zipfile.ZipFile(destination, "w") as archive:
        for name, path in (files | {PLUGIN_PLACE: Path(conan_signatures.__file__)}).items():
            archive.writestr(zipfile.ZipInfo(name), read_text(path))


def build_variants(stage: Stage, workspace: Workspace, target: Target) -> Path:
    """A folder with ARCHIVE, for `conan cache restore`, two lists of what that holds, and CONFIG."""

    def make(folder: Path) -> None:
        _write_config(workspace, folder / CONFIG)
        with conan_in_a_root(stage, workspace, target) as conan:
            shutil.copytree(
                conan.mounts[PROJECT] / "profiles", conan.build.folder("conan") / "profiles/tilelang"
            )
            conan("remote", "add", "recipes", PROJECT, "--type=local-recipes-index")
            # Those that no variant needs are for people who build others from our remote.
            conan("download", "*", "--only-recipe", "--remote=recipes")
            options = [
                *(f"--requires={reference(workspace)}", "--build=missing", "--build=tilelang/*"),
                *(f"--lockfile={PROJECT}/conan.lock", "--output-folder=/tmp/generated"),
                f"--conf=user.tilelang:binary_dir={binary_dir(workspace)}",
            ]
            for name, arguments in variants_for(target).items():
                stage.note(f"the {name} variant")
                conan("install", *options, *arguments)
            # For the log: misses here mean that the recipe's build has drifted from the spec's.
            conan.build.run(["ccache", "--show-log-stats"], label="ccache", environment=CCACHE_RECORD)
            for name in LOCAL_ONLY:
                conan("remove", f"{name}/*@tilelang:*", "--confirm")
            listed = f"{TOP_DIR}/out/list.json"
            conan("list", "*#*:*#*", "--format=json", f"--out-file={listed}")
            conan("cache", "save", f"--list={listed}", f"--file={TOP_DIR}/out/{ARCHIVE}", "--no-source")
            shutil.move(conan.build.folder("out") / ARCHIVE, folder)
            listing = json.loads((conan.build.folder("out") / "list.json").read_text())["Local Cache"]
            (folder / REVISIONS).write_text(json.dumps(revisions_in(listing), indent=2) + "\n")
            # A revision is a digest of these, less the time that each begins with.
            manifests = conan.build.folder("conan").glob("p/b/*/p/conanmanifest.txt")
            (folder / MANIFESTS).write_text(
                "\n".join(sorted(path.read_text().partition("\n")[2] for path in manifests))
            )

    code = [file_sha256(Path(name)) for name in (__file__, conan_signatures.__file__)]
    identity = LayeredBackend(workspace).identity(_needs(target))
    key = key_of(workspace.key_of_files(CONAN_INPUTS), target, code, identity)
    folder = workspace.results.entry("conan-builds", key, make)
    workspace.results.keep_recent("conan-builds", BUILDS_KEPT)
    return folder


def revisions_in(listing: dict[str, Any]) -> list[str]:
    """What `conan list` found, as NAME/VERSION#REVISION and, for binaries, that with :ID#REVISION."""
    found = []
    for name, recipe in listing.items():
        for revision, details in recipe.get("revisions", {}).items():
            found.append(f"{name}#{revision}")
            for package_id, package in details.get("packages", {}).items():
                found += [f"{name}#{revision}:{package_id}#{built}" for built in package.get("revisions", ())]
    return sorted(found)
