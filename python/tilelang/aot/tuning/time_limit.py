"""Ends a process that takes too long, even while it is inside a kernel or a compiler."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """As for the autotuner's timeout, 0 means none."""
    signal.signal(signal.SIGALRM, signal.SIG_DFL)
    signal.setitimer(signal.ITIMER_REAL, max(seconds, 0))
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)


def overdue(seconds: float) -> str:
    return f"it did not end within {seconds:g} s"


def explained(cause: str, seconds: float) -> str:
    """`cause` is why a worker's job failed."""
    return overdue(seconds) if cause.endswith(signal.SIGALRM.name) else cause
