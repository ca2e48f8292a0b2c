"""Compile saxpy for an architecture and, on the CPU, check it. Prints the libraries that are then mapped."""

import sys
from pathlib import Path

import tilelang  # isort: skip
import kernels
import torch
from export import target_for

architecture, *backend = sys.argv[1:]
kernel = tilelang.compile(
    kernels.saxpy(),
    out_idx=[3],
    target=target_for(architecture),
    execution_backend=backend[0] if backend else None,
)
if architecture == "cpu":
    assert kernel(2.0, torch.ones(3), torch.ones(3)).tolist() == [3, 3, 3]
print(*{line.split()[-1] for line in Path("/proc/self/maps").read_text().splitlines() if "/" in line})
