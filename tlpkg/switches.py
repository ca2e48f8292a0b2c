"""The spec's --with and --without switches, and the CUDA release that it builds against."""

import re
from collections.abc import Iterable
from pathlib import Path

from tlpkg.config import Model
from tlpkg.errors import TlpkgError
from tlpkg.files import read_text

BCOND = re.compile(r"^%bcond_with(?:out)?\s+(\w+)", re.MULTILINE)


class Switches(Model):
    on: tuple[str, ...] = ()
    off: tuple[str, ...] = ()
    cuda: str | None = None

    @classmethod
    def checked(
        cls, spec: Path, on: Iterable[str], off: Iterable[str], cuda: str | None = None
    ) -> "Switches":
        """rpmbuild ignores a switch that the spec does not define; a typo should not pass."""
        on, off = set(on), set(off)
        known = set(BCOND.findall(read_text(spec)))
        if unknown := (on | off) - known:
            raise TlpkgError(
                f"no switch is named {', '.join(sorted(unknown))}; the spec has {', '.join(sorted(known))}"
            )
        if both := on & off:
            raise TlpkgError(f"{', '.join(sorted(both))} is given to both --with and --without")
        default_cuda = f"%global cuda_version {cuda}}}" in read_text(spec)
        return cls(on=tuple(sorted(on)), off=tuple(sorted(off)), cuda=None if default_cuda else cuda)

    @property
    def rpmbuild_arguments(self) -> list[str]:
        return [
            *(f"--with={name}" for name in self.on),
            *(f"--without={name}" for name in self.off),
            *([f"--define=cuda_version {self.cuda}"] if self.cuda else []),
        ]
