"""Runs named groups of checks, each with a JUnit report in dist/reports. See `scripts/test --help`."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

import click

PROJECT = Path(__file__).resolve().parent.parent
REPORTS = PROJECT / "dist/reports"
TLPKG = "python -m tlpkg"
PYTEST = "python -m pytest --junitxml={junit}"
PARALLEL = "--numprocesses=auto --maxprocesses=4 --dist=loadfile"


@dataclass(frozen=True)
class Group:
    about: str
    commands: tuple[str, ...]
    # Those that build share dist/ and fill the machine, so they run one after another.
    builds: bool = False


GROUPS = {
    "format": Group("ruff's formatter", ("python -m ruff format --check",)),
    "lint": Group(
        "ruff, mypy, and drift between the project's files",
        ("python -m ruff check", "python -m mypy", f"{TLPKG} lint --project-only"),
    ),
    "unit": Group("tests that need no build", (f"{PYTEST} -q tests/unit",)),
    "coverage": Group(
        "the unit tests' coverage of tlpkg",
        (f"{PYTEST} -q tests/unit --cov=tlpkg --cov-report=term --cov-report=xml:{{junit}}.cobertura",),
    ),
    "mutation": Group(
        "whether the unit tests notice changes to the code that reads archives", ("python ci/mutation.py",)
    ),
    "packaging": Group(
        "what the built packages hold",
        (f"{TLPKG} build", f"{PYTEST} {PARALLEL} tests/packaging"),
        builds=True,
    ),
    "installed": Group(
        "the packages in clean roots", (f"{TLPKG} build", f"{PYTEST} {PARALLEL} tests/installed"), builds=True
    ),
    "integration": Group(
        "a release, with the last two; Conan, publishing, faults, parity, `verify --runtime-only`",
        (
            f"{TLPKG} release",
            f"{TLPKG} conan",
            f"{PYTEST} -v --durations=15 {PARALLEL} --ignore=tests/integration/slow tests/integration",
            f"{TLPKG} verify --runtime-only",
        ),
        builds=True,
    ),
    "slow": Group(
        "releases under the spec's other switches, and a version bump",
        (f"{PYTEST} -v tests/integration/slow",),
        builds=True,
    ),
    "gpu": Group(
        "kernels on this host's NVIDIA GPU", (f"{TLPKG} build", f"{TLPKG} smoke --gpu"), builds=True
    ),
}
QUICK = ("format", "lint", "unit")
USUAL = (*QUICK, "integration")


def run_group(name: str) -> bool:
    group, junit = GROUPS[name], REPORTS / f"{name}.xml"
    junit.unlink(missing_ok=True)
    suite = ElementTree.Element("testsuite", name=name)
    passed = True
    for command in group.commands:
        words = [word.format(junit=junit) for word in command.split()[1:]]
        # Output is held back only where groups run side by side.
        output = None if group.builds else subprocess.PIPE
        result = subprocess.run(
            [sys.executable, *words],
            cwd=PROJECT,
            stdout=output,
            stderr=subprocess.STDOUT,
            text=True,
            check=False,
        )
        verdict = "FAILED" if result.returncode else "passed"
        click.echo(f"{result.stdout or ''}{name}: {command.partition(' --junit')[0]}: {verdict}")
        case = ElementTree.SubElement(suite, "testcase", classname=name, name=command)
        if result.returncode != 0:
            ElementTree.SubElement(
                case, "failure", message=f"exit status {result.returncode}"
            ).text = result.stdout
            passed = False
            if group.builds:
                break
    report = ElementTree.parse(junit).getroot() if junit.exists() else ElementTree.Element("testsuites")
    report.append(suite)
    ElementTree.ElementTree(report).write(junit, encoding="utf-8", xml_declaration=True)
    return passed


@click.command(epilog="\b\n" + "\n".join(f"{name:13}{group.about}" for name, group in GROUPS.items()))
@click.option("--quick", is_flag=True, help=f"Run {', '.join(QUICK)}.")
@click.option("--full", is_flag=True, help="Run every group that needs no GPU.")
@click.argument("names", nargs=-1, type=click.Choice(list(GROUPS)), metavar="[GROUP]...")
def main(quick: bool, full: bool, names: tuple[str, ...]) -> None:
    """Run groups of checks: by default format, lint, unit and integration."""
    chosen = names or (QUICK if quick else (*USUAL, "coverage", "mutation", "slow") if full else USUAL)
    REPORTS.mkdir(parents=True, exist_ok=True)
    with ThreadPoolExecutor() as pool:
        light = list(pool.map(run_group, [name for name in chosen if not GROUPS[name].builds]))
    sys.exit(not (all(light) and all(run_group(name) for name in chosen if GROUPS[name].builds)))


if __name__ == "__main__":
    main(prog_name="scripts/test")
