"""Unity builds can change name lookup or drop a registration silently, so compare with the wheel."""

import json

import pytest

from tests.support import EXAMPLES, WORK
from tlpkg.checks import upstream_tests
from tlpkg.checks.upstream_tests import compare_with_wheel
from tlpkg.core.errors import TlpkgError

WHEEL = "/tmp/wheel"


@pytest.fixture(scope="module")
def compiler(system):
    return system("python3-tilelang", "python3dist(torch)", "tilelang-cuda", "tilelang-runtime-rocm")


@pytest.fixture(scope="module")
def with_wheel(upstream_wheel):
    return {"readable": {WHEEL: upstream_wheel}, "PYTHONPATH": f"{WHEEL}:{EXAMPLES}"}


@pytest.fixture(scope="module")
def fingerprints(compiler, with_wheel, tmp_path_factory):
    folder = tmp_path_factory.mktemp("fingerprints")
    compiler.python("fingerprint.py", "ours", at=folder)
    compiler.python("fingerprint.py", "theirs", at=folder, **with_wheel)
    ours, theirs = (json.loads((folder / name).read_text()) for name in ("ours", "theirs"))
    assert ours["file"].startswith("/usr/")
    assert theirs["file"].startswith(WHEEL)
    return ours, theirs


def test_same_kernel_and_host_source(fingerprints):
    ours, theirs = fingerprints
    assert len(theirs["sources"]) == 27
    for name, source in theirs["sources"].items():
        assert ours["sources"][name] == source, name


def test_unlike_the_wheels_our_source_is_the_same_on_every_run(compiler):
    assert compiler.python("namesakes.py") == "1\n"


def test_same_ffi_functions_ascend_aside(fingerprints, upstream_trees):
    ours, theirs = (set(fingerprint["functions"]) for fingerprint in fingerprints)
    assert len(ours) > 2000
    assert ours - theirs == {"tilelang.rpc.SessionOver"}
    ascend = "".join(path.read_text() for path in (upstream_trees / "tilelang/src/ascend").rglob("*.cc"))
    assert [name for name in theirs - ours if f'"{name}"' not in ascend] == []


def test_a_kernel_exported_by_the_wheel_loads(compiler, with_wheel, system, tmp_path):
    compiler.run("python3", f"{EXAMPLES}/export.py", "sm_90a", "saxpy.so", at=tmp_path, **with_wheel)
    listing = system("tilelang-runtime-cuda").run("tilelang-run", "--list", "saxpy.so", at=tmp_path)
    assert listing.split() == ["main", "saxpy"]


def test_some_of_upstreams_tests_pass_as_they_do_on_the_wheel(workspace, backend, repository, step):
    folders = ["backend", "cache", "components", "contrib", "utils"]
    checks = compare_with_wheel(step, workspace, backend, repository, folders)
    assert [check.name for check in checks if check.failed or not check.passed] == []


def test_a_wheel_that_does_not_import_is_no_basis_for_comparing(
    workspace, backend, repository, step, tmp_path, monkeypatch
):
    (tmp_path / "tilelang.py").write_text("raise ImportError('broken')")
    monkeypatch.setattr(upstream_tests, "upstream_wheel", lambda *_: tmp_path)
    with pytest.raises(TlpkgError, match="(?s)importing the wheel.*broken"):
        compare_with_wheel(step, workspace, backend, repository, ["utils"])


@pytest.mark.parametrize("version", ["5.1.0", "5.3.2", "5.5.0"])
def test_z3_5_proves_what_z3_4_does(system, repository, from_pip, upstream_trees, tmp_path, version):
    """From 5.3.2, it counts its work in smaller units. Its C API is that of the z3 that was linked."""
    linked = [need for need in repository.binaries["tilelang"].requires if need.startswith("libz3.so")]
    if not linked:
        pytest.skip("this build's z3 is linked statically")
    [others] = mounts = from_pip(f"z3-solver=={version}.0")
    (tmp_path / linked[0].partition("(")[0]).symlink_to(f"{others}/z3/lib/libz3.so")
    mounts["/tmp/arith"] = upstream_trees / "tilelang/testing/python/arith"
    options = {"at": tmp_path, "readable": mounts, "LD_LIBRARY_PATH": WORK}

    python = system("python3-tilelang", "python3dist(pytest)")
    script = "import tilelang; print(open('/proc/self/maps').read())"
    assert f"{others}/z3/lib/libz3.so" in python.run("python3", "-c", script, **options)
    tests = ["/tmp/arith/test_arith_z3_rlimit.py", "/tmp/arith/test_arith_hard.py", "-k", "not smtlib2"]
    python.run("python3", "-m", "pytest", "-p", "no:cacheprovider", *tests, **options)
