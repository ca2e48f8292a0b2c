"""Whether a second build gives the same bytes."""

import re
import shutil
from collections.abc import Collection, Mapping
from dataclasses import replace
from pathlib import Path

from tlpkg import pipeline
from tlpkg.cache import Cache, file_sha256
from tlpkg.conan.build import INPUTS as CONAN_INPUTS
from tlpkg.conan.build import MANIFESTS, REVISIONS
from tlpkg.dist import FOLDERS, Format
from tlpkg.errors import TlpkgError
from tlpkg.files import files_under
from tlpkg.provenance import SBOM
from tlpkg.publish.client import download_release
from tlpkg.report import Check
from tlpkg.repository import METADATA
from tlpkg.rpmbuild import rebuild
from tlpkg.rpmfile import read_packages
from tlpkg.sources import SPEC_INPUTS
from tlpkg.stage import Stage, console, stage
from tlpkg.switches import Switches
from tlpkg.toolchain import Toolchain, differences
from tlpkg.variation import OTHER
from tlpkg.workspace import SPEC_NAME, Workspace

COMPARED: dict[Format, dict[str, tuple[str, ...]]] = {
    "rpm": {"RPMs": (FOLDERS["rpm"],), "repository metadata and SBOM": (METADATA, SBOM)},
    "wheel": {"wheel": (FOLDERS["wheel"],)},
    "conan": {
        "list of the Conan packages' files": (f"{FOLDERS['conan']}/{MANIFESTS}",),
        "list of Conan revisions": (f"{FOLDERS['conan']}/{REVISIONS}",),
    },
}
REPORT_LINES = 200
# diffoscope begins with an RPM's whole header in hexadecimal. That stays in the log.
HEX_DUMP = re.compile(r"[0-9a-f]{80}")


def verify_twice(workspace: Workspace, switches: Switches, formats: Collection[Format]) -> list[Check]:
    """The usual build, and one from a copy of the project with no compiler cache and all else varied."""
    first = replace(workspace, dist=workspace.dist / "verify/first")
    _build(first, switches, formats)
    with workspace.cache.scratch() as scratch, OTHER.applied_to_this_process():
        second = replace(
            first,
            project=_copy_project(workspace.project, scratch / "another checköut"),
            dist=workspace.dist / "verify/second",
            results=Cache(scratch / "results"),
            variation=OTHER,
        )
        shutil.rmtree(second.dist, ignore_errors=True)
        _build(second, switches, formats)

    checks = []
    with stage("compare", workspace.logs) as current:
        for title, names in (item for name in formats for item in COMPARED[name].items()):
            sides = [
                {str(path.relative_to(side.dist)): path for path in files_under(side.dist, names)}
                for side in (first, second)
            ]
            digests = [{name: file_sha256(path) for name, path in side.items()} for side in sides]
            _require_same(
                current, *sides, different=[name for name, _ in digests[0].items() ^ digests[1].items()]
            )
            checks += [Check(f"identical: {title}", passed=len(sides[0]))] if sides[0] else []
    return checks


def _build(workspace: Workspace, switches: Switches, formats: Collection[Format]) -> None:
    pipeline.build(workspace, switches)
    if "conan" in formats:
        pipeline.build_conan(workspace, switches)


def _copy_project(project: Path, destination: Path) -> Path:
    for path in reversed(files_under(project, {SPEC_NAME, *SPEC_INPUTS, *CONAN_INPUTS})):
        copy = destination / path.relative_to(project)
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, copy)
        copy.chmod(path.stat().st_mode & ~OTHER.umask)
    return destination


def verify_published(workspace: Workspace, site: str, version: str | None) -> list[Check]:
    """Rebuild a published SRPM with no compiler cache, and compare all but the signatures."""
    with workspace.cache.scratch() as scratch, stage("verify", workspace.logs) as current:
        build = download_release(current, site, version, scratch / "published")
        published = read_packages(scratch / "published")
        [srpm] = (package.path for package in published if package.is_source)

        def announce(here: Toolchain) -> None:
            if changed := differences(build.toolchain, here):
                console.print("This is another toolchain, so the packages may differ:", *changed, sep="\n  ")

        fresh = replace(workspace, results=Cache(scratch / "results"))
        rebuilt = read_packages(rebuild(current, fresh, srpm, build.switches, before_start=announce))
        # A header holds its payload's digest, and is what a signature covers.
        digests = [
            {(package.path.name, package.header_digest) for package in side} for side in (published, rebuilt)
        ]
        sides = [{package.path.name: package.path for package in side} for side in (published, rebuilt)]
        _require_same(current, *sides, different=[name for name, _ in digests[0] ^ digests[1]])
    return [Check(f"identical to the published {build.version}: RPMs", passed=len(published) - 1)]


def _require_same(
    current: Stage, first: Mapping[str, Path], second: Mapping[str, Path], *, different: Collection[str]
) -> None:
    if not different:
        return
    names = sorted(set(different))
    report = ""
    # The smallest is the quickest to explain, and seldom has a cause of its own.
    if both := [name for name in names if name in first and name in second]:
        name = min(both, key=lambda name: first[name].stat().st_size)
        report = current.run(["diffoscope", "--no-progress", first[name], second[name]], statuses=(0, 1))
    shown = [line for line in report.splitlines() if not HEX_DUMP.search(line)]
    lines = [f"{name}{'' if name in both else ' (in one build only)'}" for name in names]
    raise TlpkgError("\n".join(["the builds differ in:", *lines, *shown[:REPORT_LINES]]))
