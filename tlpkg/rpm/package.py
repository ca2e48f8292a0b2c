"""What an RPM file's header says."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from tlpkg.core.bindings import rpm
from tlpkg.core.errors import TlpkgError
from tlpkg.core.stage import Stage

# A capability's name, parentheses and all, as in python3dist(torch) or libc.so.6()(64bit).
CAPABILITY = re.compile(r"[^\s()]+(?:\([^\s()]*\))*")


@dataclass(frozen=True)
class Package:
    path: Path
    name: str
    version: str
    arch: str
    build_time: int
    header_digest: str
    license: str
    is_source: bool
    installed_size: int
    files: list[str]
    provides: list[str]
    requires: list[str]
    recommends: list[str]

    @classmethod
    def read(cls, path: Path) -> "Package":
        transaction = rpm.TransactionSet()
        # Checking a signature would open the host's database of keys.
        transaction.setVSFlags(rpm.RPMVSF_MASK_NOSIGNATURES)
        try:
            with path.open("rb") as file:
                header = transaction.hdrFromFdno(file.fileno())
        except rpm.error as error:
            raise TlpkgError(f"{path} is not a readable RPM: {error}") from error
        return cls(
            path=path,
            name=header["name"],
            version=header["evr"],
            arch=header["arch"],
            build_time=header["buildtime"],
            header_digest=header["sha256header"],
            license=header["license"],
            is_source=header.isSource(),
            installed_size=header["longsize"],
            files=header["filenames"],
            provides=header["providenevrs"],
            requires=[name for name in header["requirenevrs"] if not name.startswith("rpmlib(")],
            recommends=header["recommendnevrs"],
        )

    @property
    def is_debug(self) -> bool:
        return self.name.endswith(("-debuginfo", "-debugsource"))

    def unpack(self, stage: Stage, folder: Path) -> None:
        extract = "cpio --extract --make-directories --preserve-modification-time --quiet"
        # rpm 6 pads the archive beyond where cpio stops reading.
        script = f'rpm2cpio "$1" | {{ {extract} && cat >/dev/null; }}'
        stage.run(["bash", "-o", "pipefail", "-c", script, "bash", self.path], label="cpio", cwd=folder)


def read_packages(folder: Path) -> list[Package]:
    return [Package.read(path) for path in sorted(folder.rglob("*.rpm"))]


def capability_names(dependencies: Iterable[str]) -> set[str]:
    """Every word of the dependencies, which may be versioned or boolean expressions."""
    return {name for dependency in dependencies for name in CAPABILITY.findall(dependency)}
