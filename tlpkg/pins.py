"""sources.toml: the pinned archives, and the trees cut from them."""

from pathlib import Path, PurePosixPath
from typing import Annotated, Self

from pydantic import AfterValidator, StringConstraints, model_validator

from tlpkg.config import Model, load_toml


def _inside_folder(path: PurePosixPath) -> PurePosixPath:
    if path.is_absolute() or ".." in path.parts:
        raise ValueError("must be a relative path without '..'")
    return path


Name = Annotated[str, StringConstraints(strip_whitespace=True, pattern=r"^\w[\w.+-]*$")]
Sha256 = Annotated[str, StringConstraints(strip_whitespace=True, to_lower=True, pattern=r"^[0-9a-fA-F]{64}$")]
InnerPath = Annotated[PurePosixPath, AfterValidator(_inside_folder)]


class Archive(Model):
    project: Name
    file: Name
    sha256: Sha256

    @property
    def stem(self) -> str:
        return self.file.removesuffix(".tar.gz")


class Tree(Model):
    archive: Name
    root: InnerPath = PurePosixPath()
    include: list[InnerPath]
    exclude: list[InnerPath] = []
    extra: dict[InnerPath, InnerPath] = {}


class Pins(Model):
    archives: dict[Name, Archive]
    trees: dict[Name, Tree]

    @model_validator(mode="after")
    def _trees_name_archives(self) -> Self:
        for name, tree in self.trees.items():
            if tree.archive not in self.archives:
                raise ValueError(f"trees.{name}.archive names no archive: '{tree.archive}'")
        return self


def load_pins(project: Path) -> Pins:
    return load_toml(project / "sources.toml", Pins)
