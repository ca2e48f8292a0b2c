"""Where tlpkg reads the project and keeps what it makes."""

import os
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from tlpkg.cache import Cache
from tlpkg.variation import USUAL, Variation

_PACKAGE_DIR = Path(__file__).resolve().parent
# Installed from its wheel, tlpkg carries a copy of the project.
PACKAGED_PROJECT = _PACKAGE_DIR / "project"
PROJECT_DIR = PACKAGED_PROJECT if PACKAGED_PROJECT.exists() else _PACKAGE_DIR.parent
SPEC_NAME = "tilelang.spec"


def _home(project: Path) -> Path:
    """Where results go by default."""
    return Path.cwd() if project == PACKAGED_PROJECT else project


@dataclass(frozen=True)
class Workspace:
    project: Path
    dist: Path
    # Downloads and roots.
    cache: Cache
    # What builds made, and the compiler cache. It is `cache`, except in a second, separate build.
    results: Cache
    variation: Variation = USUAL
    # A mock configuration to build under, in place of a clean root of this host's.
    mock: Path | None = None

    @classmethod
    def create(cls, dist: Path | None = None, project: Path | None = None) -> "Workspace":
        cache = Cache(
            Path(os.environ.get("TLPKG_CACHE_DIR") or platformdirs.user_cache_dir("tlpkg")).absolute()
        )
        project = (project or PROJECT_DIR).absolute()
        return cls(project, (dist or _home(project) / "dist").absolute(), cache, cache)

    @property
    def home(self) -> Path:
        return _home(self.project)

    @property
    def logs(self) -> Path:
        return self.dist / "logs"

    @property
    def spec(self) -> Path:
        return self.project / SPEC_NAME

    def patches(self, tree: str) -> list[Path]:
        return sorted((self.project / "patches" / tree).glob("*.patch"))
