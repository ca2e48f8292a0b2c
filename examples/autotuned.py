"""The kernels of kernels.py, with the configurations that tuning chooses from. See docs/tuning.md."""

from itertools import product

import kernels
import tilelang


def every(**values: list[int]) -> list[dict[str, int]]:
    return [dict(zip(values, chosen, strict=True)) for chosen in product(*values.values())]


@tilelang.autotune(
    configs=every(
        tile=[64, 128, 256], tile_columns=[64, 128, 256], step=[32, 64], stages=[2, 3, 4], threads=[128, 256]
    )
)
@tilelang.jit(out_idx=[2])
def gemm(rows, columns, depth, tile=128, tile_columns=128, step=64, stages=3, threads=256):
    return kernels.gemm(rows, columns, depth, tile, step, stages, tile_columns, threads)


@tilelang.autotune(
    configs=every(tile=[64, 128, 256], keys=[32, 64, 128], stages=[1, 2, 3], threads=[128, 256])
)
@tilelang.jit(out_idx=[3], pass_configs={"tl.enable_fast_math": True})
def attention(heads, length, width, tile=64, keys=64, stages=2, threads=128):
    return kernels.attention(heads, length, width, tile, stages, keys, threads)


@tilelang.autotune(configs=every(tile=[4, 8, 16, 32]))
@tilelang.jit(out_idx=[2])
def cpu_gemm(rows, columns, depth, tile=16):
    return kernels.cpu_gemm(rows, columns, depth, tile)
