"""What is written from the pins and the patches, and whether it still agrees with them."""

import re

from tlpkg import spec
from tlpkg.conan import data
from tlpkg.files import read_text, write_text
from tlpkg.matrix import load_matrix
from tlpkg.patches import Patch
from tlpkg.pins import load_pins
from tlpkg.sources import PROJECT_TOP, tarball_name
from tlpkg.workspace import SPEC_NAME, Workspace


def _stale_files(workspace: Workspace) -> dict[str, str]:
    pins = load_pins(workspace.project)
    wanted = {SPEC_NAME: spec.synchronised(workspace, pins), **data.derived_files(workspace, pins)}
    return {
        name: text
        for name, text in wanted.items()
        if not (workspace.project / name).exists() or read_text(workspace.project / name) != text
    }


def synchronise(workspace: Workspace) -> list[str]:
    """Rewrite the files that have fallen behind, and name them."""
    stale = _stale_files(workspace)
    for name, text in stale.items():
        write_text(workspace.project / name, text)
    return list(stale)


def problems(workspace: Workspace) -> list[str]:
    load_matrix(workspace)
    found = [
        f"{name} disagrees with sources.toml or patches/; run `tlpkg sync`"
        for name in _stale_files(workspace)
    ]
    return found + _spec_problems(workspace) + _license_problems(workspace) + _patch_problems(workspace)


def _spec_problems(workspace: Workspace) -> list[str]:
    pins, parsed = load_pins(workspace.project), spec.open_spec(workspace)
    with parsed.sources() as sources:
        named = {source.expanded_location for source in sources}
    trees = {tarball_name(pins, tree) for tree in pins.trees}
    prep = parsed.rpm_spec.prep
    return [
        *(
            f"{SPEC_NAME} and sources.toml do not both have {name}"
            for name in named ^ {*trees, f"{PROJECT_TOP}.tar.zst"}
        ),
        *(f"%prep does not unpack {name}" for name in trees if name not in prep),
    ]


def _license_problems(workspace: Workspace) -> list[str]:
    recipes = {"tilelang": "conanfile.py", "tvm": f"recipes/{data.FORK}/all/conanfile.py"}
    return [
        f"{recipe} does not state {license}, which sources.toml gives for {name}"
        for name, tree in load_pins(workspace.project).trees.items()
        for recipe in [recipes.get(name, f"recipes/{name}/all/conanfile.py")]
        for license in tree.license.split(" AND ")
        if f'"{license}"' not in read_text(workspace.project / recipe)
    ]


def _patch_problems(workspace: Workspace) -> list[str]:
    prep = spec.open_spec(workspace).rpm_spec.prep
    applied = dict(re.findall(r"(?s)pushd upstream/(\S+)(.*?)popd", prep))
    found = []
    for path in sorted(path for path in (workspace.project / "patches").rglob("*") if path.is_file()):
        name = path.relative_to(workspace.project)
        if path not in workspace.patches(path.parent.name) or path.name not in applied.get(
            path.parent.name, ""
        ):
            found.append(f"nothing applies {name}")
        elif not ((patch := Patch.read(path)).reason and patch.status):
            found.append(f"{name} lacks a reason, or a line such as 'Upstream-Status: Pending'")
    return found
