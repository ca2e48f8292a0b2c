import tilelang
import tilelang.language as T


@tilelang.jit(out_idx=[1])
def scale(length, factor):
    @T.prim_func
    def scale(X: T.Tensor((length,), "float32"), Y: T.Tensor((length,), "float32")):
        with T.Kernel(length) as i:
            Y[i] = X[i] * factor

    return scale
