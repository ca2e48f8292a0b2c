#!/usr/bin/python3
"""Compile a TileLang kernel ahead of time, to a file that the runtime loads. Needs no GPU."""

import argparse
import ast
import os
import re
import runpy
import sys
import tempfile
from pathlib import Path
from typing import Any


def target_for(architecture: str) -> str | dict[str, str]:
    if architecture == "cpu":
        return "c"
    if re.fullmatch(r"gfx[0-9a-f]+", architecture):
        return {"kind": "hip", "mcpu": architecture}
    if re.fullmatch(r"sm_\d+[af]?", architecture):
        return {"kind": "cuda", "arch": architecture}
    raise argparse.ArgumentTypeError(f"'{architecture}' is not cpu, or a name such as sm_90a or gfx942")


def keyword(text: str) -> tuple[str, Any]:
    name, equals, value = text.partition("=")
    if not equals or not name.isidentifier():
        raise argparse.ArgumentTypeError(f"'{text}' is not NAME=VALUE")
    try:
        return name, ast.literal_eval(value)
    except (SyntaxError, ValueError):
        return name, value


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="tilelang-compile", description=__doc__)
    parser.add_argument("source", type=Path, help="a Python file")
    parser.add_argument(
        "kernel", help="its T.prim_func, @tilelang.jit function, or function that returns one"
    )
    parser.add_argument("arguments", nargs="*", type=keyword, metavar="NAME=VALUE", help="for that function")
    parser.add_argument(
        "-a", "--architecture", dest="target", type=target_for, required=True, help="cpu, sm_90a, gfx942, ..."
    )
    parser.add_argument("-o", "--output", type=Path, required=True)
    parser.add_argument("--out-idx", type=int, action="append", help="a parameter that the kernel allocates")
    parser.add_argument("--depfile", type=Path, help="write the modules that were imported here, for make")
    return parser.parse_intermixed_args()


def compile_kernel(options: argparse.Namespace) -> Any:
    import tilelang
    from tilelang.jit import JITImpl
    from tvm.tirx import PrimFunc

    sys.path.insert(0, str(options.source.resolve().parent))
    kernel = runpy.run_path(str(options.source), run_name=options.source.stem).get(options.kernel)
    keywords = dict(options.arguments)
    if isinstance(kernel, JITImpl):
        kernel.target = options.target
        kernel.out_idx = options.out_idx or kernel.out_idx
        # The other backends make files that only Python can load.
        kernel.execution_backend = None
        return kernel.compile(**keywords)
    if isinstance(kernel, PrimFunc) and keywords:
        sys.exit(f"tilelang-compile: {options.kernel} is a T.prim_func, which takes no NAME=VALUE")
    program = kernel if isinstance(kernel, PrimFunc) or not callable(kernel) else kernel(**keywords)
    if not isinstance(program, PrimFunc):
        sys.exit(f"tilelang-compile: {options.source} has no kernel named {options.kernel}")
    return tilelang.compile(program, out_idx=options.out_idx, target=options.target)


def write_depfile(path: Path, output: Path) -> None:
    """The user's modules and TileLang's own, which change with each of its releases."""
    files = {vars(module).get("__file__") or "" for module in list(sys.modules.values()) if module}
    chosen = [
        file
        for file in sorted(files)
        if Path(file).is_file()
        and (file.endswith("/_install_layout.py") or not re.search(r"/python[\d.]*/", file))
    ]
    names = (re.sub(r"([ #])", r"\\\1", os.fspath(file)).replace("$", "$$") for file in (output, *chosen))
    path.write_text(f"{next(names)}: {' '.join(names)}\n", encoding="utf-8")


def main() -> None:
    options = parse_arguments()
    if not options.source.is_file():
        sys.exit(f"tilelang-compile: there is no file {options.source}")
    options.output.parent.mkdir(parents=True, exist_ok=True)
    # Beside the output, which is then replaced whole. TileLang's own cache would miss a changed header.
    with tempfile.TemporaryDirectory(dir=options.output.absolute().parent) as scratch:
        os.environ.update(TILELANG_CACHE_DIR=scratch, TILELANG_PRINT_ON_COMPILATION="0")
        compile_kernel(options).export_library(f"{scratch}/kernel.so")
        Path(scratch, "kernel.so").replace(options.output)
    if options.depfile:
        write_depfile(options.depfile, options.output)


if __name__ == "__main__":
    main()
