#!/usr/bin/python3
"""Starts tilelang-compile, which is tilelang.aot.cli."""

import ctypes
import gc
import os
import re
import sys
from pathlib import Path

# From glibc's malloc.h.
M_TRIM_THRESHOLD, M_MMAP_THRESHOLD = -1, -3
BYTES_SEARCHED = 1 << 20


def keep_freed_memory() -> None:
    """z3 makes and frees 17 MB of tables for each proof, which the system would clear each time."""
    mallopt = ctypes.CDLL(None).mallopt
    mallopt(M_MMAP_THRESHOLD, 32 << 20)
    mallopt(M_TRIM_THRESHOLD, 128 << 20)


def start_of(path: Path) -> str:
    # A pipe would lose what was read from it.
    if not (os.access(path, os.R_OK) and path.is_file()):
        return ""
    with path.open(errors="replace") as file:
        return file.read(BYTES_SEARCHED)


def seems_to_import_torch(arguments: list[str]) -> bool:
    """Whether a Python file that they or their manifest name does. A wrong guess only costs time."""
    paths = [Path(argument.removeprefix("--library=")) for argument in arguments]
    for manifest in [path for path in paths if path.suffix == ".toml"]:
        paths += {
            manifest.parent / name for name in re.findall(r"""["']([^"'\n\0]+\.py)""", start_of(manifest))
        }
    sources = (start_of(path) for path in paths if path.suffix == ".py")
    return any(re.search(r"^(import|from) torch\b", source, re.MULTILINE) for source in sources)


if __name__ == "__main__":
    # Importing and tracing make little garbage, yet set off collections over all that is loaded.
    gc.disable()
    # numpy would start a thread for each core, which spins for a while and is never used.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    keep_freed_memory()
    # tilelang.aot.without_torch starts this again, with the variable set, if a source imports torch.
    if not os.environ.pop("TILELANG_COMPILE_WITH_TORCH", None) and not seems_to_import_torch(sys.argv[1:]):
        sys.modules.setdefault("torch", None)  # type: ignore[arg-type]
    from tilelang.aot.cli import main

    main()
