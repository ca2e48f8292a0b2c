"""A small package through the real tools, while things go wrong."""

import json
import os
import re
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.support import refusal, replace_in, succeeds
from tlpkg.project.workspace import CACHE_NAME, PROJECT_DIR
from tlpkg.rpm.repository import Repository

STAMP = "{} > %{{buildroot}}/usr/share/tiny/stamp\n%files"


def built(project):
    return [package.path.name for package in Repository.open(project.path / "dist").packages]


def test_verify_passes_what_is_reproducible(tiny):
    checks = json.loads(succeeds(tiny().tlpkg("verify", "--format=rpm", "--json")))["checks"]
    assert (checks[0]["check"], checks[0]["passed"]) == ("identical: RPMs", 2)


def test_verify_varies_all_that_it_claims_to_and_shows_what_differs(tiny):
    probes = {
        "date": "date -u +%%F",
        "user": "id -un",
        "host": "uname -n",
        "zone": "date +%%z",
        "jobs": "echo $RPM_BUILD_NCPUS",
        "locale": "tr '\\0' '\\n' < /proc/1/environ | grep ^LANG=",
        "umask": "grep Umask /proc/1/status",
        "order": "mkdir order && cd order && touch a b c d e f g && ls -U | xargs",
    }
    planted = "; ".join(f'echo "{name} $({probe})"' for name, probe in probes.items())
    project = tiny().edit("%files", STAMP.format(f"({planted})"))
    error = refusal(project.tlpkg("verify", "--format=rpm"))
    assert re.search(r"differ in: Packages/tilelang-runtime-1.0-1\.\w+\.rpm --- ", error)
    assert set(re.findall(r"│ \+(\w+) ", (project.path / "dist/logs/compare.log").read_text())) >= set(probes)


@pytest.mark.parametrize(
    ("packages", "cause"),
    [
        ("tilelang-runtime = []\ntilelang = []", "the build lacks tilelang,"),
        ("", "does not declare tilelang-runtime"),
    ],
)
def test_a_build_makes_exactly_the_packages_that_are_declared(tiny, packages, cause):
    project = tiny()
    replace_in(project.path / "ci/matrix.toml", "tilelang-runtime = []", packages)
    assert cause in refusal(project.tlpkg("build"))


def test_a_patch_that_does_not_apply_is_named_and_the_last_build_stays(tiny):
    project = tiny()
    succeeds(project.tlpkg("build"))
    before = built(project)
    replace_in(project.path / "patches/demo/0001-greet.patch", "-helo", "-hi")
    error = refusal(project.tlpkg("build"))
    assert ("0001-greet.patch" in error, "hunk FAILED" in error) == (True, True)
    assert built(project) == before


@pytest.mark.parametrize("interruption", [signal.SIGINT, signal.SIGKILL])
@pytest.mark.parametrize("stage", ["srpm", "build", "repository"])
def test_after_an_interruption_the_same_command_resumes(tiny, own_cache, stage, interruption):
    project = tiny().edit("Summary: Tiny", f"Summary: {stage} {interruption}")
    command = [sys.executable, "-m", "tlpkg", *project.arguments("build")]
    log = project.path / f"dist/logs/{stage}.log"
    with subprocess.Popen(
        command,
        cwd=PROJECT_DIR,
        env=os.environ | project.environment,
        start_new_session=True,
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        while not (log.exists() and re.search("rpmbuild|createrepo_c", log.read_text())):
            assert process.poll() is None
            time.sleep(0.002)
        os.killpg(process.pid, interruption)
        assert "Traceback" not in process.stderr.read()
    assert process.returncode != 0
    succeeds(project.tlpkg("build"))
    assert len(built(project)) == 2
    assert [*(own_cache / CACHE_NAME / "tmp").iterdir(), *project.path.glob("dist/.tlpkg-partial-*")] == []


def test_two_runs_at_once_both_succeed(tiny):
    project = tiny().edit("Summary: Tiny", "Summary: Twice")
    with ThreadPoolExecutor() as pool:
        results = list(pool.map(lambda _: project.tlpkg("build"), range(2)))
    assert succeeds(results[0]) == succeeds(results[1])
    assert len(built(project)) == 2


def test_a_full_disk_is_named_and_costs_nothing(tiny):
    project = tiny().edit("%files", STAMP.format("head -c 3M /dev/urandom"))
    (project.path / "dist").mkdir()
    small = ["bwrap", "--dev-bind", "/", "/", "--size", "2000000", "--tmpfs", project.path / "dist"]
    assert "No space left on device" in refusal(project.tlpkg("build", wrapper=small))
    succeeds(project.tlpkg("build"))
    assert len(built(project)) == 2


def test_a_spec_and_a_patch_saved_on_windows_give_the_same_packages(tiny):
    project = tiny()
    succeeds(project.tlpkg("build"))
    clean = (project.path / "dist/SHA256SUMS").read_text()
    for name in ("tilelang.spec", "sources.toml", "patches/demo/0001-greet.patch"):
        path = project.path / name
        path.write_text(path.read_text(), encoding="utf-8-sig", newline="\r\n")
    succeeds(project.tlpkg("build"))
    assert (project.path / "dist/SHA256SUMS").read_text() == clean
