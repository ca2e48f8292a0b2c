"""The files of a site that are written anew from its releases: .repo files, indexes and the key."""

import io
import shlex
import zipfile
from collections.abc import Mapping
from functools import cmp_to_key
from pathlib import Path, PurePosixPath

import jinja2

import rpm
from tlpkg.conan.data import conan_version
from tlpkg.conan.upload import PLUGIN_PLACE, PLUGIN_SOURCE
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


def render(
    index: Index, releases: Mapping[PurePosixPath, Release], key: Key, project: Path
) -> dict[str, bytes]:
    """Each file's place and content, those that others refer to first."""
    releases = newest_first(releases)
    wheels = {
        place: file
        for release in releases.values()
        if release.format == "wheel"
        for place, file in release.files.items()
    }
    families = sorted({release.build.family for release in releases.values() if release.format == "rpm"})
    newest = [conan_version(release.build.version.partition("-")[0]) for release in releases.values()]
    context = {
        "site": index,
        "layout": layout,
        "key": key,
        "releases": releases,
        "wheels": wheels,
        "families": families,
    }

    def page(template: str, **more: object) -> bytes:
        return TEMPLATES.get_template(template).render(context | more).encode()

    return {
        layout.PUBLIC_KEY: key.public(),
        **({layout.CONAN_CONFIG: _conan_config(key, project)} if index.conan_remote else {}),
        **{f"rpm/{family}/tilelang.repo": page("tilelang.repo", family=family) for family in families},
        f"{layout.WHEELS}/index.html": page("wheels.html"),
        f"{layout.WHEELS.parent}/index.html": page("projects.html"),
        "index.html": page("index.html", conan_version=newest[0] if newest else "[*]"),
    }


def _conan_config(key: Key, project: Path) -> bytes:
    """For `conan config install`: the profiles, and the plug-in and key that verify downloads."""
    files = {
        f"profiles/tilelang/{path.name}": path.read_bytes()
        for path in sorted((project / "profiles").iterdir())
    }
    files[PLUGIN_PLACE] = PLUGIN_SOURCE.read_bytes()
    files[str(PurePosixPath(PLUGIN_PLACE).with_name("tilelang.gpg"))] = key.public(armor=False)
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, data in files.items():
            archive.writestr(zipfile.ZipInfo(name), data)
    return content.getvalue()
