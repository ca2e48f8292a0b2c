"""The tables that end a run."""

from collections.abc import Iterable
from dataclasses import dataclass

from rich.console import Console
from rich.table import Column, Table

from tlpkg.repository import Repository


@dataclass(frozen=True)
class Check:
    name: str
    passed: int = 0
    failed: int = 0
    # One reason for each test that did not run.
    skipped: tuple[str, ...] = ()


def _console() -> Console:
    console = Console(markup=False, highlight=False)
    if not console.is_terminal:
        console.width = 120
    return console


def _megabytes(size: int) -> str:
    return f"{size / 10**6:.2f}"


def print_packages(repository: Repository) -> None:
    sizes = (Column("download, MB", justify="right"), Column("installed, MB", justify="right"))
    table = Table("package", "version", *sizes, box=None)
    for package in sorted(repository.packages, key=lambda p: (p.is_source, p.is_debug, p.name)):
        table.add_row(
            f"{package.name} (source)" if package.is_source else package.name,
            package.version,
            _megabytes(package.path.stat().st_size),
            _megabytes(package.installed_size),
        )
    _console().print(table, "")


def print_checks(checks: Iterable[Check]) -> None:
    counts = (Column(title, justify="right") for title in ("passed", "failed", "skipped"))
    table = Table("check", *counts, "why skipped", box=None)
    for check in checks:
        table.add_row(
            check.name,
            *map(str, (check.passed, check.failed, len(check.skipped))),
            "; ".join(sorted(set(check.skipped))),
            style="red" if check.failed else None,
        )
    _console().print(table, "")
