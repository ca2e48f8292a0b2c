"""Verified archives to the spec's sources: one tarball per tree, this project, and the patches."""

import os
import shutil
from collections.abc import Collection
from pathlib import Path, PurePosixPath

from tlpkg import repack
from tlpkg.cache import Cache, file_sha256, key_of
from tlpkg.errors import TlpkgError
from tlpkg.fetch import fetch
from tlpkg.pins import Archive, Pins, Tree, load_pins
from tlpkg.stage import Stage
from tlpkg.workspace import Workspace

PROJECT_TOP = "tilelang-packaging"
# What the CMake build reads. Anything else would rebuild the packages when it changed.
BUILD_INPUTS = (
    "CMakeLists.txt",
    "CMakePresets.json",
    "LICENSE",
    "cmake",
    "licenses",
    "patches",
    "rpm/install-component",
    "runtime",
    "sources.toml",
    "tests/check",
)
CHECKSUMS = "SHA256SUMS"


def tarball_name(pins: Pins, tree: str) -> str:
    return f"{pins.archives[pins.trees[tree].archive].stem}-{tree}.tar.zst"


def tree_tarballs(stage: Stage, cache: Cache, pins: Pins) -> dict[str, Path]:
    tarballs: dict[str, Path] = {}
    for archive_name, archive in pins.archives.items():
        trees = {name: tree for name, tree in pins.trees.items() if tree.archive == archive_name}
        if trees:
            folder = _repacked(stage, cache, pins, archive, trees)
            tarballs |= {name: folder / tarball_name(pins, name) for name in trees}
    return tarballs


def _repacked(stage: Stage, cache: Cache, pins: Pins, archive: Archive, trees: dict[str, Tree]) -> Path:
    download = fetch(stage, cache, archive)

    def make(folder: Path) -> None:
        stage.note(f"repacking {archive.file}")
        for name, files in repack.cut_trees(download, trees).items():
            repack.write_tarball(folder / tarball_name(pins, name), name, files)
        (folder / CHECKSUMS).write_text(_checksums(folder))

    key = key_of(archive, trees, file_sha256(Path(repack.__file__)))
    folder = cache.entry("repacks", key, make)
    if (folder / CHECKSUMS).read_text() != _checksums(folder):
        cache.discard(folder)
        folder = cache.entry("repacks", key, make)
    return folder


def _checksums(folder: Path) -> str:
    return "".join(f"{file_sha256(path)}  {path.name}\n" for path in sorted(folder.glob("*.zst")))


def read_text_file(path: Path) -> bytes:
    """One of the project's files, the same whether it was saved on Windows or not."""
    try:
        return path.read_text(encoding="utf-8-sig").encode()
    except UnicodeDecodeError as error:
        raise TlpkgError(f"{path} is not UTF-8 text: {error}") from error


def _project_files(project: Path, inputs: Collection[str]) -> repack.Files:
    paths = [path for name in inputs for path in (project / name, *(project / name).rglob("*"))]
    return {
        PurePosixPath(path.relative_to(project)): repack.File(read_text_file(path), os.access(path, os.X_OK))
        for path in paths
        if path.is_file() and "__pycache__" not in path.parts and not _is_editor_litter(path)
    }


def _is_editor_litter(path: Path) -> bool:
    return path.name.startswith(".") or path.name.endswith(("~", ".orig", ".rej"))


def write_sources(stage: Stage, workspace: Workspace, destination: Path) -> None:
    """Fill `destination` with the spec and all that it names, as rpmbuild and mock expect."""
    pins = load_pins(workspace.project)
    patches = [patch for tree in pins.trees for patch in workspace.patches(tree)]
    names = [patch.name for patch in patches]
    if shared := {name for name in names if names.count(name) > 1}:
        raise TlpkgError(f"two series have a patch named {', '.join(sorted(shared))}")

    destination.mkdir(parents=True, exist_ok=True)
    for tarball in tree_tarballs(stage, workspace.cache, pins).values():
        shutil.copyfile(tarball, destination / tarball.name)
    project_files = _project_files(workspace.project, BUILD_INPUTS)
    repack.write_tarball(destination / f"{PROJECT_TOP}.tar.zst", PROJECT_TOP, project_files)
    for path in (workspace.spec, *patches):
        (destination / path.name).write_bytes(read_text_file(path))
