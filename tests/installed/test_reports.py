"""What has gone wrong for people who installed TileLang in other ways. Each test names its report."""

import json
from dataclasses import replace

import pytest

from tests.support import EXAMPLES, PROGRAMS, WORK
from tlpkg.project.variation import OTHER

PYTHON = ("python3-tilelang",)
CUDA = (*PYTHON, "tilelang-cuda")
SAXPY = f"{PROGRAMS}/saxpy.py"
QUIET = {"PYTHONPATH": EXAMPLES, "TILELANG_PRINT_ON_COMPILATION": "0"}


def mapped(output, name):
    return [path for path in output.split() if name in path.rpartition("/")[2]]


def last_error(system, *arguments, **options):
    return system.error_of("python3", SAXPY, *arguments, **QUIET | options).splitlines()[-1]


def test_import_through_links_with_an_empty_environment_and_no_cuda(system, tmp_path):
    """tilelang 3075 and 1586."""
    python = system(*PYTHON)
    assert not list(python.root.path.rglob("libcuda*.so*"))
    packages = (
        next(python.root.path.glob(f"usr/lib*/python3*/site-packages/{name}"))
        for name in ("tilelang", "tvm_ffi")
    )
    sources = [f"/{path.relative_to(python.root.path)}" for path in packages]
    python.run("cp", "--recursive", "--symbolic-link", *sources, ".", at=tmp_path)
    script = f"import sys; sys.path.insert(0, '{WORK}'); import tilelang; print(tilelang.__file__)"
    assert python.run("env", "-i", "/usr/bin/python3", "-c", script, at=tmp_path).startswith(WORK)


def test_venv_with_its_own_tvm_ffi(system, from_pip, tmp_path):
    """tilelang 2367: one libtvm_ffi, whichever the environment has."""
    python = system(*PYTHON, "python3-pip", caching=True)
    python.run("python3", "-m", "venv", "--without-pip", "--system-site-packages", "venv", at=tmp_path)
    [others] = mounts = from_pip("apache-tvm-ffi==0.1.12")
    [site] = tmp_path.glob("venv/lib/python3*/site-packages")
    (site / "own.pth").write_text("\n".join(mounts))

    def run(*arguments):
        return python.run("venv/bin/python", *arguments, at=tmp_path, readable=mounts, **QUIET)

    versions = {
        each["name"].replace("_", "-"): each["version"]
        for each in json.loads(run("-m", "pip", "list", "--format=json"))
    }
    assert (versions["apache-tvm-ffi"], "tilelang" in versions) == ("0.1.12", True)
    assert "No broken requirements" in run("-m", "pip", "check")
    assert mapped(run(SAXPY, "cpu", "tvm_ffi"), "libtvm_ffi.so") == [f"{others}/tvm_ffi/lib/libtvm_ffi.so"]


def test_a_tvm_ffi_outside_the_bounds_is_named(system, from_pip):
    """mamba 986."""
    [others] = mounts = from_pip("apache-tvm-ffi==0.1.16")
    error = last_error(system(*PYTHON), "cpu", readable=mounts, PYTHONPATH=others)
    assert "cannot use tvm-ffi 0.1.16" in error


def test_with_apache_tvm_installed_ours_is_loaded(system, from_pip):
    """tilelang 1193."""
    [others] = mounts = from_pip("apache-tvm==0.25.0")
    assert (mounts[others] / "tvm/__init__.py").exists()
    path = f"{others}:{EXAMPLES}"
    assert others not in system(*PYTHON, caching=True).python(
        "saxpy.py", "cpu", readable=mounts, PYTHONPATH=path
    )


def test_a_tvm_that_is_already_imported_is_named(system, tmp_path):
    (tmp_path / "tvm").mkdir()
    (tmp_path / "tvm/__init__.py").touch()
    error = system(*PYTHON).error_of("python3", "-c", "import tvm, tilelang", at=tmp_path)
    assert f"Another TVM is already imported, from {WORK}/tvm" in error


def test_no_vendor_symbol_reaches_other_libraries(system):
    """tilelang 2314 and aiter 4585."""
    script = """
import ctypes, tilelang
maps = open("/proc/self/maps").read()
assert "plugin_cuda" in maps and "plugin_rocm" in maps
print([name for name in ("cudaMalloc", "cuLaunchKernel", "hipMalloc") if hasattr(ctypes.CDLL(None), name)])
"""
    assert (
        system(*PYTHON, "tilelang-runtime-cuda", "tilelang-runtime-rocm").run("python3", "-c", script)
        == "[]\n"
    )


def test_two_users_compile_through_a_linked_nvcc(system, tmp_path):
    """tilelang 2837 and vllm 41410."""
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/nvcc").symlink_to("/usr/local/cuda/bin/nvcc")
    (tmp_path / "tmp").mkdir()
    options = {
        "at": tmp_path,
        "PATH": f"{WORK}/bin:/usr/bin",
        "TMPDIR": f"{WORK}/tmp",
        "TILELANG_CLEANUP_TEMP_FILES": "0",
    }
    system(*CUDA).python("saxpy.py", "sm_80", **options)
    # Both users are one outside the root, so what the first has left is closed to the second by hand.
    left = list((tmp_path / "tmp").iterdir())
    assert left
    for path in left:
        path.chmod(0o555)
    system(*CUDA).python("saxpy.py", "sm_80", variation=replace(OTHER, environment={}), **options)


def test_a_missing_compiler_is_named(system):
    """flash-linear-attention 949 and tilelang 353."""
    error = system(*PYTHON).error_of("/usr/bin/python3", SAXPY, "cpu", PATH="/nowhere", **QUIET)
    assert "dnf install gcc-c++" in error[-400:]


@pytest.mark.parametrize(
    ("architecture", "package"), [("sm_80", "tilelang-cuda"), ("gfx942", "tilelang-rocm")]
)
def test_a_missing_gpu_package_is_named(warm_python, architecture, package):
    assert f"dnf install {package}" in warm_python.error_of("python3", SAXPY, architecture, **QUIET)[-400:]


def test_a_missing_nvcc_is_named(system, tmp_path):
    error = last_error(system(*CUDA), "sm_80", readable={"/usr/local": tmp_path})
    assert "Install NVIDIA's cuda-nvcc" in error


def test_import_starts_no_program_and_changes_no_variable_even_with_an_old_torch(system):
    """tvm-ffi 190."""
    script = """
import os, sys, torch
del torch.Tensor.__dlpack_c_exchange_api__
started, before = [], dict(os.environ)
spawning = ("subprocess.Popen", "os.posix_spawn")
sys.addaudithook(lambda event, details: event in spawning and started.append(details))
import tilelang
print(started, set(os.environ.items()) ^ set(before.items()))
"""
    # With two host compilers, there is a choice for nvcc to make.
    output = system(*CUDA, "python3dist(torch)").run("python3", "-c", script, CUDAHOSTCXX="g++ -w")
    assert output == "[] set()\n"


def test_tvms_own_workers_still_find_it(system):
    script = """
import tilelang
from tvm.contrib.popen_pool import PopenPoolExecutor
print(PopenPoolExecutor(1).submit(abs, -2).result())
"""
    assert system(*PYTHON).run("python3", "-c", script) == "2\n"
