"""Prints how many different sources one kernel lowers to, when its shared buffers have one name."""

import tilelang
import tilelang.language as T
from export import target_for


@T.macro
def reversed_row(A, row):
    stage = T.alloc_shared((128,), "float32")
    T.copy(A[row, :], stage)
    for i in T.Parallel(128):
        A[row, i] = stage[127 - i]


def program():
    @T.prim_func
    def reverse(A: T.Tensor((3, 128), "float32")):
        with T.Kernel(1, threads=128):
            reversed_row(A, 0)
            reversed_row(A, 1)
            reversed_row(A, 2)

    return reverse


with tilelang.tvm.target.Target(target_for("sm_80")) as target:
    # All are kept, so that each has other addresses.
    lowered = [tilelang.lower(program(), target=target) for _ in range(20)]
print(len({each.kernel_source for each in lowered}))
