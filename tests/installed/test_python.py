"""python3-tilelang on its own."""

import pytest

from tests.support import PROGRAMS

BARE = ("python3-tilelang",)
WITH_TORCH = (*BARE, "python3dist(torch)")


def test_cpu_gemm_matches_torch_and_exports_cold_and_warm(system, tmp_path):
    """tilelang 3062."""
    for _ in ("cold", "warm"):
        system(*WITH_TORCH, caching=True).python("cpu_gemm.py", at=tmp_path, TILELANG_CACHE_DIR="cache")
        exports = list(tmp_path.glob("*.so"))
        assert len(exports) == 2
        for export in exports:
            assert "cpu_gemm" in system("tilelang-runtime").run(
                "tilelang-run", "--list", export.name, at=tmp_path
            )
            export.unlink()
    [namespace] = (tmp_path / "cache").glob("0.*")
    assert "_" in namespace.name, "the cache is named for the version alone, not for this build"


def test_import_is_quiet_and_maps_one_tvm_ffi_and_no_gpu_library(system):
    script = "import tilelang; print(open('/proc/self/maps').read())"
    result = system(*BARE).attempt("python3", "-c", script)
    assert (result.returncode, result.stderr) == (0, "")
    mapped = {line.split()[-1] for line in result.stdout.splitlines() if "/" in line}
    assert len([path for path in mapped if path.endswith("/libtvm_ffi.so")]) == 1
    assert [path for path in mapped if "tilelang_plugin" in path or "libamdhip" in path] == []


def test_kernels_run_on_numpy_arrays_and_return_them(system):
    assert "dtype mismatch" in system(*BARE, caching=True).python("frameworks.py", "numpy")


def test_without_torch_no_other_code_sees_one_and_what_needs_it_says_so(warm_python, tmp_path):
    script = """
import importlib.util, sys, tilelang
from tilelang.autotuner import AutoTuner
from tilelang.language import fp8
assert "torch" not in sys.modules and not any(map(importlib.util.find_spec, ["torch", "ml_dtypes"]))
for needs_it in (
    lambda: tilelang.JITKernel(target="c", execution_backend="cython"),
    lambda: tilelang.profiler.do_bench(print),
    lambda: AutoTuner.from_kernel(lambda size=None: None, [{"size": 1}]).set_compile_args(target="c").run(),
    fp8.determine_torch_fp8_type,
):
    try:
        needs_it()
    except ModuleNotFoundError as error:
        print(error.name, "needs PyTorch" in str(error))
"""
    # The autotuner reads its function's source.
    (tmp_path / "needs.py").write_text(script)
    assert warm_python.run("python3", "needs.py", at=tmp_path) == "torch True\n" * 4


def test_torch_imported_after_tilelang_is_the_one_that_it_uses(system):
    """cpu_gemm.py has the same order, and test_reports.py the other."""
    script = """
import tilelang, tilelang.language as T, torch
backend = tilelang.backend.module.create_backend_context("c").execution_backend.name
print(T.dtype(torch.bfloat16), T.float16.as_torch() is torch.float16, backend)
"""
    assert system(*WITH_TORCH).run("python3", "-c", script) == "bfloat16 True cython\n"


def test_a_bodys_annotations_see_the_enclosing_functions_and_never_a_global_in_their_place(warm_python):
    error = warm_python.error_of("python3", f"{PROGRAMS}/annotated.py")
    assert "tilelang.jit(undecorated(7))" in error
    assert "kernel names length only in an annotation" in error


def test_an_argument_that_is_no_dtype_is_not_taken_for_one(warm_python):
    script = "import tilelang.language as T; print(T.reinterpret(T.uint64(0), dtype='handle').dtype)"
    assert warm_python.run("python3", "-c", script) == "handle\n"


def test_numpy_knows_tilelangs_extended_types_where_ml_dtypes_is_installed(system):
    script = "import numpy, tilelang.language as T; print(numpy.zeros(4, T.bfloat16).dtype)"
    assert system(*BARE, "python3dist(ml-dtypes)").run("python3", "-c", script) == "bfloat16\n"


def test_every_locator_names_something_that_exists(warm_python):
    script = """
import os, tilelang, tvm, tvm_ffi
found = [tilelang.libinfo.find_lib_path(name) for name in ("tilelang", "tvm_runtime", "tvm_compiler")]
found += tvm.libinfo.find_lib_path() + tvm.libinfo.find_lib_path("libtvm_runtime.so")
found += tvm.libinfo.find_include_path()
locators = [name for name in dir(tvm_ffi.libinfo) if name.startswith("find_") and "windows" not in name]
found += [getattr(tvm_ffi.libinfo, name)() for name in locators]
print(len(locators), [path for path in found if not os.path.exists(path)])
"""
    assert warm_python.run("python3", "-c", script) == "7 []\n"


def test_a_cmake_project_finds_tvm_ffi_as_it_does_pips(system, tmp_path):
    (tmp_path / "CMakeLists.txt").write_text(
        "cmake_minimum_required(VERSION 3.26)\nproject(user CXX)\nfind_package(tvm_ffi CONFIG REQUIRED)\n"
        "add_executable(user user.cc)\ntarget_link_libraries(user tvm_ffi::shared)\n"
    )
    (tmp_path / "user.cc").write_text(
        "#include <tvm/ffi/c_api.h>\n"
        "int main(void) { TVMFFIVersion v; TVMFFIGetVersion(&v); return v.minor != TVM_FFI_VERSION_MINOR; }\n"
    )
    python = system(*BARE, "cmake", "ninja-build")
    python.build(".", f"-Dtvm_ffi_DIR={python.run('tvm-ffi-config', '--cmakedir').strip()}", at=tmp_path)
    python.run("build/user", at=tmp_path)


@pytest.mark.parametrize(
    ("arguments", "settings", "status", "expected"),
    [
        ([], {}, 0, ["compiled and ran a kernel", "read, write", "/libtvm_ffi.so", "cuda\n  not installed"]),
        (["cpu", "rocm"], {"CXX": "ccache-less g++"}, 1, ["C++ compiler ccache-less", "rocm\n  FAILED"]),
    ],
)
def test_the_doctor_reports_what_works_and_fails_on_what_does_not(
    system, arguments, settings, status, expected
):
    result = system(*BARE).attempt("python3", "-m", "tilelang.doctor", *arguments, **settings)
    assert (result.returncode, result.stderr) == (status, "")
    assert [text for text in expected if text not in result.stdout] == []


def test_dist_info_has_the_version_and_no_requirement_that_fedora_lacks(system, repository):
    script = "from importlib.metadata import *; print(version('tilelang'), *requires('tilelang'), sep='\\n')"
    version, *requirements = system("python3-tilelang").run("python3", "-c", script).splitlines()
    assert repository.binaries["tilelang"].version.startswith(f"{version}-")
    required = [text for text in requirements if "extra ==" not in text]
    assert "cloudpickle" in required
    assert [text for text in required if text.startswith(("torch", "z3", "ml"))] == []


def test_byte_code_is_current(system):
    log = system(*BARE).attempt("python3", "-v", "-c", "import tilelang").stderr
    ours = [line for line in log.splitlines() if line.startswith("# code object from") and "/t" in line]
    ours = [line for line in ours if "/tilelang/" in line or "/tvm_ffi/" in line]
    assert len(ours) > 100
    assert [line for line in ours if ".pyc" not in line] == []
