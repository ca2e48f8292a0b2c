"""Which of a host's devices can stand for an architecture."""

import re
from collections.abc import Sequence
from dataclasses import dataclass


@dataclass(frozen=True)
class Device:
    kind: str
    index: int
    name: str
    # Without a suffix: sm_90, gfx942 or cpu.
    architecture: str

    def __str__(self) -> str:
        return f"{self.name} ({self.architecture})"

    def is_of(self, architecture: str) -> bool:
        return self.architecture == re.sub(r"^(sm_\d+)[af]$", r"\1", architecture)

    def runs(self, architecture: str) -> bool:
        """By the rules in docs/formats.md."""
        ours, theirs = (re.fullmatch(r"sm_(\d+)(\d)f?", name) for name in (self.architecture, architecture))
        is_later = bool(ours and theirs and ours[1] == theirs[1] and ours[2] >= theirs[2])
        return self.is_of(architecture) or is_later


def device_for(architecture: str, devices: Sequence[Device], *, or_later: bool) -> Device | None:
    fitting = [each for each in devices if each.is_of(architecture)]
    fitting += [each for each in devices if or_later and each.runs(architecture)]
    return next(iter(fitting), None)
