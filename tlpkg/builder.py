"""Runs a build in a clean root, at one fixed path and with the compiler cache."""

import os
from collections.abc import Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from tlpkg.roots import Root, clean_root
from tlpkg.stage import Command, Stage
from tlpkg.workspace import Workspace

# The SRPM records this path, and ccache and the debug information depend on it.
TOP_DIR = "/builddir"
CCACHE_DIR = "/ccache"
CCACHE_CONFIG = "/tmp/ccache.conf"
REMOTE_STORAGE = "CCACHE_REMOTE_STORAGE"
CCACHE_ENVIRONMENT = {
    "CMAKE_C_COMPILER_LAUNCHER": "ccache",
    "CMAKE_CXX_COMPILER_LAUNCHER": "ccache",
    "CCACHE_DIR": CCACHE_DIR,
    # ccache empties its default one of "old" files, and with the clock put ahead those are in use.
    "CCACHE_TEMPDIR": "/tmp/ccache",
    # Every source was unpacked moments ago, and none changes during the build.
    "CCACHE_SLOPPINESS": "include_file_ctime,include_file_mtime",
}


@dataclass(frozen=True)
class Builder:
    stage: Stage
    workspace: Workspace
    root: Root
    scratch: Path

    def folder(self, name: str) -> Path:
        """A folder that the build sees as TOP_DIR/name."""
        (self.scratch / "top" / name).mkdir(parents=True, exist_ok=True)
        return self.scratch / "top" / name

    def run(
        self,
        command: Command,
        *,
        label: str,
        readable: Mapping[str, Path] = {},
        environment: Mapping[str, str] = {},
    ) -> str:
        variation = self.workspace.variation
        top = self.folder("")
        folders = {f"{TOP_DIR}/{path.name}": path for path in top.iterdir()}
        # In a file, because the address may hold a password and the command line is logged.
        remote = os.environ.get(REMOTE_STORAGE, "") if self.workspace.results == self.workspace.cache else ""
        (self.scratch / "ccache.conf").write_text(f"remote_storage = {remote}\n")
        sandboxed = self.root.command(
            [*variation.wrapper, *command],
            readable={CCACHE_CONFIG: self.scratch / "ccache.conf", **readable},
            writable={
                **(folders if variation.on_tmpfs else {TOP_DIR: top}),
                CCACHE_DIR: self.workspace.results.folder("ccache"),
            },
            temporary=[TOP_DIR] if variation.on_tmpfs else [],
            environment={**CCACHE_ENVIRONMENT, "CCACHE_CONFIGPATH": CCACHE_CONFIG, **environment},
            variation=variation,
            network=bool(remote),
        )
        return self.stage.run(sandboxed, label=label)


@contextmanager
def builder(stage: Stage, workspace: Workspace, needs: Collection[str]) -> Iterator[Builder]:
    needs = [*needs, *workspace.variation.needs]
    with clean_root(stage, workspace.cache, needs) as root, workspace.results.scratch() as scratch:
        root.install(stage, needs)
        yield Builder(stage, workspace, root, scratch)
