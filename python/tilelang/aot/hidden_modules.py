"""The launcher hides modules whose import costs more than a kernel. A source that wants one gets it."""

import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib.util import find_spec
from pathlib import Path

# tools/tilelang_compile.py reads this.
IMPORTED = "TILELANG_COMPILE_SOURCES_IMPORT"

# Each hidden module, with those whose import shows that it is wanted.
Hidden = Mapping[str, set[str]]


class _Restart:
    """TileLang knows a module's types only if that was there when TileLang was imported."""

    def __init__(self, signs: set[str], folder: Path) -> None:
        self._signs, self._folder = signs, folder
        self._environment = dict(os.environ)

    def find_spec(self, name: str, *_: object) -> None:
        if name in self._signs:
            sys.stdout.flush()
            os.chdir(self._folder)
            # numpy is the only sign of an earlier restart, and what imports torch is likely to want it next.
            os.execve(sys.executable, sys.orig_argv, self._environment | {IMPORTED: f"{name} numpy"})


@contextmanager
def restarting_for(hidden: Hidden, folder: Path) -> Iterator[None]:
    """Within this, wanting a hidden module starts the command again in `folder`, with that module."""
    for name in hidden:
        del sys.modules[name]
    signs = {sign for name in hidden if find_spec(name) for sign in hidden[name]}
    # No finder is asked about a module that is already imported.
    imported = {name: sys.modules.pop(name) for name in signs & sys.modules.keys()}
    restart = _Restart(signs, folder)
    sys.meta_path.insert(0, restart)
    try:
        yield
    finally:
        sys.meta_path[:] = [finder for finder in sys.meta_path if finder is not restart]
        sys.modules.update(imported)
        for name in hidden:
            sys.modules.setdefault(name, None)  # type: ignore[arg-type]
