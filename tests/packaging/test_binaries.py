"""How the libraries and programs are linked."""

import io
import re

import pytest
from elftools.elf.elffile import ELFFile
from packaging.version import Version

# What manylinux_2_28 allows: EL8's glibc, and GCC 7's libraries.
FLOOR = {"GLIBC": "2.28", "GLIBCXX": "3.4.24", "CXXABI": "1.3.11", "GCC": "7.0.0"}
PROGRAMS = {"tilelang-run", "tilelang-rpc"}


@pytest.fixture(scope="module")
def binaries(repository, payload):
    found = {
        path.name: ELFFile(io.BytesIO(path.read_bytes()))
        for package in repository.binaries.values()
        if not package.is_debug
        for path in payload(package).rglob("*")
        if (".so" in path.name or path.name in PROGRAMS) and not path.is_symlink()
    }
    assert found.keys() >= PROGRAMS
    return found


def tags(elf, kind):
    return list(elf.get_section_by_name(".dynamic").iter_tags(kind))


def symbols(elf, *, defined):
    table = elf.get_section_by_name(".dynsym").iter_symbols()
    shared = (symbol for symbol in table if symbol["st_info"]["bind"] != "STB_LOCAL")
    return {symbol.name for symbol in shared if (symbol["st_shndx"] != "SHN_UNDEF") == defined}


def test_all_are_hardened(binaries):
    for name, elf in binaries.items():
        segments = {segment["p_type"]: segment for segment in elf.iter_segments()}
        assert elf["e_type"] == "ET_DYN", name
        assert "PT_GNU_RELRO" in segments, name
        assert not segments["PT_GNU_STACK"]["p_flags"] & 1, name
        assert any(tag["d_val"] & 1 for tag in tags(elf, "DT_FLAGS_1")), f"{name} binds lazily"
        assert b"__stack_chk_fail\0" in elf.get_section_by_name(".dynstr").data(), name


def test_none_links_to_a_gpu_library_or_searches_outside_the_installation(binaries):
    for name, elf in binaries.items():
        assert [tag.needed for tag in tags(elf, "DT_NEEDED") if re.search("cuda|nvrtc|hip", tag.needed)] == []
        paths = [tag.runpath for tag in tags(elf, "DT_RUNPATH")] + [
            tag.rpath for tag in tags(elf, "DT_RPATH")
        ]
        assert all(entry.startswith("$ORIGIN") for path in paths for entry in path.split(":")), name


def test_sonames_are_versioned_except_that_of_tvm_ffi(binaries):
    sonames = {tag.soname for elf in binaries.values() for tag in tags(elf, "DT_SONAME")}
    assert {name for name in sonames if name.endswith(".so")} <= {"libtvm_ffi.so", "libtvm_ffi_testing.so"}
    assert "libtilelang_runtime.so.1" in sonames


def test_public_library_exports_exactly_what_its_header_declares(binaries, repository, payload):
    header = (
        payload(repository.binaries["tilelang-runtime-devel"]) / "usr/include/tilelang/runtime.h"
    ).read_text()
    declared = set(re.findall(r"^\w[\w* ]* (tilelang_\w+)\(", header, re.MULTILINE))
    [library] = (elf for name, elf in binaries.items() if name.startswith("libtilelang_runtime.so"))
    assert {name for name in symbols(library, defined=True) if not name.startswith("TILELANG_1")} == declared


@pytest.mark.parametrize("vendor", ["cuda", "rocm"])
def test_plugin_neither_exports_nor_imports_a_vendor_symbol(binaries, built, vendor):
    built(f"tilelang-runtime-{vendor}")
    plugin = binaries[f"libtilelang_plugin_{vendor}.so"]
    assert symbols(plugin, defined=True) == {"tilelang_plugin_probe"}
    assert [name for name in symbols(plugin, defined=False) if re.match("cu[A-Z]|cuda|hip", name)] == []


def test_portable_packages_need_nothing_newer_than_the_floor(repository, target, only_if):
    only_if(target.is_portable, "floor but its own distribution")
    requirements = " ".join(need for package in repository.binaries.values() for need in package.requires)
    versions = set(re.findall(rf"\(({'|'.join(FLOOR)})_([\d.]+)\)", requirements))
    assert {family for family, _ in versions} == set(FLOOR)
    assert {
        (family, version) for family, version in versions if Version(version) > Version(FLOOR[family])
    } == set()


def test_all_are_for_the_targets_architecture(binaries, target):
    machines = {"x86_64": "EM_X86_64", "aarch64": "EM_AARCH64"}
    assert {elf["e_machine"] for elf in binaries.values()} == {machines[target.arch]}
