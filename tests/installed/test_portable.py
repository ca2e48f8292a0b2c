"""The portable runtime on each generation of system, from its RPMs and from its tarball."""

import subprocess

import pytest

from tests.run_cases import Tool, check_a_kernel_and_a_mistake
from tests.support import EXAMPLES, SAXPY_OUTPUT, TOOLCHAIN, WORK
from tlpkg.release.dist import Dist

# What brings each generation's glibc into a root. All have GCC 7's libstdc++.
GLIBC = {"2.28": (), "2.34": ("glibc-2-34",), "2.39": ("glibc-2-39",)}


@pytest.mark.parametrize("glibc", GLIBC)
def test_a_kernel_runs_and_a_mistake_is_caught(system, target, only_if, exported, tmp_path, glibc):
    only_if(target.is_portable, "other glibc than its own")
    host = system("tilelang-runtime", *GLIBC[glibc])
    assert host.run("getconf", "GNU_LIBC_VERSION") == f"glibc {glibc}\n"
    assert host.run("realpath", "/usr/lib64/libstdc++.so.6").endswith("libstdc++.so.6.0.24\n")
    check_a_kernel_and_a_mistake(Tool(host, "tilelang-run", tmp_path, {}).with_kernels(exported("cpu")))


def test_the_tarball_works_wherever_it_is_unpacked(workspace, target, only_if, system, exported, tmp_path):
    only_if("tarball" in target.formats, "tarball")
    [archive] = Dist(workspace.dist).files("tarball")
    (tmp_path / "my tools").mkdir()
    subprocess.run(["tar", "-xf", archive, "--strip-components=1"], cwd=tmp_path / "my tools", check=True)
    bare = system(*TOOLCHAIN, caching=True)
    options = {"at": tmp_path, "readable": {"/tmp/kernels": exported("cpu")}}
    assert bare.installed() == set()
    # As on Debian and Ubuntu, whose CMake does not search lib64.
    (tmp_path / "no-lib64.cmake").write_text("set_property(GLOBAL PROPERTY FIND_LIBRARY_USE_LIB64_PATHS OFF)")
    definitions = [f"-DCMAKE_PREFIX_PATH={WORK}/my tools", f"-DCMAKE_PROJECT_INCLUDE={WORK}/no-lib64.cmake"]
    bare.build(f"{EXAMPLES}/consumer", *definitions, **options)
    assert bare.run("build/saxpy_cpp", "/tmp/kernels/saxpy.so", **options) == SAXPY_OUTPUT
    plugins = sum(f"tilelang-runtime-{vendor}" in target.packages for vendor in ("cuda", "rocm"))
    assert (
        bare.run("my tools/bin/tilelang-run", "--info", **options).count(f"plug-in: {WORK}/my tools/")
        == plugins
    )
