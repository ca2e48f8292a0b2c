"""Unpacks Debian and conda packages into the cache, each once."""

import asyncio
import functools
import subprocess
from collections.abc import Collection
from pathlib import Path

from tlpkg.cache import Cache, key_of
from tlpkg.errors import TlpkgError
from tlpkg.roots.debian.layers import Layer
from tlpkg.stage import Stage
from tlpkg.wheelhouse import python_version

APT_LISTS = Path("/var/lib/apt/lists")


def site_packages() -> str:
    """Fedora's folder, which the root's Python is told to read."""
    return f"/usr/lib64/python{python_version()}/site-packages"


def resolve_debs(cache: Cache, layers: Collection[Layer]) -> list[str]:
    """The name=version of each package that a system with only these layers would have."""
    closed = {name for layer in layers for name in layer.debian}
    alone = {name for layer in layers for name in layer.debian_alone}

    def resolve(folder: Path) -> None:
        debs = _resolve(closed) + [deb for deb in _resolve(alone) if deb.split("=")[0] in alone]
        (folder / "debs").write_text("\n".join(sorted(debs)))

    # apt takes a second to answer, and only new package lists change what it says.
    lists = {path.name: path.stat().st_mtime for path in APT_LISTS.glob("*_Packages*")}
    return (
        (cache.entry("resolved", key_of(sorted(closed), sorted(alone), lists), resolve) / "debs")
        .read_text()
        .split()
    )


def _resolve(packages: set[str]) -> list[str]:
    if not packages:
        return []
    plan = subprocess.run(
        ["apt-get", "install", "--simulate", "--no-install-recommends"]
        + ["-o", "Dir::State::status=/dev/null", *packages],
        capture_output=True,
        text=True,
        check=False,
    )
    if plan.returncode != 0:
        raise TlpkgError(f"apt cannot resolve the root's packages; try `apt-get update`:\n{plan.stderr}")
    # Each line reads: Inst NAME (VERSION ORIGIN [ARCH])
    installs = [line.split() for line in plan.stdout.splitlines() if line.startswith("Inst ")]
    return [f"{words[1]}={words[2].removeprefix('(')}" for words in installs]


def unpacked_debs(stage: Stage, cache: Cache, debs: Collection[str]) -> list[Path]:
    with cache.lock("apt"), cache.scratch() as downloads:
        if missing := [deb for deb in debs if not (cache.folder("debs") / deb).exists()]:
            stage.note(f"downloading {len(missing)} Debian packages")
            stage.run(["apt-get", "download", "-o", "APT::Sandbox::User=root", *missing], cwd=downloads)

        def unpack(deb: str, folder: Path) -> None:
            [download] = downloads.glob(f"{deb.split('=')[0]}_*.deb")
            stage.run(["dpkg-deb", "--extract", download, folder])

        return [cache.entry("debs", deb, functools.partial(unpack, deb)) for deb in debs]


def unpacked_pool_file(stage: Stage, cache: Cache, path: str, sha256: str) -> Path:
    def unpack(folder: Path) -> None:
        query = ["apt-get", "indextargets", "--format", "$(REPO_URI)", "Label: Debian"]
        if not (mirrors := stage.run(query).split()):
            raise TlpkgError(f"{path} comes from Debian's archive, which apt is not set up to use")
        with cache.scratch() as scratch:
            download = scratch / "package.deb"
            helper = ["/usr/lib/apt/apt-helper", "-o", "APT::Sandbox::User=root", "download-file"]
            stage.run([*helper, mirrors[0] + path, download, f"SHA256:{sha256}"])
            stage.run(["dpkg-deb", "--extract", download, folder])

    return cache.entry("debs", sha256, unpack)


def installed_conda_packages(stage: Stage, cache: Cache, specs: list[str]) -> Path:
    async def install(folder: Path) -> None:
        # Imported here because it takes longer than most commands do.
        import rattler

        stage.note(f"installing {', '.join(specs)}")
        try:
            records = await rattler.solve(
                ["conda-forge"], specs, virtual_packages=rattler.VirtualPackage.detect()
            )
            await rattler.install(
                records, folder, cache_dir=cache.folder("conda-downloads"), show_progress=False
            )
        except Exception as error:  # Its errors have no common base.
            raise TlpkgError(f"cannot install {', '.join(specs)} from conda-forge: {error}") from error

    return cache.entry("conda", key_of(specs), lambda folder: asyncio.run(install(folder)))
