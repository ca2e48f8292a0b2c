"""The parts of tilelang.aot that need no compiler: manifests, arguments and depfiles."""

import contextlib
import inspect
import subprocess
from pathlib import Path

import pytest
import tomlkit
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.unit.aot import modules

arguments, depfile, errors, manifest, request = modules(
    "arguments", "depfile", "errors", "manifest", "request"
)

SMALLEST = 'architectures = ["sm_80"]\n[[kernel]]\nname = "gemm"\nsource = "k.py"\n'
LAYERED = """
architectures = ["sm_80", "sm_90a", "gfx942"]
source = "k.py"
compile_flags = ["-DALL"]
on."sm_*".pass_configs = { tl.enable_fast_math = true }

[[kernel]]
name = "gemm"
arguments = { depth = 8, stages = 3 }
shapes = [{ rows = 1 }, { rows = 2, depth = 16 }]
on.sm_80 = { arguments = { stages = 2 }, compile_flags = ["-DOLD"], function = "old_gemm" }
on."gfx*".skip = true

[[kernel]]
function = "on_host"
architectures = ["cpu"]
"""


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("manifest") / "kernels.toml"

    def read(content, *architectures):
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return manifest.read_manifest(path, architectures)

    return read


def test_settings_are_layered_from_the_library_down_to_a_shape(read):
    requests = read(LAYERED)
    assert list(map(str, requests)) == [
        "gemm(depth=8, stages=2, rows=1) for sm_80",
        "gemm(depth=16, stages=2, rows=2) for sm_80",
        "gemm(depth=8, stages=3, rows=1) for sm_90a",
        "gemm(depth=16, stages=3, rows=2) for sm_90a",
        "on_host() for cpu",
    ]
    fast = {"tl.enable_fast_math": True}
    assert [(each.function, each.compile_flags, each.pass_configs) for each in requests[::2]] == [
        ("old_gemm", ["-DALL", "-DOLD"], fast),
        ("gemm", ["-DALL"], fast),
        ("on_host", ["-DALL"], {}),
    ]


def test_chosen_architectures_replace_the_librarys_but_not_a_kernels_own(read):
    assert {(each.name, each.architecture) for each in read(LAYERED, "sm_100a")} == {("gemm", "sm_100a")}


def test_a_manifest_saved_on_windows_means_the_same(read):
    assert read("\ufeff" + LAYERED.replace("\n", "\r\n")) == read(LAYERED)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (SMALLEST + "argument = {}", "kernel gemm has an unknown key 'argument': did you mean arguments?"),
        (SMALLEST + "on.sm_90.skip = true", "on.sm_90 of kernel gemm matches none of sm_80"),
        (SMALLEST + 'on.sm_80.skip = "false"', "skip in on.sm_80 of kernel gemm must be true or false"),
        (SMALLEST + "shapes = []", "shapes in kernel gemm must be a list of one or more tables"),
        (SMALLEST + "out_idx = [true]", "must be a list of integers"),
        (SMALLEST + "name = 'again'\n", "line 5"),
        (SMALLEST.replace("[[kernel]]", "[kernel]"), "must be written as [[kernel]]"),
        (SMALLEST.replace("sm_80", "A100"), "'A100' is not cpu, or an architecture"),
        (SMALLEST.replace('source = "k.py"', ""), "kernel gemm needs a source"),
        (SMALLEST.partition("\n")[2], "kernel gemm has no architectures"),
        (SMALLEST.encode("utf-16"), "it is not UTF-8"),
        ("", "it has no [[kernel]]"),
        ("a = " + "[" * 10**4, "nested"),
        ("#" * (17 << 20), "larger than 16 MiB"),
        (SMALLEST + "shapes = [" + "{}," * 70_000 + "]", "more than 65,536 variants"),
    ],
    ids=lambda value: str(value)[-24:],
)
def test_a_bad_manifest_is_refused_by_name_and_cause(read, content, cause):
    with pytest.raises(errors.BuildError, match=r"kernels\.toml: ") as refusal:
        read(content)
    assert cause in str(refusal.value)


WORDS = st.sampled_from([*manifest.KERNEL, "kernel", "skip", "python", "sm_80", "cpu", "*", "a:b", ""])
VALUES = st.recursive(
    WORDS | st.booleans() | st.integers(-2, 2),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(WORDS, inner, max_size=2),
    max_leaves=5,
)


@settings(max_examples=300)
@given(st.dictionaries(WORDS, VALUES, max_size=1), st.dictionaries(WORDS, VALUES, max_size=2))
def test_any_toml_gives_requests_or_a_refusal(read, top, kernel):
    kernel = {"name": "gemm", "source": "k.py"} | kernel
    lines = []
    for key, value in ({"architectures": ["sm_80"], "kernel": [kernel]} | top).items():
        holder = tomlkit.array()
        holder.append(value)
        lines.append(f'"{key}" = {holder.as_string()[1:-1]}')
    with contextlib.suppress(errors.BuildError):
        for each in read("\n".join(lines)):
            assert {type(each.name), type(each.source), type(each.function), type(each.architecture)} == {str}


def kernel(
    flag: bool, maybe: "bool | None", label: str, untyped, default=False, block=64, scale=1.0, mode="a"
):
    pass


def converted(name, value):
    return arguments.converted(name, value, inspect.signature(kernel).parameters[name])


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("flag", "OFF", False),
        ("flag", "Yes", True),
        ("flag", "'false'", False),
        ("maybe", "no", False),
        ("maybe", "None", None),
        ("default", "FALSE", False),
        ("untyped", "false", False),
        ("untyped", "'off'", "off"),
        ("untyped", "N", "N"),
        ("untyped", "float16", "float16"),
        ("untyped", "(1, 2)", (1, 2)),
        ("label", "1e3", "1e3"),
        ("label", "off", "off"),
        ("mode", "off", "off"),
        ("block", "064", 64),
        ("scale", "inf", float("inf")),
    ],
)
def test_an_argument_takes_its_parameters_type(name, text, expected):
    value = converted(name, request.Typed(text))
    assert (value, type(value)) == (expected, type(expected))


@pytest.mark.parametrize(
    "argument",
    [
        "flag=",
        "flag=maybe",
        "flag=2",
        "flag=X-NOTFOUND",
        "untyped=OFF",
        "untyped=",
        "block=1O24",
        "block=off",
    ],
)
def test_an_argument_that_could_be_misread_is_refused(argument):
    name, _, text = argument.partition("=")
    with pytest.raises(errors.BuildError, match=name):
        converted(name, request.Typed(text))


def test_false_in_quotes_in_a_manifest_is_false():
    assert converted("flag", "false") is converted("untyped", "false") is False


def test_make_and_our_reader_take_a_depfiles_names_as_written(tmp_path):
    inputs = {tmp_path / name for name in ("a b.py", "c#d.h", "e$f.py", "naïve.py")}
    content = depfile.format_depfile(Path("k.so"), inputs)
    (tmp_path / "one rule.d").write_bytes(content.split(b"\n/")[0])
    assert depfile.read_depfile(tmp_path / "one rule.d") == inputs
    (tmp_path / "Makefile").write_bytes(content + b"k.so:\n\ttouch k.so\n")
    for path in (*inputs, tmp_path / "k.so"):
        path.touch()
    assert subprocess.run(["make", "--question"], cwd=tmp_path).returncode == 0
    (tmp_path / "e$f.py").unlink()
    assert subprocess.run(["make", "--question"], cwd=tmp_path).returncode == 1
