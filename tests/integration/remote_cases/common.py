"""For the cases in this folder, which test_remote.py runs in a clean root."""

import os
import subprocess
import time
from pathlib import Path

import numpy as np
import psutil
import pytest
from tilelang import tvm

HERE = Path(__file__).parent
# What misbehaving.py does for each argument.
PRINT, CRASH, EXIT, HANG = range(4)


@pytest.fixture(scope="session")
def files(tmp_path_factory):
    folder = tmp_path_factory.mktemp("kernels")
    for name, source, function in [
        ("saxpy.tll", "/tmp/examples/kernels.py", "saxpy"),
        ("misbehaving.so", HERE / "misbehaving.py", "misbehave"),
    ]:
        subprocess.run(["tilelang-compile", "-acpu", "-o", folder / name, source, function], check=True)
    return folder


@pytest.fixture
def saxpy_works(files):
    """Uses nothing but TVM's own client."""

    def check(session, length=1000):
        session.upload(str(files / "saxpy.tll"))
        module = session.load_module("saxpy.tll")
        x = np.arange(length, dtype="float32") % 1000
        tensors = [tvm.runtime.tensor(each, session.cpu()) for each in (x, x + 1, 0 * x)]
        module["saxpy"](2.0, *tensors)
        np.testing.assert_array_equal(tensors[2].numpy(), 3 * x + 1)
        return module, tensors

    return check


@pytest.fixture
def misbehave(files):
    def call(session, how):
        session.upload(str(files / "misbehaving.so"))
        kernel = session.load_module("misbehaving.so")["main"]
        kernel(tvm.runtime.tensor(np.array([how], dtype="int32"), session.cpu()))

    return call


def eventually(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def upload_folders():
    return list(Path("/tmp").glob("tilelang-rpc-*"))


def servers():
    """The root has its own processes, so these are the tests'."""
    found = psutil.process_iter(["name", "status"])
    return [each for each in found if each.info["name"] == "tilelang-rpc" and each.info["status"] != "zombie"]


def is_hanging():
    return any((folder / "hanging").exists() for folder in upload_folders())


@pytest.fixture(autouse=True)
def nothing_is_left():
    assert "TMPDIR" not in os.environ
    yield
    eventually(lambda: not upload_folders() and not servers())
