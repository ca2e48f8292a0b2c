"""Python packages from the configured index, at the versions in requirements/."""

import sys
from collections.abc import Collection
from pathlib import Path

from tlpkg.cache import Cache, key_of
from tlpkg.stage import Command, Stage
from tlpkg.workspace import PROJECT_DIR

# A root's Python is the host distribution's, as both come from the same package lists.
SYSTEM_PYTHON = "/usr/bin/python3"
REQUIREMENTS = PROJECT_DIR / "requirements"
# conan-server needs it. It is pure Python, and has no wheel.
SOURCE_ONLY = ("pluginbase",)


def python_version() -> str:
    return Path(SYSTEM_PYTHON).resolve().name.removeprefix("python")


def wheel_pins() -> list[str]:
    lines = (line for path in REQUIREMENTS.glob("*.txt") for line in path.read_text("utf-8-sig").splitlines())
    return sorted(line.strip() for line in lines if line.strip() and not line.startswith("#"))


def _pip(action: str, *, pinned: bool = True) -> Command:
    wheels_only = ["--only-binary=:all:", *(f"--no-binary={name}" for name in SOURCE_ONLY)]
    pip = [sys.executable, "-m", "pip", "--python", SYSTEM_PYTHON, action, *wheels_only]
    return pip + [f"--constraint={path.as_uri()}" for path in REQUIREMENTS.glob("*.txt") if pinned]


def installed_wheels(stage: Stage, cache: Cache, wheels: Collection[str]) -> Path:
    """A folder for PYTHONPATH. The pins do not hold for wheels that come with a version of their own."""
    pinned = not all("==" in wheel for wheel in wheels if not wheel.startswith("-"))

    def install(folder: Path) -> None:
        stage.note(f"installing {', '.join(wheels)}")
        stage.run([*_pip("install", pinned=pinned), f"--target={folder}", *wheels], label="pip")

    return cache.entry("wheels", key_of(wheels, wheel_pins(), python_version()), install)


def downloaded_wheels(stage: Stage, cache: Cache, requirements: Path) -> Path:
    """A folder for --find-links."""

    def download(folder: Path) -> None:
        stage.note(f"downloading {requirements.name}")
        stage.run(
            [*_pip("download"), f"--dest={folder}", f"--requirement={requirements.as_uri()}"], label="pip"
        )

    key = key_of(requirements.read_bytes(), wheel_pins(), python_version())
    return cache.entry("wheels", key, download)
