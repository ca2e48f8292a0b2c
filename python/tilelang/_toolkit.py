"""Chooses a CUDA toolkit and a host compiler that work together.

Versions do not tell: nvcc refuses a new GCC, but its headers may also clash with glibc's, or come
from another release than nvcc itself. So where there is a choice, each pair compiles a line.
"""

import functools
import glob
import hashlib
import logging
import os
import platform
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from subprocess import DEVNULL, PIPE, STDOUT, Popen

from tilelang import _cache, _host_compiler, _older_releases, _signals, _startup, _templates
from tilelang.env import env

_HOME_VARIABLES = ("CUDA_HOME", "CUDA_PATH")
_COMPILER_VARIABLES = ("CUDAHOSTCXX", "NVCC_CCBIN")
# libcu++ checks that the headers are of nvcc's release. nvcc drops a -std that the host lacks.
_PROBE = """#include <cuda/std/version>
static_assert(__cplusplus > 201703L, "the host compiler has no C++20");
__global__ void probe(float *x) { *x = rsqrtf(*x); }
"""
_CURAND = "curand_kernel.h"

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Toolkit:
    home: Path
    # Empty if none is installed, which a kernel from the cache survives.
    host_compiler: tuple[str, ...]

    def __str__(self) -> str:
        return f"{self.nvcc} with {' '.join(self.host_compiler) or 'no C++ compiler'}"

    @property
    def nvcc(self) -> Path:
        return self.home / "bin/nvcc"

    def options_for(self, code: str) -> list[str]:
        """What nvcc must be told in order to compile `code` here."""
        words = self.host_compiler
        # nvcc runs one program, so a launcher is left out. The standard is nvcc's to choose.
        flags_start = next((index for index, word in enumerate(words) if word.startswith("-")), len(words))
        options = [f"-ccbin={words[flags_start - 1]}"] if flags_start else []
        options += [
            "-Xcompiler=" + flag.replace(",", r"\\,")
            for flag in words[flags_start:]
            if not flag.startswith("-std=")
        ]
        if _CURAND in code and (folder := self.curand_folder()) and not folder.is_relative_to(self.home):
            options += ["-isystem", str(folder)]
        return options

    def adapt(self, command: list[str], code: str) -> list[str]:
        """Upstream's nvcc `command`, with this pair's host compiler in place of the one that it names."""
        nvcc, *options = (word for word in command if not word.startswith("-ccbin="))
        return [*_signals.launcher(), nvcc, *self.options_for(code), *options]

    def curand_folder(self) -> Path | None:
        """Where cuRAND's header is. The HPC SDK and pip keep it outside the toolkit."""
        folders = [
            *_find(self.home, "targets/*/include"),
            self.home / "include",
            self.home.parent.parent / "math_libs" / self.home.name / "include",
            self.home.parent / "math_libs/include",
            *(folder / "include" for folder in homes()),
        ]
        return next((folder for folder in folders if _find(folder, _CURAND)), None)

    @functools.cache  # noqa: B019
    def fault(self) -> str | None:
        """What keeps this pair from compiling a line."""
        with tempfile.TemporaryDirectory() as folder:
            source, result = Path(folder, "probe.cu"), Path(folder, "probe.cubin")
            source.write_text(_PROBE, encoding="utf-8")
            options = [*self.options_for(_PROBE), "-std=c++20", "-cubin", "-o", str(result)]
            command = [*_signals.launcher(), str(self.nvcc), *options, str(source)]
            try:
                with Popen(command, stdin=DEVNULL, stdout=PIPE, stderr=STDOUT) as process:
                    lines = process.communicate()[0].decode(errors="replace").splitlines()
            except OSError as error:
                return str(error)
            # Not by the exit status, which is lost where SIGCHLD is ignored.
            if result.exists():
                return None
        errors = [line for line in lines if "error" in line or "fatal" in line]
        return (errors or lines or ["it made no output"])[0].strip()


def require() -> Toolkit:
    """The pair to compile with."""
    _templates.require("cuda")
    if toolkit := chosen():
        return toolkit
    raise RuntimeError(
        f"Cannot find nvcc (CUDA_HOME is {os.environ.get('CUDA_HOME') or 'not set'}). Install NVIDIA's "
        "cuda-nvcc package, or run `pip install 'tilelang[nvcc]'`, or set CUDA_HOME."
    )


def home_or(guess: str) -> str:
    """The chosen toolkit's folder, or upstream's `guess` if no toolkit has nvcc."""
    # The import asks only whether there is one, and must not wait for a probe.
    toolkit = chosen() if _startup.is_finished else next(iter(candidates()), None)
    return str(toolkit.home) if toolkit else guess


@functools.cache
def chosen() -> Toolkit | None:
    """The first pair that works. Failing that, the first: the user's own flags may yet mend it."""
    pairs = candidates()
    if not pairs:
        return None
    toolkit = pairs[0] if len(pairs) == 1 else _first_working(pairs) or pairs[0]
    if (asked := _setting(_HOME_VARIABLES)) and toolkit.home not in _toolkits_in(Path(asked)):
        logger.warning("%s is no CUDA toolkit that works here, so TileLang uses %s.", asked, toolkit)
    if (asked := _setting(_COMPILER_VARIABLES)) and toolkit.host_compiler != _words(asked):
        logger.warning("nvcc does not work with %s, so TileLang uses %s.", asked, toolkit)
    return toolkit


def advice(code: str) -> str:
    """What to add to the error when `code` has failed to compile, if the machine is to blame."""
    toolkit = require()
    if toolkit.fault():
        faults = "".join(f"  {pair}: {pair.fault()}\n" for pair in candidates() if pair.fault())
        return (
            f"No CUDA toolkit here works with an installed C++ compiler:\n{faults}"
            "Install a newer toolkit, or an older GCC (`dnf install gcc15-c++`). "
            "CUDA_HOME and CUDAHOSTCXX name ones that are elsewhere."
        )
    if _CURAND in code and not toolkit.curand_folder():
        return (
            f"Random numbers need cuRAND's {_CURAND}. Install NVIDIA's libcurand-devel package "
            "for this toolkit, or run `pip install nvidia-curand`."
        )
    return ""


def candidates() -> list[Toolkit]:
    """Every pair, best first."""
    with_nvcc: dict[Path, Path] = {}
    for home in homes():
        if nvcc := shutil.which(home / "bin/nvcc"):
            with_nvcc.setdefault(Path(nvcc).resolve(), home)
    compilers = _host_compilers() or [()]
    return [Toolkit(home, compiler) for home in with_nvcc.values() for compiler in compilers]


def homes() -> list[Path]:
    """Every folder that may be a toolkit, best first."""
    asked = [_setting(_HOME_VARIABLES), os.environ.get("NVHPC_CUDA_HOME")]
    folders = [Path(folder) for folder in asked if folder]
    folders += [_home_of(nvcc) for word in _words(os.environ.get("CUDACXX")) if (nvcc := _if_nvcc(word))]
    # Upstream's own guess, and then all that it passed over.
    if env.CUDA_HOME and not _older_releases.took_a_link_for_nvcc(env.CUDA_HOME):
        folders.append(Path(env.CUDA_HOME))
    folders += [_home_of(nvcc) for folder in os.get_exec_path() if (nvcc := _if_nvcc(f"{folder}/nvcc"))]
    folders += [*pip_folders(), Path("/usr/local/cuda"), *_find("/usr/local", "cuda-*"), Path("/opt/cuda")]
    folders += [Path(f"/opt/nvidia/hpc_sdk/Linux_{platform.machine()}")]
    return list(dict.fromkeys(home for folder in folders for home in _toolkits_in(folder)))


def pip_folders() -> list[Path]:
    """Where NVIDIA's wheels put their files: one folder a release from CUDA 13, one a wheel before."""
    return [folder for entry in sys.path for folder in _find(entry, "nvidia/cu*")]


def _if_nvcc(program: str) -> str | None:
    return shutil.which(program) if Path(program).name == "nvcc" else None


def _home_of(nvcc: str) -> Path:
    return Path(nvcc).resolve().parent.parent


def _toolkits_in(folder: Path) -> Iterator[Path]:
    """`folder`, after the toolkits to which its nvcc forwards if it is part of the HPC SDK."""
    sdk = folder.parent if folder.name in ("compilers", "cuda") else folder
    for compilers in (*_find(sdk, "compilers"), *_find(sdk, "[0-9]*/compilers")):
        yield from (*_find(compilers.parent, "cuda"), *_find(compilers.parent, "cuda/[0-9]*"))
    if _find(folder, "."):
        yield folder


def _setting(variables: tuple[str, ...]) -> str | None:
    return next(filter(None, map(os.environ.get, variables)), None)


def _host_compilers() -> list[tuple[str, ...]]:
    from tilelang.contrib.cc import get_cplus_compiler

    versioned = [path for folder in os.get_exec_path() for path in _find(folder, "g++-[0-9]*")]
    versioned.sort(key=lambda path: _numbers(path.name), reverse=True)
    others = [*versioned, *_find("/opt/rh", "gcc-toolset-*/root/usr/bin/g++"), "cuda-g++", "clang++"]
    settings = [_setting(_COMPILER_VARIABLES), get_cplus_compiler(), "g++", *map(str, others)]
    distinct: dict[object, tuple[str, ...]] = {}
    for words in filter(None, map(_words, settings)):
        program = Path(shutil.which(words[0]) or words[0])
        # Each of ccache's links is a different compiler.
        is_launcher = "cache" in program.resolve().name
        distinct.setdefault((program if is_launcher else program.resolve(), words[1:]), words)
    return list(distinct.values())


def _words(setting: str | None) -> tuple[str, ...]:
    """Empty for a compiler that is not installed."""
    try:
        return tuple(_host_compiler.split(setting))
    except RuntimeError:
        return ()


def _first_working(pairs: list[Toolkit]) -> Toolkit | None:
    """The answer is kept in the cache, as a probe costs as much as a small kernel."""
    memo = Path("toolkits", _fingerprint(pairs))
    by_name = {str(pair): pair for pair in pairs}
    for root in env.get_cache_read_dirs():
        with suppress(OSError, KeyError):
            return by_name[os.fsdecode((root / memo).read_bytes())]
    working = next((pair for pair in pairs if not pair.fault()), None)
    if working and env.is_cache_enabled():
        _cache.keep(env.get_cache_write_dir() / memo, os.fsencode(str(working)))
    return working


def _fingerprint(pairs: list[Toolkit]) -> str:
    """Changes with anything that a probe depends on."""
    files = _find("/usr/include", "math.h")
    for pair in pairs:
        files += [
            pair.nvcc,
            *_find(pair.home, "include/cuda_runtime_api.h"),
            *_find(pair.home, "nvvm/bin/cicc"),
        ]
        files += [Path(program) for word in pair.host_compiler if (program := shutil.which(word))]
    stamps = [(file, file.stat().st_size, int(file.stat().st_mtime)) for file in files]
    flags = [os.environ.get(name) for name in ("NVCC_PREPEND_FLAGS", "NVCC_APPEND_FLAGS", "CPATH")]
    return hashlib.sha256(ascii((pairs, stamps, flags)).encode()).hexdigest()


def _numbers(text: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", text)]


def _find(folder: str | Path, pattern: str) -> list[Path]:
    """Newest first. Not by Path.glob, which fails in a folder that this user may not enter."""
    names = glob.glob(pattern, root_dir=folder or ".")  # noqa: PTH207
    paths = [Path(folder, name) for name in sorted(names, key=_numbers, reverse=True)]
    return [path for path in paths if os.path.exists(path)]  # noqa: PTH110
