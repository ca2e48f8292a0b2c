"""A build's checksums, its CycloneDX SBOM, and an in-toto statement of how it was made."""

import json
import re
import uuid
from datetime import UTC, datetime
from typing import Any
from urllib.parse import quote

from tlpkg.cache import checksums, file_sha256
from tlpkg.dist import FOLDERS, Build, Dist
from tlpkg.files import read_text, write_text
from tlpkg.patches import Patch
from tlpkg.pins import Archive, Pins, load_pins
from tlpkg.repository import Repository
from tlpkg.rpmfile import Package
from tlpkg.workspace import Workspace

SBOM = "sbom.cdx.json"
STATEMENT = "provenance.intoto.json"
CHECKSUMS = "SHA256SUMS"
BUNDLED = re.compile(r"bundled\((?:python3dist\()?([\w-]+)\)+(?: = (\S+))?")
Json = dict[str, Any]


def write_provenance(workspace: Workspace, repository: Repository) -> None:
    dist, pins = Dist(workspace.dist), load_pins(workspace.project)
    files = dist.files(*FOLDERS)
    digests = {str(path.relative_to(dist.path)): file_sha256(path) for path in files}
    documents = {
        SBOM: _sbom(workspace, pins, repository, dist.build),
        STATEMENT: _statement(pins, dist.build, digests),
    }
    for name, document in documents.items():
        write_text(dist.path / name, json.dumps(document, indent=2) + "\n")
    lines = "".join(f"{digest}  {name}\n" for name, digest in digests.items())
    write_text(dist.path / CHECKSUMS, lines + checksums(dist.path, (dist.path / name for name in documents)))


def _purl(archive: Archive) -> str:
    return f"pkg:pypi/{archive.project}@{quote(archive.version)}?file_name={quote(archive.file)}"


def _sbom(workspace: Workspace, pins: Pins, repository: Repository, build: Build) -> Json:
    packages = [package for package in repository.binaries.values() if not package.is_debug]
    bundled = {package.name: _bundled_in(package) for package in packages}
    components = {
        name: {"type": "library", "bom-ref": name, "name": name} | ({"version": version} if version else {})
        for inside in bundled.values()
        for name, version in inside.items()
    }
    for tree in pins.trees:
        # The source package holds every tree, whether this build used it or not.
        used = tree in components or tree == "tilelang"
        components[tree] = _tree_component(workspace, pins, tree) | {
            "scope": "required" if used else "excluded"
        }
    top = f"tilelang-packaging-{build.version}"
    return {
        "bomFormat": "CycloneDX",
        "specVersion": "1.6",
        "serialNumber": uuid.uuid5(
            uuid.NAMESPACE_URL, repr([package.header_digest for package in packages])
        ).urn,
        "version": 1,
        "metadata": {
            "timestamp": datetime.fromtimestamp(build.epoch, UTC).isoformat(),
            "component": {
                "type": "application",
                "bom-ref": top,
                "name": "tilelang-packaging",
                "version": build.version,
            },
        },
        "components": [*(_package_component(package, build) for package in packages), *components.values()],
        "dependencies": [
            {"ref": top, "dependsOn": [package.path.name for package in packages]},
            *(
                {"ref": package.path.name, "dependsOn": ["tilelang", *bundled[package.name]]}
                for package in packages
            ),
        ],
    }


def _bundled_in(package: Package) -> dict[str, str]:
    matches = filter(None, map(BUNDLED.fullmatch, package.provides))
    return {match[1].replace("_", "-"): match[2] or "" for match in matches}


def _package_component(package: Package, build: Build) -> Json:
    return {
        "type": "library",
        "bom-ref": package.path.name,
        "name": package.name,
        "version": package.version,
        "purl": f"pkg:rpm/{build.family}/{package.name}@{quote(package.version)}?arch={package.arch}",
        "licenses": [{"expression": package.license}],
    }


def _tree_component(workspace: Workspace, pins: Pins, name: str) -> Json:
    tree = pins.trees[name]
    archive = pins.archives[tree.archive]
    patches = [
        {
            "type": "backport" if patch.status.startswith("Backport") else "unofficial",
            "diff": {
                "url": patch.path.name,
                "text": {"contentType": "text/x-diff", "content": read_text(patch.path)},
            },
            "resolves": [{"type": "enhancement", "name": patch.subject, "description": patch.reason}],
        }
        for patch in map(Patch.read, workspace.patches(name))
    ]
    source = {
        "type": "distribution",
        "url": _purl(archive),
        "hashes": [{"alg": "SHA-256", "content": archive.sha256}],
    }
    return {
        "type": "library",
        "bom-ref": name,
        "name": name,
        "version": pins.version_of(name),
        "licenses": [{"expression": tree.license}] if tree.license else [],
        "externalReferences": [source],
        "pedigree": {"patches": patches},
    }


def _statement(pins: Pins, build: Build, digests: dict[str, str]) -> Json:
    archives = sorted({pins.archives[tree.archive] for tree in pins.trees.values()}, key=_purl)
    return {
        "_type": "https://in-toto.io/Statement/v1",
        "subject": [{"name": name, "digest": {"sha256": digest}} for name, digest in digests.items()],
        "predicateType": "https://slsa.dev/provenance/v1",
        "predicate": {
            "buildDefinition": {
                "buildType": "urn:tilelang-packaging:build:1",
                "externalParameters": build.model_dump(
                    include={"version", "family", "release", "arch", "switches"}
                ),
                "internalParameters": {"SOURCE_DATE_EPOCH": build.epoch, "toolchain": build.toolchain},
                "resolvedDependencies": [
                    *({"uri": _purl(archive), "digest": {"sha256": archive.sha256}} for archive in archives),
                    *(
                        {"name": name, "digest": {"sha256": digests[name]}}
                        for name in digests
                        if name.endswith(".src.rpm")
                    ),
                ],
            },
            "runDetails": {"builder": {"id": "urn:tilelang-packaging:tlpkg"}},
        },
    }
