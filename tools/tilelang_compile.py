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
# Compiling needs neither, and each takes longer to import than TileLang. A source wants one if it imports
# any of these. numpy knows bfloat16, and so T.bfloat16, only through ml_dtypes.
COSTLY = {"torch": {"torch"}, "ml_dtypes": {"ml_dtypes", "numpy"}}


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


def likely_imports(arguments: list[str]) -> set[str]:
    """Of the Python files that they or their manifest name. A wrong guess only costs time."""
    paths = [Path(argument.removeprefix("--library=")) for argument in arguments]
    for manifest in [path for path in paths if path.suffix == ".toml"]:
        paths += {
            manifest.parent / name for name in re.findall(r"""["']([^"'\n\0]+\.py)""", start_of(manifest))
        }
    sources = (start_of(path) for path in paths if path.suffix == ".py")
    found = {name for source in sources for name in re.findall(r"(?m)^(?:import|from) (\w+)", source)}
    # Tuning gives numpy to the expressions of its inputs.
    return found | {"numpy"} if {"--tune", "--retune"} & set(arguments) else found


if __name__ == "__main__":
    # Importing and tracing make little garbage, yet set off collections over all that is loaded.
    gc.disable()
    # numpy would start a thread for each core, which spins for a while and is never used.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    keep_freed_memory()
    # tilelang.aot.hidden_modules starts this again, with the variable set, if the guess has missed one.
    imports = {*likely_imports(sys.argv[1:]), *os.environ.pop("TILELANG_COMPILE_SOURCES_IMPORT", "").split()}
    hidden = {
        name: signs for name, signs in COSTLY.items() if not signs & imports and name not in sys.modules
    }
    sys.modules.update(dict.fromkeys(hidden))  # type: ignore[arg-type]
    from tilelang.aot.cli import main

    main(hidden)
