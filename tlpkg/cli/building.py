"""Commands that build and test."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

from tlpkg.cli.options import FOLDER, json_option, with_dist_locked, with_target, with_workspace
from tlpkg.core import report
from tlpkg.core.errors import TlpkgError
from tlpkg.core.ledger import Ledger
from tlpkg.core.stage import stage
from tlpkg.project.workspace import Workspace

if TYPE_CHECKING:
    from tlpkg.project.target import Target


@click.command()
@json_option
@with_dist_locked
@with_target
def release(workspace: Workspace, target: "Target", as_json: bool) -> None:
    """Build, lint, install and test the packages, and print a report.

    \b
    tlpkg release
    tlpkg release --runtime-only --without rocm
    tlpkg release --target portable-aarch64 --dist dist-aarch64
    """
    from tlpkg.release import pipeline

    repository = pipeline.build(workspace, target)
    checks = [*pipeline.lint(workspace), *pipeline.smoke(workspace)]
    report.show(as_json, repository.table(), report.checks(checks), repository=str(repository.path))


@click.command()
@with_workspace
@click.argument("folder", type=FOLDER, required=False)
def sources(workspace: Workspace, folder: Path | None) -> None:
    """Write the spec, its sources and its patches to FOLDER (default: dist/sources).

    \b
    tlpkg sources ~/rpmbuild/SOURCES
    """
    from tlpkg.sources.tarballs import write_sources

    folder = folder or workspace.dist / "sources"
    with stage("sources", workspace.logs) as current, workspace.cache.scratch() as scratch:
        write_sources(current, workspace, scratch)
        Ledger(folder).copy(list(scratch.iterdir()))
    click.echo(folder)


@click.command()
@with_workspace
@click.argument("folder", type=FOLDER, required=False)
def unpack(workspace: Workspace, folder: Path | None) -> None:
    """Write the patched upstream trees to FOLDER (default: upstream/), for CMake.

    \b
    tlpkg unpack && cmake --preset runtime
    """
    from tlpkg.sources.unpack import unpack as unpack_trees

    folder = (folder or workspace.home / "upstream").absolute()
    with stage("unpack", workspace.logs) as current:
        unpack_trees(current, workspace, folder)
    click.echo(folder)


@click.command()
@with_dist_locked
@with_target
def srpm(workspace: Workspace, target: "Target") -> None:
    """Make the source package alone, for mock or rpmbuild --rebuild.

    \b
    mock -r ci/mock/fedora-45-x86_64.cfg "$(tlpkg srpm)"
    """
    from tlpkg.release import pipeline

    package = pipeline.srpm(workspace, target)
    Ledger(workspace.dist).copy([package])
    click.echo(workspace.dist / package.name)


@click.command()
@json_option
@with_dist_locked
@with_target
def build(workspace: Workspace, target: "Target", as_json: bool) -> None:
    """Make the SRPM, rebuild it, and make a dnf repository, a wheel and a tarball of the result.

    \b
    tlpkg build --with llvm --dist dist-llvm
    """
    from tlpkg.release import pipeline

    report.show(as_json, pipeline.build(workspace, target).table())


@click.command()
@click.option(
    "--project-only", is_flag=True, help="Check the spec, recipes, pins and patches, with no build."
)
@click.option("--record-abi", is_flag=True, help="First record the ABI of a new SONAME, or additions to it.")
@json_option
@with_dist_locked
def lint(workspace: Workspace, project_only: bool, record_abi: bool, as_json: bool) -> None:
    """Look for drift between the project's files, for a changed ABI, and run rpmlint.

    \b
    tlpkg lint
    tlpkg lint --project-only
    """
    from tlpkg.checks import abi
    from tlpkg.checks.lint import lint_project
    from tlpkg.release import pipeline
    from tlpkg.rpm.repository import Repository

    if record_abi:
        with stage("abi", workspace.logs) as current:
            abi.record_abi(current, workspace, Repository.open(workspace.dist))
    checks = [lint_project(workspace)] if project_only else pipeline.lint(workspace, again=True)
    report.show(as_json, report.checks(checks))


@click.command()
@click.option(
    "--upstream", is_flag=True, help="Compare upstream's own tests with its wheel's outcomes instead."
)
@click.option("--gpu", is_flag=True, help="Run on this host's NVIDIA GPU instead.")
@click.option(
    "--bundle",
    type=click.Path(dir_okay=False, path_type=Path),
    help="With --gpu: write the test to this .tar.gz, for another host, and do not run it.",
)
@click.option("--python", default="python3", show_default=True, help="With --gpu: a Python with CUDA torch.")
@click.argument("folders", nargs=-1)
@json_option
@with_dist_locked
def smoke(
    workspace: Workspace,
    upstream: bool,
    gpu: bool,
    bundle: Path | None,
    python: str,
    folders: tuple[str, ...],
    as_json: bool,
) -> None:
    """Install the built packages into clean roots and test them.

    FOLDERS, of upstream's testing/python, go with --upstream.

    \b
    tlpkg smoke
    tlpkg smoke --upstream arith cpu
    tlpkg smoke --gpu --bundle gpu.tar.gz
    """
    from tlpkg.checks import gpu_bundle, upstream_tests
    from tlpkg.release import pipeline
    from tlpkg.release.dist import Dist
    from tlpkg.roots import backend_for
    from tlpkg.rpm.repository import Repository

    if bundle and not gpu:
        raise click.UsageError("--bundle goes with --gpu")
    if folders and not upstream:
        raise click.UsageError("folders go with --upstream")
    repository = Repository.open(workspace.dist)
    backend = backend_for(workspace, Dist(workspace.dist).target)
    if gpu:
        test = gpu_bundle.GpuTest(workspace, backend, repository, upstream, folders)
        with stage("gpu", workspace.logs) as current:
            result = test.save(current, bundle) if bundle else test.run(current, python)
        click.echo(result)
    elif upstream:
        with stage("upstream", workspace.logs) as current:
            checks = upstream_tests.compare_with_wheel(current, workspace, backend, repository, folders)
        report.show(as_json, report.checks(checks))
        if not any(check.passed for check in checks):
            raise TlpkgError(f"no test passed, so nothing was compared; see {workspace.logs / 'upstream'}")
        if any(check.failed for check in checks):
            raise TlpkgError(
                f"tests that pass on the wheel do not on ours; see {workspace.logs / 'upstream'}"
            )
    else:
        report.show(as_json, report.checks(pipeline.smoke(workspace, again=True)))


@click.command(context_settings={"allow_interspersed_args": False})
@with_workspace
@click.option("--install", "lists", multiple=True, required=True, metavar="PKG[,PKG...]")
@click.option("--weak-deps/--no-weak-deps", default=True, help="Install weak dependencies.  [default: yes]")
@click.argument("command", nargs=-1, required=True)
def run(workspace: Workspace, lists: tuple[str, ...], weak_deps: bool, command: tuple[str, ...]) -> None:
    """Run COMMAND in a clean root after `dnf install`, with the current folder visible.

    A package may also be an RPM file. The command gets Ctrl-C and other signals, and its status is tlpkg's.

    \b
    tlpkg run --install ./my-kernels.rpm -- ls /usr/lib64/my-kernels
    tlpkg run --install python3-tilelang,tilelang-cuda -- python3 export.py sm_90a saxpy.so
    """
    from tlpkg.release import pipeline

    packages = [name.strip() for names in lists for name in names.split(",") if name.strip()]
    if not packages:
        raise click.UsageError("--install names no package")
    raise SystemExit(pipeline.run(workspace, packages, command, weak=weak_deps))


@click.command()
@click.argument(
    "groups", nargs=-1, type=click.Choice(["size", "product", "library", "build", "loop", "commands"])
)
@json_option
@with_dist_locked
def bench(workspace: Workspace, groups: tuple[str, ...], as_json: bool) -> None:
    """Measure the packages beside upstream, and write a table and a chart to dist/bench.

    With no GROUPS it measures all of them, which takes a cold build.

    \b
    tlpkg bench size product
    """
    from tlpkg.workflows.bench.run import run_benchmarks

    report.show(as_json, *run_benchmarks(workspace, groups), folder=str(workspace.dist / "bench"))


COMMANDS = [release, build, srpm, sources, unpack, lint, smoke, run, bench]
