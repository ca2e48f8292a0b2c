"""Runs the tests of the packages and of what they install, and sums up their JUnit report."""

import os
import sys
from collections import defaultdict
from pathlib import Path
from xml.etree import ElementTree

from tlpkg import report
from tlpkg.errors import TlpkgError
from tlpkg.report import Check
from tlpkg.stage import Stage
from tlpkg.workspace import Workspace

SUITES = ("tests/packaging", "tests/installed")


def smoke(stage: Stage, workspace: Workspace) -> list[Check]:
    junit = workspace.logs / "smoke.xml"
    junit.unlink(missing_ok=True)
    command = [sys.executable, "-m", "pytest", "-v", "-p", "no:cacheprovider", f"--junitxml={junit}"]
    try:
        stage.run(
            [*command, "--numprocesses=auto", "--maxprocesses=4", "--dist=loadfile", *SUITES],
            label="pytest",
            cwd=workspace.project,
            env={**os.environ, "TLPKG_DIST": str(workspace.dist)},
        )
    except TlpkgError:
        if junit.exists():
            report.show(False, report.checks(read_junit(junit)), stderr=True)
        raise
    return read_junit(junit)


def read_junit(path: Path) -> list[Check]:
    """One check for each test file."""
    cases = defaultdict(list)
    for case in ElementTree.parse(path).iter("testcase"):
        module = (case.get("classname") or case.get("name", "")).partition(".Test")[0]
        cases[module.removeprefix("tests.").replace(".test_", ": ").replace("_", " ")].append(case)

    checks = []
    for name, group in sorted(cases.items()):
        skipped = tuple(skip.get("message", "") for case in group for skip in case.iter("skipped"))
        failed = sum(case.find("failure") is not None or case.find("error") is not None for case in group)
        checks.append(Check(name, len(group) - failed - len(skipped), failed, skipped))
    return checks
