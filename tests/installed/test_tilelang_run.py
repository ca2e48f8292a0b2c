"""Exported CPU kernels, run where tilelang-runtime is all that is installed."""

import numpy as np
import pytest

from tests.run_cases import RunCases, Tool, normal


class TestInstalled(RunCases):
    @pytest.fixture
    def tool(self, system, exported, tmp_path):
        return Tool(system("tilelang-runtime"), "tilelang-run", tmp_path, {}).with_kernels(exported("cpu"))


def test_an_openmp_kernel_names_its_library_and_unloads_cleanly(system, exported, tmp_path):
    def tool(*packages):
        return Tool(system("tilelang-runtime", *packages), "tilelang-run", tmp_path, {"OMP_NUM_THREADS": "4"})

    arguments = ("gemm_openmp.so", "a.npy", "b.npy", "c.npy=float32:32x48")
    a, b = normal(32, 20), normal(20, 48)
    tool().with_kernels(exported("cpu")).save(a=a, b=b)
    assert "libgomp.so.1" in tool().error_of(*arguments)
    tool("gcc").run(*arguments)
    np.testing.assert_allclose(tool().load("c"), a @ b, atol=1e-4)
