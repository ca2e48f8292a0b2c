"""The kernel that fills and samples tensors where they lie, so that little crosses the network."""

from typing import Any

import tilelang.language as T

THREADS = 256


def gather() -> Any:
    """Target[i] = Source[(first + i * step) % count], for `length` elements of `width` bytes."""
    source_bytes, target_bytes = T.dynamic("source_bytes", "int64"), T.dynamic("target_bytes", "int64")

    @T.prim_func  # type: ignore[untyped-decorator]
    def gather(  # type: ignore[no-untyped-def]
        Source: T.Tensor((source_bytes,), "uint8"),  # type: ignore[valid-type]
        Target: T.Tensor((target_bytes,), "uint8"),  # type: ignore[valid-type]
        width: T.int64,
        count: T.int64,
        first: T.int64,
        step: T.int64,
        length: T.int64,
    ):
        with T.Kernel(T.ceildiv(length, THREADS), threads=THREADS) as block:
            for thread in T.Parallel(THREADS):
                i = T.int64(block) * THREADS + thread
                if i < length:
                    found = (first + i * step) % count
                    for byte in T.serial(width):
                        Target[i * width + byte] = Source[found * width + byte]

    return gather
