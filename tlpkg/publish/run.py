"""Publishes builds, once every one of them has passed the gate."""

import os
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import urlsplit

from tlpkg.conan.upload import upload
from tlpkg.dist import Dist
from tlpkg.errors import TlpkgError
from tlpkg.publish.signing import signing_key
from tlpkg.publish.site import Addition, Site
from tlpkg.stage import console, stage
from tlpkg.workspace import Workspace


def checked_url(url: str | None, option: str) -> str | None:
    """It is written to pages, .repo files and logs."""
    if url is None:
        return None
    parts = urlsplit(url.strip())
    if "@" in parts.netloc:
        raise TlpkgError(
            f"{option} must not hold credentials; Conan's come from CONAN_LOGIN_USERNAME and CONAN_PASSWORD"
        )
    if (
        parts.scheme not in ("http", "https", "file")
        or parts.query
        or parts.fragment
        or set(url.strip()) & set(" \t\r\n$\\\"'<>`")
    ):
        raise TlpkgError(
            f"{option} must be a plain http, https or file address, with special characters percent-encoded"
        )
    return parts.geturl().rstrip("/")


def publish(
    workspace: Workspace,
    dists: Sequence[Path],
    site: Path | None,
    *,
    key_name: str | None,
    base_url: str | None = None,
    conan_remote: str | None = None,
) -> None:
    with ExitStack() as held:
        builds = [Dist(path) for path in sorted({path.resolve() for path in dists})]
        for build in builds:
            if not build.path.is_dir():
                raise TlpkgError(f"there is no build in {build.path}; run `tlpkg release` first")
            held.enter_context(build.locked())
        contents = [(build, name) for build in builds for name in build.publishable()]
        conan = [build for build, name in contents if name == "conan"]
        if conan_remote and not conan:
            raise TlpkgError("there are no Conan packages to upload; run `tlpkg conan` first")
        key = held.enter_context(signing_key(key_name))
        if key.is_for_development:
            console.print("Signing with a development key. Give --key for a site that others are to trust.")
        # A web server must be able to read what is written.
        held.callback(os.umask, os.umask(0o022))
        current = held.enter_context(stage("publish", workspace.logs))
        if site:
            additions = [Addition(build, name) for build, name in contents if name != "conan"]
            Site(site.absolute(), current, key, workspace.project).add(additions, base_url, conan_remote)
        for build in conan if conan_remote else []:
            upload(current, workspace, build, str(conan_remote), key)
