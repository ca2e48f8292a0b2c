"""Converts between numbers and a tensor's bytes, also for the types that numpy lacks."""

import re
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import BuildError

# Each element as the unsigned integer that has its bits.
Bits = NDArray[Any]
Numbers = NDArray[np.float64]

NAME = re.compile(r"(?P<kind>bool|u?int|b?float)(?P<bits>\d*)(?P<format>_e\dm\d\w*?)?(?:x(?P<lanes>\d+))?")


@cache
def _float8_values(name: str) -> Numbers:
    """What each of the 256 bytes means. In `name`, f says that there is no infinity, and uz no -0."""
    exponent_bits, fraction_bits, flags = int(name[2]), int(name[4]), name[5:]
    codes = np.arange(256)
    if flags == "fnu":
        return np.where(codes == 255, np.nan, 2.0 ** (codes - 127))
    bias = 11 if "b11" in flags else (1 << exponent_bits - 1) - ("uz" not in flags)
    exponent, fraction = (codes & 127) >> fraction_bits, codes % (1 << fraction_bits) / (1 << fraction_bits)
    values = (fraction + (exponent > 0)) * 2.0 ** (np.maximum(exponent, 1) - bias)
    if "uz" in flags:
        values[128] = np.nan
    elif "f" in flags:
        values[[127, 255]] = np.nan
    else:
        is_special = exponent == (1 << exponent_bits) - 1
        values[is_special] = np.where(fraction[is_special], np.nan, np.inf)
    values[128:] *= -1
    return np.asarray(values)


def _nearest_float8(name: str, numbers: NDArray[Any]) -> Bits:
    values = _float8_values(name)
    [codes] = np.isfinite(values).nonzero()
    codes = codes[np.argsort(values[codes], kind="stable")]
    nearest = codes[
        np.searchsorted((values[codes[:-1]] + values[codes[1:]]) / 2, numbers, side="right").clip(
            0, len(codes) - 1
        )
    ]
    nearest = np.where(values[nearest] == 0, 0, nearest)
    return np.where(np.isnan(numbers), np.isnan(values).nonzero()[0][-1], nearest).astype(np.uint8)


@dataclass(frozen=True)
class ElementType:
    """A vector counts as its lanes. Types of less than a byte count as the bytes that they are packed in."""

    kind: str
    bits: int
    lanes: int
    format: str

    @classmethod
    def named(cls, dtype: str) -> "ElementType":
        if not (match := NAME.fullmatch(re.sub(r"custom\[tfloat32\](32)?", "float32", dtype))):
            raise BuildError(f"tuning cannot make a tensor of {dtype}")
        return cls(match["kind"], int(match["bits"] or 8), int(match["lanes"] or 1), match["format"] or "")

    @property
    def is_packed(self) -> bool:
        return self.bits < 8

    @property
    def is_float(self) -> bool:
        return "float" in self.kind and not self.is_packed

    @property
    def is_index(self) -> bool:
        return "int" in self.kind and self.bits >= 32

    @property
    def storage(self) -> np.dtype[Any]:
        return np.dtype(f"uint{max(self.bits, 8)}")

    @property
    def in_numpy(self) -> np.dtype[Any] | None:
        if self.is_packed:
            return self.storage
        if self.format or self.kind == "bfloat":
            return None
        return np.dtype("bool" if self.kind == "bool" else f"{self.kind}{self.bits}")

    def count(self, size: int) -> int:
        """How many it takes to store a tensor of this size."""
        return -(-size * self.lanes * min(self.bits, 8) // 8)

    def encode(self, numbers: Any) -> Bits:
        numbers = np.ravel(numbers)
        if self.in_numpy is not None:
            with np.errstate(over="ignore", invalid="ignore"):
                return np.asarray(numbers.astype(self.in_numpy).view(self.storage))
        if self.format:
            return _nearest_float8(self.format, numbers)
        wide = numbers.astype(np.float32).view(np.uint32)
        rounded = (wide + 0x7FFF + (wide >> 16 & 1)) >> 16
        return np.where(np.isnan(numbers), 0x7FC0, rounded).astype(np.uint16)

    def decode(self, bits: Bits) -> NDArray[Any]:
        """In numpy's own type, or else as float32."""
        if self.in_numpy is not None:
            return bits.view(self.in_numpy)
        if self.format:
            return _float8_values(self.format).astype(np.float32)[bits]
        return (bits.astype(np.uint32) << 16).view(np.float32)

    def unwritten(self) -> Bits:
        """What an output holds before the kernel runs."""
        if self.is_float:
            return self.encode(np.nan)
        return (
            self.encode(0)
            if self.kind == "bool"
            else np.frombuffer(b"\xa5" * self.storage.itemsize, self.storage)
        )

    def to_compare(self, bits: Bits) -> Numbers:
        """With NaN for what is unwritten, but in types so narrow that a result could look the same."""
        with np.errstate(invalid="ignore"):
            numbers = self.decode(bits).astype(np.float64)
        return np.where(bits == self.unwritten(), np.nan, numbers) if self.is_index else numbers
