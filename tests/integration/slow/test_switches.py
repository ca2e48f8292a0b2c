"""A release under each of the spec's other switches."""

from tests.integration.test_commands import PLUGINS, RUNTIME, names, release, script


def test_clang_runtime_without_cuda(tmp_path):
    repository, _ = release(tmp_path, "--runtime-only", "--with", "toolchain_clang", "--without", "cuda")
    assert names(repository) == RUNTIME | {"tilelang-runtime-rocm"}
    query = ["sh", "-c", "readelf --string-dump=.comment /usr/lib/debug/usr/bin/tilelang-run*"]
    result = script(
        "tlpkg",
        "run",
        "--dist",
        tmp_path,
        "--install",
        "tilelang-runtime-debuginfo,gcc",
        *query,
        cwd=tmp_path,
    )
    assert "clang version" in result.stdout


def test_system_tvm_ffi(tmp_path):
    repository, _ = release(tmp_path, "--runtime-only", "--with", "system_tvm_ffi")
    assert names(repository) == {"tilelang-runtime", "tilelang-runtime-devel"} | PLUGINS


def test_llvm_and_bundled_z3(tmp_path):
    repository, _ = release(tmp_path, "--with", "llvm", "--with", "bundled_z3")
    needs = " ".join(repository.binaries["tilelang"].requires)
    assert "libLLVM" in needs
    assert "libz3" not in needs
