"""rpm's Python bindings, if they are built for this Python."""

import platform
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

import rpm

__all__ = ["rpm"]

# PyPI's rpm loads the system's module into any Python, and another one may crash at any later call.
if Path(rpm._rpm.__file__).name.removeprefix("_rpm") not in EXTENSION_SUFFIXES:
    raise ImportError(
        f"{rpm._rpm.__file__} is not for this Python, {platform.python_version()}: "
        "install tlpkg with the system's own, /usr/bin/python3"
    )
