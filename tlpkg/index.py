"""Finds and downloads files through the package index that pip is configured to use."""

import ssl
import sys
from pathlib import Path
from typing import cast

import httpx2
from unearth import Link, PackageFinder
from unearth.auth import MultiDomainBasicAuth
from unearth.fetchers import Fetcher, PyPIClient

from tlpkg.errors import TlpkgError
from tlpkg.portable.pip_config import pip_settings
from tlpkg.stage import Stage

TIMEOUT_SECONDS = 60
# Upstream's largest archive is under 100 MB.
MAX_DOWNLOAD_BYTES = 2**30


class Index:
    def __init__(self) -> None:
        settings = pip_settings(sys.executable)
        self.client = PyPIClient(
            trusted_hosts=settings.trusted_hosts,
            verify=ssl.create_default_context(cafile=settings.cert),
            proxy=settings.proxy,
            timeout=TIMEOUT_SECONDS,
            follow_redirects=True,
        )
        self.client.auth = MultiDomainBasicAuth(
            prompting=False, index_urls=settings.indexes + settings.find_links
        )
        # unearth's own client does not quite match its own protocol.
        self.finder = PackageFinder(cast(Fetcher, self.client), ignore_compatibility=True)
        self.finder.sources.clear()
        for url in settings.indexes:
            self.finder.add_index_url(url)
        for url in settings.find_links:
            self.finder.add_find_links(url)

    def download(self, stage: Stage, project: str, file: str, destination: Path) -> None:
        try:
            self._save(stage, self._find(project, file), destination)
        except httpx2.HTTPStatusError as error:
            # Its own message holds the address, and with it any password.
            raise TlpkgError(f"cannot download {file}: HTTP {error.response.status_code}") from None
        except httpx2.HTTPError as error:
            raise TlpkgError(f"cannot download {file} from {self._locations()}: {error}") from error

    def _find(self, project: str, file: str) -> Link:
        for package in self.finder.find_all_packages(project, allow_yanked=True):
            if package.link.filename == file:
                return package.link
        raise TlpkgError(f"{file} is not offered by, or cannot be reached at, {self._locations()}")

    def _locations(self) -> str:
        return ", ".join(Link(source["url"]).redacted for source in self.finder.sources)

    def _save(self, stage: Stage, link: Link, destination: Path) -> None:
        stage.note(f"downloading {link.filename}")
        with self.client.stream("GET", link.normalized) as response, destination.open("wb") as output:
            response.raise_for_status()
            for chunk in response.iter_bytes(2**20):
                output.write(chunk)
                if output.tell() > MAX_DOWNLOAD_BYTES:
                    raise TlpkgError(f"{link.filename} is over {MAX_DOWNLOAD_BYTES} bytes")
                stage.progress(f"{link.filename}, {output.tell() // 10**6} MB")
