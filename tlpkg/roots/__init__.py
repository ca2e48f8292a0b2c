"""Clean roots: throw-away systems in which packages are built, installed and run."""

import functools
import shutil
from collections.abc import Collection, Iterator
from contextlib import contextmanager

from tlpkg.cache import Cache
from tlpkg.repository import Repository
from tlpkg.roots.debian import DebianPlatform
from tlpkg.roots.native import NativePlatform
from tlpkg.roots.root import Platform, Root
from tlpkg.stage import Stage

__all__ = ["Root", "clean_root", "host_platform", "root_with"]


@functools.cache
def host_platform() -> Platform:
    return DebianPlatform() if shutil.which("apt-get") else NativePlatform()


@contextmanager
def clean_root(
    stage: Stage, cache: Cache, needs: Collection[str], repository: Repository | None = None
) -> Iterator[Root]:
    """A minimal system, in which dnf can satisfy `needs` and install from `repository`."""
    if repository:
        needs = set(needs) - repository.provided_names
    with cache.scratch() as scratch:
        root = Root(scratch / "root", host_platform().dnf_setup(cache), repository)
        host_platform().populate(stage, cache, root, needs)
        yield root


@contextmanager
def root_with(
    stage: Stage, cache: Cache, repository: Repository, packages: Collection[str], *, weak: bool = True
) -> Iterator[Root]:
    """A clean root after `dnf install packages`."""
    with clean_root(stage, cache, repository.needs_of(packages, weak=weak), repository) as root:
        root.install(stage, packages, weak=weak)
        yield root
