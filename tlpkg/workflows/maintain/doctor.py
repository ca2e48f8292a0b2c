"""`tlpkg doctor`: what the host lacks, and how to get it."""

import os
import shutil
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from tlpkg.project.workspace import PACKAGE_DIR, Workspace
from tlpkg.sources.pinned.pip_config import pip_settings

HOST_PACKAGES = PACKAGE_DIR / "host-packages.txt"
IMPORT_BINDINGS = "import sys; sys.path.append(sys.argv[1]); import tlpkg.core.bindings"
FREE_GIB = 15
MEMORY_GIB = 4


@dataclass(frozen=True)
class Finding:
    subject: str
    # Empty when all is well.
    remedy: str = ""


def _succeeds(*command: str) -> str:
    """Its output, with a mark so that none at all still counts."""
    if not shutil.which(command[0]):
        return ""
    result = subprocess.run(command, capture_output=True, text=True, check=False)
    return f">{result.stdout}" if result.returncode == 0 else ""


def _packages() -> list[Finding]:
    on_debian = bool(shutil.which("apt-get"))
    rows = (
        line.split(maxsplit=2) for line in HOST_PACKAGES.read_text().splitlines() if not line.startswith("#")
    )
    findings = []
    for debian, fedora, purpose in rows:
        if (name := debian if on_debian else fedora) == "-":
            continue
        if on_debian:
            present = (
                _succeeds("dpkg-query", "--show", "--showformat=${db:Status-Status}", name) == ">installed"
            )
        else:
            present = bool(_succeeds("rpm", "--query", "--whatprovides", name))
        remedy = f"sudo {'apt-get' if on_debian else 'dnf'} install {name}"
        findings.append(Finding(f"{name}, for {purpose}", "" if present else remedy))
    return findings


def examine(workspace: Workspace) -> list[Finding]:
    settings = pip_settings(sys.executable)
    free_gib = shutil.disk_usage(workspace.cache.folder("")).free / 2**30
    memory_gib = int(Path("/proc/meminfo").read_text().split()[1]) / 2**20
    bindings = _succeeds(sys.executable, "-P", "-c", IMPORT_BINDINGS, str(PACKAGE_DIR.parent))
    checks = {
        "x86_64, for the pinned toolchain": (os.uname().machine == "x86_64", "build the cells that use mock"),
        "rpm's Python bindings": (bindings, "install tlpkg with the system's own Python, /usr/bin/python3"),
        "user namespaces, for clean roots": (
            _succeeds(
                "bwrap", "--unshare-all", "--unshare-user", "--ro-bind", "/", "/", "--proc", "/proc", "true"
            ),
            "allow unprivileged user namespaces; start a container with --privileged",
        ),
        "a package index": (
            settings.indexes or settings.find_links,
            "unset PIP_NO_INDEX, or set PIP_FIND_LINKS",
        ),
        f"{FREE_GIB} GiB free for the cache ({free_gib:.0f} are)": (
            free_gib >= FREE_GIB,
            "run `tlpkg clean --all`, or set TLPKG_CACHE_DIR to a larger disk",
        ),
        f"{MEMORY_GIB} GiB of memory ({memory_gib:.0f} are)": (
            memory_gib >= MEMORY_GIB,
            "build with --runtime-only",
        ),
    }
    return [
        *_packages(),
        *(Finding(subject, "" if fine else remedy) for subject, (fine, remedy) in checks.items()),
    ]
