"""Roots on a Fedora or EL host, from the repositories that the host has configured."""

import os
import shutil
from collections.abc import Collection
from datetime import UTC, datetime

from tlpkg.cache import Cache, key_of
from tlpkg.errors import TlpkgError
from tlpkg.roots.root import ROOT_MOUNT, DnfSetup, Root, host_distribution
from tlpkg.stage import Command, Stage

BASE_PACKAGES = ["bash", "coreutils", "findutils", "glibc-minimal-langpack", "grep", "system-release"]
# Set for a matrix cell, whose distribution is not the host's.
DNF_CONFIG = "TLPKG_DNF_CONFIG"
RELEASE = "TLPKG_RELEASE"


class NativePlatform:
    def dnf_setup(self, cache: Cache) -> DnfSetup:
        if os.geteuid() != 0:
            raise TlpkgError("filling a root from the distribution's repositories needs root")
        options = [f"--releasever={self.distribution()[1]}", "--setopt=keepcache=True"]
        if config := os.environ.get(DNF_CONFIG):
            options.append(f"--config={config}")
        # dnf 5 reads the empty root's configuration unless told otherwise; dnf 4 falls back.
        if shutil.which("dnf5"):
            options.append("--use-host-config")
        # Both keep their downloads under the root's /var/cache.
        sandbox: Command = ["--cap-add", "ALL", "--bind", cache.folder("dnf"), f"{ROOT_MOUNT}/var/cache"]
        return DnfSetup(sandbox, options)

    def identity(self, cache: Cache, needs: Collection[str]) -> str:
        # The repositories change daily, and asking them costs as much as installing.
        return key_of(self.distribution(), datetime.now(UTC).date())

    def distribution(self) -> tuple[str, str]:
        family, release = os.environ[RELEASE].split("-") if RELEASE in os.environ else host_distribution()
        return family, release

    def populate(self, stage: Stage, cache: Cache, root: Root, needs: Collection[str]) -> None:
        root.path.mkdir()
        root.install(stage, BASE_PACKAGES)
        root.add_users()
