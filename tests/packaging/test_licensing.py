"""Nothing proprietary is shipped, and what is bundled is declared."""

import re
import tarfile

import pytest
import zstandard

from tlpkg.project.pins import Tree, load_pins
from tlpkg.sources.fetch import fetch
from tlpkg.sources.repack import cut_trees

# Spelled so that this file does not match itself.
PROPRIETARY = [
    phrase.replace(b"|", b"")
    for phrase in (
        b"Nvidia|Proprietary",
        b"PROPRIETARY |and",
        b"NVIDIA |intellectual property",
        b"is strictly |prohibited",
    )
]
LICENSE_WORDING = {
    "MIT": "Permission is hereby granted, free of charge",
    "Apache-2.0": "Apache License",
    "Apache-2.0 WITH LLVM-exception": "LLVM Exceptions",
    "BSD-3-Clause": "Redistribution and use in source and binary forms",
}
# Where each bundled project states its version, in the source package's trees.
VERSION_SOURCES = {
    "tvm": ("tvm/python/tvm/libinfo.py", r'__version__ = "(\d+)\.(\d+)\.dev'),
    "tvm-ffi": ("tvm-ffi/include/tvm/ffi/c_api.h", r"#define TVM_FFI_VERSION_\w+ (\d+)"),
    "dlpack": ("dlpack/include/dlpack/dlpack.h", r"#define DLPACK_M\w+_VERSION (\d+)"),
    "cutlass": ("cutlass/include/cutlass/version.h", r"#define CUTLASS_(?:MAJOR|MINOR|PATCH) (\d+)"),
    "hip-headers": ("hip-headers/include/hip/hip_version.h", r"#define HIP_VERSION_M\w+ (\d+)"),
    "half": ("tilelang/src/tl_templates/cpp/half.hpp", r"// Version (\d+)\.(\d+)\.(\d+)"),
}


def is_proprietary(content):
    return any(phrase in content for phrase in PROPRIETARY)


@pytest.fixture(scope="module")
def source_files(repository, payload):
    [srpm] = (package for package in repository.packages if package.is_source)
    files = {}
    for tarball in payload(srpm).glob("*.tar.zst"):
        with zstandard.open(tarball) as stream, tarfile.open(fileobj=stream, mode="r|") as tar:
            files |= {member.name: tar.extractfile(member).read() for member in tar}
    return files | {path.name: path.read_bytes() for path in payload(srpm).glob("*.patch")}


def test_the_scan_recognises_what_upstream_ships(workspace, step):
    archive = fetch(step, workspace, load_pins(workspace.project).archives["tilelang"])
    suspects = Tree(
        archive="tilelang", include=["src/cuda/stubs/vendor", "3rdparty/tvm/3rdparty/cutlass/python/CuTeDSL"]
    )
    flagged = {
        path.name
        for path, file in cut_trees(archive, {"x": suspects})["x"].items()
        if is_proprietary(file.content)
    }
    assert {"cuda.h", "__init__.py"} <= flagged


def test_source_package_holds_nothing_proprietary(source_files):
    assert len(source_files) > 1000
    assert [name for name, content in source_files.items() if is_proprietary(content)] == []


def test_no_binary_or_debug_package_holds_anything_proprietary(repository, payload):
    assert "tilelang-debugsource" in repository.binaries
    files = (path for package in repository.binaries.values() for path in payload(package).rglob("*"))
    assert [path for path in files if path.is_file() and is_proprietary(path.read_bytes())] == []


def test_each_licence_has_its_text_in_the_package_or_one_that_it_requires(repository, payload):
    for name, package in repository.binaries.items():
        if package.is_debug:
            continue
        needs = {need.partition("(")[0] for need in repository.needs_of([name], weak=False)}
        folders = [
            payload(repository.binaries[need]) / "usr/share/licenses"
            for need in needs & set(repository.binaries)
        ]
        texts = "".join(
            path.read_text() for folder in folders for path in folder.rglob("*") if path.is_file()
        )
        assert [
            spdx for spdx in package.license.split(" AND ") if LICENSE_WORDING[spdx] not in texts
        ] == [], name


def test_bundled_versions_are_those_of_the_sources(repository, source_files):
    provides = " ".join(provide for package in repository.binaries.values() for provide in package.provides)
    declared = dict(re.findall(r"bundled\(([\w-]+)\) = (\S+)", provides))
    assert "tvm" in declared
    for project in declared.keys() & VERSION_SOURCES.keys():
        file, pattern = VERSION_SOURCES[project]
        numbers = [n for match in re.finditer(pattern, source_files[file].decode()) for n in match.groups()]
        assert re.match(re.escape(".".join(numbers)) + r"($|\.0~)", declared[project]), project
