"""The CUDA variant, as far as it goes without a GPU. tests/gpu has the rest."""

import numpy as np
import pytest

ARCHITECTURE = "sm_90a"
KERNELS = "/tmp/kernels"


def test_gemm_compiles_with_tma_and_exports(exported, system):
    folder = exported(ARCHITECTURE)
    source = (folder / "gemm.txt").read_text()
    assert "tma_load" in source
    assert "wgmma" in source
    listing = system("tilelang-runtime-cuda").run("tilelang-run", "--list", "gemm.so", at=folder)
    assert listing.split() == ["gemm", "main"]


def test_plugin_holds_the_helper_that_a_tma_kernel_calls(exported, system):
    helper = b"__tvm_tensormap_create_tiled"
    assert helper in (exported(ARCHITECTURE) / "gemm.so").read_bytes()
    [plugin] = system("tilelang-runtime-cuda").root.path.glob("usr/lib64/tilelang/*plugin_cuda.so")
    assert helper in plugin.read_bytes()


@pytest.mark.parametrize("case", ["users_code", "wrong_guess"])
def test_leaving_out_unused_headers_breaks_no_kernel(system, workspace, only_if, case):
    # A move to another release may set that speed-up aside.
    patched = any("TL_NO_16BIT_MATH" in patch.read_text() for patch in workspace.patches("tilelang"))
    only_if(patched, "patch that leaves out unused headers")
    system("python3-tilelang", "tilelang-cuda", caching=True).python("header_switches.py", case)


def test_missing_plugin_names_its_package(exported, system):
    error = system("tilelang-runtime").error_of("tilelang-run", "gemm.so", at=exported(ARCHITECTURE))
    assert "install tilelang-runtime-cuda" in error


@pytest.mark.parametrize(
    ("hidden", "cause"),
    [(None, "no NVIDIA driver is installed"), ("libcudart.so.1*", "libcudart was not found")],
)
def test_missing_vendor_software_is_named(exported, system, tmp_path, hidden, cause):
    runtime = system("tilelang-runtime-cuda", private=True)
    for library in runtime.root.path.rglob(hidden) if hidden else []:
        library.unlink()
    np.save(tmp_path / "x.npy", np.ones(4, "float32"))
    command = ["tilelang-run", f"{KERNELS}/saxpy.so", "2", "x.npy", "x.npy", "out.npy=float32:4"]
    assert cause in runtime.error_of(*command, at=tmp_path, readable={KERNELS: exported(ARCHITECTURE)})
    assert cause in runtime.run("tilelang-run", "--info")
