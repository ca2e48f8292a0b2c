"""Runs commands in a clean root on behalf of the tests."""

import subprocess
from dataclasses import dataclass

from tlpkg.roots import Root
from tlpkg.roots.root import HOME, ROOT_MOUNT
from tlpkg.stage import Stage
from tlpkg.workspace import PROJECT_DIR

PYTHON = ("python3-tilelang", "python3dist(torch)")
TOOLCHAIN = ("cmake", "gcc-c++", "ninja-build")
# All that a root sees of the checkout.
EXAMPLES = "/tmp/examples"
PROGRAMS = "/tmp/programs"
WORK = "/tmp/work"


def compiler_for(architecture):
    if architecture == "cpu":
        return PYTHON
    return (*PYTHON, "tilelang-rocm" if architecture.startswith("gfx") else "tilelang-cuda")


@dataclass(frozen=True)
class System:
    root: Root
    stage: Stage

    def attempt(self, *command, at=None, readable=None, writable=None, **environment):
        """Run `command`, with the folder `at` as its writable current folder."""
        mounts = {EXAMPLES: PROJECT_DIR / "examples", PROGRAMS: PROJECT_DIR / "tests/installed/programs"}
        sandboxed = self.root.command(
            command,
            readable=mounts | (readable or {}),
            environment=environment,
            writable=({WORK: at} if at else {}) | (writable or {}),
            cwd=WORK if at else HOME,
        )
        return subprocess.run(sandboxed, capture_output=True, text=True, stdin=subprocess.DEVNULL)

    def run(self, *command, **options):
        result = self.attempt(*command, **options)
        assert result.returncode == 0, f"{command} gave {result.returncode}:\n{result.stdout}{result.stderr}"
        return result.stdout

    def error_of(self, *command, **options):
        """What a command says as it fails in an orderly way, which a crash is not."""
        result = self.attempt(*command, **options)
        assert result.returncode == 1, f"{command} gave {result.returncode}:\n{result.stdout}{result.stderr}"
        return result.stderr

    def python(self, program, *arguments, **options):
        options = {"PYTHONPATH": EXAMPLES, "TILELANG_PRINT_ON_COMPILATION": "0", **options}
        return self.run("python3", f"{PROGRAMS}/{program}", *arguments, **options)

    def build(self, source, *definitions, at, **options):
        self.run("cmake", "-G", "Ninja", "-S", source, "-B", "build", *definitions, at=at, **options)
        self.run("cmake", "--build", "build", at=at, **options)

    def dnf(self, *arguments):
        return self.root.dnf(self.stage, *arguments)

    def installed(self):
        query = ["rpm", f"--root={ROOT_MOUNT}", "-qa", "--queryformat", "%{name} "]
        return {name for name in self.root.administer(self.stage, query).split() if "tilelang" in name}
