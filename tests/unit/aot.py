"""Imports the parts of tilelang.aot that need no compiler."""

import importlib
import sys
import types
from pathlib import Path

# Under another name, since importing its parent package loads the compiler.
sys.modules["aot"] = types.ModuleType("aot")
sys.modules["aot"].__path__ = [str(Path(__file__).parents[2] / "python/tilelang/aot")]


def modules(*names):
    return [importlib.import_module(f"aot.{name}") for name in names]
