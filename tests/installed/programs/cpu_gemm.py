"""Compile a GEMM for the CPU, compare it with torch, and export it when it comes from the cache."""

import kernels
import numpy as np
import tilelang
import torch

a, b = torch.randn(64, 40), torch.randn(40, 32)
for backend in (None, "tvm_ffi"):
    gemm = tilelang.compile(kernels.cpu_gemm(64, 32, 40), out_idx=[2], target="c", execution_backend=backend)
    # torch's own comparison would spend a second on importing sympy.
    np.testing.assert_allclose(gemm(a, b).numpy(), (a @ b).numpy(), rtol=1e-4, atol=1e-4, strict=True)
    gemm.export_library(f"gemm_{backend}.so")
