"""ci/matrix.toml: every target that is built, and the packages that each must make."""

import os
import shutil
from pathlib import Path
from typing import Annotated, Self

from pydantic import StringConstraints, model_validator

from tlpkg.core.config import Model, load_toml
from tlpkg.core.errors import TlpkgError
from tlpkg.project.pins import load_pins
from tlpkg.project.switches import Switches
from tlpkg.project.target import PORTABLE, Architecture, Feature, Format, Target

MATRIX_FILE = "ci/matrix.toml"
DEFAULT_CELL = f"{PORTABLE}-x86_64"
# These reach folder names and a workflow's commands.
Word = Annotated[str, StringConstraints(strip_whitespace=True, pattern=r"^\w[\w./:-]*$")]
CellName = Annotated[str, StringConstraints(pattern=r"^\w[\w.-]*$")]
# They link the compiler to something that pip does not have.
NO_WHEEL_WITH = {"blas", "llvm", "opencl", "bundled_z3", "runtime_only", "system_tvm_ffi"}


class Cell(Model):
    distribution: Annotated[
        str, StringConstraints(strip_whitespace=True, pattern=rf"^({PORTABLE}|[a-z]+-\d+)$")
    ]
    arch: Architecture
    formats: tuple[Format, ...] = ("rpm",)
    cuda: Annotated[str, StringConstraints(strip_whitespace=True, pattern=r"^\d+\.\d+$")] | None = None
    rocm: bool = True
    runtime_only: bool = False
    publish: bool = True

    @model_validator(mode="after")
    def _can_be_built(self) -> Self:
        if "rpm" not in self.formats:
            raise ValueError("formats must have rpm, from which the others are made")
        if self.uses_mock and self.formats != ("rpm",):
            raise ValueError(f"a distribution makes RPMs alone; the other formats are {PORTABLE}")
        if "wheel" in self.formats and self.runtime_only:
            raise ValueError("a wheel needs the compiler, so runtime_only cannot be set")
        return self

    @property
    def uses_mock(self) -> bool:
        return self.distribution != PORTABLE

    @property
    def host_arch(self) -> Architecture:
        return self.arch if self.uses_mock else "x86_64"

    def why_not_here(self, *, stand_in: bool = False) -> str | None:
        if self.host_arch != os.uname().machine:
            return f"needs {self.host_arch}"
        return "needs mock" if self.uses_mock and not stand_in and not shutil.which("mock") else None


class Hosts(Model):
    runners: dict[Architecture, Word]
    image: Word
    mock_image: Word


class Matrix(Model):
    hosts: Hosts
    packages: dict[Word, tuple[Feature, ...]]
    cells: dict[CellName, Cell]

    @model_validator(mode="after")
    def _each_file_has_one_cell(self) -> Self:
        publishers: dict[tuple[str, str], str] = {}
        for name, cell in self.cells.items():
            if cell.host_arch not in self.hosts.runners:
                raise ValueError(f"cells.{name}.arch: hosts.runners has no {cell.host_arch}")
            if (
                cell.publish
                and (first := publishers.setdefault((cell.distribution, cell.arch), name)) != name
            ):
                raise ValueError(f"cells.{name}.publish: cells.{first} publishes the same files")
        return self

    def named(self, names: tuple[str, ...]) -> dict[str, Cell]:
        if unknown := set(names) - set(self.cells):
            raise TlpkgError(
                f"no cell is named {', '.join(sorted(unknown))}; there are {', '.join(self.cells)}"
            )
        return {name: cell for name, cell in self.cells.items() if name in names or not names}

    def target(
        self, name: str = DEFAULT_CELL, more: Switches | None = None, *, stand_in: bool = False
    ) -> Target:
        """The cell's target. With `more` switches, or on a stand-in, it is not what the cell publishes."""
        cell = self.named((name,))[name]
        if stand_in and not cell.uses_mock:
            raise TlpkgError(f"{name} needs no stand-in, as its toolchain is pinned")
        own = Switches(
            on=("runtime_only",) * cell.runtime_only, off=("rocm",) * (not cell.rocm), cuda=cell.cuda
        )
        switches = own.overridden_by(more or Switches())
        present: dict[Feature, bool] = {
            "compiler": "runtime_only" not in switches.on,
            "cuda": "cuda" not in switches.off,
            "opencl": "opencl" in switches.on,
            "rocm": "rocm" not in switches.off,
            "tvm-ffi": "system_tvm_ffi" not in switches.on,
        }
        makeable = {"wheel": not NO_WHEEL_WITH & {*switches.on}, "tarball": present["tvm-ffi"]}
        return Target(
            distribution=cell.distribution,
            arch=cell.arch,
            toolchain="stand-in" if stand_in else "mock" if cell.uses_mock else "pinned",
            switches=switches,
            packages={name: needs for name, needs in self.packages.items() if all(map(present.get, needs))},
            formats=tuple(name for name in cell.formats if makeable.get(name, True)),
            publishable=cell.publish and switches == own and not stand_in,
        )

    def workflow_jobs(self, cells: dict[str, Cell]) -> dict[str, list[dict[str, str | bool]]]:
        """The value of a GitHub Actions job's strategy.matrix."""
        return {
            "include": [
                {
                    "cell": name,
                    "runner": self.hosts.runners[cell.host_arch],
                    "image": self.hosts.mock_image if cell.uses_mock else self.hosts.image,
                    "publish": cell.publish,
                }
                for name, cell in cells.items()
            ]
        }


def mock_config(project: Path, distribution: str, arch: str) -> Path:
    return project / f"ci/mock/{distribution}-{arch}.cfg"


def load_matrix(project: Path) -> Matrix:
    path = project / MATRIX_FILE
    matrix = load_toml(path, Matrix)
    for name, cell in matrix.cells.items():
        if cell.uses_mock and not (config := mock_config(project, cell.distribution, cell.arch)).exists():
            raise TlpkgError(f"{path}: cells.{name}.distribution: there is no {config}")
        if "conan" in cell.formats and cell.cuda not in (
            None,
            pinned := load_pins(project).wheels["cuda-headers"].version,
        ):
            raise TlpkgError(
                f"{path}: cells.{name}.cuda: the Conan recipes have the headers of CUDA {pinned}"
            )
    return matrix
