"""The spec, the pins and the patches agree."""

import re

import pytest

import rpm
from tlpkg.errors import TlpkgError
from tlpkg.pins import load_pins
from tlpkg.sources import PROJECT_TOP, tarball_name
from tlpkg.switches import Switches
from tlpkg.workspace import Workspace

WORKSPACE = Workspace.create()
PINS = load_pins(WORKSPACE.project)
PATCHES = sorted(WORKSPACE.project.glob("patches/*/*"))


@pytest.fixture(scope="module")
def spec():
    return rpm.spec(str(WORKSPACE.spec))


def test_spec_names_and_unpacks_every_tree(spec):
    sources = {name for name, _, flags in spec.sources if flags & rpm.RPMBUILD_ISSOURCE}
    trees = {tarball_name(PINS, tree) for tree in PINS.trees}
    assert sources == trees | {f"{PROJECT_TOP}.tar.zst"}
    assert [name for name in trees if name not in spec.prep] == []


def test_spec_applies_each_series_to_its_tree_in_order(spec):
    applied = {
        tree: re.findall(r"/(\d{4}-[^/\s]+\.patch)", commands)
        for tree, commands in re.findall(r"pushd upstream/(\S+)(.*?)popd", spec.prep, re.DOTALL)
    }
    series = {patch.parent.name for patch in PATCHES}
    assert applied == {tree: [patch.name for patch in WORKSPACE.patches(tree)] for tree in series}


@pytest.mark.parametrize("patch", PATCHES, ids=lambda patch: patch.stem)
def test_patch_says_why_and_gives_its_upstream_status(patch):
    body = patch.read_text().partition("\n---\n")[0].partition("\n\n")[2]
    assert re.fullmatch(
        r".{40,}\n\nUpstream-Status: (Pending|Inappropriate \[.+\]|Submitted \[.+\]|Backport.*)",
        body,
        re.DOTALL,
    )


def test_switches_reach_rpmbuild():
    switches = Switches.checked(WORKSPACE.spec, ["llvm", "bundled_z3"], ["cuda"])
    assert switches.rpmbuild_arguments == ["--with=bundled_z3", "--with=llvm", "--without=cuda"]


@pytest.mark.parametrize(
    ("on", "off", "cause"),
    [(["lvm"], [], "no switch is named lvm; .*llvm"), (["cuda"], ["cuda"], "cuda is given to both")],
)
def test_a_wrong_switch_is_refused(on, off, cause):
    with pytest.raises(TlpkgError, match=cause):
        Switches.checked(WORKSPACE.spec, on, off)
