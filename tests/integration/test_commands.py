"""The scripts, as people call them."""

import json
import os
import pty
import signal
import subprocess
from contextlib import suppress

import pytest

from tests.support import succeeds
from tlpkg.project.workspace import PROJECT_DIR
from tlpkg.rpm.repository import Repository


def script(name, *arguments, cwd=None):
    return subprocess.run(
        [PROJECT_DIR / "scripts" / name, *arguments], capture_output=True, text=True, cwd=cwd
    )


def release(dist, *switches):
    """The names of the packages, and how many tests of each file passed."""
    result = script("release", "--json", "--dist", dist, *switches)
    assert result.returncode == 0, result.stdout + result.stderr
    passed = {check["check"]: check["passed"] for check in json.loads(result.stdout)["checks"]}
    return set(Repository.open(dist).binaries), passed


def test_a_runtime_only_release_into_an_awkward_folder_runs_kernels(tmp_path):
    names, passed = release(tmp_path / "my répo: 100% $HOME", "--runtime-only", "--without", "rocm")
    assert names & {"tilelang", "tilelang-runtime-cuda", "tilelang-runtime-rocm"} == {"tilelang-runtime-cuda"}
    assert (passed["installed: tilelang run"] > 30, passed["installed: python"]) == (True, 0)


def test_the_aarch64_cell_builds_and_runs_under_qemu(tmp_path):
    result = script("tlpkg", "matrix", "--json", "--dist", tmp_path, "--no-verify", "portable-aarch64")
    passed = {check["check"]: check["passed"] for check in json.loads(succeeds(result))["checks"]}
    assert passed["portable-aarch64: cross: under qemu"] > 30
    assert passed["portable-aarch64: conan: test_package"] == 3
    assert Repository.open(tmp_path / "cells/portable-aarch64").binaries["tilelang-runtime"].arch == "aarch64"


@pytest.mark.parametrize("sent", ["Ctrl-C", signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_run_passes_on_a_signal_once_and_waits_for_the_status(workspace, tmp_path, sent):
    handler = "trap 'echo got >> signals; sleep .5; stop=1' INT TERM HUP"
    command = ["sh", "-c", f'{handler}; echo READY; until [ "$stop" ]; do sleep .1; done; exit 7']
    # setsid keeps it from the terminal of the tests.
    start = ["setsid", *["--ctty"] * (sent == "Ctrl-C"), PROJECT_DIR / "scripts/tlpkg"]
    terminal, its_end = pty.openpty()
    with subprocess.Popen(
        [*start, "run", f"--dist={workspace.dist}", "--install=tilelang-runtime", *command],
        cwd=tmp_path,
        stdin=its_end,
        stdout=subprocess.PIPE,
    ) as process:
        assert process.stdout.readline() == b"READY\n"
        if sent == "Ctrl-C":
            os.write(terminal, b"\x03")
        else:
            process.send_signal(sent)
        with suppress(subprocess.TimeoutExpired):
            process.wait(timeout=60)
        process.kill()
    assert (process.returncode, (tmp_path / "signals").read_text()) == (7, "got\n")


def test_run_sees_the_current_folder_and_passes_on_the_status(workspace, tmp_path):
    (tmp_path / "in").write_text("visible")
    command = ["sh", "-c", "cp in out && tilelang-run --version && exit 7"]
    result = script(
        "tlpkg",
        "run",
        "--dist",
        workspace.dist,
        "--install",
        "tilelang-runtime",
        "--",
        *command,
        cwd=tmp_path,
    )
    assert (result.returncode, result.stdout.split()[0]) == (7, "tilelang-run")
    assert (tmp_path / "out").read_text() == "visible"


def test_run_names_stage_cause_and_log_for_an_unknown_package(workspace, tmp_path):
    result = script(
        "tlpkg", "run", "--dist", workspace.dist, "--install", "tilelang-rnutime", "true", cwd=tmp_path
    )
    assert result.returncode == 1
    for part in ("stage 'install' failed", "tilelang-rnutime", str(workspace.logs / "install.log")):
        assert part in result.stderr


def test_gpu_bundle_runs_without_rpm_and_says_when_there_is_no_gpu(workspace, system, tmp_path):
    result = script("tlpkg", "smoke", "--dist", workspace.dist, "--gpu", "--bundle", tmp_path / "gpu.tar.gz")
    assert result.returncode == 0, result.stderr
    subprocess.run(["tar", "-xf", "gpu.tar.gz"], cwd=tmp_path, check=True)
    bundle = tmp_path / "tilelang-gpu-smoke"
    for library in ("libz3*", "libtilelang_compiler*"):
        assert {path.relative_to(bundle).parts[0] for path in bundle.rglob(library)} == {"compiler"}
    host = system("python(abi)", "python3dist(numpy)")
    assert "there is no NVIDIA GPU" in host.error_of("python3", f"{bundle.name}/run.py", at=tmp_path)
