"""python3-tilelang on its own."""

from tests.support import PYTHON


def test_cpu_gemm_matches_torch_and_exports_cold_and_warm(system, tmp_path):
    """tilelang 3062."""
    for _ in ("cold", "warm"):
        system(*PYTHON).python("cpu_gemm.py", at=tmp_path, TILELANG_CACHE_DIR="cache")
        exports = list(tmp_path.glob("*.so"))
        assert len(exports) == 2
        for export in exports:
            assert "cpu_gemm" in system("tilelang-runtime").run(
                "tilelang-run", "--list", export.name, at=tmp_path
            )
            export.unlink()
    [namespace] = (tmp_path / "cache").glob("0.*")
    assert "_" in namespace.name, "the cache is named for the version alone, not for this build"


def test_import_is_quiet_and_maps_one_tvm_ffi_and_no_gpu_library(system):
    script = "import tilelang; print(open('/proc/self/maps').read())"
    result = system(*PYTHON).attempt("python3", "-c", script)
    assert (result.returncode, result.stderr) == (0, "")
    mapped = {line.split()[-1] for line in result.stdout.splitlines() if "/" in line}
    assert len([path for path in mapped if path.endswith("/libtvm_ffi.so")]) == 1
    assert [path for path in mapped if "tilelang_plugin" in path or "libamdhip" in path] == []


def test_torch_comes_as_a_weak_dependency(system):
    system("python3-tilelang", weak=True).run(
        "python3", "-c", "import importlib.metadata as m; m.version('torch')"
    )


def test_import_without_torch_says_what_to_install(system):
    error = system("python3-tilelang").error_of("python3", "-c", "import tilelang")
    assert "TileLang needs PyTorch" in error.splitlines()[-1]


def test_dist_info_has_the_version_and_no_requirement_that_fedora_lacks(system, repository):
    script = "from importlib.metadata import *; print(version('tilelang'), *requires('tilelang'), sep='\\n')"
    version, *requirements = system("python3-tilelang").run("python3", "-c", script).splitlines()
    assert repository.binaries["tilelang"].version.startswith(f"{version}-")
    required = [text for text in requirements if "extra ==" not in text]
    assert "cloudpickle" in required
    assert [text for text in required if text.startswith(("torch", "z3"))] == []


def test_byte_code_is_current(system):
    log = system(*PYTHON).attempt("python3", "-v", "-c", "import tilelang").stderr
    ours = [line for line in log.splitlines() if line.startswith("# code object from") and "/t" in line]
    ours = [line for line in ours if "/tilelang/" in line or "/tvm_ffi/" in line]
    assert len(ours) > 100
    assert [line for line in ours if ".pyc" not in line] == []
