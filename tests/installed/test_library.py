"""tilelang-compile and tilelang_add_library. CPU kernels stand for all, except where a GPU's differ."""

import json
import re
import shutil
import struct
import zlib
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import pytest

from tests.conftest import OTHERS
from tests.support import EXAMPLES, PROGRAMS, PYTHON, SAXPY_OUTPUT, TOOLCHAIN, WORK, compiler_for, replace_in

NVCC_VERSION = "set -- /usr/local/cuda*/bin/nvcc; $1 --version"
PROGRAMS_HERE = Path(__file__).parent / "programs"
FILL = """
import tilelang.language as T
{imports}
@T.prim_func
def fill(Out: T.Tensor((1,), "int32")):
    with T.Kernel(1, prelude={prelude!r}):
        Out[0] = {value}
"""


def nvrtc_of(compiler):
    """Only the NVRTC of nvcc's own release is used."""
    [release] = re.findall(r"release (\d+\.\d+)", compiler.run("sh", "-c", NVCC_VERSION))
    return f"nvidia-cuda-nvrtc=={release}.*"


def fill_source(value, imports="", prelude=None):
    return FILL.format(value=value, imports=imports, prelude=prelude)


def variants(path):
    """Each signature, with its shared object under `code`, read as docs/formats.md says."""
    content = path.read_bytes()
    magic, version, checksum, index_size, size = struct.unpack_from("<8sIIQQ", content)
    index, kernels = content[32 : 32 + index_size], content[32 + index_size :]
    assert (magic, version, checksum, size) == (b"\x89TLLIB\r\n", 1, zlib.crc32(index), len(content))
    return [
        each["signature"] | {"code": kernels[each["offset"] :][: each["size"]]}
        for each in json.loads(index)["variants"]
    ]


@dataclass
class Project:
    system: object
    folder: Path
    # More for each run of the compiler: variables and mounts.
    options: dict = field(default_factory=dict)

    def write(self, files):
        for name, text in files.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_text(text)

    def compile(self, command, **environment):
        """What it says on its standard error."""
        environment |= self.options | {"TILELANG_CACHE_DIR": f"{WORK}/cache"}
        result = self.system.attempt("tilelang-compile", *command.split(), at=self.folder, **environment)
        assert result.returncode == 0, result.stderr
        return result.stderr

    def refusal(self, command):
        error = self.system.error_of("tilelang-compile", *command.split(), at=self.folder)
        assert "Traceback" not in error
        return error

    def result(self, file, kernel, *inputs):
        self.system.run("tilelang-run", "--function", kernel, file, *inputs, "-o", "out.npy", at=self.folder)
        return np.load(self.folder / "out.npy").tolist()


@pytest.fixture
def project(warm_python, tmp_path):
    shutil.copy(PROGRAMS_HERE / "styles.py", tmp_path)
    return Project(warm_python, tmp_path)


@pytest.fixture
def with_nvrtc(system, from_pip, tmp_path):
    compiler = system(*compiler_for("sm_90a"), caching=True)
    options = {"readable": from_pip(nvrtc_of(compiler)), "PYTHONPATH": f"{EXAMPLES}:{OTHERS}"}
    return Project(compiler, tmp_path, options)


def test_a_manifest_builds_every_style_of_kernel_and_the_runtime_picks_by_shape(project):
    manifest = """
        architectures = ["cpu"]
        source = "styles"
        [[kernel]]
        name = "scale"
        function = "eager"
        shapes = [{ N = 2, factor = 10 }, { N = 3, factor = 100, dtype = { python = "T.float32" } }]
        [[kernel]]
        name = "tuned"
        arguments = { length = 2 }
        [[kernel]]
        name = "fill"
        shapes = "lists.py:fills"
        on.cpu.arguments = { negate = true }
        [[kernel]]
        name = "mixed"
    """
    lists = "def fills(architecture): return [{'value': len(architecture)}]"
    project.write({"kernels.toml": manifest, "lists.py": lists})
    log = project.compile("--library kernels.toml -o k.tllib")
    assert "[5/5]" in log
    assert "tuned(length=2) for cpu is not tuned; it uses value=4" in log
    for length, factor in ((2, 10), (3, 100)):
        np.save(project.folder / "x.npy", np.ones(length, "float32"))
        assert project.result("k.tllib", "scale", "x.npy") == [factor] * length
    assert project.result("k.tllib", "tuned") == [4, 4]
    assert project.result("k.tllib", "fill") == [-3, -3]
    mixed = variants(project.folder / "k.tllib")[-1]
    assert mixed["outputs"] == [2]
    assert mixed["symbols"] == {"rows": "int32", "count_": "int32"}
    assert mixed["parameters"][0] == {"name": "count", "kind": "scalar", "dtype": "int32"}
    assert [mixed["parameters"][2][key] for key in ("shape", "strides")] == [[["*", "rows", 2], 4], [4, 1]]


def test_off_is_false_and_an_autotuned_kernel_takes_the_given_configuration(project):
    project.compile("-a cpu -o k.so styles.py fill negate=OFF")
    assert project.result("k.so", "fill") == [1, 1]
    assert project.compile("-a cpu -o k.so styles.py tuned value=9 length=1") == ""
    assert project.result("k.so", "fill") == [9]


def test_only_what_has_changed_is_compiled_again_and_the_depfile_names_its_inputs(system, tmp_path):
    """Each kernel's value comes from another kind of input. Two folders each have a module named helper."""
    # Not forks, which would hide a key that differs from one process to the next.
    project = Project(system(*PYTHON, caching=True), tmp_path)
    sources = {
        "python/k.py": fill_source("VALUE", "from helper import VALUE"),
        "other/k.py": fill_source("VALUE", "from helper import VALUE"),
        "venv_user.py": fill_source("VALUE", "from installed import VALUE"),
        "data_user.py": fill_source("VALUE", "VALUE = int(open('value.txt').read())"),
        "header_user.py": fill_source('T.call_extern("int32", "value")', prelude='#include "value.h"\n'),
    }
    inputs = {
        "python/helper.py": "VALUE = 11",
        "other/helper.py": "VALUE = 12",
        "env/lib/python3.11/site-packages/installed.py": "VALUE = 13",
        "value.txt": "14",
        "second/value.h": 'extern "C" int value() { return 15; }',
    }
    kernels = [
        f'[[kernel]]\nname = "k{n}"\nfunction = "fill"\nsource = "{file}"' for n, file in enumerate(sources)
    ]
    top = 'architectures = ["cpu"]\ncompile_flags = ["-Ifirst", "-Isecond"]'
    project.write(sources | inputs | {"kernels.toml": "\n".join([top, *kernels])})

    def build():
        path = f"{WORK}/env/lib/python3.11/site-packages"
        log = project.compile("--library kernels.toml -o k.tllib --depfile k.d", PYTHONPATH=path)
        values = [project.result("k.tllib", f"k{n}")[0] for n in range(len(sources))]
        return sorted(re.findall(r"\] (k\d)", log)), values

    assert build() == (["k0", "k1", "k2", "k3", "k4"], [11, 12, 13, 14, 15])
    listed = (project.folder / "k.d").read_text().split()
    assert listed[0] == "k.tllib:"
    assert {f"{WORK}/{name}" for name in (*sources, *inputs, "kernels.toml")} <= set(listed)

    replace_in(project.folder / "python/k.py", "@T", "# The lines below move.\n@T")
    project.write({"other/helper.py": "VALUE = 22", "value.txt": "24"})
    replace_in(project.folder / "second/value.h", "15", "25")
    assert build() == (["k1", "k3", "k4"], [11, 22, 13, 24, 25])

    project.write({"first/value.h": 'extern "C" int value() { return 35; }'})
    assert build() == (["k4"], [11, 22, 13, 24, 35])

    for entry in (project.folder / "cache/exports").iterdir():
        entry.write_bytes(entry.read_bytes()[:-1])
    assert build() == (["k0", "k1", "k2", "k3", "k4"], [11, 22, 13, 24, 35])


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("-o styles.py styles.py fill", "will not overwrite"),
        ("-o k.so --depfile value.txt reader.py fill", "will not overwrite"),
        ("-o k.so styles.py eager N=2 factor=1 dtpye=int32", "there is no parameter dtpye"),
        ("-o k.so --out-idx 0 styles.py mixed", "out_idx 0 is count, which is not a tensor"),
        ("-o k.so styles.py shared_annotation", "two parameters share one T.Tensor"),
        ("-o k.so --library twins.toml", "no call could tell fill(value=1) for cpu from fill(value=2)"),
        ("-o k.so broken.py fill", "fill() for cpu: g++ failed"),
        ("-o k.so crashing.py fill", "fill() for cpu: the compiler ended with SIGKILL"),
        ("-o k.so --memory 300M greedy.py fill", "it needs more than 300 MiB"),
    ],
)
def test_a_refusal_names_its_cause_and_changes_no_file(project, command, cause):
    callback = (
        "import os, time, tvm_ffi\ntvm_ffi.register_global_func('tilelang_callback_c_host_postproc', {})"
    )
    files = {
        "k.so": "the last good build",
        "value.txt": "1",
        "reader.py": fill_source("VALUE", "VALUE = int(open('value.txt').read())"),
        "twins.toml": '[[kernel]]\nname = "fill"\nsource = "styles.py"\nshapes = [{value = 1}, {value = 2}]',
        "broken.py": fill_source(1, prelude="this is not C++\n"),
        "crashing.py": fill_source(1, callback.format("lambda *_: os.kill(os.getpid(), 9)")),
        "greedy.py": fill_source(1, callback.format("lambda *_: (b'x' * (400 << 20), time.sleep(60))")),
    }
    project.write(files)
    before = {path: path.read_bytes() for path in project.folder.iterdir()}
    assert cause in project.refusal(f"-a cpu {command}")
    assert {path: path.read_bytes() for path in project.folder.iterdir()} == before


@pytest.mark.parametrize(
    ("package", "helper"),
    [
        ("torch", "import torch; BITS = T.dtype(torch.int16).bits"),
        ("ml-dtypes", "import numpy; BITS = 8 * numpy.zeros(1, T.bfloat16).itemsize"),
    ],
    ids=["torch", "ml-dtypes"],
)
def test_a_source_gets_a_costly_module_when_it_wants_one(system, tmp_path, package, helper):
    """Through another file, where the launcher's guess does not look."""
    project = Project(system(*PYTHON, f"python3dist({package})", caching=True), tmp_path)
    helper = f"import tilelang.language as T\n{helper}"
    project.write({"k.py": fill_source("BITS", "from helper import BITS"), "helper.py": helper})
    project.compile("-a cpu -o k.so k.py fill")
    assert project.result("k.so", "fill") == [16]


@pytest.mark.parametrize(
    ("architecture", "nvrtc", "arguments"),
    [
        ("cpu", False, "kernels saxpy"),
        ("sm_90a", False, "asserting checked"),
        ("sm_90a", True, "asserting checked"),
        ("gfx942", False, "kernels saxpy"),
    ],
    ids=["cpu", "nvcc", "nvrtc", "hipcc"],
)
def test_an_export_is_the_same_from_any_folder_and_names_none(
    system, from_pip, tmp_path, architecture, nvrtc, arguments
):
    compiler = system(*compiler_for(architecture))
    options = {
        "readable": from_pip(nvrtc_of(compiler)) if nvrtc else {},
        "PYTHONPATH": f"{EXAMPLES}:{OTHERS}",
    }
    for place in ("one", "another"):
        (tmp_path / place).mkdir()
        shutil.copy(PROGRAMS_HERE / "asserting.py", tmp_path / place)
        command = (
            f"cd {place} && TMPDIR=$PWD tilelang-compile --no-cache -a {architecture} -o k.so {arguments}"
        )
        compiler.run("sh", "-c", command, at=tmp_path, **options)
    first, second = (path.read_bytes() for path in tmp_path.glob("*/k.so"))
    assert first == second
    assert re.findall(rb"/(?:tmp|usr|opt)/[ -~]*", first) == []


def test_nvrtc_does_the_work_and_gives_a_kernel_the_same_bytes_by_every_route(with_nvrtc, tmp_path):
    """Alone or with precompiled headers, from the command or from Python."""
    listed = f"""
        source = "{PROGRAMS}/asserting.py"
        [[kernel]]
        name = "attention"
        arguments = {{ heads = 1, length = 128, width = 64 }}
        pass_configs.tl.enable_fast_math = true
        [[kernel]]
        name = "checked"
    """
    with_nvrtc.write({"kernels.toml": listed})
    with_nvrtc.compile("--library kernels.toml -a sm_90a -j1 -o k.tllib --depfile k.d")
    # Unlike NVRTC, nvcc includes the C library.
    assert "stdlib.h" not in (tmp_path / "k.d").read_text()
    with_nvrtc.system.python("asserting.py", "sm_90a", "k.so", at=tmp_path, **with_nvrtc.options)
    assert variants(tmp_path / "k.tllib")[1]["code"] == (tmp_path / "k.so").read_bytes()


def test_each_architecture_is_built_and_nvcc_takes_what_nvrtc_cannot(with_nvrtc, tmp_path):
    needs_nvcc = "#if __CUDA_ARCH__ == 800\nstatic_assert(EXIT_FAILURE == 1);\n#endif\n"
    with_nvrtc.write({"k.py": fill_source(1, prelude=needs_nvcc)})
    with_nvrtc.compile("-a sm_80 -a sm_90a -o k.tllib --depfile k.d k.py fill")
    assert [each["architecture"] for each in variants(tmp_path / "k.tllib")] == ["sm_80", "sm_90a"]
    assert "stdlib.h" in (tmp_path / "k.d").read_text()


def test_add_library_builds_the_example_and_follows_its_manifest(system, tmp_path):
    builder = system(*PYTHON, "tilelang-runtime-devel", *TOOLCHAIN, caching=True)
    builder.run("cp", "-r", "--no-preserve=mode", EXAMPLES, "my examples", at=tmp_path)
    builder.build("my examples/library", "-DARCHITECTURES=cpu", at=tmp_path)
    assert builder.run("build/app", "build/kernels.tllib", at=tmp_path) == SAXPY_OUTPUT
    assert "no work to do" in builder.run("cmake", "--build", "build", at=tmp_path)
    replace_in(tmp_path / "my examples/library/kernels.toml", "rows = 128", "rows = 256")
    builder.run("cmake", "--build", "build", at=tmp_path)
    gemms = [each for each in variants(tmp_path / "build/kernels.tllib") if each["name"] == "gemm"]
    assert [each["parameters"][0]["shape"] for each in gemms] == [[256, 512], [1024, 512]]
