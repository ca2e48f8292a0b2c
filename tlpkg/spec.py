"""Edits to tilelang.spec, each with the smallest diff."""

import re
from datetime import date

from specfile.exceptions import SpecfileException
from specfile.specfile import Specfile

from tlpkg.errors import TlpkgError
from tlpkg.files import read_text
from tlpkg.pins import Pins
from tlpkg.sources import tarball_name
from tlpkg.workspace import Workspace

# A series' place in this list gives its patches their numbers, which %prep selects by.
SERIES = ("tilelang", "tvm", "tvm-ffi", "cutlass")
VERSION_MACROS = {
    "tvm": "tvm_version",
    "tvm-ffi": "tvm_ffi_version",
    "dlpack": "dlpack_version",
    "cutlass": "cutlass_version",
    "composable-kernel": "ck_version",
    "hip-headers": "hip_headers_version",
    "z3": "z3_version",
}


def open_spec(workspace: Workspace) -> Specfile:
    try:
        return Specfile(content=read_text(workspace.spec), sourcedir=workspace.project, force_parse=True)
    # rpm's bindings raise ValueError at a NUL.
    except (SpecfileException, ValueError) as error:
        raise TlpkgError(f"rpm cannot read {workspace.spec}: {error}") from error


def synchronised(workspace: Workspace, pins: Pins) -> str:
    """The spec, with the versions and sources of the pins and the patches that are in patches/."""
    spec = open_spec(workspace)
    if spec.version != pins.version_of("tilelang"):
        spec.version = pins.version_of("tilelang")
    with spec.macro_definitions() as macros:
        for tree, macro in VERSION_MACROS.items():
            macros.get(macro).body = _rpm_version(pins.version_of(tree))
    with spec.sources() as sources:
        for source in sources:
            for tree in pins.trees:
                # The tree's name follows the version, and tvm-ffi's must not be taken for another's end.
                ours = re.fullmatch(rf".*[\d}}]-{re.escape(tree)}\.tar\.zst", source.location)
                if ours and source.expanded_location != tarball_name(pins, tree):
                    source.location = tarball_name(pins, tree)
    with spec.sections() as sections:
        listed = [
            number for number, line in enumerate(sections.package) if re.match(r"Patch\d|# patches/", line)
        ]
        sections.package.data[listed[0] : listed[-1] + 1] = _patch_lines(workspace)
    # A spec that differs only in the spaces that end its lines stays as it was typed.
    typed, wanted = read_text(workspace.spec), str(spec)
    return typed if _trimmed_lines(typed) == _trimmed_lines(wanted) else wanted


def _trimmed_lines(text: str) -> list[str]:
    return [line.rstrip() for line in text.splitlines()]


def _rpm_version(version: str) -> str:
    """rpm sorts a pre-release by its tilde."""
    return re.sub(r"^(\d+\.\d+)\.(dev\d+)$", r"\1.0~\2", version)


def _patch_lines(workspace: Workspace) -> list[str]:
    lines = []
    for hundreds, tree in enumerate(SERIES, 1):
        lines.append(f"# patches/{tree}")
        for number, patch in enumerate(workspace.patches(tree), 100 * hundreds + 1):
            lines.append(f"Patch{number}:       {_as_text(patch.name)}")
    return lines


def with_new_release(workspace: Workspace, version: str, packager: str, change: str, today: date) -> str:
    spec = open_spec(workspace)
    spec.version, spec.release = version, "1"
    spec.add_changelog_entry(f"- {_as_text(change)}", author=_as_text(packager), timestamp=today)
    return str(spec)


def _as_text(text: str) -> str:
    """rpm expands a macro, or runs a command, wherever it finds one; a new line could start a section."""
    return " ".join(text.split()).replace("%", "%%")
