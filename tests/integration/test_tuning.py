"""tilelang-compile --tune, and the builds that read its winners. CPU kernels stand for all."""

import shlex
import shutil
import tomllib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest

from tests.support import PROGRAMS, PYTHON, TOOLCHAIN, replace_in

CACHE = "/tmp/cache"
INPUTS = "--input alpha=2 --input length=100000"
BEST = {"work": 100, "fault": ""}
MANIFEST = """
architectures = ["cpu", "sm_90a"]
source = "kernels.py"
winners = "winners.toml"

[[kernel]]
name = "plain"
shapes = [{ dtype = "float32" }]
inputs = { alpha = 0.5, X = { python = "random.normal(size=64)" } }
"""
FROM_A_GPU = """
[[winner]]
kernel = "plain"
architecture = "sm_90a"
arguments = { dtype = "float32" }
configuration = { fault = "", work = 3000 }
device = "NVIDIA H100"
microseconds = 2.5
chosen_from = "0123456789abcdef"
traced = "0123456789abcdef"
"""


@dataclass
class Project:
    system: object
    folder: Path
    cache: Path

    def attempt(self, command):
        options = {"writable": {CACHE: self.cache}, "TILELANG_CACHE_DIR": CACHE, "PYTHONPATH": PROGRAMS}
        result = self.system.attempt(*shlex.split(command), at=self.folder, **options)
        assert "Traceback" not in result.stderr, result.stderr
        return result

    def run(self, command, status=0):
        result = self.attempt(command)
        assert result.returncode == status, result.stdout + result.stderr
        return result.stdout + result.stderr

    def tune(self, arguments, status=0, through=""):
        return self.run(
            f"{through} tilelang-compile --tune -a cpu --winners winners.toml {arguments}", status
        )

    @property
    def winners(self):
        return self.folder / "winners.toml"

    def chosen(self):
        return [each["configuration"] for each in tomllib.loads(self.winners.read_text())["winner"]]


@pytest.fixture(scope="module")
def cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture
def project_with(system, tmp_path, cache):
    shutil.copytree(Path(__file__).with_name("tuning_cases"), tmp_path, dirs_exist_ok=True)
    return lambda *packages: Project(system(*PYTHON, *packages), tmp_path, cache)


@pytest.fixture
def project(project_with):
    """It has neither the server nor torch."""
    return project_with()


@pytest.mark.parametrize("is_remote", [False, True], ids=["locally", "through ssh"])
def test_the_fastest_right_configuration_wins_and_is_built(project_with, is_remote):
    project = project_with(*["tilelang-runtime-rpc", "openssh-server"] * is_remote)
    through = "python3 through_ssh.py" * is_remote
    log = project.tune(f"{INPUTS} -o tuned.so kernels.py faulty", through=through)
    for fault, cause in {
        "wrong": "disagrees with the majority: 100% of Out differs",
        "crash": "the kernel crashed: Segmentation fault" if is_remote else "crashed, with SIGSEGV",
        "hang": "did not end within 2 s",
        "syntax": "does not compile",
        "trace": "no such tiling",
        "compiler": "SIGABRT",
        "short": "unwritten",
        "one": "disagrees with others",
    }.items():
        assert any(f"fault={fault!r}" in line and cause in line for line in log.splitlines()), (fault, log)
    assert "[12/12]" in log
    assert project.chosen() == [BEST]
    project.run("tilelang-compile -a cpu -o named.so kernels.py faulty work=100 fault=\"''\"")
    assert (project.folder / "tuned.so").read_bytes() == (project.folder / "named.so").read_bytes()


def test_a_library_uses_only_winners_that_fit_and_tuning_keeps_the_other_architectures(project):
    manifest, source = project.folder / "kernels.toml", project.folder / "kernels.py"
    manifest.write_text(MANIFEST)
    tune = "tilelang-compile --tune --library kernels.toml"
    build = "tilelang-compile -q --library kernels.toml -a cpu -o k.tllib"
    assert "there is no file of winners winners.toml" in project.run(build, 1)
    project.winners.write_text(f"format = 1\n{FROM_A_GPU}")
    assert "there is no device for sm_90a" in project.run(f"{tune} -a sm_90a", 1)
    assert "tuning the rest, as there is no device for sm_90a" in project.run(tune)
    tuned = project.winners.read_text()
    assert tuned.endswith(FROM_A_GPU)
    assert project.chosen()[0] == BEST
    assert "is already tuned" in project.run(tune)
    assert project.winners.read_text() == tuned
    assert project.run(build) == ""

    replace_in(source, "alpha * X[i]", "X[i] * alpha")
    assert "has changed since it was tuned; it still uses work=100" in project.run(build)
    replace_in(source, "plain = tuned(*RIGHT[:2])", "plain = tuned(*RIGHT[:3])")
    assert "was not chosen from the configurations that it has now" in project.run(build, 1)
    replace_in(manifest, "float32", "float64")
    assert "plain(dtype='float64') for cpu is not tuned; it uses work=3000" in project.run(build)
    assert 'also has a winner of plain { dtype = "float32" } for cpu' in project.run(tune)
    assert project.run(build) == ""


def test_cmake_builds_again_when_a_winner_changes(project_with):
    project = project_with("tilelang-runtime-devel", *TOOLCHAIN)
    (project.folder / "kernels.toml").write_text(MANIFEST)
    (project.folder / "CMakeLists.txt").write_text("""
        cmake_minimum_required(VERSION 3.20)
        project(Tuned LANGUAGES CXX)
        find_package(TileLang REQUIRED COMPONENTS runtime)
        tilelang_add_library(all_kernels MANIFEST kernels.toml ARCHITECTURES cpu)
        tilelang_add_kernel(plain SOURCE kernels.py ARCHITECTURE cpu ARGUMENTS dtype=float32
                            WINNERS winners.toml)
    """)
    project.winners.write_text("format = 1\n")
    project.run("cmake -G Ninja -B build")
    assert project.run("cmake --build build").count("is not tuned") == 2
    project.run("tilelang-compile --tune --library kernels.toml")
    log = project.run("cmake --build build")
    assert (log.count("Compiling the TileLang"), log.count("note:")) == (2, 0)


def test_an_interrupted_run_goes_on_from_its_trials(project):
    arguments = f"{INPUTS} -j1 kernels.py stuck"
    project.tune(arguments, through="python3 interrupted.py")
    assert not project.winners.exists()
    assert project.tune(arguments).count("(resumed)") == 2
    assert project.chosen() == [BEST]
    assert not list(project.cache.glob("*/trials/*"))


@pytest.mark.parametrize(
    ("arguments", "winner", "said"),
    [
        (f"unchecked {INPUTS}", {"work": 1, "fault": "wrong"}, ""),
        (f"tolerant {INPUTS}", {"work": 1, "fault": "wrong"}, ""),
        ("referred", BEST, "disagrees with ref_prog"),
        ("checked", BEST, "manual_check_prog says: AssertionError: the last is off"),
        (f"unreferred {INPUTS}", BEST, "so the majority decides: found no NVIDIA driver"),
        ("add_rows count=3 --input Rows=rows.npy", {"work": 100, "times": 1}, "100% of Total differs"),
    ],
)
def test_the_autotuners_settings_and_the_inputs_are_followed(project, arguments, winner, said):
    np.save(project.folder / "rows.npy", [7, 0, 5])
    assert said in project.tune(f"kernels.py {arguments}")
    assert project.chosen() == [winner]


def test_functions_get_torchs_tensors_where_there_is_torch(project_with):
    project = project_with("python3dist(torch)")
    source = project.folder / "kernels.py"
    replace_in(
        source, 'return [3.0, np.arange(50, dtype="float32")]', "import torch; return [3.0, torch.rand(50)]"
    )
    replace_in(source, "alpha * x, supply_prog=supply)", "x.mul(alpha), supply_prog=supply)")
    assert "disagrees with ref_prog" in project.tune("kernels.py referred")
    assert project.chosen() == [BEST]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (f"split {INPUTS}", "no majority shows which are right"),
        (f"hopeless {INPUTS}", "no configuration is left. Of work=1, fault='crash': it crashed"),
        ("plain --input length=8 --input alpha=1e999 --input X=0", "all NaN or unwritten"),
        ("plain --input alpha=1", "give --input length=VALUE"),
        (f"plain {INPUTS} --input Y=1", "no input named Y; it has length, alpha, X, Out"),
        ("add_rows count=3 --input Rows=0.5", "Rows has values that int32 cannot hold"),
        ("plain work=1 fault=x", "there is nothing to tune"),
        (f"plain {INPUTS} --remote false", "`false` ended with status 1"),
    ],
)
def test_no_winner_is_written_without_grounds(project, arguments, cause):
    assert cause in project.tune(f"kernels.py {arguments}", 1)
    assert not project.winners.exists()
