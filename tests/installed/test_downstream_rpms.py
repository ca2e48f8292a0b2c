"""Users' RPMs of kernels: what rpmbuild makes them depend on, and what dnf then installs."""

import json
import shutil
import struct
import zlib

import numpy as np
import pytest

from tests.support import EXAMPLES, WORK, System, refusal, succeeds, tlpkg
from tlpkg.roots.backend import root_with
from tlpkg.rpm.package import Package

PACKAGER = ("tilelang-runtime-devel", "rpm-build", "gcc")
RPMBUILD = ("rpmbuild", "-bb", f"--define=_topdir {WORK}/top")
CUDA, ROCM = PLUGINS = ("tilelang-runtime-cuda", "tilelang-runtime-rocm")
CUDA_HOST = "(libcudart.so.13()(64bit) or libcudart.so.12()(64bit))"
ROCM_HOST = "(libamdhip64.so.7()(64bit) or libamdhip64.so.6()(64bit))"
SPEC = """%global debug_package %{{nil}}
Name: theirs
Version: 1
Release: 1
Summary: Kernels
License: MIT
%description
%install
%tilelang_install %{{_sourcedir}}/*/*
%check
{check}
{packages}
"""
SUBPACKAGE = "%package -n {name}\nSummary: Kernels\n%description -n {name}\n%files -n {name}\n{files}\n"
# It leaves a trace if it is ever loaded, and needs a library that nothing else here does.
KERNEL = f"""#include <omp.h>
#include <stdio.h>
__attribute__((constructor)) static void loaded(void) {{ fopen("{WORK}/loaded", "w"); }}
#ifdef SIGNATURE
const char __tilelang_signature[] = SIGNATURE;
#endif
#ifdef OPENMP
int threads(void) {{ return omp_get_max_threads(); }}
#endif
int ENTRY(void) {{ return 0; }}
"""


def signature(variant, compiler="0.1.0"):
    """`variant` is ARCHITECTURE, or NAME:ARCHITECTURE."""
    name, _, architecture = variant.rpartition(":")
    described = {"format": 1, "name": name or "kernel", "architecture": architecture, "compiler": compiler}
    return described | {"symbols": {}, "parameters": [], "outputs": []}


def library(code, *signatures):
    """As docs/formats.md specifies it."""
    placement = {"offset": 0, "size": len(code), "crc32": zlib.crc32(code)}
    index = json.dumps({"variants": [{"signature": each, **placement} for each in signatures]}).encode()
    size = 32 + len(index) + len(code)
    return struct.pack("<8sIIQQ", b"\x89TLLIB\r\n", 1, zlib.crc32(index), len(index), size) + index + code


@pytest.fixture(scope="module")
def shared_object(system, tmp_path_factory):
    folder = tmp_path_factory.mktemp("code")
    (folder / "kernel.c").write_text(KERNEL)

    def compile(*options, variant=None, entry="__tvm_ffi_main"):
        signed = [f"-DSIGNATURE={json.dumps(json.dumps(signature(variant)))}"] if variant else []
        command = ["gcc", "-shared", "-fPIC", f"-DENTRY={entry}", *signed, "kernel.c", *options]
        system(*PACKAGER).run(*command, "-o", "kernel.so", at=folder)
        return (folder / "kernel.so").read_bytes()

    return compile


def rpmbuild(system, folder, packages, check="%tilelang_check"):
    """`packages` has, for each package, its files' names and contents."""
    sections = []
    for name, files in packages.items():
        (folder / "top/SOURCES" / name).mkdir(parents=True)
        for file, contents in files.items():
            (folder / "top/SOURCES" / name / file).write_bytes(contents)
        listed = "\n".join(f'"%{{tilelang_kerneldir}}/{file}"' for file in files)
        sections.append(SUBPACKAGE.format(name=name, files=listed))
    (folder / "theirs.spec").write_text(SPEC.format(check=check, packages="".join(sections)))
    return system(*PACKAGER).attempt(*RPMBUILD, "theirs.spec", at=folder)


def packages_in(folder):
    return {package.name: package for package in map(Package.read, (folder / "top/RPMS").rglob("*.rpm"))}


@pytest.fixture(scope="module")
def theirs(system, shared_object, exported, tmp_path_factory):
    """One build, with a package of each kind."""
    folder, code = tmp_path_factory.mktemp("theirs"), shared_object()
    packages = {
        "for-cpu": {"cpu.so": (exported("cpu") / "saxpy.so").read_bytes()},
        "for-cuda": {"any name": library(code, signature("sm_80"), signature("sm_90a"))},
        "for-rocm": {"rocm.so": shared_object(variant="gfx942")},
        "one-file": {"both.tllib": library(code, signature("sm_90a"), signature("gfx942"))},
        "two-files": {"a.so": shared_object(variant="sm_90a"), "b.so": shared_object(variant="gfx942")},
        "cpu-too": {"all.tllib": library(code, signature("cpu"), signature("sm_90a"))},
        "partly-cpu": {"some.tllib": library(code, signature("a:cpu"), signature("b:sm_90a"))},
        "openmp": {"openmp.tllib": library(shared_object("-DOPENMP", "-fopenmp"), signature("cpu"))},
        "newer": {"newer.tllib": library(code, signature("cpu", "99.1+x\nbash"))},
        "unsigned": {"unsigned.so": code},
        "no-kernels": {"plain.so": shared_object(entry="plain"), "noise": bytes(range(256))},
    }
    succeeds(rpmbuild(system, folder, packages, check="true"))
    assert not (folder / "loaded").exists()
    return packages_in(folder)


def ours(dependencies):
    return {each for each in dependencies if "tilelang" in each}


def test_each_file_requires_a_runtime_that_reads_it(theirs, repository):
    version = repository.binaries["tilelang-runtime"].version.partition("-")[0].partition("^")[0]
    signed = "tilelang(signature-format) = 1"
    assert ours(theirs["for-cpu"].requires) == {f"tilelang-runtime >= {version}", signed}
    assert ours(theirs["newer"].requires) == {
        "tilelang-runtime >= 99.1",
        "tilelang(library-format) = 1",
        signed,
    }
    assert "bash" not in theirs["newer"].requires
    assert ours(theirs["unsigned"].requires) == {"tilelang-runtime"}
    assert ours(theirs["no-kernels"].requires + theirs["no-kernels"].provides) == set()


def test_what_the_kernels_in_a_library_link_to_is_required(theirs):
    assert "libgomp.so.1()(64bit)" in theirs["openmp"].requires
    assert "libgomp.so.1()(64bit)" not in theirs["cpu-too"].requires


@pytest.mark.parametrize(
    ("name", "host", "weak", "plugins"),
    [
        ("for-cuda", [], False, {CUDA}),
        ("for-rocm", [], False, {ROCM}),
        ("for-cuda", [ROCM], False, {CUDA, ROCM}),
        ("one-file", [], False, {CUDA}),
        ("one-file", [ROCM_HOST], False, {ROCM}),
        ("two-files", [CUDA_HOST], False, {CUDA}),
        ("two-files", [ROCM_HOST], False, {ROCM}),
        ("two-files", [CUDA_HOST, ROCM_HOST], False, {CUDA, ROCM}),
        ("cpu-too", [], False, set()),
        ("cpu-too", [], True, {CUDA}),
        ("cpu-too", [CUDA_HOST], False, {CUDA}),
        ("partly-cpu", [], False, {CUDA}),
    ],
)
def test_dnf_installs_the_plugins_that_the_host_can_use(
    theirs, backend, repository, step, built, name, host, weak, plugins
):
    built(*plugins)
    with root_with(step, backend, repository, [str(theirs[name].path), *host], weak=weak) as root:
        assert System(root, step).installed() & {"tilelang-runtime", *PLUGINS} == {
            "tilelang-runtime",
            *plugins,
        }


@pytest.mark.parametrize(
    ("damage", "cause"),
    [
        (lambda whole: whole[:-1], "truncated"),
        (lambda whole: whole[:-1] + b"!", "checksum"),
        (lambda whole: whole[:8] + b"\x02" + whole[9:], "format 2"),
        (lambda whole: b"text\n", "not a library of kernels"),
    ],
)
def test_a_library_that_cannot_be_read_stops_the_build(system, shared_object, tmp_path, damage, cause):
    files = {"bad.tllib": damage(library(shared_object(), signature("cpu")))}
    result = rpmbuild(system, tmp_path, {"bad": files}, check="true")
    assert result.returncode == 1
    assert [line for line in result.stderr.splitlines() if "bad.tllib: " in line and cause in line]
    assert packages_in(tmp_path) == {}


def test_the_check_macro_refuses_a_truncated_kernel(system, shared_object, tmp_path):
    code = shared_object(variant="cpu")
    result = rpmbuild(system, tmp_path, {"bad": {"a.so": code[:-100], "b.so": code}})
    assert (result.returncode, "(%check)" in result.stderr, "truncated" in result.stderr) == (1, True, True)


def test_a_kernel_for_another_cpu_is_warned_of(system, shared_object, tmp_path):
    code = shared_object(variant="cpu")
    # EM_RISCV, in the ELF header's e_machine.
    result = rpmbuild(system, tmp_path, {"odd": {"a.so": code[:18] + b"\xf3" + code[19:]}}, check="true")
    assert result.returncode == 0
    assert "a.so is not taken for a kernel: it was built for another CPU" in result.stderr


def test_an_unsigned_gpu_kernel_requires_its_plugin(system, exported, tmp_path):
    code = (exported("sm_90a") / "saxpy.so").read_bytes()
    unsigned = code.replace(b"__tilelang_signature", b"__tilelang_forgotten")
    succeeds(rpmbuild(system, tmp_path, {"old": {"old.so": unsigned}}))
    package = packages_in(tmp_path)["old"]
    assert {"tilelang-runtime", f"({CUDA} if {CUDA_HOST})"} <= set(package.requires)
    assert "tilelang(signature-format) = 1" not in package.requires


def test_tlpkg_run_names_what_a_file_cannot_have(theirs, workspace, tmp_path):
    def run(file):
        return tlpkg("run", "--dist", workspace.dist, "--install", file, "--", "true", cwd=tmp_path)

    assert "tilelang-runtime >= 99.1" in refusal(run(theirs["newer"].path))
    assert "absent.rpm" in refusal(run("./absent.rpm"))
    (tmp_path / "text.rpm").write_text("text")
    assert "text.rpm is not a readable RPM" in refusal(run("./text.rpm"))


def test_the_example_builds_installs_and_runs(system, workspace, tmp_path):
    builder = system(*PACKAGER, "python3-tilelang", "tilelang-cuda", caching=True)
    spec = [f"--define=_sourcedir {EXAMPLES}/package", f"{EXAMPLES}/package/example-kernels.spec"]
    builder.run(*RPMBUILD, "--without=rocm", *spec, at=tmp_path)
    shutil.copy(packages_in(tmp_path)["example-kernels"].path, tmp_path / "kernels.rpm")
    np.save(tmp_path / "x.npy", np.arange(4, dtype="float32"))
    script = (
        "tilelang-run --device cpu /usr/lib64/example-kernels/example.tllib 2 x.npy x.npy -o out.npy"
        " && tilelang-run --info"
    )
    install = ["--dist", workspace.dist, "--install", "./kernels.rpm"]
    info = succeeds(tlpkg("run", *install, "--", "sh", "-c", script, cwd=tmp_path))
    assert np.load(tmp_path / "out.npy").tolist() == [0, 3, 6, 9]
    assert ("libtilelang_plugin_cuda" in info, "libtilelang_plugin_rocm" in info) == (True, False)
