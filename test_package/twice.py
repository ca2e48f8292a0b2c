import tilelang.language as T


@T.prim_func
def twice(X: T.Tensor((4,), "float32")):
    with T.Kernel(4) as i:
        X[i] = X[i] * 2
