"""What the user is told: errors whose message alone says what to do, and notes."""

import sys
from typing import Any


class BuildError(RuntimeError):
    pass


class JobError(BuildError):
    def __init__(self, job: Any, cause: str) -> None:
        super().__init__(f"{job}: {cause}")
        self.job, self.cause = job, cause


def note(text: str) -> None:
    print(f"note: {text}", file=sys.stderr)
