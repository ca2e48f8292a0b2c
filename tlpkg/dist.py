"""The folder of a build's results: what it holds, how that was built, and which checks it has passed."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from filelock import FileLock, Timeout

from tlpkg.cache import checksums
from tlpkg.config import Model, load_json
from tlpkg.errors import TlpkgError
from tlpkg.files import remove_partials, write_text
from tlpkg.report import Check
from tlpkg.repository import PACKAGES
from tlpkg.stage import console
from tlpkg.switches import Switches
from tlpkg.toolchain import Toolchain

Format = Literal["rpm", "wheel", "conan"]
FOLDERS: dict[Format, str] = {"rpm": PACKAGES, "wheel": "wheels", "conan": "conan"}
# What each stage of checks looks at.
JUDGED: dict[str, tuple[Format, ...]] = {
    "lint": ("rpm",),
    "smoke": ("rpm", "wheel"),
    "conan-test": ("conan",),
}
RECORD = "build.json"


class Build(Model):
    version: str
    # SOURCE_DATE_EPOCH: the time of every file.
    epoch: int
    family: str
    release: str
    arch: str
    switches: Switches
    # Nothing for a build of only some of the packages, unless a cell of the matrix asks for just those.
    publishes: tuple[Format, ...]
    toolchain: Toolchain


class _Pass(Model):
    checksums: str
    judge: str
    checks: list[Check]


@dataclass(frozen=True)
class Dist:
    path: Path

    @contextmanager
    def locked(self) -> Iterator[None]:
        self.path.mkdir(parents=True, exist_ok=True)
        lock = FileLock(self.path / ".lock")
        try:
            lock.acquire(blocking=False)
        except Timeout:
            console.print(f"waiting for another run that uses {self.path}")
            lock.acquire()
        try:
            remove_partials(self.path, "")
            yield
        finally:
            lock.release()

    @property
    def build(self) -> Build:
        if not (self.path / RECORD).exists():
            raise TlpkgError(f"{self.path} holds no finished build; run `tlpkg release` first")
        return load_json(self.path / RECORD, Build)

    def files(self, *formats: Format) -> list[Path]:
        return sorted(path for name in formats for path in (self.path / FOLDERS[name]).glob("*"))

    def _checksums(self, stage: str) -> str:
        return checksums(self.path, self.files(*JUDGED[stage]))

    def _pass_file(self, stage: str) -> Path:
        return self.path / "checks" / f"{stage}.json"

    def passed(self, stage: str, judge: str | None = None) -> list[Check]:
        """The checks that these very files have passed, if `judge`, a key of the checks' code, made them."""
        if not self._pass_file(stage).exists():
            return []
        earlier = load_json(self._pass_file(stage), _Pass)
        return (
            earlier.checks
            if judge in (None, earlier.judge) and earlier.checksums == self._checksums(stage)
            else []
        )

    def forget(self, stage: str) -> None:
        self._pass_file(stage).unlink(missing_ok=True)

    def record_pass(self, stage: str, judge: str, checks: list[Check]) -> None:
        record = _Pass(checksums=self._checksums(stage), judge=judge, checks=checks)
        write_text(self._pass_file(stage), record.model_dump_json(indent=2))

    def publishable(self) -> list[Format]:
        """The formats that may be published from here. It is an error if any has not passed its checks."""
        build = self.build
        if not build.publishes:
            arguments = " ".join(build.switches.rpmbuild_arguments)
            raise TlpkgError(f"{self.path} is a partial build, or one that is only a check ({arguments})")
        formats = [name for name in build.publishes if self.files(name)]
        for stage, judged in JUDGED.items():
            if {"rpm", *formats} & set(judged) and not self.passed(stage):
                remedy = "conan" if stage == "conan-test" else "release"
                raise TlpkgError(f"the files in {self.path} have not passed {stage}; run `tlpkg {remedy}`")
        return formats
