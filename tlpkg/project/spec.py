"""Edits to tilelang.spec, each with the smallest diff."""

import re
from collections.abc import Mapping, Sequence
from datetime import date

from specfile.exceptions import SpecfileException
from specfile.specfile import Specfile

import tlpkg.core.bindings  # noqa: F401  specfile uses them.
from tlpkg.core.errors import TlpkgError
from tlpkg.core.files import read_text
from tlpkg.project.patches import Patch
from tlpkg.project.pins import Pins
from tlpkg.project.workspace import Workspace


def open_spec(workspace: Workspace) -> Specfile:
    try:
        return Specfile(content=read_text(workspace.spec), sourcedir=workspace.project, force_parse=True)
    # rpm's bindings raise ValueError at a NUL.
    except (SpecfileException, ValueError) as error:
        raise TlpkgError(f"rpm cannot read {workspace.spec}: {error}") from error


def synchronised(workspace: Workspace, pins: Pins) -> str:
    """The spec, with the versions, sources and %prep of the pins and the patches that are in patches/."""
    spec = open_spec(workspace)
    if spec.version != pins.version_of("tilelang"):
        spec.version = pins.version_of("tilelang")
    with spec.macro_definitions() as macros:
        for name, tree in pins.trees.items():
            if tree.version_macro:
                macros.get(tree.version_macro).body = _rpm_version(pins.version_of(name))
    series = {tree: list(map(Patch.read, paths)) for tree in pins.trees if (paths := workspace.patches(tree))}
    with spec.sections() as sections:
        _replace(sections.package.data, r"Source[1-9]", _source_lines(pins))
        _replace(sections.package.data, r"Patch\d|# patches/", _patch_lines(series))
        _replace(sections.prep.data, r"mkdir upstream|popd", _prep_lines(pins, series))
    # A spec that differs only in the spaces that end its lines stays as it was typed.
    typed, wanted = read_text(workspace.spec), str(spec)
    return typed if _trimmed_lines(typed) == _trimmed_lines(wanted) else wanted


def _trimmed_lines(text: str) -> list[str]:
    return [line.rstrip() for line in text.splitlines()]


def _rpm_version(version: str) -> str:
    """rpm sorts a pre-release by its tilde."""
    return re.sub(r"^(\d+\.\d+)\.(dev\d+)$", r"\1.0~\2", version)


def _replace(section: list[str], pattern: str, lines: list[str]) -> None:
    """Put `lines` in place of those from the first that matches to the last."""
    if not (found := [number for number, line in enumerate(section) if re.match(pattern, line)]):
        raise TlpkgError(f"the spec has no line that begins as {pattern} does")
    section[found[0] : found[-1] + 1] = lines


def _source_lines(pins: Pins) -> list[str]:
    version = pins.version_of("tilelang")
    names = (
        pins.tarball_name(tree).replace(f"tilelang-{version}-", "tilelang-%{version}-") for tree in pins.trees
    )
    return [f"{f'Source{number}:':16}{name}" for number, name in enumerate(names, 1)]


def _prep_lines(pins: Pins, series: Mapping[str, Sequence[Patch]]) -> list[str]:
    lines = [
        "mkdir upstream",
        *(f"tar -xf %{{SOURCE{number}}} -C upstream" for number, _ in enumerate(pins.trees, 1)),
    ]
    for place, (tree, patches) in enumerate(series.items(), 1):
        lines.append(f"pushd upstream/{tree}")
        for is_speedup, numbered in _numbered(place, patches).items():
            command = f"%autopatch -p1 -m {min(numbered)} -M {max(numbered)}"
            lines += ["%if %{with speedups}", command, "%endif"] if is_speedup else [command]
        lines.append("popd")
    return lines


def _patch_lines(series: Mapping[str, Sequence[Patch]]) -> list[str]:
    """The speed-ups are listed whatever the switch says, so that one SRPM builds either way."""
    lines = []
    for place, (tree, patches) in enumerate(series.items(), 1):
        for is_speedup, numbered in _numbered(place, patches).items():
            lines.append(f"# patches/{tree}{': speed-ups' * is_speedup}")
            lines += [f"Patch{number}:      {_as_text(name)}" for number, name in numbered.items()]
    return lines


def _numbered(place: int, patches: Sequence[Patch]) -> dict[bool, dict[int, str]]:
    """The required patches and then the speed-ups, by their numbers in the spec. A series has a thousand."""
    groups: dict[bool, dict[int, str]] = {}
    for patch in sorted(patches, key=lambda patch: patch.is_speedup):
        group = groups.setdefault(patch.is_speedup, {})
        group[1000 * place + patch.allowed_numbers.start + len(group)] = patch.path.name
    return groups


def with_bounds(text: str, capability: str, bounds: Sequence[str]) -> str:
    """The spec's `text`, in which whatever asks for `capability` has `bounds`, such as ">= 3.1"."""
    name = re.escape(capability)
    # A range takes two lines, so a run of lines with one tag is replaced as a whole.
    bound = r"(?: +[<=>]+ +[\w.~^]+)? *\n"
    lines = rf"(?m)^((?:BuildRequires|Requires|Recommends|Suggests): +){name}{bound}(?:\1{name}{bound})*"
    wanted = [_as_text(f"{capability} {bound}") for bound in bounds or [""]]
    return re.sub(lines, lambda found: "".join(f"{found[1]}{each}\n" for each in wanted), text)


def with_new_release(workspace: Workspace, version: str, packager: str, change: str, today: date) -> str:
    spec = open_spec(workspace)
    spec.version, spec.release = version, "1"
    spec.add_changelog_entry(f"- {_as_text(change)}", author=_as_text(packager), timestamp=today)
    return str(spec)


def _as_text(text: str) -> str:
    """rpm expands a macro, or runs a command, wherever it finds one; a new line could start a section."""
    return " ".join(text.split()).replace("%", "%%")
