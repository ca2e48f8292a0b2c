"""The spec's --with and --without switches."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from tlpkg.errors import TlpkgError
from tlpkg.sources import read_text_file

BCOND = re.compile(r"^%bcond_with(?:out)?\s+(\w+)", re.MULTILINE)


@dataclass(frozen=True)
class Switches:
    on: frozenset[str] = frozenset()
    off: frozenset[str] = frozenset()

    @classmethod
    def checked(cls, spec: Path, on: Iterable[str], off: Iterable[str]) -> "Switches":
        """rpmbuild ignores a switch that the spec does not define; a typo should not pass."""
        switches = cls(frozenset(on), frozenset(off))
        known = set(BCOND.findall(read_text_file(spec).decode()))
        if unknown := (switches.on | switches.off) - known:
            raise TlpkgError(
                f"no switch is named {', '.join(sorted(unknown))}; the spec has {', '.join(sorted(known))}"
            )
        if both := switches.on & switches.off:
            raise TlpkgError(f"{', '.join(sorted(both))} is given to both --with and --without")
        return switches

    @property
    def rpmbuild_arguments(self) -> list[str]:
        return [
            *(f"--with={name}" for name in sorted(self.on)),
            *(f"--without={name}" for name in sorted(self.off)),
        ]
