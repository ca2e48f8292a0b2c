"""Packages to a wheel: the same files, with the native libraries inside the Python package."""

import os
import re
import shutil
import sys
from pathlib import Path
from zipfile import ZIP_STORED

from wheel.wheelfile import WheelFile

from tlpkg.cache import file_sha256, key_of
from tlpkg.errors import TlpkgError
from tlpkg.pins import load_pins
from tlpkg.portable.trees import write_files
from tlpkg.repack import read_tarball
from tlpkg.repository import Repository
from tlpkg.rpmfile import Package
from tlpkg.sources import tree_tarballs
from tlpkg.stage import Command, Stage
from tlpkg.workspace import Workspace

PACKAGES = (
    *("python3-tilelang", "tilelang", "tilelang-cuda", "tilelang-rocm"),
    *("tilelang-runtime", "tilelang-runtime-cuda", "tilelang-runtime-rocm"),
)
# Their own wheels supply them. A second tvm-ffi would have a second registry.
EXCLUDED_LIBRARIES = ("libtvm_ffi.so", "libz3.so*")
WHEELS_KEPT = 3
LOAD_Z3 = """

def _load_z3():
    import ctypes
    import importlib.util

    # By its package's path: a relative RPATH would not survive an installer's symbolic links.
    [package] = importlib.util.find_spec("z3").submodule_search_locations
    return ctypes.CDLL(os.path.join(package, "lib", "{soname}"))


_Z3 = _load_z3()
"""


def can_make_wheel(repository: Repository) -> bool:
    """It takes the compiler, linked to the z3 that pip has and to nothing else that pip lacks."""
    compiler = repository.binaries.get("tilelang")
    needs = " ".join(compiler.requires) if compiler else ""
    return "libz3.so.4." in needs and "libLLVM" not in needs


def make_wheel(stage: Stage, workspace: Workspace, repository: Repository) -> Path:
    """A folder that holds the wheel."""
    packages = [repository.binaries[name] for name in PACKAGES if name in repository.binaries]

    def make(folder: Path) -> None:
        with workspace.results.scratch() as scratch:
            (scratch / "wheel").mkdir()
            for package in packages:
                package.unpack(stage, scratch)
            name = _lay_out(stage, workspace, repository.binaries["tilelang"], scratch)
            environment = {
                "PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}",
                "SOURCE_DATE_EPOCH": str(packages[0].build_time),
            }
            for path in (scratch / "wheel").rglob("*"):
                path.chmod(0o755 if os.access(path, os.X_OK) else 0o644)
            with WheelFile(scratch / name, "w", compression=ZIP_STORED) as wheel:
                wheel.write_files(str(scratch / "wheel"))
            repair: Command = [
                sys.executable,
                "-m",
                "auditwheel",
                "repair",
                f"--wheel-dir={folder}",
                scratch / name,
            ]
            stage.run(
                [*repair, *(f"--exclude={name}" for name in EXCLUDED_LIBRARIES)],
                label="auditwheel",
                env=environment,
                umask=0o22,
            )

    key = key_of([file_sha256(package.path) for package in packages], file_sha256(Path(__file__)))
    folder = workspace.results.entry("our-wheels", key, make)
    workspace.results.keep_recent("our-wheels", WHEELS_KEPT)
    return folder


def wheel_version(rpm_version: str) -> str:
    """Upstream's version, with a snapshot's name and the package's release as the local label."""
    version, _, release = rpm_version.partition("-")
    public, _, snapshot = version.partition("^")
    return f"{public}+{'.'.join(filter(None, [snapshot, 'tlpkg', release.partition('.')[0]]))}"


def _lay_out(stage: Stage, workspace: Workspace, compiler: Package, scratch: Path) -> str:
    """Move what is under scratch/usr to scratch/wheel, and return the wheel's file name."""
    usr, top = scratch / "usr", scratch / "wheel"
    version, tag = wheel_version(compiler.version), f"cp310-abi3-linux_{compiler.arch}"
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

    script = top / f"tilelang-{version}.data/scripts/tilelang-compile"
    script.parent.mkdir(parents=True)
    script.write_text("#!python\n" + (usr / "bin/tilelang-compile").read_text().partition("\n")[2])
    script.chmod(0o755)

    tarball = tree_tarballs(stage, workspace, load_pins(workspace.project))["tilelang"]
    write_files(
        {path: file for path, file in read_tarball(tarball).items() if len(path.parts) == 1}, scratch / "tree"
    )
    dist_info = top / f"tilelang-{version}.dist-info"
    linked = f"--require=z3-solver=={z3.removeprefix('libz3.so.')}.*"
    stage.run(
        [
            sys.executable,
            workspace.project / "cmake/dist_info.py",
            scratch / "tree",
            version,
            dist_info,
            linked,
        ]
    )
    (dist_info / "INSTALLER").unlink()
    (dist_info / "WHEEL").write_text(
        f"Wheel-Version: 1.0\nGenerator: tlpkg\nRoot-Is-Purelib: false\nTag: {tag}\n"
    )
    (usr / "share/licenses/tilelang").rename(dist_info / "licenses")
    shutil.copy(scratch / "tree/LICENSE", dist_info / "licenses")
    return f"tilelang-{version}-{tag}.whl"
