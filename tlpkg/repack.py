"""Cuts allow-listed trees out of an archive, and writes tarballs whose bytes never vary."""

import io
import tarfile
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import zstandard

from tlpkg.errors import TlpkgError
from tlpkg.pins import Tree

# Upstream's archive unpacks to under 500 MB.
MAX_UNPACKED_BYTES = 4 * 2**30
# One time for every file. It is not 0, which some tools take for "unknown".
MTIME = 946684800


@dataclass(frozen=True)
class File:
    content: bytes
    executable: bool = False


Files = dict[PurePosixPath, File]


def write_tarball(destination: Path, top: str, files: Files) -> None:
    with (
        zstandard.open(destination, "wb") as stream,
        tarfile.open(fileobj=stream, mode="w|", format=tarfile.GNU_FORMAT) as tar,
    ):
        for path in sorted(files):
            member = tarfile.TarInfo(f"{top}/{path}")
            member.size = len(files[path].content)
            member.mode = 0o755 if files[path].executable else 0o644
            member.mtime = MTIME
            tar.addfile(member, io.BytesIO(files[path].content))


def cut_trees(archive: Path, trees: Mapping[str, Tree]) -> dict[str, Files]:
    """Read `archive` once and sort its allow-listed files into `trees`."""
    cuts: dict[str, Files] = {name: {} for name in trees}
    selectors = {name: _Selector(tree) for name, tree in trees.items()}
    unpacked = 0
    try:
        with tarfile.open(archive, "r|gz") as tar:
            for member in tar:
                unpacked += member.size
                if unpacked > MAX_UNPACKED_BYTES:
                    raise TlpkgError(f"{archive.name} unpacks to over {MAX_UNPACKED_BYTES} bytes")
                path = _path_below_top(archive, member)
                places = [(name, place) for name in trees for place in selectors[name].places(path)]
                if not places or member.isdir():
                    continue
                if not member.isfile() or (content := tar.extractfile(member)) is None:
                    raise TlpkgError(f"{archive.name}: {member.name} is not a regular file")
                file = File(content.read(), bool(member.mode & 0o100))
                for name, place in places:
                    cuts[name][place] = file
    except tarfile.TarError as error:
        raise TlpkgError(f"{archive.name} is not a readable .tar.gz archive: {error}") from error

    for name, selector in selectors.items():
        if unmatched := selector.unmatched():
            raise TlpkgError(f"trees.{name}: {archive.name} has no {', '.join(unmatched)}")
    return cuts


def _path_below_top(archive: Path, member: tarfile.TarInfo) -> str:
    parts = member.name.split("/")
    if not parts[0] or ".." in parts:
        raise TlpkgError(f"{archive.name}: {member.name} lies outside the archive's folder")
    return "/".join(parts[1:])


class _Selector:
    """Applies one tree's lists, and remembers which entries have matched."""

    def __init__(self, tree: Tree) -> None:
        self.root = tree.root
        self.include = [str(tree.root / path) for path in tree.include]
        self.exclude = [str(tree.root / path) for path in tree.exclude]
        self.extra = {str(source): place for place, source in tree.extra.items()}
        self.matched: set[str] = set()

    def places(self, path: str) -> list[PurePosixPath]:
        places = [self.extra[path]] if path in self.extra and self._covers(self.extra, path) else []
        if self._covers(self.include, path) and not self._covers(self.exclude, path):
            places.append(PurePosixPath(path).relative_to(self.root))
        return places

    def unmatched(self) -> list[str]:
        return sorted({*self.include, *self.exclude, *self.extra} - self.matched)

    def _covers(self, entries: Iterable[str], path: str) -> bool:
        covering = [entry for entry in entries if path == entry or path.startswith(f"{entry}/")]
        self.matched.update(covering)
        return bool(covering)
