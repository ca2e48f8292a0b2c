"""ci/matrix.toml: every target that is built, and what each publishes."""

import os
import shutil
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import StringConstraints, model_validator

from tlpkg.config import Model, load_toml
from tlpkg.dist import Format
from tlpkg.errors import TlpkgError
from tlpkg.pins import load_pins
from tlpkg.roots.root import host_distribution
from tlpkg.switches import Switches
from tlpkg.workspace import Workspace

MATRIX_FILE = "ci/matrix.toml"
Architecture = Literal["x86_64", "aarch64"]
# These reach folder names and a workflow's commands.
Word = Annotated[str, StringConstraints(strip_whitespace=True, pattern=r"^\w[\w./:-]*$")]


class Cell(Model):
    format: Format
    distribution: Annotated[str, StringConstraints(strip_whitespace=True, pattern=r"^[a-z]+-\d+$")]
    arch: Architecture
    cuda: Annotated[str, StringConstraints(strip_whitespace=True, pattern=r"^1[23]\.\d+$")]
    rocm: bool = True
    runtime_only: bool = False
    publish: bool = True

    @model_validator(mode="after")
    def _can_be_built(self) -> Self:
        if self.format == "wheel" and self.runtime_only:
            raise ValueError("a wheel needs the compiler, so runtime_only cannot be set")
        return self

    @property
    def uses_mock(self) -> bool:
        return not self.distribution.startswith("debian-")

    def mock_config(self, workspace: Workspace) -> Path | None:
        return workspace.project / f"ci/mock/{self.distribution}-{self.arch}.cfg" if self.uses_mock else None

    def switches(self, workspace: Workspace) -> Switches:
        on, off = ["runtime_only"] * self.runtime_only, ["rocm"] * (not self.rocm)
        return Switches.checked(workspace.spec, on, off, self.cuda)

    def why_not_here(self) -> str | None:
        if self.arch != os.uname().machine:
            return f"needs {self.arch}"
        if self.uses_mock:
            return None if shutil.which("mock") else "needs mock"
        return None if self.distribution == "-".join(host_distribution()) else f"needs {self.distribution}"


class Hosts(Model):
    runners: dict[Architecture, Word]
    mock_image: Word


class Matrix(Model):
    hosts: Hosts
    cells: dict[Annotated[str, StringConstraints(pattern=r"^\w[\w.-]*$")], Cell]

    @model_validator(mode="after")
    def _each_file_has_one_cell(self) -> Self:
        publishers: dict[tuple[str, ...], str] = {}
        for name, cell in self.cells.items():
            if cell.arch not in self.hosts.runners:
                raise ValueError(f"cells.{name}.arch: hosts.runners has no {cell.arch}")
            # Only an RPM's place says which distribution built it.
            place = (cell.format, cell.arch, cell.distribution if cell.format == "rpm" else "")
            if cell.publish and publishers.setdefault(place, name) != name:
                raise ValueError(f"cells.{name}.publish: cells.{publishers[place]} publishes the same files")
        return self

    def named(self, names: tuple[str, ...]) -> dict[str, Cell]:
        if unknown := set(names) - set(self.cells):
            raise TlpkgError(
                f"no cell is named {', '.join(sorted(unknown))}; there are {', '.join(self.cells)}"
            )
        return {name: cell for name, cell in self.cells.items() if name in names or not names}

    def workflow_jobs(self, cells: dict[str, Cell]) -> dict[str, list[dict[str, str | bool]]]:
        """The value of a GitHub Actions job's strategy.matrix."""
        return {
            "include": [
                {
                    "cell": name,
                    "runner": self.hosts.runners[cell.arch],
                    "image": self.hosts.mock_image if cell.uses_mock else cell.distribution.replace("-", ":"),
                    "publish": cell.publish,
                }
                for name, cell in cells.items()
            ]
        }


def load_matrix(workspace: Workspace) -> Matrix:
    path = workspace.project / MATRIX_FILE
    matrix = load_toml(path, Matrix)
    for name, cell in matrix.cells.items():
        if (config := cell.mock_config(workspace)) and not config.exists():
            raise TlpkgError(f"{path}: cells.{name}.distribution: there is no {config}")
        if cell.format == "conan" and cell.cuda != (
            pinned := load_pins(workspace.project).wheels["cuda-headers"].version
        ):
            raise TlpkgError(
                f"{path}: cells.{name}.cuda: the Conan recipes have the headers of CUDA {pinned}"
            )
    return matrix
