"""The back ends for programs that use the bundled TVM directly: OpenCL on PoCL, and OpenBLAS."""

from contextlib import ExitStack

import numpy as np
import pytest

from tests.integration.test_commands import script
from tests.support import PYTHON, System, succeeds
from tlpkg.roots.backend import root_with
from tlpkg.rpm.repository import Repository

PLUGIN = "tilelang-runtime-opencl"
# The loader does not look in the driver's prefix, and a root has no /sys to describe the machine.
DRIVER = {
    "OCL_ICD_VENDORS": "/opt/pocl/etc/OpenCL/vendors",
    "HWLOC_SYNTHETIC": "numa:1(memory=2GB) core:2 pu:1",
}


@pytest.fixture(scope="module")
def with_backends(tmp_path_factory):
    dist = tmp_path_factory.mktemp("dist")
    succeeds(script("tlpkg", "build", "--dist", dist, "--with", "opencl", "--with", "blas"))
    succeeds(script("tlpkg", "lint", "--dist", dist))
    return Repository.open(dist)


@pytest.fixture
def host(step, backend, with_backends):
    with ExitStack() as roots:
        yield lambda *packages: System(
            roots.enter_context(root_with(step, backend, with_backends, packages, weak=False)), step
        )


def test_both_are_off_by_default(repository):
    needs = " ".join(need for package in repository.binaries.values() for need in package.requires)
    assert (PLUGIN in repository.binaries, "OpenCL" in needs, "blas" in needs) == (False, False, False)


def test_a_kernel_on_pocl(host, tmp_path):
    host(*PYTHON, PLUGIN, "pocl").python("tvm_backends.py", "opencl", at=tmp_path, **DRIVER)

    command = ["tilelang-run", "opencl.so", "in0.npy", "out.npy=float32:256"]
    assert f"install {PLUGIN}" in host("tilelang-runtime").error_of(*command, at=tmp_path)
    assert "no OpenCL driver" in host(PLUGIN).error_of(*command, at=tmp_path)
    host(PLUGIN, "pocl").run(*command, at=tmp_path, **DRIVER)
    np.testing.assert_array_equal(np.load(tmp_path / "out.npy"), 2 * np.arange(256) + 1)


def test_a_matrix_product_on_openblas(host, system, with_backends, tmp_path):
    assert "libopenblas.so.0()(64bit)" in with_backends.binaries["tilelang-runtime"].requires
    host(*PYTHON).python("tvm_backends.py", "blas", at=tmp_path)

    command = ["tilelang-run", "blas.so", "in0.npy", "in1.npy", "out.npy=float32:24x16"]
    assert "--with blas" in system("tilelang-runtime").error_of(*command, at=tmp_path)
    host("tilelang-runtime").run(*command, at=tmp_path)
    a, b, product = (np.load(tmp_path / f"{name}.npy") for name in ("in0", "in1", "out"))
    np.testing.assert_array_equal(product, a @ b)
