"""Describes a root to dnf: a package whose Provides are read from the files that are there."""

from collections.abc import Collection, Iterable
from importlib.metadata import Distribution

from packaging.utils import canonicalize_name
from packaging.version import Version

from tlpkg.core.stage import Stage
from tlpkg.roots.layered.layers import Layer, all_layers
from tlpkg.roots.layered.sandbox import PLATFORM_REPOSITORY, PLATFORM_RPM, ROOT_MOUNT, LayeredRoot
from tlpkg.rpm.repository import CREATEREPO

PLATFORM_SPEC = f"{PLATFORM_REPOSITORY}/platform.spec"
SPEC = """\
Name: platform
Version: 1
Release: 1
Summary: What this root holds
License: Public Domain
{provides}
%description
Generated from the files of a root.
%files
"""
METADATA_FOLDERS = "import importlib.metadata as m; print(*(d._path for d in m.distributions()), sep='\\n')"


def write_platform_repository(
    stage: Stage, root: LayeredRoot, layers: Collection[Layer], python: str
) -> None:
    provides = {*_libraries(stage, root, layers), *_programs(root), *_names(stage, root)}
    if any(layer.python for layer in layers):
        provides |= {*_python(stage, root, python)}
    lines = "\n".join(f"Provides: {provide.replace('%', '%%')}" for provide in sorted(provides))
    (root.path / PLATFORM_REPOSITORY).mkdir()
    (root.path / PLATFORM_SPEC).write_text(SPEC.format(provides=lines))
    definitions = {
        **dict.fromkeys(("_topdir", "_tmppath", "_dbpath"), "/tmp/platform"),
        "_rpmdir": ROOT_MOUNT,
        "_rpmfilename": PLATFORM_RPM,
        # The root's own rpm may be older than the host's.
        "_rpmformat": "4",
    }
    options = [f"--define={name} {value}" for name, value in definitions.items()]
    # In the sandbox, as rpm's macros do not survive a space in the cache's path.
    root.administer(stage, ["rpmbuild", "-bb", *options, f"{ROOT_MOUNT}/{PLATFORM_SPEC}"])
    stage.run([*CREATEREPO, root.path / PLATFORM_REPOSITORY])


def _libraries(stage: Stage, root: LayeredRoot, layers: Collection[Layer]) -> list[str]:
    """What rpm's own generator finds in each library that the root's loader knows."""
    cached = root.administer(stage, ["ldconfig", "-p", "-r", ROOT_MOUNT]).splitlines()
    paths = [line.split(" => ")[1] for line in cached if " => " in line]
    paths += [path for layer in layers for path in layer.private_libraries]
    # The loader's cache also lists a SONAME that no file has, as for Debian's MPI.
    real = sorted(set(stage.run(root.command(["realpath", *_present(stage, root, paths)])).splitlines()))
    found = stage.run(["/usr/lib/rpm/elfdeps", "--provides", *map(root.on_host, real)])
    # rpm makes each library with a GNU hash table require this of the loader.
    return [*found.splitlines(), "rtld(GNU_HASH)"]


def _programs(root: LayeredRoot) -> list[str]:
    names = [path.name for path in (root.path / "usr/bin").iterdir() if path.name[0].isalnum()]
    return [f"{folder}/{name}" for name in names for folder in ("/bin", "/usr/bin")]


def _python(stage: Stage, root: LayeredRoot, python: str) -> list[str]:
    folders = stage.run(root.command(["python3", "-B", "-c", METADATA_FOLDERS])).splitlines()
    found = (Distribution.at(root.on_host(folder)) for folder in folders if folder)
    return [
        f"python(abi) = {python}",
        *(
            f"python{which}dist({canonicalize_name(each.name)}) = {Version(each.version).base_version}"
            for each in found
            for which in ("3", python)
        ),
    ]


def _names(stage: Stage, root: LayeredRoot) -> list[str]:
    proofs = [proof for layer in all_layers().values() for proof in layer.names.items()]
    present = _present(stage, root, (file for _, file in proofs))
    return [name for name, file in proofs if file in present]


def _present(stage: Stage, root: LayeredRoot, files: Iterable[str]) -> list[str]:
    # Asked inside the root, where absolute links mean what they should.
    script = 'for file; do if [ -e "$file" ]; then echo "$file"; fi; done'
    return stage.run(root.command(["sh", "-c", script, "sh", *files])).splitlines()
