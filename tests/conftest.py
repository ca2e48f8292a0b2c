"""Fixtures for the tests that need built packages: those in TLPKG_DIST, or else in dist/."""

import os
import re
import signal
from contextlib import ExitStack
from functools import partial
from pathlib import Path

import pytest
from packaging.version import Version

from tests.borrowed_compiler import BorrowedCompiler
from tests.forking import forking
from tests.shared_roots import shared_roots
from tests.support import PROJECT_DIR, PYTHON, System, compiler_for
from tlpkg.checks.smoke import NOT_DECLARED
from tlpkg.core.cache import Cache, key_of
from tlpkg.core.stage import stage
from tlpkg.project.workspace import Workspace
from tlpkg.release.dist import Dist
from tlpkg.roots import backend_for, layered_backend_for
from tlpkg.roots.backend import root_with
from tlpkg.roots.layered.layers import system_named
from tlpkg.rpm.repository import Repository

OTHERS = "/tmp/others"
HIP_COMPILER = "tilelang-rocm"


def pytest_configure():
    # A shell's background job ignores SIGINT, and nohup SIGHUP. So would each command that a test signals.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    if signal.getsignal(signal.SIGHUP) == signal.SIG_IGN:
        # Unlike an ignored signal, a handled one has its default again after exec.
        signal.signal(signal.SIGHUP, lambda *_: None)


def pytest_addoption(parser):
    parser.addoption("--with-hipcc", action="store_true", help="give the portable target Debian's hipcc")


@pytest.fixture(scope="session")
def workspace():
    dist = Path(os.environ["TLPKG_DIST"]) if "TLPKG_DIST" in os.environ else None
    return Workspace.create(dist, PROJECT_DIR)


@pytest.fixture(scope="session")
def target(workspace):
    return Dist(workspace.dist).target


@pytest.fixture(scope="session")
def backend(workspace, target):
    return backend_for(workspace, target)


@pytest.fixture(scope="session")
def repository(workspace):
    return Repository.open(workspace.dist)


@pytest.fixture(scope="session")
def step(workspace):
    """A stage whose log takes what dnf prints."""
    with stage(f"roots-{os.environ.get('PYTEST_XDIST_WORKER', 'main')}", workspace.logs) as current:
        yield current


@pytest.fixture(scope="session")
def only_if():
    """only_if(condition, thing): the test is about `thing`, which the target has if `condition` holds.

    The condition must follow from what the target declares, never from what the build happened to make.
    """

    def require(condition, thing):
        if not condition:
            pytest.skip(f"{NOT_DECLARED} {thing}")

    return require


@pytest.fixture(scope="session")
def built(target, only_if):
    """The test is for targets that declare those of the packages that are ours."""

    def require(*packages):
        for name in (name.removesuffix("-debuginfo") for name in packages if "tilelang" in name):
            only_if(name in target.packages or name.endswith(("-debugsource", ".rpm")), name)

    return require


@pytest.fixture(scope="session")
def openmp_kernels(workspace, only_if):
    """The test is for the releases of TileLang that can generate them."""
    release = re.split("[-^]", Dist(workspace.dist).build.version)[0]
    only_if(Version(release) >= Version("0.1.16"), "OpenMP kernels")


@pytest.fixture(scope="session")
def has_hipcc(target, pytestconfig):
    """The pinned roots have none, as only a distribution has it."""
    return not target.is_portable or pytestconfig.getoption("--with-hipcc")


@pytest.fixture(scope="session")
def of_this_run(tmp_path_factory):
    """A cache that is common to xdist's workers."""
    base = tmp_path_factory.getbasetemp()
    return Cache(base.parent if "PYTEST_XDIST_WORKER" in os.environ else base)


@pytest.fixture(scope="session")
def system(workspace, target, backend, repository, step, built, only_if, has_hipcc, of_this_run):
    """system(*packages): a clean root after `dnf install`, with weak dependencies off.

    Tests share it, unless they ask for a `private` one to change. With `caching`, g++ does not
    compile the same preprocessed text twice, which suits a test to which g++ is only a tool.
    """
    lacks = system_named(layered_backend_for(workspace, target).system).lacks
    with ExitStack() as own, shared_roots(of_this_run) as shared:

        def install(*packages, weak=False, private=False, caching=False):
            built(*packages)
            only_if(has_hipcc or HIP_COMPILER not in packages, "hipcc")
            for name in lacks:
                only_if(name not in packages, name)
            make = partial(root_with, step, backend, repository, packages, weak=weak)
            key = key_of(sorted(set(packages)), weak)
            root = own.enter_context(make()) if private else shared(key, make)
            return System(root, step, workspace.cache.folder("assembly") if caching else None)

        yield install


@pytest.fixture(scope="session")
def warm_python(system, target, tmp_path_factory):
    """python3-tilelang alone, for tests that are about neither its import nor g++."""
    plain = system(*PYTHON, caching=True)
    # mock runs one command at a time in a root, so a server would keep all others out.
    if target.toolchain == "mock":
        yield plain
    else:
        with forking(plain, tmp_path_factory.mktemp("work")) as forked:
            yield forked


@pytest.fixture(scope="session")
def wheelhouse(backend, step):
    return backend.wheelhouse(step)


@pytest.fixture(scope="session")
def from_pip(wheelhouse, step):
    """from_pip(*wheels): mounts for a root, with those wheels alone in /tmp/others."""
    return lambda *wheels: {OTHERS: wheelhouse.installed(step, ["--no-deps", *wheels])}


@pytest.fixture(scope="session")
def exported(workspace, target, system, step, built, only_if, of_this_run):
    """exported(architecture): a folder of kernels from the target's compiler, or from a borrowed one."""

    def export(architecture):
        if "python3-tilelang" in target.packages:
            python = system(*compiler_for(architecture), caching=True).python
        else:
            only_if(not architecture.startswith("gfx"), "hipcc")
            built(*["tilelang-runtime-cuda"] * architecture.startswith("sm"))
            python = BorrowedCompiler(workspace, target, step, architecture).python
        return of_this_run.entry(
            "kernels", architecture, lambda folder: python("export_kernels.py", architecture, at=folder)
        )

    return export
