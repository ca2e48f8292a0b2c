"""The commands that need no build."""

import json
import shutil

import click
import pytest

from tests.support import PROJECT_DIR, refusal, succeeds, tlpkg
from tlpkg.checks.upstream_suite import compare, read_outcomes
from tlpkg.cli import main
from tlpkg.core.cache import Cache
from tlpkg.project.workspace import CACHE_NAME


def commands(group):
    for command in group.commands.values():
        yield command
        yield from commands(command) if isinstance(command, click.Group) else ()


@pytest.mark.parametrize("command", [main, *commands(main)], ids=lambda command: command.name)
def test_help_has_an_example(command):
    assert "tlpkg " in command.help.partition("\b")[2]


def test_completion_offers_commands():
    assert "complete " in succeeds(tlpkg("completion", "bash"))
    offered = succeeds(tlpkg(_TLPKG_COMPLETE="bash_complete", COMP_WORDS="tlpkg p", COMP_CWORD="1"))
    assert offered.split() == ["plain,patch", "plain,publish"]


def test_doctor_names_what_is_missing_and_its_remedy(tmp_path):
    for program in ("apt-get", "dpkg-query", "rpm"):
        if path := shutil.which(program):
            (tmp_path / program).symlink_to(path)
    result = tlpkg("doctor", "--json", PATH=str(tmp_path))
    lacking = {
        each["subject"]: each["remedy"] for each in json.loads(result.stdout)["findings"] if not each["ok"]
    }
    assert result.returncode == 1
    assert "namespaces" in lacking["user namespaces, for clean roots"]
    assert not [subject for subject in lacking if subject.startswith("cpio")]


def test_rpms_bindings_for_another_python_are_refused(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(
        "import rpm; rpm._rpm.__file__ = '_rpm.cpython-39-x86_64-linux-gnu.so'"
    )
    assert "is not for this Python" in refusal(
        tlpkg("lint", "--project-only", PYTHONPATH=f"{tmp_path}:{PROJECT_DIR}")
    )


def test_clean_shows_then_frees_only_its_own_and_not_during_a_run(tmp_path):
    cache = Cache(tmp_path / CACHE_NAME)
    for folder in ("ccache", "roots", "photos"):
        (cache.folder(folder) / "file").write_bytes(b"x" * 100_000)
    environment = {"TLPKG_CACHE_DIR": str(tmp_path)}
    sizes = {
        row["group"]: row["size_bytes"]
        for row in json.loads(succeeds(tlpkg("clean", "--json", **environment)))["groups"]
    }
    assert (sizes["ccache"] >= 100_000, sizes["builds"]) == (True, 0)
    with cache.scratch():
        assert "another run" in refusal(tlpkg("clean", "--all", **environment))
    succeeds(tlpkg("clean", "--all", **environment))
    assert [path.parent.name for path in cache.path.glob("*/file")] == ["photos"]


@pytest.mark.parametrize(
    "url", ["http://me:secret@host", "host/path", "http://host/a b", "http://host/$x", "http://["]
)
def test_an_address_that_cannot_go_in_a_page_is_refused(tmp_path, url):
    error = refusal(tlpkg("publish", tmp_path, "--base-url", url))
    assert ("--base-url must" in error, "secret" in error) == (True, False)


@pytest.mark.parametrize(
    "arguments",
    [
        "release --target=fedora-1",
        "build --stand-in",
        "build --with=",
        "verify --against=http://[",
        "verify --against=gopher://x",
        "verify --against=http://127.0.0.1:port",
        "verify --runtime-only --format=wheel",
        "run --install=absent.rpm true",
        "smoke --upstream nothing",
        "lint --record-abi",
        "matrix --stand-in portable-x86_64",
        "publish site absent",
        "patch edit ../up",
        "patch save tvm absent",
        "bump --packager=A \udcff",
        "unpack --project=/",
        "sources --dist=/dev/null/dist",
    ],
)
def test_a_mistake_in_an_argument_ends_in_a_message(tmp_path, arguments):
    words = arguments.split()
    words.insert(2 if words[0] == "patch" else 1, f"--dist={tmp_path / 'dist'}")
    assert "Error: " in refusal(tlpkg(*words, cwd=tmp_path))


def test_only_a_test_that_passes_on_the_wheel_alone_is_a_regression(tmp_path):
    passed, failed, skipped = ("passed", ""), ("failed", "no"), ("skipped", "no")
    wheel = dict.fromkeys(["m::same", "m::input", "m::skips", "m::gone", "m::test[pto]"], passed) | {
        "m::bad": failed
    }
    ours = {
        "m::same": passed,
        "m::input": failed,
        "m::skips": skipped,
        "m::test[pto]": failed,
        "m::bad": failed,
    }
    assert compare(wheel, ours, tmp_path / "out.xml")["regressed"] == 3
    failures = {
        name for name, (outcome, _) in read_outcomes(tmp_path / "out.xml").items() if outcome == "failed"
    }
    assert failures == {"m::input", "m::skips", "m::gone"}
