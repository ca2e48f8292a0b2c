"""Decides which results are right. No configuration is trusted for being the first, or the fastest."""

import hashlib
from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, replace

import numpy as np

from .call import Call, Results, Tensor
from .elements import Bits

CHUNK = 1 << 20
# A value is wild if it is further off than the coarsest type's rounding, and than this many times atol.
COARSEST_ROUNDING = 0.25
WILD_ATOLS = 10


class Undecided(Exception):
    """Two of the results that leave it so, by their keys, and how they differ."""


@dataclass(frozen=True)
class Tolerance:
    rtol: float
    atol: float
    max_mismatched_ratio: float


def _percent(part: int, whole: int) -> str:
    return f"{100 * part / whole:.3g}%"


@dataclass(frozen=True)
class Judge:
    call: Call
    tolerance: Tolerance
    # The positions of the tensors that count.
    compared: Collection[int]
    # Whether one wild value is too many, where a majority has none.
    is_strict: bool = False

    def _difference_in(self, tensor: Tensor, found: Bits, expected: Bits) -> str | None:
        rtol, atol = self.tolerance.rtol, self.tolerance.atol
        wide = max(rtol, COARSEST_ROUNDING), max(WILD_ATOLS * atol, 0 if tensor.type.is_float else 1)
        missing = mismatched = wild = 0
        for start in range(0, len(found), CHUNK):
            parts = found[start : start + CHUNK], expected[start : start + CHUNK]
            differs = parts[0] != parts[1]
            one, other = (tensor.type.to_compare(part[differs]) for part in parts)
            missing += int(np.count_nonzero(np.isnan(one) != np.isnan(other)))
            is_off = ~np.isclose(one, other, rtol, atol, equal_nan=True)
            mismatched += int(np.count_nonzero(is_off))
            wild += int(np.count_nonzero(~np.isclose(one[is_off], other[is_off], *wide)))
        if missing:
            return f"{_percent(missing, len(found))} of {tensor.name} is NaN or unwritten in only one of them"
        if mismatched > len(found) * self.tolerance.max_mismatched_ratio:
            return f"{_percent(mismatched, len(found))} of {tensor.name} differs"
        if wild and self.is_strict:
            return f"{_percent(wild, len(found))} of {tensor.name} differs by more than rounding explains"
        return None

    def difference(self, found: Results, expected: Results) -> str | None:
        """None if they agree."""
        tensors = self.call.tensors
        differences = (self._difference_in(tensors[at], found[at], expected[at]) for at in self.compared)
        return next(filter(None, differences), None)

    def _missing(self, results: Results) -> int:
        tensors = self.call.tensors
        return sum(int(np.isnan(tensors[at].type.to_compare(results[at])).sum()) for at in self.compared)

    def is_blank(self, results: Results) -> bool:
        """Any number of wrong kernels would agree on that."""
        return self._missing(results) == sum(len(results[at]) for at in self.compared)

    def _fingerprint(self, results: Results) -> bytes:
        return hashlib.sha256(b"".join(results[at].tobytes() for at in self.compared)).digest()

    def dissenters(self, results: Mapping[int, Results]) -> dict[int, str]:
        """Those outside the majority, with how they differ from it."""
        fingerprints = {key: self._fingerprint(each) for key, each in results.items()}
        keys = {fingerprint: key for key, fingerprint in reversed(fingerprints.items())}
        for fingerprint, _ in Counter(fingerprints.values()).most_common():
            centre = keys[fingerprint]
            verdicts = {each: self.difference(results[key], results[centre]) for each, key in keys.items()}
            outside = {key: verdict for key, each in fingerprints.items() if (verdict := verdicts[each])}
            # Many tilings can miss the same last rows, and would outvote the one that fits.
            missing = self._missing(results[centre]) if outside else 0
            fuller = [key for key in outside if self._missing(results[key]) < missing]
            if 2 * len(outside) < len(results) and not fuller:
                return outside
        if self.is_strict:
            # Right kernels may break ties differently, as in a sort.
            return replace(self, is_strict=False).dissenters(results)
        other = (fuller or list(outside))[0]
        raise Undecided(centre, other, outside[other])
