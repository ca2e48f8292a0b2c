"""The command line. Each command imports what it runs, so that help, completion and `doctor` are
quick, and work on a host that lacks rpm."""

from typing import Any

import click

from tlpkg.cli import building, maintaining, publishing
from tlpkg.errors import TlpkgError


class _Group(click.Group):
    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except (TlpkgError, OSError) as error:
            raise click.ClickException(str(error)) from error
        except ImportError as error:
            raise click.ClickException(f"{error}\n`tlpkg doctor` says what this host lacks") from error


@click.group(
    cls=_Group,
    commands=[*building.COMMANDS, *publishing.COMMANDS, *maintaining.COMMANDS],
    context_settings={"help_option_names": ["-h", "--help"]},
)
def main() -> None:
    """Build, test and publish TileLang's packages.

    \b
    tlpkg release                 RPMs and the wheel, built and tested, in dist/
    tlpkg conan                   the Conan packages too
    tlpkg publish site            all of that, signed, as a static site
    tlpkg bump 0.1.17             move to another release
    """
