"""Our C++ under the address and undefined-behaviour sanitizers.

The one build also shows that the project works under a parent's add_subdirectory.
"""

import json

import pytest

from tests.rpc_by_hand import check_saxpy_through
from tests.run_cases import RunCases, Tool
from tests.support import EXAMPLES, SAXPY_OUTPUT, TOOLCHAIN
from tlpkg.project.workspace import PROJECT_DIR
from tlpkg.roots.builder import CCACHE_DIR, CCACHE_ENVIRONMENT

PARENT = f"""
cmake_minimum_required(VERSION 3.26)
project(Parent C CXX)
enable_testing()
add_subdirectory(/tmp/project tilelang)
add_custom_target(check DEPENDS tilelang_check)
add_executable(saxpy {EXAMPLES}/consumer/saxpy.cpp)
target_link_libraries(saxpy TileLang::runtime TileLang::cuda)
"""
BUILD = "/tmp/sanitized"


@pytest.fixture(scope="module")
def builder(system):
    # tilelang-runtime is there for one test that needs a library which is no kernel.
    return system(
        *TOOLCHAIN, "ccache", "cuda-cudart-devel-13-0", "libasan", "libubsan", "make", "tilelang-runtime"
    )


@pytest.fixture(scope="module")
def sanitized(builder, workspace, upstream_trees, tmp_path_factory):
    folder = tmp_path_factory.mktemp("parent")
    (folder / "CMakeLists.txt").write_text(PARENT)
    presets = {
        p["name"]: p for p in json.loads((PROJECT_DIR / "CMakePresets.json").read_text())["configurePresets"]
    }
    variables = presets["runtime"]["cacheVariables"] | presets["sanitize"]["cacheVariables"]
    variables |= {
        "TILELANG_UPSTREAM_DIR": "/tmp/upstream",
        "TILELANG_BUILD_TESTING": "ON",
        "CMAKE_INSTALL_LIBDIR": "lib",
    }
    options = {
        "at": folder,
        "readable": {"/tmp/project": PROJECT_DIR, "/tmp/upstream": upstream_trees},
        "writable": {CCACHE_DIR: workspace.cache.folder("ccache")},
        **CCACHE_ENVIRONMENT,
    }
    builder.build(".", *(f"-D{name}={value}" for name, value in variables.items()), **options)
    return options


def test_check_target_passes(builder, sanitized):
    assert "100% tests passed" in builder.run("cmake", "--build", "build", "--target", "check", **sanitized)
    assert "libasan" in builder.run("ldd", "build/tilelang/out/lib/libtilelang_runtime.so.1", **sanitized)


def test_parents_program_runs_a_kernel(builder, sanitized, exported):
    readable = {"/tmp/kernels": exported("cpu")}
    assert (
        builder.run("build/saxpy", "/tmp/kernels/saxpy.so", at=sanitized["at"], readable=readable)
        == SAXPY_OUTPUT
    )


def test_the_server_runs_a_kernel(builder, sanitized, exported):
    built = {BUILD: sanitized["at"] / "build/tilelang/out"}
    server = builder.root.command([f"{BUILD}/bin/tilelang-rpc"], readable=built)
    check_saxpy_through(server, exported("cpu") / "saxpy.so")


class TestSanitized(RunCases):
    @pytest.fixture
    def tool(self, builder, sanitized, exported, tmp_path):
        options = {"readable": {BUILD: sanitized["at"] / "build/tilelang/out"}}
        return Tool(builder, f"{BUILD}/bin/tilelang-run", tmp_path, options).with_kernels(exported("cpu"))
