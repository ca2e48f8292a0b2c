"""The wheel that is made from the packages."""

import email
import json
import subprocess
import sys
import zipfile

import pytest
from packaging.requirements import Requirement

from tests.support import EXAMPLES, PROGRAMS
from tlpkg.release.dist import Dist


@pytest.fixture(scope="module")
def wheel(workspace, target, only_if):
    only_if("wheel" in target.formats, "wheel")
    [file] = Dist(workspace.dist).files("wheel")
    return file


def test_name_metadata_and_contents(wheel):
    _, version, *tags = wheel.stem.split("-")
    assert ("+" in version, tags) == (True, ["cp310", "abi3", "manylinux_2_28_x86_64"])
    with zipfile.ZipFile(wheel) as archive:
        metadata = email.message_from_bytes(archive.read(f"tilelang-{version}.dist-info/METADATA"))
        assert [name for name in archive.namelist() if "libz3" in name or "libtvm_ffi" in name] == []
    assert set(metadata.get_all("Provides-Extra")) >= {"fp4", "vis", "nvcc", "torch"}
    required = {each.name for each in map(Requirement, metadata.get_all("Requires-Dist")) if not each.marker}
    assert required & {"torch", "ml-dtypes", "z3-solver"} == {"z3-solver"}


def test_auditwheel_finds_nothing_outside_but_z3_and_tvm_ffi_and_nothing_too_new(wheel, from_pip):
    [others] = from_pip("apache-tvm-ffi", "z3-solver").values()
    environment = {"LD_LIBRARY_PATH": f"{others}/z3/lib:{others}/tvm_ffi/lib"}
    result = subprocess.run(
        [sys.executable, "-m", "auditwheel", "show", "--json", wheel],
        capture_output=True,
        text=True,
        env=environment,
    )
    assert result.returncode == 0, result.stderr
    audit = json.loads(result.stdout)
    assert {name.partition(".so")[0] for name in audit["external_libs"]} == {"libz3", "libtvm_ffi"}
    assert int(audit["sym_tag"].split("_")[2]) <= 28


def test_installs_in_a_fresh_venv_with_no_torch_and_runs_a_kernel(wheel, system, step, wheelhouse, tmp_path):
    links = {f"/tmp/{name}": wheelhouse.downloaded(step, name) for name in ("run", "wheel")}
    host = system("python3-pip", "gcc-c++", caching=True)
    assert host.installed() == set()
    options = {"at": tmp_path, "readable": {**links, "/tmp/wheels": wheel.parent}}
    host.run("python3", "-m", "venv", "--without-pip", "venv", **options)
    pip = ["python3", "-m", "pip", "--python", "venv/bin/python"]
    offline = ["--no-index", "--no-compile", *(f"--find-links={link}" for link in links)]
    host.run(*pip, "install", *offline, f"/tmp/wheels/{wheel.name}", **options)
    host.run(*pip, "check", **options)
    assert not list(tmp_path.glob("venv/lib/*/site-packages/torch"))
    assert "/_prefix/" in host.run(
        "venv/bin/python", f"{PROGRAMS}/saxpy.py", "cpu", "tvm_ffi", PYTHONPATH=EXAMPLES, **options
    )
    host.run("venv/bin/tilelang-compile", "-acpu", "-osaxpy.so", f"{EXAMPLES}/kernels.py", "saxpy", **options)
    assert "saxpy" in system("tilelang-runtime").run("tilelang-run", "--list", "saxpy.so", at=tmp_path)
