"""Starts the bench, and starts it again after each kernel that crashes or hangs."""

import signal
import subprocess
import sys
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing import Pipe
from pathlib import Path
from typing import Any

from ..errors import BuildError
from .call import Call, Results
from .devices import Device
from .time_limit import overdue

# A new Python, since a fork of a process whose kernels have asked CUDA anything cannot use it.
START = f"""
import os, sys
descriptor, *sys.path[:] = sys.argv[1:]
sys.modules.update(torch=None, ml_dtypes=None)
from {__package__}.bench import serve
serve(int(descriptor))
os._exit(0)
"""
SECONDS_TO_CLOSE = 1


class KernelFailure(Exception):
    """The fault is the configuration's, and the bench is ready for the next."""


@dataclass(frozen=True)
class Setup:
    device: Device
    gather: Path
    call: Call
    timeout: float


class BenchProcess:
    def __init__(self, remote: str | None, folder: Path) -> None:
        """The paths in the command `remote` start at `folder`."""
        self._remote, self._folder = remote, folder
        self._start()

    def _start(self) -> None:
        self._connection, theirs = Pipe()
        with theirs:
            command = [sys.executable, "-c", START, str(theirs.fileno()), *sys.path]
            self._process = subprocess.Popen(
                command, pass_fds=[theirs.fileno()], stdin=subprocess.DEVNULL, cwd=self._folder
            )
        self._setup: Setup | None = None
        self._has_run: set[Path] = set()

    def _ask(self, method: str, *arguments: Any) -> Any:
        try:
            self._connection.send((method, arguments))
            result, error = self._connection.recv()
        except (EOFError, ConnectionError):
            code = self._process.wait()
            if code == -signal.SIGALRM:
                raise TimeoutError from None
            cause = signal.Signals(-code).name if code < 0 else f"exit status {code}"
            raise RuntimeError(f"it crashed, with {cause}") from None
        if error:
            raise error
        return result

    def connect(self) -> list[Device]:
        try:
            return list(self._ask("connect", self._remote))
        except RuntimeError as error:
            raise BuildError(f"cannot reach the devices: {error}") from None

    def _prepare(self, setup: Setup) -> None:
        if setup is not self._setup:
            try:
                self._ask("prepare", setup.device, setup.gather, setup.call, setup.timeout)
            except RuntimeError as error:
                raise BuildError(f"cannot set up the arguments on {setup.device}: {error}") from None
            self._setup = setup

    def _works(self) -> bool:
        with suppress(RuntimeError, TimeoutError):
            return bool(self._ask("works"))
        return False

    def _attempt(self, setup: Setup, method: str, kernel: Path, *arguments: Any) -> Any:
        while True:
            self._prepare(setup)
            self._has_run.add(kernel)
            try:
                return self._ask(method, kernel, *arguments)
            except RuntimeError as error:
                if self._works():
                    raise KernelFailure(str(error)) from None
                # An earlier kernel may have damaged the process, or the connection may have dropped.
                cause = str(error) if self._has_run == {kernel} else None
            except TimeoutError:
                cause = overdue(setup.timeout)
            self.close()
            self._start()
            # Before the kernel is blamed, since the host may be what has failed.
            self.connect()
            if cause:
                raise KernelFailure(cause)

    def sampled(self, setup: Setup, kernel: Path) -> Results:
        return dict(self._attempt(setup, "sampled", kernel))

    def whole(self, setup: Setup, kernel: Path, positions: Collection[int]) -> Results:
        return dict(self._attempt(setup, "whole", kernel, list(positions)))

    def timed(self, setup: Setup, kernel: Path, runs: int) -> list[float]:
        return list(self._attempt(setup, "timed", kernel, runs))

    def close(self) -> None:
        with suppress(OSError):
            # The compilers' processes hold this end too, so closing it would go unseen.
            self._connection.send(None)
        self._connection.close()
        with suppress(subprocess.TimeoutExpired):
            self._process.wait(SECONDS_TO_CLOSE)
        self._process.kill()
        self._process.wait()
