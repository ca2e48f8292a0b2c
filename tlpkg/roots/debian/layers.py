"""layers.toml, and which layers a set of dependencies calls for."""

import functools
from collections.abc import Iterable
from fnmatch import fnmatchcase
from pathlib import Path

from tlpkg.config import Model, load_toml
from tlpkg.rpmfile import capability_names

DATA_DIR = Path(__file__).parent


class Layer(Model):
    supplies: list[str] = []
    names: dict[str, str] = {}
    needs: list[str] = []
    debian: list[str] = []
    debian_alone: list[str] = []
    debian_pool: dict[str, str] = {}
    wheels: list[str] = []
    wheel_dir: str | None = None
    conda: list[str] = []
    conda_dir: str = "/opt/conda"
    links: dict[str, str] = {}
    library_dirs: list[str] = []
    private_libraries: list[str] = []


class _LayersFile(Model):
    layers: dict[str, Layer]


@functools.cache
def all_layers() -> dict[str, Layer]:
    return load_toml(DATA_DIR / "layers.toml", _LayersFile).layers


def layers_for(dependencies: Iterable[str]) -> list[Layer]:
    layers = all_layers()
    wanted = capability_names(dependencies)
    chosen = {"base"} | {
        name
        for name, layer in layers.items()
        for pattern in (*layer.names, *layer.supplies)
        if any(fnmatchcase(capability, pattern) for capability in wanted)
    }
    while missing := {need for name in chosen for need in layers[name].needs} - chosen:
        chosen |= missing
    return [layer for name, layer in layers.items() if name in chosen]
