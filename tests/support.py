"""Runs commands, in a clean root or out of one, on behalf of the tests."""

import os
import subprocess
import sys
import threading
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from tlpkg.core.stage import Stage
from tlpkg.project.manifest import EVERYTHING, copy_project
from tlpkg.project.variation import USUAL
from tlpkg.project.workspace import PACKAGE_DIR
from tlpkg.roots.backend import ENVIRONMENT, HOME, Root

PYTHON = ("python3-tilelang",)
TOOLCHAIN = ("cmake", "gcc-c++", "ninja-build")
# All that a root sees of the checkout.
# With --project, this is another than the one that tlpkg runs from.
PROJECT_DIR = Path(__file__).resolve().parents[1]
EXAMPLES = "/tmp/examples"
PROGRAMS = "/tmp/programs"
WORK = "/tmp/work"
CACHING = {
    "PATH": f"{PROGRAMS}/caching:{ENVIRONMENT['PATH']}",
    # CMake would take c++.
    "CXX": "g++",
    "ASSEMBLY_CACHE": "/tmp/assembly",
}
SAXPY_OUTPUT = "12 24 36 48\n"


def tlpkg(*arguments, cwd=None, wrapper=(), **environment):
    """Run this checkout's tlpkg."""
    command = [*wrapper, sys.executable, "-m", "tlpkg", *arguments]
    environment = {**os.environ, "PYTHONPATH": str(PACKAGE_DIR.parent), **environment}
    return subprocess.run(command, capture_output=True, text=True, cwd=cwd, env=environment)


def succeeds(result):
    assert result.returncode == 0, result.stdout + result.stderr
    return result.stdout


def refusal(result):
    """What tlpkg says as it stops in an orderly way, on one line."""
    assert result.returncode == 1, result.stdout + result.stderr
    assert "Traceback" not in result.stderr
    return " ".join(result.stderr.split())


def copy_of_project(destination, *more):
    return copy_project(PROJECT_DIR, destination, (*EVERYTHING, *more))


def replace_in(path, old, new):
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new, 1))


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *arguments):
        pass


@contextmanager
def serving(folder, handler=QuietHandler):
    """A web server on the loopback. Its `url` has no closing slash."""
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(handler, directory=folder)) as server:
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=partial(server.serve_forever, 0.01), daemon=True).start()
        yield server
        server.shutdown()


def compiler_for(architecture):
    if architecture == "cpu":
        return PYTHON
    return (*PYTHON, "tilelang-rocm" if architecture.startswith("gfx") else "tilelang-cuda")


@dataclass(frozen=True)
class System:
    root: Root
    stage: Stage
    # Where g++ keeps its work between tests and releases, if it may.
    assembly_cache: Path | None = None

    def command(
        self, *command, at=None, readable=None, writable=None, variation=USUAL, network=False, **environment
    ):
        """What runs `command`, with the folder `at` as its writable current folder."""
        if self.assembly_cache:
            environment = CACHING | environment
            writable = {CACHING["ASSEMBLY_CACHE"]: self.assembly_cache, **(writable or {})}
        mounts = {EXAMPLES: PROJECT_DIR / "examples", PROGRAMS: PROJECT_DIR / "tests/installed/programs"}
        return self.root.command(
            command,
            readable=mounts | (readable or {}),
            environment=environment,
            writable=({WORK: at} if at else {}) | (writable or {}),
            cwd=WORK if at else HOME,
            variation=variation,
            network=network,
        )

    def attempt(self, *command, **options):
        sandboxed = self.command(*command, **options)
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
        return {name for name in self.root.installed(self.stage) if "tilelang" in name}
