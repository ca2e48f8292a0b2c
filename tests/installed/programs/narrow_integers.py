"""Call JIT kernels with what their integers can and cannot hold. Prints the outcomes, as JSON."""

import json

import tilelang
import tilelang.language as T
import torch


def last_element(shape, strides=None):
    kind = T.Tensor(shape, "int8") if strides is None else T.StridedTensor(shape, strides, "int8")

    @T.prim_func
    def last(X: kind, Out: T.Tensor((1,), "int8")):
        with T.Kernel(1):
            Out[0] = X[tuple(extent - 1 for extent in shape)]

    return last


def blocks(rows, columns):
    @T.prim_func
    def blocks(X: T.Tensor((rows, columns), "int8"), Out: T.Tensor((1,), "int32")):
        with T.Kernel(1):
            Out[0] = T.ceildiv(rows * columns, 256)

    return blocks


# Before 0.1.16, the cython backend needs a tensor to tell it the output's device.
@T.prim_func
def add(a: T.int32, b: T.int8, X: T.Tensor((4,), "int8"), Out: T.Tensor((1,), "int64")):
    with T.Kernel(1):
        Out[0] = T.cast(a, "int64") + b


def ending_in_seven(*shape):
    """Its other pages are never touched, so they take no memory."""
    tensor = torch.empty(shape, dtype=torch.int8)
    tensor.view(-1)[-1] = 7
    return tensor


def outcomes(adapter, program, *calls):
    kernel = tilelang.compile(program, out_idx=[-1], target="c", execution_backend=adapter)
    for arguments in calls:
        try:
            yield kernel(*arguments).item()
        except (RuntimeError, ValueError) as error:
            yield str(error)


m, n = T.dynamic("m"), T.dynamic("n")
long, wide, small = ending_in_seven(2**31 + 8), ending_in_seven(2**16, 2**15 + 1), ending_in_seven(4)
for_both = {
    "dimension": (last_element((n,)), [long], [long[9:]]),
    "int64 dimension": (last_element((T.dynamic("n", "int64"),)), [long]),
    "many elements": (last_element((m, n)), [wide]),
    "product": (blocks(m, n), [wide], [long[: 2**31 - 255].view(1, -1)], [long[: 2**31 - 256].view(1, -1)]),
    "scalar": (add, [2**31, 0, small], [0, -129, small], [-(2**31), 127, small]),
    "fixed": (last_element((4,)), [small[:3]], [torch.empty(2**32 + 4, dtype=torch.int8)], [wide]),
}
# On the CPU, the cython backend cannot compile a kernel with a symbol for a stride.
strided = {"stride": (last_element((2,), (n,)), [long[:: 2**31 + 7]], [small[::3]])}
results = {
    adapter: {name: list(outcomes(adapter, *case)) for name, case in cases.items()}
    for adapter, cases in {"tvm_ffi": for_both | strided, "cython": for_both}.items()
}
print(json.dumps(results))
