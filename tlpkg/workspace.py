"""Where tlpkg reads the project and keeps what it makes."""

import os
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from tlpkg.cache import Cache

PROJECT_DIR = Path(__file__).resolve().parent.parent


@dataclass(frozen=True)
class Workspace:
    project: Path
    cache: Cache
    dist: Path
    logs: Path

    @classmethod
    def create(cls, dist: Path | None = None, project: Path = PROJECT_DIR) -> "Workspace":
        cache_dir = os.environ.get("TLPKG_CACHE_DIR") or platformdirs.user_cache_dir("tlpkg")
        dist = (dist or project / "dist").absolute()
        return cls(project, Cache(Path(cache_dir).absolute()), dist, dist / "logs")

    @property
    def spec(self) -> Path:
        return self.project / "tilelang.spec"

    def patches(self, tree: str) -> list[Path]:
        return sorted((self.project / "patches" / tree).glob("*.patch"))
