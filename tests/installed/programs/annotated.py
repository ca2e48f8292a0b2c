"""Kernels that name an enclosing function's variables only in their bodies' annotations."""

# Python 3.14 and later leave those out of a closure even without this.
from __future__ import annotations

import tilelang
import tilelang.language as T

length = 99


def undecorated(length):
    def kernel(X):
        X: T.Tensor((length,), "float32")
        with T.Kernel(1):
            X[0] = 1

    return kernel


def eager(length, dtype, dialect=T):
    @tilelang.jit
    def kernel(X, scale):
        X: T.Tensor((length,), dtype)
        scale: dialect.float32
        with T.Kernel(1):
            X[0] = scale

    return kernel


def through_a_class(length, dtype):
    def middle():
        class Holder:
            length = 98

            @tilelang.jit
            def kernel(X):
                X: T.Tensor((length,), dtype)
                with T.Kernel(1):
                    X[0] = 1

        return vars(Holder)["kernel"]

    return middle()


def with_a_macro(dtype):
    @T.macro
    def copy(X):
        value: dtype = X[1]
        X[0] = value

    @T.prim_func
    def kernel(X: T.Tensor((2,), "float16")):
        with T.Kernel(1):
            copy(X)

    return kernel


def first_tensor(kernel):
    tensor = next(iter(kernel.get_tir().buffer_map.values()))
    return int(tensor.shape[0]), str(tensor.dtype)


kernels = [eager(4, "float16"), eager(5, "float64"), through_a_class(6, "int16")]
assert list(map(first_tensor, kernels)) == [(4, "float16"), (5, "float64"), (6, "int16")]
assert "value: T.float16" in with_a_macro(T.float16).script()
tilelang.jit(undecorated(7))
