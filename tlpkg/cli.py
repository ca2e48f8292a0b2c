"""The command line."""

import functools
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from tlpkg import gpu_bundle, pipeline, report
from tlpkg.errors import TlpkgError
from tlpkg.repository import Repository
from tlpkg.sources import write_sources
from tlpkg.stage import stage
from tlpkg.switches import Switches
from tlpkg.unpack import unpack as unpack_trees
from tlpkg.workspace import Workspace

FOLDER = click.Path(file_okay=False, path_type=Path)


class _Group(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (TlpkgError, OSError) as error:
            raise click.ClickException(str(error)) from error


@click.group(cls=_Group, context_settings={"help_option_names": ["-h", "--help"]})
def main() -> None:
    """Build, install and test TileLang's packages."""


def with_workspace(command: Callable[..., None]) -> Callable[..., None]:
    @click.option(
        "--dist",
        type=FOLDER,
        help="Folder of the repository and the logs.  [default: dist/ in the checkout]",
    )
    @functools.wraps(command)
    def wrapper(dist: Path | None, **arguments: Any) -> None:
        command(Workspace.create(dist), **arguments)

    return wrapper


def with_switches(command: Callable[..., None]) -> Callable[..., None]:
    @click.option("--runtime-only", is_flag=True, help="Leave out the compiler and Python.")
    @click.option("--with", "on", multiple=True, metavar="SWITCH", help="Turn a spec switch on.")
    @click.option("--without", "off", multiple=True, metavar="SWITCH", help="Turn a spec switch off.")
    @functools.wraps(command)
    def wrapper(workspace: Workspace, runtime_only: bool, on: tuple[str, ...], off: tuple[str, ...]) -> None:
        on += ("runtime_only",) if runtime_only else ()
        command(workspace, Switches.checked(workspace.spec, on, off))

    return wrapper


@main.command()
@with_workspace
@with_switches
def release(workspace: Workspace, switches: Switches) -> None:
    """Build, lint, install and test the packages, and print a report."""
    repository = pipeline.build(workspace, switches)
    checks = [pipeline.lint(workspace, repository), *pipeline.smoke(workspace)]
    report.print_packages(repository)
    report.print_checks(checks)
    click.echo(f"The repository is {repository.path}")


@main.command()
@with_workspace
@click.argument("folder", type=FOLDER, required=False)
def sources(workspace: Workspace, folder: Path | None) -> None:
    """Write the spec, its sources and its patches to FOLDER (default: dist/sources)."""
    folder = folder or workspace.dist / "sources"
    with stage("sources", workspace.logs) as current:
        write_sources(current, workspace, folder)
    click.echo(folder)


@main.command()
@with_workspace
@click.argument("folder", type=FOLDER, required=False)
def unpack(workspace: Workspace, folder: Path | None) -> None:
    """Write the patched upstream trees to FOLDER (default: upstream/), for CMake."""
    folder = (folder or workspace.project / "upstream").absolute()
    with stage("unpack", workspace.logs) as current:
        unpack_trees(current, workspace, folder)
    click.echo(folder)


@main.command()
@with_workspace
@with_switches
def srpm(workspace: Workspace, switches: Switches) -> None:
    """Make the source package alone, for mock or rpmbuild --rebuild."""
    click.echo(shutil.copy(pipeline.srpm(workspace, switches), workspace.dist))


@main.command()
@with_workspace
@with_switches
def build(workspace: Workspace, switches: Switches) -> None:
    """Make the SRPM, rebuild it, and make a dnf repository of the result."""
    report.print_packages(pipeline.build(workspace, switches))


@main.command()
@with_workspace
def lint(workspace: Workspace) -> None:
    """Run rpmlint, with Fedora's configuration, on the built packages."""
    report.print_checks([pipeline.lint(workspace, Repository.open(workspace.dist))])


@main.command()
@with_workspace
@click.option("--gpu", is_flag=True, help="Run kernels on this host's NVIDIA GPU instead.")
@click.option(
    "--bundle",
    type=click.Path(dir_okay=False, path_type=Path),
    help="With --gpu: write the test to this .tar.gz, for another host, and do not run it.",
)
@click.option("--python", default="python3", show_default=True, help="With --gpu: a Python with CUDA torch.")
def smoke(workspace: Workspace, gpu: bool, bundle: Path | None, python: str) -> None:
    """Install the built packages into clean roots and test them."""
    if bundle and not gpu:
        raise click.UsageError("--bundle goes with --gpu")
    repository = Repository.open(workspace.dist)
    if not gpu:
        report.print_checks(pipeline.smoke(workspace))
        return
    with stage("gpu", workspace.logs) as current:
        if bundle:
            gpu_bundle.save_bundle(current, workspace, repository, bundle)
            result = f"On the GPU host: tar -xf {bundle.name} && python3 {gpu_bundle.BUNDLE_TOP}/run.py"
        else:
            result = gpu_bundle.run_bundle(current, workspace, repository, python)
    click.echo(result)


@main.command(context_settings={"allow_interspersed_args": False})
@with_workspace
@click.option("--install", "lists", multiple=True, required=True, metavar="PKG[,PKG...]")
@click.option("--weak-deps/--no-weak-deps", default=True, help="Install weak dependencies.  [default: yes]")
@click.argument("command", nargs=-1, required=True)
def run(workspace: Workspace, lists: tuple[str, ...], weak_deps: bool, command: tuple[str, ...]) -> None:
    """Run COMMAND in a clean root after `dnf install`, with the current folder visible.

    \b
    tlpkg run --install python3-tilelang,tilelang-cuda -- python3 export.py sm_90a saxpy.so
    """
    packages = [name.strip() for names in lists for name in names.split(",") if name.strip()]
    if not packages:
        raise click.UsageError("--install names no package")
    raise SystemExit(pipeline.run(workspace, packages, command, weak=weak_deps))
