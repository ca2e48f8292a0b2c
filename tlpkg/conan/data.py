"""The recipes' conandata.yml and config.yml, the flags profile and the lockfile, all from the pins."""

import subprocess
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import yaml

from tlpkg.files import files_under, read_text
from tlpkg.patches import Patch
from tlpkg.pins import Pins
from tlpkg.roots.debian import MACROS
from tlpkg.sources import CMAKE_INPUTS
from tlpkg.workspace import Workspace

HEADER = "# Written by `tlpkg sync`, from {}.\n"
HELPER = "tilelang-sources"
# In an order in which each follows what it requires.
TREES = {
    "dlpack": (),
    "tvm-ffi": ("dlpack",),
    "tvm": ("tvm-ffi",),
    "hip-headers": (),
    "cutlass": (),
    "composable-kernel": (),
}
# The fork has the name and the version of the release that it belongs to, so that nobody takes it for TVM.
FORK = "tilelang-tvm"
EXPORTED = ("conanfile.py", "recipes", "requirements", "tlpkg/portable", *CMAKE_INPUTS)


def conan_version(version: str) -> str:
    """A snapshot's ^ is not allowed in a reference."""
    return version.replace("^", "+")


def derived_files(workspace: Workspace, pins: Pins) -> dict[str, str]:
    """Each file's path in the project, and its text."""
    files = {"profiles/flags": _flags_profile()}
    with workspace.cache.scratch() as scratch:
        # A recipe names its requirements by revision, which only exporting them tells.
        project = scratch / "project"
        for path in files_under(workspace.project, EXPORTED):
            copy = project / path.relative_to(workspace.project)
            copy.parent.mkdir(parents=True, exist_ok=True)
            copy.write_text(read_text(path), encoding="utf-8")
        export = _exporter(scratch / "home")
        references: dict[str, str] = {}

        def add(key: str, name: str, version: str, data: Mapping[str, Any], **common: Any) -> None:
            folder = "" if name == "tilelang" else f"recipes/{name}/all/"
            config = {"versions": {version: {"folder": "all" if folder else "../.."}}}
            files[f"recipes/{name}/config.yml"] = _yaml(config)
            if data:
                by_version = {section: {version: value} for section, value in data.items() if value}
                files[f"{folder}conandata.yml"] = _yaml(by_version | common)
                (project / folder / "conandata.yml").write_text(
                    files[f"{folder}conandata.yml"], encoding="utf-8"
                )
            references[key] = export(project / folder / "conanfile.py")

        add(HELPER, HELPER, "1.0", {})
        helper = references.pop(HELPER)
        release = conan_version(pins.version_of("tilelang"))
        for tree, needs in TREES.items():
            name, version = (FORK, release) if tree == "tvm" else (tree, pins.version_of(tree))
            requirements = {need: references[need] for need in needs}
            add(tree, name, version, _tree_data(workspace, pins, tree) | {"requirements": requirements})
        for name, wheels in pins.wheels.items():
            data = {"sources": wheels.model_dump()["files"]}
            if name in pins.trees:
                data["license"] = _source(pins, name) | {"include": ["LICENSE.txt"]}
            add(name, name, wheels.version, data)
        data = _tree_data(workspace, pins, "tilelang", base_path="build/conan-source")
        add(
            "tilelang",
            "tilelang",
            release,
            data | {"requirements": dict(references)},
            cmake_inputs=list(CMAKE_INPUTS),
        )
    return files | {"conan.lock": _lockfile(list(references.values()), helper)}


def _exporter(home: Path) -> Callable[[Path], str]:
    # Imported here because it takes longer than a rerun with nothing to do.
    from conan.api.conan_api import ConanAPI
    from conan.api.output import ConanOutput

    ConanOutput.define_log_level("error")
    api = ConanAPI(str(home))
    return lambda recipe: str(api.export.export(str(recipe), None, None, None, None)[0].repr_notime())


def _lockfile(references: list[str], helper: str) -> str:
    from conan.api.model import RecipeReference
    from conan.api.subapi.lockfile import LockfileAPI

    # Each may also be needed in the build context, where tilelang is a tool.
    packages = [RecipeReference.loads(reference) for reference in references]
    lockfile = LockfileAPI.add_lockfile(
        requires=packages, build_requires=packages, python_requires=[RecipeReference.loads(helper)]
    )
    return f"{lockfile.dumps()}\n"


def _yaml(data: Mapping[str, Any]) -> str:
    return HEADER.format("sources.toml and patches/") + yaml.safe_dump(dict(data), sort_keys=False, width=120)


def _source(pins: Pins, name: str) -> dict[str, Any]:
    tree = pins.trees[name]
    selection = tree.model_dump(
        mode="json", include={"root", "include", "exclude", "extra"}, exclude_defaults=True
    )
    return pins.archives[tree.archive].model_dump() | selection


def _tree_data(workspace: Workspace, pins: Pins, tree: str, **placement: str) -> dict[str, Any]:
    patches = [
        {
            "patch_file": str(patch.path.relative_to(workspace.project)),
            "patch_description": patch.subject,
            "patch_type": _patch_type(patch.status),
            "patch_source": f"tilelang-packaging; Upstream-Status: {patch.status}",
            **placement,
        }
        for patch in map(Patch.read, workspace.patches(tree))
    ]
    return {"sources": _source(pins, tree), "patches": patches}


def _patch_type(status: str) -> str:
    return {"Inappropriate": "conan", "Backport": "official"}.get(status.partition(" ")[0], "bugfix")


def _flags_profile() -> str:
    def flags(macro: str, architecture: str) -> list[str]:
        query = [
            "rpm",
            f"--macros={MACROS}",
            f"--define=_target_cpu {architecture}",
            "--eval",
            f"%{{{macro}}}",
        ]
        return subprocess.run(query, capture_output=True, text=True, check=True).stdout.split()

    def settings(architecture: str) -> str:
        macros = {
            "cflags": "cflags",
            "cxxflags": "cxxflags",
            "sharedlinkflags": "ldflags",
            "exelinkflags": "ldflags",
        }
        return "".join(
            f"tilelang/*:tools.build:{conf}={flags(f'build_{macro}', architecture)}\n"
            for conf, macro in macros.items()
        )

    return (
        f"{HEADER.format('the flags of the RPM build')}[conf]\n"
        f'{{% if platform.machine() == "aarch64" %}}\n{settings("aarch64")}'
        f"{{% else %}}\n{settings('x86_64')}{{% endif %}}\n"
    )
