"""The one exception that the command line reports without a traceback."""

from pathlib import Path


class TlpkgError(Exception):
    """Something the user can act on. The message names the cause."""


class StageError(TlpkgError):
    def __init__(self, stage: str, cause: str, log: Path) -> None:
        super().__init__(f"stage '{stage}' failed: {cause}\nlog: {log}")
