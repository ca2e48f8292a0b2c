"""`tlpkg clean`: what the cache holds, and freeing it."""

import subprocess
from collections.abc import Collection

from tlpkg.core.cache import Cache
from tlpkg.core.errors import TlpkgError

GROUPS = {
    "downloads": ("downloads", "debs", "wheels", "conda", "conda-downloads", "selections"),
    "roots": ("roots",),
    "builds": (
        "repacks",
        "srpms",
        "builds",
        "repacked",
        "conan-builds",
        "upstream-outcomes",
        "borrowed-compilers",
    ),
    "ccache": ("ccache", "assembly"),
}


def sizes(cache: Cache) -> dict[str, int]:
    """Bytes on disk. Roots are hard links to downloads, under which those count."""
    owners = {
        cache.path / kind: group
        for group, kinds in GROUPS.items()
        for kind in kinds
        if (cache.path / kind).exists()
    }
    totals = dict.fromkeys(GROUPS, 0)
    if owners:
        usage = subprocess.run(
            ["du", "--summarize", "--block-size=1", "--null", *owners], capture_output=True, check=False
        )
        for line, group in zip(usage.stdout.split(b"\0"), owners.values(), strict=False):
            totals[group] += int(line.partition(b"\t")[0])
    return totals


def free(cache: Cache, groups: Collection[str]) -> None:
    cache.remove_abandoned()
    if any(cache.folder("tmp").iterdir()):
        raise TlpkgError(f"another run is using {cache.path}; try again when it has finished")
    for kind in (kind for group in groups for kind in GROUPS[group]):
        if (cache.path / kind).exists():
            cache.discard(cache.path / kind)
