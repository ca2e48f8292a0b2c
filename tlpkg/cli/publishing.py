"""Commands that make a release reproducible, and deliver it."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tlpkg import report
from tlpkg.cli.options import FOLDER, json_option, with_dist_locked, with_switches, with_workspace
from tlpkg.stage import console
from tlpkg.workspace import Workspace

if TYPE_CHECKING:
    from tlpkg.switches import Switches

key_option = click.option(
    "--key", envvar="TLPKG_SIGNING_KEY", help="A secret key in gpg's keyring.  [default: a development key]"
)


@click.command()
@click.option(
    "--upload", metavar="URL", help="Then lint and test the release, and upload to this Conan remote."
)
@key_option
@json_option
@with_workspace
@with_switches
def conan(
    workspace: Workspace, switches: "Switches", upload: str | None, key: str | None, as_json: bool
) -> None:
    """Build the RPMs and, from the same compilation, build and test the Conan variants.

    \b
    tlpkg conan
    CONAN_LOGIN_USERNAME=ci CONAN_PASSWORD=... tlpkg conan --upload https://conan.example
    """
    from tlpkg import pipeline
    from tlpkg.dist import Dist
    from tlpkg.publish.run import checked_url, publish

    remote = checked_url(upload, "--upload")
    with Dist(workspace.dist).locked():
        pipeline.build(workspace, switches)
        pipeline.build_conan(workspace, switches)
        checks = pipeline.test_conan(workspace, switches)
        if remote:
            checks += [*pipeline.lint(workspace), *pipeline.smoke(workspace)]
    if remote:
        publish(workspace, [workspace.dist], None, key_name=key, conan_remote=remote)
    report.show(as_json, report.checks(checks), packages=str(workspace.dist / "conan"))


@click.command()
@click.option(
    "--against", metavar="SITE", help="Rebuild a release of this published site, a folder or an address."
)
@click.option(
    "--release", "version", metavar="VERSION-RELEASE", help="With --against.  [default: the newest]"
)
@click.option(
    "--format",
    "formats",
    multiple=True,
    type=click.Choice(["rpm", "wheel", "conan"]),
    help="Compare only these.",
)
@json_option
@with_dist_locked
@with_switches
def verify(
    workspace: Workspace,
    switches: "Switches",
    against: str | None,
    version: str | None,
    formats: tuple[Any, ...],
    as_json: bool,
) -> None:
    """Build a second time, in other circumstances, and compare every byte.

    \b
    tlpkg verify --runtime-only
    tlpkg verify --against https://packages.example/tilelang
    """
    from tlpkg.dist import FOLDERS
    from tlpkg.verify import verify_published, verify_twice

    if against and (formats or switches.rpmbuild_arguments):
        raise click.UsageError("--against rebuilds the RPMs with the switches that they were published with")
    if version and not against:
        raise click.UsageError("--release goes with --against")
    if against:
        checks = verify_published(workspace, against, version)
    else:
        checks = verify_twice(workspace, switches, formats or list(FOLDERS))
    report.show(as_json, report.checks(checks))


@click.command()
@click.argument("site", type=FOLDER)
@click.argument("builds", type=FOLDER, nargs=-1)
@click.option(
    "--base-url", metavar="URL", help="Where SITE will be served.  [default: the last given, or file:]"
)
@click.option("--conan-remote", metavar="URL", help="Also upload the Conan packages to this remote.")
@key_option
@with_workspace
def publish(
    workspace: Workspace,
    site: Path,
    builds: tuple[Path, ...],
    base_url: str | None,
    conan_remote: str | None,
    key: str | None,
) -> None:
    """Sign BUILDS (default: dist/) and add them to the static site in the folder SITE.

    \b
    tlpkg publish site
    tlpkg publish /srv/tilelang dist/cells/el-* --base-url https://packages.example --key 1A2B3C4D
    """
    from tlpkg.publish import run

    run.publish(
        workspace,
        builds or [workspace.dist],
        site,
        key_name=key,
        base_url=run.checked_url(base_url, "--base-url"),
        conan_remote=run.checked_url(conan_remote, "--conan-remote"),
    )
    click.echo(site.absolute() / "index.html")


@click.command()
@click.argument("names", nargs=-1)
@click.option("--plan", is_flag=True, help="Say where each cell can run, and build nothing.")
@click.option(
    "--github", is_flag=True, help="Print every cell as a GitHub Actions matrix, and build nothing."
)
@click.option("--verify/--no-verify", default=True, help="End each cell with a second build.  [default: yes]")
@json_option
@with_workspace
def matrix(
    workspace: Workspace, names: tuple[str, ...], plan: bool, github: bool, verify: bool, as_json: bool
) -> None:
    """Run the cells of ci/matrix.toml, or those with these NAMES, that this host can.

    Each leaves its results in dist/cells/NAME. The rest are written to dist/cells/remaining.json,
    as a GitHub Actions matrix.

    \b
    tlpkg matrix --plan
    tlpkg matrix wheel-x86_64 --no-verify
    """
    from tlpkg.cells import run_cell
    from tlpkg.files import write_text
    from tlpkg.matrix import load_matrix

    whole = load_matrix(workspace)
    cells = whole.named(names)
    if github:
        click.echo(json.dumps(whole.workflow_jobs(cells)))
        return
    elsewhere = {name: cell for name, cell in cells.items() if cell.why_not_here()}
    if names and elsewhere and not plan:
        raise click.ClickException(
            "; ".join(f"{name} {cell.why_not_here()}" for name, cell in elsewhere.items())
        )
    here = "can run here" if plan else "ran here"
    rows = [
        {"cell": name, "format": cell.format, "status": cell.why_not_here() or here}
        for name, cell in cells.items()
    ]
    tables = [report.Table("cells", rows)]
    if not plan:
        write_text(workspace.dist / "cells/remaining.json", json.dumps(whole.workflow_jobs(elsewhere)))
        checks = []
        for name in (name for name in cells if name not in elsewhere):
            console.print(f"cell {name}")
            checks += run_cell(workspace, name, cells[name], verify=verify)
        tables.append(report.checks(checks))
    report.show(as_json, *tables)


COMMANDS = [conan, verify, publish, matrix]
