"""The runtime that was cross-built, unpacked from its tarball, under qemu with the oldest glibc."""

import tarfile

import pytest

from tests.rpc_by_hand import check_saxpy_through
from tests.run_cases import RunCases, Tool
from tests.support import EXAMPLES, SAXPY_OUTPUT, TOOLCHAIN, WORK, System
from tlpkg.release.dist import Dist

PREFIX = "/tmp/runtime"


@pytest.fixture(scope="module")
def emulator(backend, step):
    with backend.root(step, TOOLCHAIN) as root:
        yield System(root, step)


@pytest.fixture(scope="module")
def mounts(workspace, tmp_path_factory):
    folder = tmp_path_factory.mktemp("runtime")
    [archive] = Dist(workspace.dist).files("tarball")
    with tarfile.open(archive) as tar:
        tar.extractall(folder)
    [top] = folder.iterdir()
    (top / "run").write_text(f'#!/bin/sh\nexec qemu-aarch64 {PREFIX}/bin/tilelang-run "$@"\n')
    (top / "run").chmod(0o755)
    return {PREFIX: top}


class TestUnderQemu(RunCases):
    prefix = PREFIX

    @pytest.fixture
    def tool(self, emulator, mounts, exported, tmp_path):
        return Tool(emulator, f"{PREFIX}/run", tmp_path, {"readable": mounts}).with_kernels(exported("cpu"))


def test_the_cuda_plugin_loads(emulator, mounts, built):
    built("tilelang-runtime-cuda")
    info = emulator.run(f"{PREFIX}/run", "--info", readable=mounts)
    assert f"plug-in: {PREFIX}/" in info
    assert "libcudart was not found" in info


def test_a_kernel_runs_through_the_server(emulator, mounts, exported):
    server = emulator.root.command(["qemu-aarch64", f"{PREFIX}/bin/tilelang-rpc"], readable=mounts)
    check_saxpy_through(server, exported("cpu") / "saxpy.so")


def test_a_program_is_cross_built_against_it(emulator, mounts, exported, tmp_path):
    definitions = [
        *("-DCMAKE_SYSTEM_NAME=Linux", f"-DCMAKE_PREFIX_PATH={PREFIX}"),
        *("-DCMAKE_C_COMPILER=aarch64-linux-gnu-gcc", "-DCMAKE_CXX_COMPILER=aarch64-linux-gnu-g++"),
    ]
    options = {"at": tmp_path, "readable": mounts | {"/tmp/kernels": exported("cpu")}}
    emulator.build(f"{EXAMPLES}/consumer", *definitions, **options)
    program = f"{WORK}/build/saxpy_cpp"
    assert emulator.run("qemu-aarch64", program, "/tmp/kernels/saxpy.so", **options) == SAXPY_OUTPUT
