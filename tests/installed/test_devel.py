"""Programs built against the development packages."""

import shutil

import numpy as np
import pytest

from tests.ahead_of_time import check_ahead_of_time_example
from tests.support import EXAMPLES, PROGRAMS, PROJECT_DIR, PYTHON, SAXPY_OUTPUT, TOOLCHAIN, WORK

DEVEL = ("tilelang-runtime-devel", *TOOLCHAIN)
COMPILE_C = 'gcc -std=c99 -Wall -Werror "$@" $(pkg-config --cflags --libs tilelang-runtime)'


@pytest.fixture
def saxpy(exported, tmp_path):
    return shutil.copy(exported("cpu") / "saxpy.so", tmp_path).rpartition("/")[2]


def compile_c(system, *arguments, **options):
    system(*DEVEL).run("sh", "-c", COMPILE_C, "sh", *arguments, **options)


def test_runtime_runs_a_hand_written_function_where_there_is_no_compiler(system, tmp_path):
    shutil.copy(PROJECT_DIR / "tests/check/scale_kernel.c", tmp_path)
    compile_c(system, "-shared", "-fPIC", "scale_kernel.c", "-o", "scale.so", at=tmp_path)
    np.save(tmp_path / "x.npy", np.arange(4, dtype="float32"))
    system("tilelang-runtime").run("tilelang-run", "scale.so", "2.5", "x.npy", "y.npy=float32:4", at=tmp_path)
    assert np.load(tmp_path / "y.npy").tolist() == [0, 2.5, 5, 7.5]


def test_cmake_consumers_run_on_the_runtime_package_alone(system, saxpy, tmp_path):
    system(*DEVEL, caching=True).build(f"{EXAMPLES}/consumer", at=tmp_path)
    for program in ("build/saxpy_c", "build/saxpy_cpp"):
        assert system("tilelang-runtime").run(program, saxpy, at=tmp_path) == SAXPY_OUTPUT


def test_api_works_in_a_library_opened_with_rtld_local(system, saxpy, tmp_path):
    backend = ["-shared", "-fPIC", "-Dmain=backend_main", f"{EXAMPLES}/consumer/saxpy.c", "-o", "backend.so"]
    compile_c(system, *backend, at=tmp_path)
    system(*DEVEL).run("gcc", f"{PROGRAMS}/local_host.c", "-ldl", "-o", "host", at=tmp_path)
    assert system("tilelang-runtime").run("./host", saxpy, at=tmp_path) == 2 * SAXPY_OUTPUT


@pytest.mark.parametrize("vendor", ["cuda", "rocm"])
def test_a_plugin_component_is_found_only_with_its_package(system, tmp_path, vendor):
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.20)\nproject(Consumer C)\n"
        f"find_package(TileLang 0.1 REQUIRED COMPONENTS runtime {vendor})\n"
        f"add_executable(saxpy {EXAMPLES}/consumer/saxpy.c)\n"
        f"target_link_libraries(saxpy TileLang::{vendor})\n"
    )
    complete = system(*DEVEL, f"tilelang-runtime-{vendor}")
    complete.build(".", at=tmp_path)
    assert "-ltilelang_runtime" in complete.run("pkg-config", "--libs", f"tilelang-runtime-{vendor}")
    error = system(*DEVEL).error_of("cmake", "-G", "Ninja", "-B", "other", at=tmp_path)
    assert f"install tilelang-runtime-{vendor}" in " ".join(error.split())


def test_installed_tree_can_be_moved(system, repository, saxpy, tmp_path, built):
    built("tilelang-tvm-ffi")
    installed = system(*DEVEL, "tilelang-runtime-cuda")
    moved = tmp_path / "moved here"
    for name in installed.installed():
        for file in repository.binaries[name].files:
            source, copy = installed.root.path / file.lstrip("/"), moved / file.removeprefix("/usr/")
            if not source.is_dir():
                copy.parent.mkdir(parents=True, exist_ok=True)
                shutil.copy(source, copy, follow_symlinks=False)

    bare = system(*TOOLCHAIN, caching=True)
    assert bare.installed() == set()
    bare.build(f"{EXAMPLES}/consumer", f"-DCMAKE_PREFIX_PATH={WORK}/{moved.name}", at=tmp_path)
    assert bare.run("build/saxpy_cpp", saxpy, at=tmp_path) == SAXPY_OUTPUT
    assert f"plug-in: {WORK}/{moved.name}/" in bare.run(
        f"{moved.name}/bin/tilelang-run", "--info", at=tmp_path
    )


def test_out_of_tree_pass_builds_and_runs_from_python(system, warm_python, tmp_path):
    system("tilelang-devel", *TOOLCHAIN, caching=True).build(f"{EXAMPLES}/pass", at=tmp_path)
    command = ["python3", f"{EXAMPLES}/count_copies.py", "build/libcount_copies.so"]
    assert warm_python.run(*command, at=tmp_path) == "3\n"


def test_add_kernel_compiles_during_the_build_and_again_after_a_change(system, tmp_path):
    builder = system(*DEVEL, *PYTHON, caching=True)
    check_ahead_of_time_example(tmp_path, lambda *command: builder.run(*command, at=tmp_path))


def test_add_kernel_without_the_compiler_says_what_to_install(system, tmp_path):
    error = system(*DEVEL).error_of(
        "cmake", "-G", "Ninja", "-S", f"{EXAMPLES}/ahead-of-time", "-B", ".", at=tmp_path
    )
    assert "Install python3-tilelang" in " ".join(error.split())


def test_compile_takes_a_jit_function_and_keeps_the_output_when_it_fails(system, warm_python, tmp_path):
    shutil.copy(PROJECT_DIR / "tests/installed/programs/jit_kernel.py", tmp_path)
    command = ["tilelang-compile", "-a", "cpu", "-o", "my kernel.so", "jit_kernel.py"]
    warm_python.run(*command, "scale", "length=4", "factor=2.5", at=tmp_path)
    assert "no kernel named scael" in warm_python.error_of(*command, "scael", at=tmp_path)
    np.save(tmp_path / "x.npy", np.arange(4, dtype="float32"))
    system("tilelang-runtime").run("tilelang-run", "./my kernel.so", "x.npy", "-o", "y.npy", at=tmp_path)
    assert np.load(tmp_path / "y.npy").tolist() == [0, 2.5, 5, 7.5]
