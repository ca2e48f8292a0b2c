"""Packages to a dnf repository."""

import os
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from tlpkg.errors import TlpkgError
from tlpkg.files import holds_copies, mirror_folder, replacing
from tlpkg.rpmfile import Package, capability_names, read_packages
from tlpkg.stage import Stage

PACKAGES = "Packages"
METADATA = "repodata"


@dataclass(frozen=True)
class Repository:
    path: Path

    @classmethod
    def open(cls, path: Path) -> "Repository":
        if not (path / METADATA / "repomd.xml").exists():
            raise TlpkgError(f"{path} holds no repository; run `tlpkg build` first")
        return cls(path)

    @classmethod
    def create(cls, stage: Stage, packages: Path, path: Path) -> "Repository":
        """Make `path` a repository of `packages`, in place of the last build's."""
        path.mkdir(parents=True, exist_ok=True)
        marker = path / ".tlpkg"
        if not marker.exists() and any((path / name).exists() for name in (PACKAGES, METADATA)):
            raise TlpkgError(f"{path} holds packages that tlpkg did not put there; name another --dist")
        marker.touch()
        files = sorted(packages.glob("*.rpm"))
        if holds_copies(files, path / PACKAGES) and (path / METADATA).exists():
            return cls(path)
        # Metadata first out and last in, so that a run which stops half way leaves no repository.
        with replacing(path / METADATA) as metadata:
            if (path / METADATA).exists():
                (path / METADATA).rename(metadata.parent / "old")
            mirror_folder(files, path / PACKAGES)
            epoch = Package.read(files[0]).build_time
            for package in (path / PACKAGES).iterdir():
                os.utime(package, (epoch, epoch))
            options = ["--no-database", f"--revision={epoch}", "--set-timestamp-to-revision"]
            only = [f"--includepkg={PACKAGES}/{file.name}" for file in files]
            stage.run(["createrepo_c", *options, *only, f"--outputdir={metadata.parent}", path])
        return cls(path)

    @cached_property
    def packages(self) -> list[Package]:
        return read_packages(self.path / PACKAGES)

    @cached_property
    def binaries(self) -> dict[str, Package]:
        return {package.name: package for package in self.packages if not package.is_source}

    @cached_property
    def provided_names(self) -> set[str]:
        return {name for package in self.binaries.values() for name in _provided_names(package)}

    def needs_of(self, wanted: Iterable[str], *, weak: bool) -> set[str]:
        """`wanted`, and all that the packages of ours which they pull in depend on."""
        needs = capability_names(wanted)
        remaining = list(self.binaries.values())
        while pulled := [p for p in remaining if needs & _provided_names(p)]:
            for package in pulled:
                remaining.remove(package)
                needs |= capability_names(package.requires + (package.recommends if weak else []))
        return needs


def _provided_names(package: Package) -> set[str]:
    return {provide.split()[0] for provide in package.provides}
