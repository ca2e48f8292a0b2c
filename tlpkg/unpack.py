"""Sources to patched trees, for building with CMake alone."""

import tarfile
import tempfile
from pathlib import Path

import zstandard

from tlpkg.errors import TlpkgError
from tlpkg.pins import load_pins
from tlpkg.sources import read_text_file, tree_tarballs
from tlpkg.stage import Stage
from tlpkg.workspace import Workspace


def unpack(stage: Stage, workspace: Workspace, destination: Path) -> None:
    if destination.exists() and any(destination.iterdir()):
        raise TlpkgError(f"{destination} is not empty; remove it, or name another folder")
    tarballs = tree_tarballs(stage, workspace.cache, load_pins(workspace.project))
    destination.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=destination.parent) as scratch:
        trees = Path(scratch) / "trees"
        for name, tarball in tarballs.items():
            with zstandard.open(tarball) as stream, tarfile.open(fileobj=stream, mode="r|") as tar:
                tar.extractall(trees)
            for patch in workspace.patches(name):
                copy = Path(scratch) / patch.name
                copy.write_bytes(read_text_file(patch))
                stage.run(
                    ["patch", "-p1", "--fuzz=0", "--force", "--no-backup-if-mismatch", "-i", copy],
                    label=f"applying patches/{name}/{patch.name}: patch",
                    cwd=trees / name,
                )
        trees.replace(destination)
