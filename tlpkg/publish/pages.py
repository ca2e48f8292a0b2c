"""The files of a site that are written anew from its releases: .repo files and index pages."""

import shlex
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cmp_to_key
from pathlib import Path, PurePosixPath

import jinja2

from tlpkg.core.bindings import rpm
from tlpkg.formats.conan_data import conan_version
from tlpkg.project.target import GLIBC_FLOOR, PORTABLE
from tlpkg.publish import layout
from tlpkg.publish.layout import Index, Release
from tlpkg.publish.signing import Key

TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
    autoescape=jinja2.select_autoescape(),
    keep_trailing_newline=True,
    lstrip_blocks=True,
    trim_blocks=True,
    undefined=jinja2.StrictUndefined,
)
TEMPLATES.filters["shell"] = shlex.quote


def newest_first(releases: Mapping[PurePosixPath, Release]) -> dict[PurePosixPath, Release]:
    order = cmp_to_key(rpm.labelCompare)
    return dict(sorted(releases.items(), key=lambda item: order(item[1].build.version), reverse=True))


@dataclass(frozen=True)
class _Repository:
    id: str
    title: str
    folder: str
    # dnf takes a package from the repository with the lowest, whatever the versions.
    priority: int
    optional: bool = False


def _repositories(family: str, families: list[str]) -> list[_Repository]:
    """A distribution's own packages win. Its releases that have none fall back on the portable ones."""
    portable = [_Repository("tilelang-portable", "TileLang portable", f"rpm/{PORTABLE}", 99)] * (
        PORTABLE in families
    )
    own = _Repository("tilelang", "TileLang", f"rpm/{family}/$releasever", 98, optional=bool(portable))
    return portable if family == PORTABLE else [own, *portable]


def render(
    index: Index, releases: Mapping[PurePosixPath, Release], key: Key, *, has_conan_config: bool
) -> dict[PurePosixPath, bytes]:
    """Each file's place and content, those that others refer to first."""
    releases = newest_first(releases)
    wheels, tarballs = (
        {
            place: file
            for release in releases.values()
            if release.format == name
            for place, file in release.files.items()
        }
        for name in ("wheel", "tarball")
    )
    repo_files = {place.parent.name: place for place in sorted(map(layout.repo_file, index.generations))}
    families = sorted(repo_files, key=lambda family: family != PORTABLE)
    newest = [conan_version(release.build.version.partition("-")[0]) for release in releases.values()]
    context = {
        "site": index,
        "layout": layout,
        "key": key,
        "releases": releases,
        "wheels": wheels,
        "tarballs": tarballs,
        "families": families,
        "glibc": GLIBC_FLOOR,
        "has_conan_config": has_conan_config,
    }

    def page(template: str, **more: object) -> bytes:
        return TEMPLATES.get_template(template).render(context | more).encode()

    return {
        **{
            place: page("tilelang.repo", repositories=_repositories(family, families))
            for family, place in repo_files.items()
        },
        layout.WHEELS / "index.html": page("wheels.html"),
        layout.WHEELS.parent / "index.html": page("projects.html"),
        layout.FRONT_PAGE: page("index.html", conan_version=newest[0] if newest else "[*]"),
    }
