"""Pins to verified archives."""

from pathlib import Path

from tlpkg.cache import Cache, file_sha256
from tlpkg.errors import TlpkgError
from tlpkg.pins import Archive
from tlpkg.stage import Stage


def fetch(stage: Stage, cache: Cache, archive: Archive) -> Path:
    """The archive in the cache. Its hash is checked on every call; a damaged copy is replaced."""
    path = cache.folder("downloads") / archive.sha256 / archive.file
    with cache.lock(archive.sha256):
        if path.exists() and file_sha256(path) == archive.sha256:
            return path
        # Imported here because it takes longer than a rerun with nothing to do.
        from tlpkg.index import Index

        with cache.scratch() as scratch:
            download = scratch / archive.file
            Index().download(stage, archive.project, archive.file, download)
            if (actual := file_sha256(download)) != archive.sha256:
                raise TlpkgError(
                    f"{archive.file} has sha256 {actual}, but sources.toml pins {archive.sha256}"
                )
            path.parent.mkdir(exist_ok=True)
            download.replace(path)
    return path
