"""Small TileLang kernels, which the examples export and the tests compile."""

import tilelang.language as T
from tvm.tirx import PrimFunc

LOG2_E = 1.4426950408889634


def gemm(
    rows: int,
    columns: int,
    depth: int,
    tile: int = 128,
    step: int = 64,
    stages: int = 3,
    tile_columns: int | None = None,
    threads: int = 256,
) -> PrimFunc:
    """C = A @ B in float16. On Hopper the pipelined copies become TMA loads."""
    across = tile_columns or tile

    @T.prim_func
    def gemm(
        A: T.Tensor((rows, depth), "float16"),
        B: T.Tensor((depth, columns), "float16"),
        C: T.Tensor((rows, columns), "float16"),
    ):
        with T.Kernel(T.ceildiv(columns, across), T.ceildiv(rows, tile), threads=threads) as (x, y):
            a = T.alloc_shared((tile, step), "float16")
            b = T.alloc_shared((step, across), "float16")
            total = T.alloc_fragment((tile, across), "float32")
            T.clear(total)
            for k in T.Pipelined(T.ceildiv(depth, step), num_stages=stages):
                T.copy(A[y * tile, k * step], a)
                T.copy(B[k * step, x * across], b)
                T.gemm(a, b, total)
            T.copy(total, C[y * tile, x * across])

    return gemm


def attention(
    heads: int, length: int, width: int, tile: int = 64, stages: int = 2, keys: int = 64, threads: int = 128
) -> PrimFunc:
    """softmax(Q K^T / sqrt(width)) V, for `tile` queries and `keys` keys at a time. Both divide `length`."""
    shape = (heads, length, width)
    scale = LOG2_E / width**0.5
    by_rows = T.GemmWarpPolicy.FullRow

    @T.prim_func
    def attention(
        Q: T.Tensor(shape, "float16"),
        K: T.Tensor(shape, "float16"),
        V: T.Tensor(shape, "float16"),
        Out: T.Tensor(shape, "float16"),
    ):
        with T.Kernel(length // tile, heads, threads=threads) as (block, head):
            q = T.alloc_shared((tile, width), "float16")
            k = T.alloc_shared((keys, width), "float16")
            v = T.alloc_shared((keys, width), "float16")
            scores = T.alloc_fragment((tile, keys), "float32")
            weights = T.alloc_shared((tile, keys), "float16")
            mixed = T.alloc_fragment((tile, width), "float32")
            peak = T.alloc_fragment((tile,), "float32")
            decay = T.alloc_fragment((tile,), "float32")
            added = T.alloc_fragment((tile,), "float32")
            mass = T.alloc_fragment((tile,), "float32")

            T.copy(Q[head, block * tile : (block + 1) * tile, :], q)
            T.clear(mixed)
            T.clear(mass)
            T.fill(peak, -T.infinity("float32"))
            for step in T.Pipelined(length // keys, num_stages=stages):
                T.copy(K[head, step * keys : (step + 1) * keys, :], k)
                T.clear(scores)
                T.gemm(q, k, scores, transpose_B=True, policy=by_rows)
                T.copy(peak, decay)
                T.reduce_max(scores, peak, dim=1, clear=False)
                for i in T.Parallel(tile):
                    decay[i] = T.exp2((decay[i] - peak[i]) * scale)
                for i, j in T.Parallel(tile, keys):
                    scores[i, j] = T.exp2((scores[i, j] - peak[i]) * scale)
                T.reduce_sum(scores, added, dim=1)
                for i in T.Parallel(tile):
                    mass[i] = mass[i] * decay[i] + added[i]
                for i, j in T.Parallel(tile, width):
                    mixed[i, j] *= decay[i]
                T.copy(scores, weights)
                T.copy(V[head, step * keys : (step + 1) * keys, :], v)
                T.gemm(weights, v, mixed, policy=by_rows)
            for i, j in T.Parallel(tile, width):
                Out[head, block * tile + i, j] = mixed[i, j] / mass[i]

    return attention


def saxpy(block: int = 256, keep_in_l2: bool = False) -> PrimFunc:
    """Out = alpha * X + Y for vectors of any length, on a GPU or a CPU."""
    length = T.dynamic("length")

    @T.prim_func
    def saxpy(
        alpha: T.float32,
        X: T.Tensor((length,), "float32"),
        Y: T.Tensor((length,), "float32"),
        Out: T.Tensor((length,), "float32"),
    ):
        with T.Kernel(T.ceildiv(length, block), threads=block) as x:
            if keep_in_l2:
                T.annotate_l2_hit_ratio({X: 1.0})
            for i in T.Parallel(block):
                if x * block + i < length:
                    Out[x * block + i] = alpha * X[x * block + i] + Y[x * block + i]

    return saxpy


def cpu_gemm(rows: int, columns: int, depth: int, tile: int = 16) -> PrimFunc:
    """C = A @ B in float32. `tile` divides `rows` and `columns`."""

    @T.prim_func
    def cpu_gemm(
        A: T.Tensor((rows, depth), "float32"),
        B: T.Tensor((depth, columns), "float32"),
        C: T.Tensor((rows, columns), "float32"),
    ):
        with T.Kernel(columns // tile, rows // tile) as (x, y):
            total = T.alloc_local((tile, tile), "float32")
            T.clear(total)
            for i, k, j in T.grid(tile, depth, tile):
                total[i, j] += A[y * tile + i, k] * B[k, x * tile + j]
            T.copy(total, C[y * tile, x * tile])

    return cpu_gemm
