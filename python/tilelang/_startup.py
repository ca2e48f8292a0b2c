"""What `import tilelang` does besides upstream's own steps."""

import gc
import glob
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from tilelang import _older_releases
from tilelang._install_layout import FFI_VERSIONS

is_finished = False


def refuse_foreign_tvm() -> None:
    """Either of these would abort the process, or fail later for no evident reason."""
    import tvm_ffi

    low, high = (tuple(map(int, bound.split("."))) for bound in FFI_VERSIONS)
    if not low <= tuple(tvm_ffi.__version_tuple__[:3]) < high:
        raise ImportError(
            f"TileLang cannot use tvm-ffi {tvm_ffi.__version__}, from {tvm_ffi.__path__[0]}. "
            f"Run `pip install 'apache-tvm-ffi>={FFI_VERSIONS[0]},<{FFI_VERSIONS[1]}'`."
        )
    if (tvm := sys.modules.get("tvm")) and not hasattr(tvm, "_install_layout"):
        raise ImportError(
            f"Another TVM is already imported, from {tvm.__path__[0]}. "
            "TileLang needs its own: import tilelang first."
        )


def finish() -> None:
    """The last step of the import."""
    global is_finished
    from tilelang.contrib import rocm

    rocm.DEFAULT_ROCM_PATH = _default_rocm()
    _older_releases.supply_missing_names()
    is_finished = True


def _default_rocm() -> str:
    """From ROCm 10, each release has a folder of its own under /opt/rocm."""
    top = Path("/opt/rocm")
    folders = [top, *map(Path, sorted(glob.glob(f"{top}/core-*"), reverse=True))]  # noqa: PTH207
    with_hipcc = [folder for folder in folders if shutil.which(folder / "bin/hipcc")]
    complete = [
        folder
        for folder in with_hipcc
        if ((folder / "bin/hipcc").resolve().parent.parent / "include/hip/hip_runtime.h").exists()
    ]
    return str((complete or with_hipcc or folders)[0])


@contextmanager
def gc_paused() -> Iterator[None]:
    """Importing makes no garbage, yet sets off full collections over all that is already loaded."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()
