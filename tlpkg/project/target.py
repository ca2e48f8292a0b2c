"""What a build is for, and so what it must make and pass."""

from typing import Literal

from tlpkg.core.config import Model
from tlpkg.project.switches import Switches

PORTABLE = "portable"
# The oldest glibc that the portable target runs on: EL8's.
GLIBC_FLOOR = "2.28"
Architecture = Literal["x86_64", "aarch64"]
Format = Literal["rpm", "wheel", "tarball", "conan"]
Feature = Literal["compiler", "cuda", "opencl", "rocm", "tvm-ffi"]


class Target(Model):
    """Every key of a build's result holds the whole of it."""

    # PORTABLE, or a family and its release, such as fedora-45.
    distribution: str
    arch: Architecture
    # The portable one is pinned, a distribution's own is had through mock, and a stand-in is like that.
    toolchain: Literal["pinned", "mock", "stand-in"]
    switches: Switches
    # The packages that it makes, debug ones aside, with the features that each is for.
    packages: dict[str, tuple[Feature, ...]]
    formats: tuple[Format, ...]
    publishable: bool

    @property
    def is_portable(self) -> bool:
        return self.distribution == PORTABLE

    @property
    def is_cross_built(self) -> bool:
        """The pinned toolchain runs on x86_64."""
        return self.is_portable and self.arch != "x86_64"

    @property
    def family_and_release(self) -> tuple[str, str]:
        family, _, release = self.distribution.partition("-")
        return family, release or f"glibc{GLIBC_FLOOR}"

    @property
    def suites(self) -> tuple[str, ...]:
        """The folders of tests that a release must pass."""
        return "tests/packaging", "tests/cross" if self.is_cross_built else "tests/installed"

    def packages_without(self, feature: Feature) -> list[str]:
        return [name for name, features in self.packages.items() if feature not in features]

    def publishes(self, package: str) -> bool:
        """The compiler is tied to one Python and z3, so only a distribution's own build of it is of use."""
        features = self.packages.get(package.removesuffix("-debuginfo"), ())
        return not (self.is_portable and "compiler" in features)
