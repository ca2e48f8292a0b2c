"""Reads a published site, from a folder or over HTTP."""

import os
import shutil
from pathlib import Path, PurePosixPath
from urllib.parse import quote, urlsplit
from urllib.request import urlopen

from tlpkg.cache import file_sha256
from tlpkg.config import load_json
from tlpkg.dist import Build
from tlpkg.errors import TlpkgError
from tlpkg.publish import layout
from tlpkg.publish.layout import Index, Release
from tlpkg.publish.pages import newest_first
from tlpkg.roots import host_platform
from tlpkg.stage import Stage

TIMEOUT_SECONDS = 60


def download_release(stage: Stage, site: str, version: str | None, destination: Path) -> Build:
    """The RPMs of `version`, or of the newest, that were built for this host's distribution."""
    base = site.rstrip("/") if urlsplit(site).scheme else Path(site).absolute().as_uri()
    destination.mkdir()

    def get(place: PurePosixPath) -> Path:
        stage.progress(place.name)
        try:
            with (
                urlopen(f"{base}/{quote(str(place))}", timeout=TIMEOUT_SECONDS) as response,
                (destination / place.name).open("wb") as file,
            ):
                shutil.copyfileobj(response, file)
        except OSError as error:
            raise TlpkgError(f"cannot read {place} of the site {site}: {error}") from error
        return destination / place.name

    target = "-".join([*host_platform().distribution(), os.uname().machine])
    folders = load_json(get(PurePosixPath(layout.INDEX)), Index).releases
    wanted = [folder for folder in folders if folder.parent.name == target and version in (None, folder.name)]
    if not wanted:
        published = ", ".join(str(folder.relative_to(layout.RELEASES)) for folder in folders)
        raise TlpkgError(f"{site} has no {target}/{version or '*'}, only {published or 'nothing'}")
    [release, *_] = newest_first(
        {folder: load_json(get(folder / layout.RELEASE_RECORD), Release) for folder in wanted}
    ).values()
    for place, file in release.files.items():
        if file_sha256(get(place)) != file.sha256:
            raise TlpkgError(f"{place} is not the file that its release lists")
    return release.build
