"""Uses the bundled TVM directly: runs a kernel on a back end, and exports it as NAME.so."""

import sys

import numpy as np
from tilelang import tvm
from tvm import te
from tvm.contrib import cblas


def opencl():
    x = te.placeholder((256,), name="x")
    y = te.compute(x.shape, lambda i: 2 * x[i] + 1, name="y")
    schedule = tvm.s_tir.Schedule(te.create_prim_func([x, y]))
    [loop] = schedule.get_loops(schedule.get_sblock("y"))
    for part, axis in zip(schedule.split(loop, [None, 32]), ("blockIdx.x", "threadIdx.x"), strict=True):
        schedule.bind(part, axis)
    module = tvm.tirx.build(schedule.mod, tvm.target.Target("opencl", host="c"))
    values = np.arange(256, dtype="float32")
    return module, tvm.opencl(), [values], 2 * values + 1


def blas():
    a, b = te.placeholder((24, 40), name="a"), te.placeholder((40, 16), name="b")
    module = tvm.tirx.build(te.create_prim_func([a, b, cblas.matmul(a, b)]), "c")
    random = np.random.default_rng(0)
    inputs = [random.integers(-9, 9, shape).astype("float32") for shape in [(24, 40), (40, 16)]]
    return module, tvm.cpu(), inputs, inputs[0] @ inputs[1]


name = sys.argv[1]
module, device, inputs, expected = {"opencl": opencl, "blas": blas}[name]()
module.export_library(f"{name}.so")
tensors = [tvm.runtime.tensor(array, device) for array in (*inputs, np.zeros_like(expected))]
tvm.runtime.load_module(f"./{name}.so")["main"](*tensors)
np.testing.assert_array_equal(tensors[-1].numpy(), expected)

for index, array in enumerate(inputs):
    np.save(f"in{index}.npy", array)
