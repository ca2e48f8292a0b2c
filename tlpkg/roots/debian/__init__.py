"""Roots on a Debian host: Debian's files, laid out as Fedora's and described to dnf."""

import os
from collections.abc import Collection
from dataclasses import replace
from pathlib import Path

from tlpkg.cache import Cache, file_sha256, key_of
from tlpkg.roots.debian import parts
from tlpkg.roots.debian.layers import DATA_DIR, Layer, layers_for
from tlpkg.roots.debian.provides import write_platform_rpm
from tlpkg.roots.root import HOME, ROOT_MOUNT, DnfSetup, Root, host_distribution
from tlpkg.stage import Stage
from tlpkg.wheelhouse import installed_wheels, python_version, wheel_pins

# What Fedora's redhat-rpm-config, cmake-rpm-macros and python-rpm-macros would supply.
MACROS = DATA_DIR / "macros.fedora"
# dnf will not run without a repository, so the platform package gets one.
PLATFORM_REPOSITORY = "platform"
PLATFORM_RPM = f"{PLATFORM_REPOSITORY}/platform.rpm"
TEMPLATES_KEPT = 40


class DebianPlatform:
    def dnf_setup(self, cache: Cache) -> DnfSetup:
        return DnfSetup(
            sandbox=[
                *("--unshare-net", "--unshare-user", "--uid", "0", "--gid", "0", "--cap-add", "ALL"),
                *("--ro-bind", MACROS, f"{HOME}/.rpmmacros"),
            ],
            options=[
                *(f"--releasever={self.distribution()[1]}", "--noplugins", "--setopt=reposdir=/dev/null"),
                f"--repofrompath=platform,file://{ROOT_MOUNT}/{PLATFORM_REPOSITORY}",
                "--setopt=platform.gpgcheck=0",
            ],
        )

    def identity(self, cache: Cache, needs: Collection[str]) -> str:
        layers = layers_for(needs)
        recipe = [file_sha256(path) for path in sorted(DATA_DIR.iterdir()) if _shapes_roots(path)]
        return key_of(layers, parts.resolve_debs(cache, layers), wheel_pins(), recipe)

    def distribution(self) -> tuple[str, str]:
        return host_distribution()

    def populate(self, stage: Stage, cache: Cache, root: Root, needs: Collection[str]) -> None:
        def assemble(folder: Path) -> None:
            template = replace(root, path=folder, repository=None)
            _assemble(stage, cache, folder, layers_for(needs))
            template.add_users()
            template.refresh_library_cache(stage)
            write_platform_rpm(stage, cache, template, _new_file(folder, PLATFORM_RPM))
            stage.run(["createrepo_c", "--no-database", folder / PLATFORM_REPOSITORY])

        template = cache.entry("roots", self.identity(cache, needs), assemble)
        stage.run(["cp", "--archive", "--link", template, root.path])
        cache.keep_recent("roots", TEMPLATES_KEPT)
        # Not in the template: rpm writes its database in place, through any hard link.
        root.administer(stage, ["rpm", f"--root={ROOT_MOUNT}", "--install", f"{ROOT_MOUNT}/{PLATFORM_RPM}"])


def _shapes_roots(path: Path) -> bool:
    return path.is_file() and path.name != "layers.toml"


def _assemble(stage: Stage, cache: Cache, root: Path, layers: Collection[Layer]) -> None:
    for name in ("bin", "lib", "lib64", "sbin"):
        (root / "usr" / name).mkdir(parents=True)
        (root / name).symlink_to(f"usr/{name}")
    for name in ("dev", "proc", "tmp", "var/tmp"):
        (root / name).mkdir(parents=True)

    for folder in parts.unpacked_debs(stage, cache, parts.resolve_debs(cache, layers)):
        _link_tree(folder, root)
    for layer in layers:
        for path, sha256 in layer.debian_pool.items():
            _link_tree(parts.unpacked_pool_file(stage, cache, path, sha256), root)
        if layer.wheels:
            wheels = installed_wheels(stage, cache, layer.wheels)
            _link_tree(wheels, _inside(root, layer.wheel_dir or parts.site_packages()))
        if layer.conda:
            conda = parts.installed_conda_packages(stage, cache, layer.conda)
            _link_tree(conda, _inside(root, layer.conda_dir))
        for link, target in layer.links.items():
            _new_file(root, link).symlink_to(target)

    # CMake skips lib64 where it sees this file.
    _inside(root, "/etc/debian_version").unlink(missing_ok=True)

    library_dirs = [folder for layer in layers for folder in layer.library_dirs]
    files = {
        "/etc/passwd": "root:x:0:0::/root:/bin/sh",
        "/etc/group": "root:x:0:",
        "/etc/hosts": "127.0.0.1 localhost",
        "/etc/ld.so.conf.d/layers.conf": "\n".join(library_dirs),
        "/etc/rpm/macros.fedora": MACROS.read_text(),
        # From /usr/local, so that the wheels come before Debian's older modules.
        f"/usr/local/lib/python{python_version()}/dist-packages/fedora.pth": parts.site_packages(),
    }
    for name, text in files.items():
        _new_file(root, name).write_text(text + "\n")


def _inside(root: Path, path: str) -> Path:
    return root / path.lstrip("/")


def _new_file(root: Path, name: str) -> Path:
    path = _inside(root, name)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.unlink(missing_ok=True)
    return path


def _link_tree(source: Path, destination: Path) -> None:
    """Hard-link `source` into `destination`. The first part to supply a file keeps it."""
    destination.mkdir(parents=True, exist_ok=True)
    for entry in os.scandir(source):
        target = destination / entry.name
        if entry.is_dir(follow_symlinks=False):
            # An absolute link would lead out of the root, into the host.
            if not (target.is_symlink() and target.readlink().is_absolute()):
                _link_tree(Path(entry.path), target)
        elif not os.path.lexists(target):
            os.link(entry.path, target, follow_symlinks=False)
