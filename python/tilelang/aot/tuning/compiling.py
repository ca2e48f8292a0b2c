"""Compiles configurations in the background, while this process times those that are done."""

import hashlib
import multiprocessing
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

from ..build import Resources, compile_variant
from ..cache import key_of
from ..choices import Arguments
from ..errors import BuildError, JobError
from ..files import write_whole
from ..plan import Tracer, install_callbacks
from ..request import Request
from ..workers import run_all
from .time_limit import explained, time_limit

SECONDS_TO_COMPILE = 600
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)


@dataclass(frozen=True, eq=False)
class Task:
    request: Request
    configuration: Arguments
    # Those that a build would have by the time that it traces this kernel.
    callbacks: dict[str, Any]


@dataclass(frozen=True)
class Compiled:
    # Named by the digest of its content.
    file: Path
    # The same for those that take the same arguments.
    interface: str


def _stop(*_: object) -> None:
    """Only once: Ctrl-C is followed by the parent's signal, which would cut short the cleaning up."""
    for number in STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)
    sys.exit()


class Compilation:
    def __init__(self, tasks: Sequence[Task], tracer: Tracer, resources: Resources, scratch: Path) -> None:
        self._tasks, self._tracer, self._resources, self._scratch = tasks, tracer, resources, scratch
        self._done: dict[Task, Compiled | str] = {}
        self._expected = len(tasks)
        context = multiprocessing.get_context("fork")
        self._connection, theirs = context.Pipe(duplex=False)
        sys.stdout.flush()
        self._process = context.Process(target=self._compile_all, args=[theirs])
        with theirs:
            self._process.start()

    def _compile(self, number: int) -> Compiled | str:
        """Or else why it does not compile."""
        task, cache = self._tasks[number], self._resources.cache
        try:
            with time_limit(SECONDS_TO_COMPILE):
                install_callbacks(task.callbacks)
                variant = self._tracer.trace(task.request, task.configuration)
                key = key_of(variant.program) if cache and variant.is_cacheable else None
                if not (cache and key and (made := cache.load(key))):
                    made = compile_variant(variant, self._scratch, shares_headers=True)
                    if cache and key:
                        cache.store(key, variant.program, made)
        except Exception as error:
            return str(error).removeprefix(f"{task.request}:").strip() or repr(error)
        file = self._scratch / f"{hashlib.sha256(made.code).hexdigest()}.so"
        write_whole(file, [made.code])
        signature = variant.program.signature
        return Compiled(file, repr((signature["parameters"], signature["outputs"])))

    def _compile_all(self, connection: Connection) -> None:
        self._connection.close()
        # The parent sees to a hang-up, unless it ignores that.
        signal.signal(signal.SIGHUP, signal.SIG_IGN)
        for each in STOP_SIGNALS:
            signal.signal(each, _stop)
        resources, left = self._resources, dict.fromkeys(range(len(self._tasks)))
        with suppress(ConnectionError):
            while left:
                try:
                    with closing(
                        run_all([*left], self._compile, resources.cores, resources.memory)
                    ) as results:
                        for number, result in results:
                            connection.send((number, result))
                            del left[number]
                except JobError as error:
                    # A crash of the compiler stops all the workers, so the rest start again.
                    connection.send((error.job, explained(error.cause, SECONDS_TO_COMPILE)))
                    del left[error.job]

    def _receive(self) -> None:
        try:
            number, result = self._connection.recv()
        except EOFError:
            raise BuildError("the process that runs the compilers has ended") from None
        self._done[self._tasks[number]] = result
        self._expected -= 1

    def finish(self) -> None:
        while self._expected:
            self._receive()

    def results(self, tasks: Sequence[Task]) -> Iterator[tuple[int, Compiled | str]]:
        """Each one's position in `tasks`, as soon as it is done."""
        waiting = {task: position for position, task in enumerate(tasks)}
        while waiting:
            if (task := next((task for task in self._done if task in waiting), None)) is None:
                self._receive()
            else:
                yield waiting.pop(task), self._done.pop(task)

    def close(self) -> None:
        self._process.terminate()
        self._connection.close()
        self._process.join()
