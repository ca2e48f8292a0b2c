"""Which package holds what, and what each may depend on."""

import re
from collections import Counter

import pytest

GPU = r"lib(cuda|nvrtc|amdhip|hiprtc)|cuda-|hipcc|tilelang-(runtime-)?(cuda|rocm)"
COMPILER = r"^tilelang(\(x86-64\)|\(aarch-64\))?$|libz3|python"
MUST_NOT_NEED = {
    "tilelang-runtime": f"{GPU}|{COMPILER}|-rpc",
    "tilelang-runtime-rpc": f"{GPU}|{COMPILER}",
    "tilelang-runtime-cuda": rf"rocm|hip|libcuda\.so|{COMPILER}",
    "tilelang-runtime-rocm": f"cuda|{COMPILER}",
    "tilelang-runtime-devel": f"{GPU}|{COMPILER}",
    "tilelang": GPU,
    "tilelang-devel": GPU,
    "tilelang-cuda": "rocm|hip",
    "tilelang-rocm": "cuda",
    "python3-tilelang": f"{GPU}|torch|ml.dtypes",
}
RUNTIME_LIMIT_BYTES = 2_500_000


@pytest.mark.parametrize("name", MUST_NOT_NEED)
def test_package_does_not_need(repository, built, name):
    built(name)
    needs = repository.needs_of([name], weak=False)
    assert "libc.so.6()(64bit)" in needs
    assert [need for need in needs if re.search(MUST_NOT_NEED[name], need)] == []


def test_each_file_is_in_exactly_one_package(repository, payload):
    owners = Counter(
        file
        for package in repository.binaries.values()
        if not package.is_debug
        for file in package.files
        if not (payload(package) / file.lstrip("/")).is_dir()
    )
    assert "/usr/bin/tilelang-run" in owners
    assert [file for file, count in owners.items() if count > 1] == []


def test_subpackages_require_each_other_exactly(repository):
    version = repository.binaries["tilelang-runtime"].version
    ours = [
        requirement
        for package in repository.binaries.values()
        for requirement in package.requires + package.recommends
        if re.match(r"(python3-)?tilelang", requirement)
    ]
    assert ours
    assert [requirement for requirement in ours if not requirement.endswith(f" = {version}")] == []


def test_only_the_public_libraries_are_provided(repository):
    provides = (provide for package in repository.binaries.values() for provide in package.provides)
    libraries = {provide.partition("(")[0] for provide in provides if ".so" in provide}
    assert libraries - {"libtvm_ffi.so"} == {"libtilelang_runtime.so.1"}


def test_nothing_takes_a_name_of_apache_tvm_or_a_gpu_vendor(repository):
    tvm = r"^/usr/include/(tvm|dlpack)|site-packages/tvm(/|-|$)|libtvm(_runtime|_compiler)?\.so"
    taken = f"{tvm}|lib(cuda|hip|amdhip)"
    files = [file for package in repository.binaries.values() for file in package.files]
    assert [file for file in files if re.search(taken, file)] == []


def test_python_package_has_its_other_name(repository, built):
    built("python3-tilelang")
    package = repository.binaries["python3-tilelang"]
    assert f"tilelang-python3 = {package.version}" in package.provides


def test_runtime_with_the_cuda_plugin_is_small(repository, built, target, only_if):
    only_if("speedups" not in target.switches.off, "speed-ups, which also make the code smaller")
    names = ("tilelang-tvm-ffi", "tilelang-runtime", "tilelang-runtime-cuda")
    built(*names)
    assert sum(repository.binaries[name].installed_size for name in names) <= RUNTIME_LIMIT_BYTES
