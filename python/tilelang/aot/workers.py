"""Runs jobs in forked processes, as many at once as there are cores and memory for.

Forking shares the imported compiler, the traced kernels and NVRTC's precompiled headers.
"""

import os
import signal
import sys
import time
from collections import deque
from collections.abc import Callable, Generator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from multiprocessing import Pipe
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Any, TypeVar

import psutil

from .errors import JobError

Job = TypeVar("Job")
Result = TypeVar("Result")

# What a worker and its compilers usually need. Their real use is watched too.
USUAL_BYTES = 600 << 20
SECONDS_BETWEEN_LOOKS = 0.5
CGROUP = Path("/sys/fs/cgroup")


def _cgroup_limit(name: str) -> list[int] | None:
    """The numbers in a file of the container's cgroup, if it sets a limit."""
    words = (CGROUP / name).read_text().split() if (CGROUP / name).exists() else ["max"]
    return None if words[0] == "max" else [int(word) for word in words]


def usable_cores() -> int:
    cores = len(os.sched_getaffinity(0))
    quota = _cgroup_limit("cpu.max")
    return min(cores, -(-quota[0] // quota[1])) if quota else cores


def usable_memory() -> int:
    return min([int(psutil.virtual_memory().available), *(_cgroup_limit("memory.max") or [])])


@dataclass
class _Worker:
    pid: int
    connection: Connection
    job: int | None = None

    def memory(self) -> int:
        """Without mapped files, which the workers share and the system can drop."""
        total = 0
        worker = psutil.Process(self.pid)
        for process in (worker, *worker.children(recursive=True)):
            with suppress(psutil.NoSuchProcess):
                usage = process.memory_info()
                total += usage.rss - usage.shared
        return total

    def stop(self) -> int:
        """Ends it and its compilers, and gives its exit code."""
        self.connection.close()
        with suppress(ProcessLookupError):
            os.killpg(self.pid, signal.SIGKILL)
        return os.waitstatus_to_exitcode(os.waitpid(self.pid, 0)[1])


def _start(jobs: Sequence[Job], work: Callable[[Job], Any], others: list[_Worker]) -> _Worker:
    ours, theirs = Pipe()
    sys.stdout.flush()
    if pid := os.fork():
        os.setpgid(pid, pid)
        theirs.close()
        return _Worker(pid, ours)
    try:
        # So that each worker sees the end of its pipe, should the parent be killed.
        for connection in (ours, *(other.connection for other in others)):
            connection.close()
        # Its process group is not the terminal's.
        signal.signal(signal.SIGTTOU, signal.SIG_IGN)
        while True:
            job = jobs[theirs.recv()]
            reply: tuple[Any, str | None]
            try:
                reply = work(job), None
            except Exception as error:
                reply = (
                    None,
                    str(error) if isinstance(error, RuntimeError) else f"{type(error).__name__}: {error}",
                )
            sys.stdout.flush()
            theirs.send(reply)
    finally:
        os._exit(1)


def run_all(
    jobs: Sequence[Job], work: Callable[[Job], Result], cores: int, memory: int
) -> Generator[tuple[Job, Result], None, None]:
    """Yields each job as it ends. Over the cap, a worker is stopped and its job waits for another."""
    waiting = deque(range(len(jobs)))
    workers: list[_Worker] = []
    next_look = time.monotonic() + SECONDS_BETWEEN_LOOKS
    try:
        for _ in range(min(len(jobs), cores, max(memory // USUAL_BYTES, 1))):
            workers.append(_start(jobs, work, workers))
        while waiting or any(worker.job is not None for worker in workers):
            for worker in workers:
                if worker.job is None and waiting:
                    worker.job = waiting.popleft()
                    worker.connection.send(worker.job)
            busy = {worker.connection: worker for worker in workers if worker.job is not None}
            ready = wait(list(busy), SECONDS_BETWEEN_LOOKS)
            for worker in [worker for connection, worker in busy.items() if connection in ready]:
                assert worker.job is not None
                job, worker.job = jobs[worker.job], None
                try:
                    result, error = worker.connection.recv()
                except (EOFError, ConnectionError):
                    workers.remove(worker)
                    code = worker.stop()
                    error = f"the compiler ended with {signal.Signals(-code).name if code < 0 else code}"
                if error is not None:
                    raise JobError(job, error)
                yield job, result
            if time.monotonic() >= next_look:
                _keep_within(memory, workers, waiting, jobs)
                next_look = time.monotonic() + SECONDS_BETWEEN_LOOKS
    finally:
        for worker in workers:
            worker.stop()


def _keep_within(memory: int, workers: list[_Worker], waiting: deque[int], jobs: Sequence[Any]) -> None:
    usage = {worker.pid: worker.memory() for worker in workers}
    # The idle go first, then those with the least work to lose.
    for worker in sorted(workers, key=lambda worker: (worker.job is not None, usage[worker.pid])):
        if sum(usage.values()) <= memory or (len(workers) == 1 and worker.job is None):
            return
        if worker.job is not None:
            if len(workers) == 1:
                raise JobError(jobs[worker.job], f"it needs more than {memory >> 20} MiB: raise --memory")
            waiting.appendleft(worker.job)
        workers.remove(worker)
        worker.stop()
        del usage[worker.pid]
