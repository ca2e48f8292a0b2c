"""What a published site holds, and where. docs/publishing.md draws the tree."""

from pathlib import PurePosixPath
from typing import Literal

from tlpkg.config import Model
from tlpkg.dist import Build
from tlpkg.pins import InnerPath, Sha256

INDEX = "site.json"
PUBLIC_KEY = "tilelang.asc"
RELEASES = "releases"
RELEASE_RECORD = "release.json"
WHEELS = PurePosixPath("simple/tilelang")
POOL = "Packages"
CONAN_CONFIG = "conan/config.zip"
SiteFormat = Literal["rpm", "wheel"]
# A repository's folder, and the end of its id.
KINDS = {"os": "", "debug": "-debuginfo", "source": "-source"}


class File(Model):
    sha256: Sha256
    unsigned_sha256: Sha256


class Release(Model):
    format_version: Literal[1] = 1
    format: SiteFormat
    build: Build
    files: dict[InnerPath, File]


class Index(Model):
    format_version: Literal[1] = 1
    base_url: str
    fingerprint: str
    conan_remote: str | None = None
    releases: list[InnerPath] = []


def release_folder(build: Build, format: SiteFormat) -> PurePosixPath:
    target = f"{build.family}-{build.release}-{build.arch}" if format == "rpm" else f"wheel-{build.arch}"
    return PurePosixPath(RELEASES, target, build.version)


def repository_folder(build: Build, kind: str) -> PurePosixPath:
    return PurePosixPath("rpm", build.family, build.release, build.arch, kind)
