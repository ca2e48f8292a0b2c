"""Roots on a Fedora or EL host, from the repositories that the host has configured."""

import os
import platform
import shutil
from collections.abc import Collection
from datetime import UTC, datetime

from tlpkg.cache import Cache, key_of
from tlpkg.errors import TlpkgError
from tlpkg.roots.root import ROOT_MOUNT, DnfSetup, Root
from tlpkg.stage import Command, Stage

BASE_PACKAGES = ["bash", "coreutils", "findutils", "glibc-minimal-langpack", "grep", "system-release"]


class NativePlatform:
    def dnf_setup(self, cache: Cache) -> DnfSetup:
        if os.geteuid() != 0:
            raise TlpkgError("filling a root from the distribution's repositories needs root")
        options = [f"--releasever={_release()}", "--setopt=keepcache=True"]
        # dnf 5 reads the empty root's configuration unless told otherwise; dnf 4 falls back.
        if shutil.which("dnf5"):
            options.append("--use-host-config")
        # Both keep their downloads under the root's /var/cache.
        sandbox: Command = ["--cap-add", "ALL", "--bind", cache.folder("dnf"), f"{ROOT_MOUNT}/var/cache"]
        return DnfSetup(sandbox, options)

    def identity(self, stage: Stage, needs: Collection[str]) -> str:
        # The repositories change daily, and asking them costs as much as installing.
        return key_of(platform.freedesktop_os_release(), datetime.now(UTC).date())

    def populate(self, stage: Stage, cache: Cache, root: Root, needs: Collection[str]) -> None:
        root.path.mkdir()
        root.install(stage, BASE_PACKAGES)
        root.add_user()


def _release() -> str:
    return platform.freedesktop_os_release()["VERSION_ID"].split(".")[0]
