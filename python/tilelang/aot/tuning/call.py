"""The arguments that every configuration is called with, and what is read back from them."""

import hashlib
import math
from dataclasses import dataclass

import numpy as np

from .elements import Bits, ElementType

SAMPLE_SIZE = 1 << 14
GOLDEN_SECTION = 0.381966

# What some of the tensors hold after a call, by their positions among the arguments.
Results = dict[int, Bits]


@dataclass(frozen=True)
class Walk:
    """Visits `length` elements of a tensor, going on from its start whenever it passes its end."""

    first: int
    step: int
    length: int

    def positions(self, count: int) -> Bits:
        return (self.first + np.arange(self.length) * self.step) % count


@dataclass(frozen=True, eq=False)
class Tensor:
    name: str
    dtype: str
    shape: tuple[int, ...]
    is_output: bool
    # It is filled by repeating these, so that only they travel to the device.
    pattern: Bits

    @property
    def type(self) -> ElementType:
        return ElementType.named(self.dtype)

    @property
    def count(self) -> int:
        return self.type.count(math.prod(self.shape))

    @property
    def sample(self) -> Walk:
        """Spread over every row and column. It has the last element, which wrong tilings leave out."""
        if self.count <= SAMPLE_SIZE:
            return Walk(0, 1, self.count)
        step = int(self.count * GOLDEN_SECTION)
        while math.gcd(step, self.count) > 1:
            step += 1
        return Walk(self.count - 1, step, SAMPLE_SIZE)

    def contents(self) -> Bits:
        return np.resize(self.pattern, self.count)

    def is_unchanged_in(self, sample: Bits) -> bool:
        positions = self.sample.positions(self.count)
        return bool(np.array_equal(self.pattern[positions % len(self.pattern)], sample))


@dataclass(frozen=True, eq=False)
class Call:
    arguments: list[Tensor | int | float]

    @property
    def tensors(self) -> dict[int, Tensor]:
        """Those that hold anything."""
        return {at: each for at, each in enumerate(self.arguments) if isinstance(each, Tensor) and each.count}

    def digest(self) -> str:
        whole = hashlib.sha256()
        for each in self.arguments:
            whole.update(repr((each.dtype, each.shape) if isinstance(each, Tensor) else each).encode())
            whole.update(each.pattern.tobytes() if isinstance(each, Tensor) else b"")
        return whole.hexdigest()
