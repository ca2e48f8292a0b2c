"""What the commands share."""

import functools
from collections.abc import Callable
from pathlib import Path
from typing import Any

import click

from tlpkg.errors import TlpkgError
from tlpkg.workspace import SPEC_NAME, Workspace

FOLDER = click.Path(file_okay=False, path_type=Path)
Callback = Callable[..., None]

json_option = click.option("--json", "as_json", is_flag=True, help="Print the report as JSON.")


def with_workspace(command: Callback) -> Callback:
    @click.option("--dist", type=FOLDER, help="Folder of the results and the logs.  [default: dist/]")
    @click.option("--project", type=FOLDER, help="A checkout to work on.  [default: tlpkg's own]")
    @functools.wraps(command)
    def wrapper(dist: Path | None, project: Path | None, **arguments: Any) -> None:
        workspace = Workspace.create(dist, project)
        if not workspace.spec.exists():
            raise TlpkgError(f"{workspace.project} has no {SPEC_NAME}, so it is not a checkout")
        workspace.cache.remove_abandoned()
        command(workspace, **arguments)

    return wrapper


def with_dist_locked(command: Callback) -> Callback:
    """For a command that writes to the workspace's dist. A second one waits for the first."""

    @with_workspace
    @functools.wraps(command)
    def wrapper(workspace: Workspace, **arguments: Any) -> None:
        from tlpkg.dist import Dist

        with Dist(workspace.dist).locked():
            command(workspace, **arguments)

    return wrapper


def with_switches(command: Callback) -> Callback:
    @click.option("--runtime-only", is_flag=True, help="Leave out the compiler and Python.")
    @click.option("--with", "on", multiple=True, metavar="SWITCH", help="Turn a spec switch on.")
    @click.option("--without", "off", multiple=True, metavar="SWITCH", help="Turn a spec switch off.")
    @functools.wraps(command)
    def wrapper(
        workspace: Workspace, runtime_only: bool, on: tuple[str, ...], off: tuple[str, ...], **arguments: Any
    ) -> None:
        from tlpkg.switches import Switches

        on += ("runtime_only",) if runtime_only else ()
        command(workspace, Switches.checked(workspace.spec, on, off), **arguments)

    return wrapper
