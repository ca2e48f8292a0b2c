"""With no switches, the spec builds what each distribution and architecture can."""

import pytest

import rpm
from tests.spec_queries import DISTRIBUTIONS, rpmspec

RUNTIME = {
    *("tilelang-runtime", "tilelang-runtime-devel", "tilelang-runtime-cuda", "tilelang-runtime-rocm"),
    "tilelang-runtime-rpc",
    *("tilelang-tvm-ffi", "tilelang-tvm-ffi-devel", "python3-tilelang-runtime"),
}
EVERYTHING = RUNTIME | {
    *("tilelang", "tilelang-devel", "tilelang-cuda", "tilelang-rocm"),
    *("python3-tilelang", "python3-tilelang-tvm-ffi"),
}
ROCM = {"tilelang-runtime-rocm", "tilelang-rocm"}
DEFAULTS = {
    "portable": (EVERYTHING, "13-0"),
    "fedora-44": (EVERYTHING, "13-3"),
    "fedora-45": (EVERYTHING, "13-3"),
    "el-8": (RUNTIME, "12-9"),
    "el-9": (RUNTIME, "12-9"),
    "el-10": (RUNTIME, "13-0"),
    "amazon-2023": (RUNTIME, "12-9"),
}


def packages(distribution, *switches, arch="x86_64"):
    names = rpmspec(distribution, "--builtrpms", "--queryformat=%{NAME}\n", *switches, arch=arch)
    return {name for name in names if "-debug" not in name}


def cuda_headers(distribution, *switches):
    return {name for name in rpmspec(distribution, "--buildrequires", *switches) if "cuda" in name}


@pytest.mark.parametrize("distribution", DISTRIBUTIONS)
def test_the_packages_and_the_cuda_headers_suit_the_distribution(distribution):
    expected, cuda = DEFAULTS[distribution]
    assert packages(distribution) == expected
    assert packages(distribution, arch="aarch64") == expected - ROCM
    assert cuda_headers(distribution) == {f"cuda-cudart-devel-{cuda}", f"cuda-crt-{cuda}"}


def test_a_switch_overrides_each_default():
    assert packages("el-10", "--without=runtime_only") == EVERYTHING
    assert packages("fedora-45", "--with=runtime_only") == RUNTIME
    assert packages("fedora-45", "--with=rocm", arch="aarch64") == EVERYTHING
    assert packages("fedora-45", "--without=rocm") == EVERYTHING - ROCM
    assert cuda_headers("el-9", "--define=cuda_version 13.1") == {"cuda-cudart-devel-13-1", "cuda-crt-13-1"}
    assert cuda_headers("el-9", "--without=cuda") == set()


@pytest.mark.parametrize("name", ["python3dist(torch)", "python3dist(ml-dtypes)"])
def test_an_optional_python_package_is_only_recommended(name):
    assert name in rpmspec("fedora-44", "--queryformat=[%{RECOMMENDNAME}\n]")
    assert name not in rpmspec("fedora-44", "--requires") + rpmspec("fedora-44", "--buildrequires")


@pytest.mark.parametrize("distribution", [name for name in DISTRIBUTIONS if name != "portable"])
def test_a_distributions_own_build_is_newer_than_the_portable_one(distribution):
    def label(name):
        return ("0", *rpmspec(name, "--srpm", "--queryformat=%{VERSION}\n%{RELEASE}"))

    assert rpm.labelCompare(label(distribution), label("portable")) == 1
