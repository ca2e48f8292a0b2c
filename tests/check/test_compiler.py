"""The compiler's part of `check`: it makes a kernel that gives the right answer."""

import tilelang
import tilelang.language as T
import torch


def test_cpu_kernel_matches_torch():
    @T.prim_func
    def column_sums(A: T.Tensor((24, 8), "float32"), Sums: T.Tensor((8,), "float32")):
        with T.Kernel(8) as column:
            Sums[column] = 0
            for row in T.serial(24):
                Sums[column] += A[row, column]

    a = torch.randn(24, 8)
    kernel = tilelang.compile(column_sums, out_idx=[1], target="c")
    torch.testing.assert_close(kernel(a), a.sum(0))
