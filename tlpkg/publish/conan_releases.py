"""Adds releases to a Conan remote, each package with signed checksums, and takes them away."""

import json
import shutil
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tlpkg.core.bindings import rpm
from tlpkg.core.errors import TlpkgError
from tlpkg.formats.conan import ARCHIVE, REVISIONS
from tlpkg.formats.conan_data import conan_version
from tlpkg.formats.conan_signatures import SIGNATURE, package_statement
from tlpkg.publish.conan_register import Entry, Register
from tlpkg.publish.conan_remote import ConanRemote
from tlpkg.publish.layout import Index, is_version
from tlpkg.publish.public_key import PublicKey
from tlpkg.publish.signing import Key
from tlpkg.release.dist import FOLDERS, Dist

TILELANG = "tilelang/*#*:*#*"
# TileLang last, so that whoever finds it also finds what it requires.
EVERYTHING = ("*/*@tilelang#*:*#*", TILELANG)


def _entry(dist: Dist) -> Entry:
    revisions = json.loads((dist.path / FOLDERS["conan"] / REVISIONS).read_text())
    ours = [revision for revision in revisions if revision.startswith("tilelang/")]
    return Entry(version=dist.build.version, arch=dist.build.arch, revisions=ours)


def _recipes(revisions: Collection[str]) -> set[str]:
    return {revision for revision in revisions if ":" not in revision}


def _reference(version: str) -> str:
    return f"tilelang/{conan_version(version.partition('-')[0])}"


@dataclass(frozen=True)
class ConanReleases:
    remote: ConanRemote
    register: Register
    key: Key

    def refuse_conflicts(self, dists: Sequence[Dist], on_the_site: Collection[str]) -> None:
        """Conan would keep both, and quietly give everyone the one that came last."""
        entries, present = self.register.entries, self.remote.revisions(TILELANG)
        for ours in map(_entry, dists):
            if why := _conflict(ours, entries, present, is_on_the_site=ours.version in on_the_site):
                raise TlpkgError(f"{why}; raise the spec's Release")
            entries.append(ours)

    def add(self, dists: Sequence[Dist]) -> None:
        # The oldest first, as the last to go up is what clients get.
        for dist in sorted(dists, key=lambda dist: rpm.ver(dist.build.version)):
            ours = _entry(dist)
            # Conan sends a package's signature last, and would skip a package that a killed run left without.
            was_interrupted = ours in self.register.entries
            restored = self.remote.restore(dist.path / FOLDERS["conan"] / ARCHIVE)
            for ref, folder in self.remote.metadata_folders(restored):
                self._sign(ref, folder / "sign")
            if (uploaded := ours.model_copy(update={"uploaded": True})) not in self.register.entries:
                self.register.enter(ours)
            for pattern in EVERYTHING:
                self.remote.upload(self.remote.local(pattern), force=was_interrupted)
            self.register.enter(uploaded)
            self.remote.forget(restored)

    def withdraw(self, version: str) -> list[str]:
        """Returns the recipes that may be this release's, if the register does not know it."""
        self.register.enter(Entry(version=version, withdrawn=True))
        entries, present = self.register.entries, set(self.remote.revisions(TILELANG))
        kept = {each for entry in entries if not _is_withdrawn(entry, entries) for each in entry.revisions}
        entered = {each for entry in entries for each in entry.revisions}
        self.remote.remove(present & entered - kept)
        if any(entry.revisions and is_version(entry.version, version) for entry in entries):
            return []
        return sorted(
            each for each in _recipes(present - entered) if each.startswith(f"{_reference(version)}#")
        )

    def sign_again(self, index: Index) -> None:
        """Replace the signatures of the keys that the site no longer trusts."""
        distrusted = [PublicKey(former.public_key) for former in index.former_keys if not former.handover]
        for pattern in EVERYTHING if distrusted else ():
            packages = self.remote.listing(pattern)
            self.remote.download(packages)
            for ref, metadata in self.remote.metadata_folders(packages):
                if (signature := metadata / "sign" / SIGNATURE).exists():
                    statement = package_statement(ref, signature.parent)
                    if any(key.has_signed(statement, signature.read_bytes()) for key in distrusted):
                        signature.write_bytes(self.key.signature(statement))
            self.remote.upload(packages, [f"sign/{SIGNATURE}"])

    def _sign(self, ref: Any, folder: Path) -> None:
        (folder / SIGNATURE).write_bytes(self.key.signature(package_statement(ref, folder)))
        for path in self.register.successors:
            shutil.copy(path, folder)


def _is_withdrawn(entry: Entry, entries: Sequence[Entry]) -> bool:
    return any(other.withdrawn and is_version(entry.version, other.version) for other in entries)


def _conflict(
    ours: Entry, entries: Sequence[Entry], present: Collection[str], *, is_on_the_site: bool
) -> str | None:
    if _is_withdrawn(ours, entries):
        return f"{ours.version} was withdrawn, and cannot come back"
    has = f"the remote already has {ours.version}"
    same = [entry for entry in entries if entry.version == ours.version]
    for entry in same:
        if other := _recipes(entry.revisions) - {*ours.revisions}:
            return f"{has} with another recipe, {min(other)}"
        if entry.arch == ours.arch and (other := {*entry.revisions} ^ {*ours.revisions}):
            return f"{has} with other binaries: {min(other)} is in only one of them"

    reference = _reference(ours.version)
    # No release is known for these, so they may be this one's.
    unknown = {each for each in present if each.startswith(f"{reference}#")} - {*ours.revisions}
    unknown -= {each for entry in entries for each in entry.revisions}
    binaries = {revision.rpartition("#")[0] for revision in ours.revisions if ":" in revision}
    if other := {revision for revision in unknown if revision.rpartition("#")[0] in binaries}:
        return f"the remote already has {min(other)}, with other content than this build's"
    is_new_recipe = not _recipes(ours.revisions) <= {*present}
    if is_on_the_site and is_new_recipe and not same and (other := _recipes(unknown)):
        return f"the site already has {ours.version}, and the remote has another recipe, {min(other)}"

    for entry in entries:
        is_later = _reference(entry.version) == reference and rpm.ver(entry.version) > rpm.ver(ours.version)
        if is_later and (is_new_recipe or ours in entries) and not _is_withdrawn(entry, entries):
            return f"{ours.version} would take the place of {entry.version}, which is later"
    return None
