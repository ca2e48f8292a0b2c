"""Packages to a wheel: the same files, with the native libraries inside the Python package."""

import os
import re
import shutil
from pathlib import Path

from tlpkg.core.errors import TlpkgError
from tlpkg.core.stage import Stage
from tlpkg.formats.repacking import OUTPUT, PAYLOAD, repacked
from tlpkg.project.pins import load_pins
from tlpkg.project.target import GLIBC_FLOOR, Target
from tlpkg.project.workspace import Workspace
from tlpkg.roots.builder import Builder
from tlpkg.rpm.package import Package
from tlpkg.rpm.repository import Repository
from tlpkg.sources.pinned.trees import write_files
from tlpkg.sources.repack import read_tarball
from tlpkg.sources.tarballs import tree_tarballs

# tvm-ffi comes from its own wheel, as a second one would have a second registry.
LEFT_OUT = re.compile("tvm-ffi|-devel$|-rpc$|^python3-tilelang-runtime$")
DIST_INFO = "cmake/dist_info.py"
LOAD_Z3 = """

def _load_z3():
    import ctypes
    import importlib.util

    # By its package's path: a relative RPATH would not survive an installer's symbolic links.
    [package] = importlib.util.find_spec("z3").submodule_search_locations
    return ctypes.CDLL(os.path.join(package, "lib", "{soname}"))


_Z3 = _load_z3()
"""


def make_wheel(stage: Stage, workspace: Workspace, target: Target, repository: Repository) -> Path:
    packages = [repository.binaries[name] for name in target.packages if not LEFT_OUT.search(name)]

    def pack(build: Builder, payload: Path) -> None:
        _lay_out(build, repository.binaries["tilelang"], payload)
        for path in (payload / "wheel").rglob("*"):
            path.chmod(0o755 if os.access(path, os.X_OK) else 0o644)
        build.run(
            ["python3", "-m", "wheel", "pack", f"--dest-dir={OUTPUT}", f"{PAYLOAD}/wheel"],
            label="wheel",
            environment={"SOURCE_DATE_EPOCH": str(packages[0].build_time)},
        )

    recipe = [Path(__file__), workspace.project / DIST_INFO]
    return repacked(stage, workspace, packages, ["python3-devel"], recipe, pack)


def wheel_version(rpm_version: str) -> str:
    """Upstream's version, with a snapshot's name and the package's release as the local label."""
    version, _, release = rpm_version.partition("-")
    public, _, snapshot = version.partition("^")
    return f"{public}+{'.'.join(filter(None, [snapshot, 'tlpkg', release.partition('.')[0]]))}"


def _lay_out(build: Builder, compiler: Package, scratch: Path) -> None:
    """Move what is under scratch/usr to scratch/wheel."""
    stage, workspace, usr, top = build.stage, build.workspace, scratch / "usr", scratch / "wheel"
    version = wheel_version(compiler.version)
    tag = f"cp310-abi3-manylinux_{GLIBC_FLOOR.replace('.', '_')}_{compiler.arch}"
    [z3] = {need.partition("(")[0] for need in compiler.requires if need.startswith("libz3.so")}

    [package] = usr.glob("lib64/python3*/site-packages/tilelang")
    shutil.copytree(package, top / "tilelang", ignore=shutil.ignore_patterns("__pycache__"))
    prefix = top / "tilelang/_prefix"
    for name in ("lib64/tilelang", "share/tilelang"):
        (prefix / name).parent.mkdir(parents=True)
        (usr / name).rename(prefix / name)
    for layout in top.rglob("_install_layout.py"):
        relative = os.path.relpath(prefix, layout.parent)
        text, count = re.subn(r'_HERE, "[./]+"', f'_HERE, "{relative}"', layout.read_text())
        if count != 1:
            raise TlpkgError(f"{layout.name} no longer says where the prefix is")
        layout.write_text(text + (LOAD_Z3.format(soname=z3) if layout.parent.name == "tilelang" else ""))

    program = top / f"tilelang-{version}.data/scripts/tilelang-compile"
    program.parent.mkdir(parents=True)
    program.write_text("#!python\n" + (usr / "bin/tilelang-compile").read_text().partition("\n")[2])
    program.chmod(0o755)

    tarball = tree_tarballs(stage, workspace, load_pins(workspace.project))["tilelang"]
    write_files(
        {path: file for path, file in read_tarball(tarball).items() if len(path.parts) == 1}, scratch / "tree"
    )
    dist_info = top / f"tilelang-{version}.dist-info"
    linked = f"--require=z3-solver=={z3.removeprefix('libz3.so.')}.*"
    places = [f"{PAYLOAD}/tree", version, f"{PAYLOAD}/wheel/{dist_info.name}"]
    script = {"/tmp/dist_info.py": workspace.project / DIST_INFO}
    build.run(["python3", *script, *places, "--drop=z3-solver", linked], label=DIST_INFO, readable=script)
    (dist_info / "INSTALLER").unlink()
    (dist_info / "WHEEL").write_text(
        f"Wheel-Version: 1.0\nGenerator: tlpkg\nRoot-Is-Purelib: false\nTag: {tag}\n"
    )
    (usr / "share/licenses/tilelang").rename(dist_info / "licenses")
    shutil.copy(scratch / "tree/LICENSE", dist_info / "licenses")
