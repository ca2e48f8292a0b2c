"""Describes a root to dnf: a package whose Provides are read from the files that are there."""

from collections.abc import Iterable
from pathlib import Path

from tlpkg.cache import Cache
from tlpkg.roots.debian.layers import all_layers
from tlpkg.roots.debian.parts import site_packages
from tlpkg.roots.root import Root
from tlpkg.stage import Stage

SPEC = """\
Name: platform
Version: 1
Release: 1
Summary: What this root holds
License: Public Domain
{provides}
%description
Generated from the files of a Debian root.
%files
"""


def provides_of(stage: Stage, root: Root) -> list[str]:
    return sorted({*_libraries(stage, root), *_programs(root), *_python(stage, root), *_names(stage, root)})


def write_platform_rpm(stage: Stage, cache: Cache, root: Root, destination: Path) -> None:
    lines = "\n".join(f"Provides: {provide.replace('%', '%%')}" for provide in provides_of(stage, root))
    with cache.scratch() as top:
        (top / "platform.spec").write_text(SPEC.format(provides=lines))
        # From inside the folder, as rpm's macros do not survive a space in its path.
        definitions = ["--define=_topdir /proc/self/cwd", "--define=_dbpath /proc/self/cwd/db"]
        stage.run(["rpmbuild", "-bb", *definitions, "platform.spec"], cwd=top)
        [package] = top.rglob("*.rpm")
        package.rename(destination)


def _libraries(stage: Stage, root: Root) -> list[str]:
    """What rpm's own generator finds in each library that the root's loader knows."""
    cached = stage.run(root.command(["ldconfig", "-p"])).splitlines()
    paths = [line.split(" => ")[1] for line in cached if " => " in line]
    private = [path for layer in all_layers().values() for path in layer.private_libraries]
    paths += _present(stage, root, private)
    real = sorted(set(stage.run(root.command(["realpath", *paths])).splitlines()))
    found = stage.run(["/usr/lib/rpm/elfdeps", "--provides", *(f".{path}" for path in real)], cwd=root.path)
    # rpm makes each library with a GNU hash table require this of the loader.
    loader = ["rtld(GNU_HASH)"] if any("/ld-linux" in path for path in real) else []
    return found.splitlines() + loader


def _programs(root: Root) -> list[str]:
    names = [path.name for path in (root.path / "usr/bin").iterdir() if path.name[0].isalnum()]
    return [f"{folder}/{name}" for name in names for folder in ("/bin", "/usr/bin")]


def _python(stage: Stage, root: Root) -> list[str]:
    interpreters = (root.path / "usr/bin").glob("python3.*[0-9]")
    provides = [f"python(abi) = {path.name.removeprefix('python')}" for path in interpreters]
    site = Path(f".{site_packages()}")
    if installed := [f"./{path.relative_to(root.path)}" for path in (root.path / site).glob("*.dist-info")]:
        generator = ["/usr/lib/rpm/pythondistdeps.py", "--provides", "--majorver-provides"]
        provides += stage.run([*generator, *installed], cwd=root.path).splitlines()
    return provides


def _names(stage: Stage, root: Root) -> list[str]:
    proofs = {name: file for layer in all_layers().values() for name, file in layer.names.items()}
    present = _present(stage, root, proofs.values())
    return [name for name, file in proofs.items() if file in present]


def _present(stage: Stage, root: Root, files: Iterable[str]) -> list[str]:
    # Asked inside the root, where absolute links mean what they should.
    script = 'for file; do if [ -e "$file" ]; then echo "$file"; fi; done'
    return stage.run(root.command(["sh", "-c", script, "sh", *files])).splitlines()
