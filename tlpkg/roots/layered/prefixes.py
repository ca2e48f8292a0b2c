"""Each layer's conda packages: their pins in layers.lock, and the prefix that roots mount."""

import functools
import json
import tomllib
from collections.abc import Mapping
from pathlib import Path

from tlpkg.core.cache import Cache, file_sha256, key_of
from tlpkg.core.errors import TlpkgError
from tlpkg.core.files import read_text, write_text
from tlpkg.core.stage import Stage
from tlpkg.project.target import GLIBC_FLOOR
from tlpkg.roots.layered import toolset
from tlpkg.roots.layered.layers import DATA_DIR, Layer, all_layers
from tlpkg.sources import conda

LOCK = DATA_DIR / "layers.lock"
HEADER = "# Written by `tlpkg lock`: the files that each list of conda packages stands for.\n"
COMPILEALL = ("-I", "-m", "compileall", "-q", "-j0", "-x", r"/lib/python3\.\d+/(.*/)?tests?/")


@functools.cache
def _locked() -> dict[str, list[str]]:
    return tomllib.loads(read_text(LOCK))


def pins_of(layer: Layer) -> list[str]:
    if layer.conda and " ".join(layer.conda) not in _locked():
        raise TlpkgError(f"{LOCK} has no pins for {', '.join(layer.conda)}; run `tlpkg lock`")
    return _locked().get(" ".join(layer.conda), [])


def lock(stage: Stage, project: Path, *, renew: bool) -> list[str]:
    """Pin the lists that have no pins, or with `renew` all of them, and name those that changed."""
    if not LOCK.is_relative_to(project.resolve()):
        raise TlpkgError(f"the pins are part of tlpkg; run the one in {project}")
    pins = {}
    for specs in (layer.conda for layer in all_layers().values() if layer.conda):
        name = " ".join(specs)
        stage.note(name)
        pins[name] = _locked()[name] if name in _locked() and not renew else conda.solve(specs, GLIBC_FLOOR)
    tables = (f"\n{json.dumps(name)} = {json.dumps(files, indent=0)}\n" for name, files in pins.items())
    write_text(LOCK, HEADER + "".join(tables))
    return [name for name in pins if pins[name] != _locked().get(name)]


def prefix_of(name: str, layer: Layer) -> str:
    return layer.prefix or f"/opt/{layer.like or name}"


def installed(stage: Stage, cache: Cache, layers: Mapping[str, Layer]) -> dict[str, Path]:
    """For each prefix in the root, its folder in the cache."""

    def install(prefix: str, layer: Layer, folder: Path) -> None:
        conda.install(stage, cache, pins_of(layer), folder, prefix)
        for link, target in layer.prefix_links.items():
            (folder / link).parent.mkdir(parents=True, exist_ok=True)
            (folder / link).symlink_to(target)
        # conda's GCC would give every program an RPATH into the prefix.
        for specs in folder.glob("lib/gcc/*/*/specs"):
            specs.unlink()
        if layer.toolset:
            toolset.prepare(stage, folder, layer.toolset)
        if layer.python:
            hook = folder / f"lib/python{layer.python}/site-packages/distribution.pth"
            hook.write_text(f"import site; site.addsitedir({site_packages(layer.python)!r})\n")
        if _has_python(layer):
            _compile_byte_code(stage, folder, prefix)

    def entry(prefix: str, layer: Layer) -> Path:
        code = file_sha256(Path(toolset.__file__)) if layer.toolset else None
        inputs = [prefix, pins_of(layer), layer.prefix_links, layer.python, layer.toolset, code]
        key = key_of(*inputs, *(COMPILEALL if _has_python(layer) else ()))
        return cache.entry("conda", key, functools.partial(install, prefix, layer))

    with_packages = {prefix_of(name, layer): layer for name, layer in layers.items() if layer.conda}
    return {prefix: entry(prefix, layer) for prefix, layer in with_packages.items()}


def _has_python(layer: Layer) -> bool:
    return any(spec.startswith("python=") for spec in layer.conda)


def _compile_byte_code(stage: Stage, folder: Path, prefix: str) -> None:
    """Much of conda's is stale or missing, and a read-only root would compile it at every start."""
    stage.note(f"compiling the Python files of {prefix}")
    libraries = [path.parent for path in folder.glob("lib/python3.[0-9][0-9]/os.py")]
    # A few files are for other releases of Python, and do not compile.
    stage.run([folder / "bin/python3", *COMPILEALL, "-s", folder, "-p", prefix, *libraries], statuses=(0, 1))


def site_packages(python: str) -> str:
    """Fedora's folder, which the root's Python is told to read."""
    return f"/usr/lib64/python{python}/site-packages"
