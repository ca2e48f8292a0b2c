"""Compiled kernels, kept under a digest of all that made them."""

import hashlib
import json
import os
import re
import shlex
import sys
import time
from contextlib import suppress
from functools import cache
from pathlib import Path

import tvm

from . import toolchain
from .errors import BuildError
from .files import write_whole
from .program import Program
from .shared_object import SharedObject

KEPT_FOR_SECONDS = 30 * 24 * 3600
SUFFIX = ".export"


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


@cache
def _header_digest(path: str) -> str | None:
    try:
        return _digest(Path(path).read_bytes())
    except OSError:
        return None


def _last_change(path: Path) -> float:
    """A copy may keep an old mtime. A package store moves ctime with each hard link that it makes."""
    status = path.stat()
    return status.st_mtime if status.st_nlink > 1 else status.st_ctime


def key_of(program: Program) -> str:
    """The traced function stands for its Python source, whatever that imported or read."""
    nodes = json.loads(tvm.ir.save_json(program.function))["nodes"]
    # An edit moves the lines of every later kernel in its file, and changes none of them.
    placeless = [node for node in nodes if node["type"] not in ("ir.Span", "ir.SourceName")]
    parts: list[object] = [
        placeless,
        str(program.target),
        sorted(program.pass_configs.items()),
        program.signature,
    ]
    # Flags and quoted includes may hold relative paths.
    parts += [program.needs_nvcc, toolchain.identity(program.kind), program.flags and Path.cwd()]
    return _digest(json.dumps(parts, default=str).encode())


def _shadowing(program: Program, headers: frozenset[Path]) -> set[Path]:
    """Where a new file would be included instead of one of `headers`."""
    words = "\0".join(word for flag in program.flags for word in shlex.split(flag))
    named = re.findall(r"(?:^|\0)(?:-I|-isystem|-iquote|--include-path)[=\0]?([^\0]+)", words)
    named += [folder for name in toolchain.PATH_VARIABLES for folder in os.environ.get(name, "").split(":")]
    folders = [Path(folder).absolute() for folder in named if folder]
    names = {
        header.relative_to(folder) for folder in folders for header in headers if folder in header.parents
    }
    return {folder / name for folder in folders for name in names}


class Cache:
    """An entry is its own digest, a line of JSON with those of the headers, and the shared object."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._opened = time.time()
        self._is_writable = True

    def load(self, key: str) -> SharedObject | None:
        path = self._folder / f"{key}{SUFFIX}"
        try:
            digest, _, content = path.read_bytes().partition(b"\n")
        except OSError:
            return None
        if digest != _digest(content).encode():
            return None
        line, _, code = content.partition(b"\n")
        headers = json.loads(line)
        if any(_header_digest(header) != expected for header, expected in headers.items()):
            return None
        with suppress(OSError):
            os.utime(path)
        return SharedObject(code, frozenset(Path(header) for header, digest in headers.items() if digest))

    def store(self, key: str, program: Program, made: SharedObject) -> None:
        watched = made.headers | _shadowing(program, made.headers)
        headers = {str(header): _header_digest(str(header)) for header in sorted(watched)}
        # A header that has changed during this build may not be the one that was compiled.
        if not self._is_writable or any(h.exists() and _last_change(h) >= self._opened for h in watched):
            return
        content = json.dumps(headers).encode() + b"\n" + made.code
        try:
            write_whole(self._folder / f"{key}{SUFFIX}", [_digest(content).encode(), b"\n", content])
        except BuildError as error:
            self._is_writable = False
            print(f"note: going on without the cache: {error}", file=sys.stderr)

    def remove_unused(self) -> None:
        for entry in self._folder.glob(f"{'[0-9a-f]' * 64}{SUFFIX}"):
            # Another build may remove it first.
            with suppress(OSError):
                if entry.stat().st_mtime < self._opened - KEPT_FOR_SECONDS:
                    entry.unlink()
