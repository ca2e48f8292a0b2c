"""Autotuned CPU kernels. `work` is how long a configuration dawdles, and `fault` how it goes wrong."""

import numpy as np
import tilelang
import tilelang.language as T

IN_C = {
    "crash": "*(volatile int *)0 = 1;",
    "hang": "for (volatile int forever = 1; forever;);",
    "syntax": "nonsense",
}


def dawdling(work, fault=""):
    loop = f"for (volatile int i = 0; i < {work} * 1000; i = i + 1);"
    return f'extern "C" int dawdle() {{ {IN_C.get(fault, "")} {loop} return 0; }}'


def scale(dtype="float32", work=None, fault=None):
    """Out = alpha * X."""
    assert fault != "trace", "no such tiling"
    if fault == "compiler":
        import os

        os.abort()
    length = T.dynamic("length")

    @T.prim_func
    def scale(alpha: T.float32, X: T.Tensor((length,), dtype), Out: T.Tensor((length,), dtype)):
        with T.Kernel(1, prelude=dawdling(work, fault)):
            T.evaluate(T.call_extern("int32", "dawdle"))
            for i in T.serial(length - (fault == "short")):
                Out[i] = alpha * X[i] + (fault == "wrong")
            if fault == "one":
                # In no sample of 100,000 elements.
                Out[2] = 50

    return scale


def tuned(*configurations, **settings):
    configs = [{"work": work, "fault": fault} for work, fault in configurations]
    return tilelang.autotune(configs=configs, **settings)(tilelang.jit(out_idx=[2])(scale))


# A wrong one comes first, and every faulty one would be the fastest.
RIGHT = [(3000, ""), (100, ""), (2000, ""), (1000, "")]
FAULTS = ["wrong", "crash", "hang", "syntax", "trace", "compiler", "short", "one"]
faulty = tuned(*((1, fault) for fault in FAULTS), *RIGHT, timeout=2)
plain = tuned(*RIGHT[:2])
stuck = tuned(*RIGHT[:2], (1, "hang"), timeout=3)
split = tuned((1, "wrong"), (100, ""))
unchecked = tuned((1, "wrong"), (100, ""), skip_check=True)
tolerant = tuned((1, "wrong"), (100, ""), atol=1.5)
hopeless = tuned((1, "crash"), (1, "trace"))


def supply(parameters):
    assert [len(each.shape) for each in parameters] == [0, 1]
    return [3.0, np.arange(50, dtype="float32")]


def check(found, expected):
    assert found[0][49] == expected[0][49] == 147, "the last is off"


def needs_a_gpu(alpha, x):
    raise RuntimeError("found no NVIDIA driver")


OUTVOTED = [(1, "wrong"), (2, "wrong"), (100, "")]
referred = tuned(*OUTVOTED, ref_prog=lambda alpha, x: alpha * x, supply_prog=supply)
checked = tuned(*OUTVOTED, ref_prog=lambda alpha, x: alpha * x, supply_prog=supply, manual_check_prog=check)
unreferred = tuned(*RIGHT[:2], ref_prog=needs_a_gpu)


@tilelang.autotune(configs=[{"work": work, "times": times} for work, times in ((1, 2), (100, 1), (2000, 1))])
@tilelang.jit
def add_rows(Table, Rows, Total, work=None, times=None):
    """Total += Table[Rows], in place and in the eager style."""
    count = T.const("count")
    Table: T.Tensor((8,), "float32")
    Rows: T.Tensor((count,), "int32")
    Total: T.Tensor((count,), "float32")
    with T.Kernel(1, prelude=dawdling(work)):
        T.evaluate(T.call_extern("int32", "dawdle"))
        for i in T.serial(count):
            Total[i] += times * Table[Rows[i]]
