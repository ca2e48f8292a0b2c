"""rpmlint, with Fedora's configuration and this project's filters. A warning is a failure."""

import sys
from collections.abc import Collection
from pathlib import Path, PurePosixPath

from tlpkg.fetch import fetch
from tlpkg.pins import Tree, load_pins
from tlpkg.repack import cut_trees
from tlpkg.report import Check
from tlpkg.stage import Stage
from tlpkg.workspace import Workspace

FEDORA_CONFIGURATION = Tree(
    archive="rpmlint", root=PurePosixPath("configs"), include=[PurePosixPath("Fedora")]
)


def _fedora_configuration(stage: Stage, workspace: Workspace) -> Path:
    archive = load_pins(workspace.project).archives[FEDORA_CONFIGURATION.archive]
    download = fetch(stage, workspace.cache, archive)

    def unpack(folder: Path) -> None:
        for path, file in cut_trees(download, {"rpmlint": FEDORA_CONFIGURATION})["rpmlint"].items():
            (folder / path.name).write_bytes(file.content)

    return workspace.cache.entry("rpmlint", archive.sha256, unpack)


def rpmlint(stage: Stage, workspace: Workspace, packages: Collection[Path]) -> Check:
    options = [
        f"--config={_fedora_configuration(stage, workspace)}",
        f"--rpmlintrc={workspace.spec.with_suffix('.rpmlintrc')}",
        # A build of some of the packages needs only some of the filters.
        "--ignore-unused-rpmlintrc",
    ]
    stage.progress(f"{len(packages)} packages")
    stage.run([Path(sys.executable).with_name("rpmlint"), "--strict", *options, *packages])
    return Check("rpmlint", passed=len(packages))
