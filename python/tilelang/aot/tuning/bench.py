"""Runs and times kernels on a device. It has a process of its own, which a kernel may crash."""

import contextlib
import resource
import signal
from collections.abc import Collection
from functools import lru_cache
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import numpy as np
import tvm

from .call import SAMPLE_SIZE, Call, Results, Tensor, Walk
from .devices import Device
from .hosts import LocalHost, RemoteHost

ENTRY_POINT = "main"
# Copied before each timed run. With its copy, it is as much as TileLang's benchmark flushes L2 with.
FLUSHED_BYTES = 128 << 20
# A CPU kernel is repeated for this long, since reading the clock may take longer than one run.
CPU_MILLISECONDS = 1
MODULES_KEPT = 16
RPC_PREAMBLE = "Error caught from RPC call:"


class _Operand:
    """A tensor on the device."""

    def __init__(self, tensor: Tensor, device: Any) -> None:
        self.tensor, self.width = tensor, tensor.type.storage.itemsize
        self.bytes = tvm.runtime.empty([max(tensor.count, 1) * self.width], "uint8", device)
        self.typed = self.bytes._create_view(tensor.shape, tensor.dtype)
        self.pattern = tvm.runtime.tensor(tensor.pattern[: max(tensor.count, 1)].view(np.uint8), device)
        self.sample = tvm.runtime.empty(
            [min(max(tensor.count, 1), SAMPLE_SIZE) * self.width], "uint8", device
        )


class Bench:
    def __init__(self) -> None:
        self._host: LocalHost | RemoteHost = LocalHost()
        self._module = lru_cache(MODULES_KEPT)(lambda path: self._host.load(path))

    def connect(self, remote: str | None) -> list[Device]:
        if remote:
            self._host = RemoteHost(remote)
        return self._host.devices()

    def prepare(self, device: Device, gather: Path, call: Call, timeout: float) -> None:
        # The last call's memory is freed first.
        self._operands: dict[int, _Operand] = {}
        self._arguments: list[Any] = []
        self._is_gpu, self._timeout = device.kind != "cpu", timeout
        self._gather_function = self._host.load(gather)[ENTRY_POINT]
        self._device = self._host.open(device)
        for at, each in enumerate(call.arguments):
            operand = _Operand(each, self._device) if isinstance(each, Tensor) else None
            self._arguments.append(operand.typed if operand else each)
            if operand and at in call.tensors:
                self._operands[at] = operand
        self._fill()

    def _gather(self, source: Any, target: Any, width: int, walk: Walk) -> None:
        self._gather_function(
            source, target, width, source.shape[0] // width, walk.first, walk.step, walk.length
        )

    def _fill(self) -> None:
        for each in self._operands.values():
            self._gather(each.pattern, each.bytes, each.width, Walk(0, 1, each.tensor.count))
        self._device.sync()

    def _run(self, kernel: Path) -> None:
        self._fill()
        function = self._module(kernel)[ENTRY_POINT]
        with self._host.limited_to(self._timeout):
            function(*self._arguments)
            self._device.sync()

    def sampled(self, kernel: Path) -> Results:
        """A sample of every tensor, after one run on fresh arguments."""
        self._run(kernel)
        for each in self._operands.values():
            self._gather(each.bytes, each.sample, each.width, each.tensor.sample)
        return {at: each.sample.numpy().view(each.tensor.type.storage) for at, each in self._operands.items()}

    def whole(self, kernel: Path, positions: Collection[int]) -> Results:
        self._run(kernel)
        chosen = {at: self._operands[at] for at in positions}
        return {at: each.bytes.numpy().view(each.tensor.type.storage) for at, each in chosen.items()}

    def timed(self, kernel: Path, runs: int) -> list[float]:
        """The seconds of each run."""
        options = (
            {"cache_flush_bytes": FLUSHED_BYTES} if self._is_gpu else {"min_repeat_ms": CPU_MILLISECONDS}
        )
        timer = self._module(kernel).time_evaluator(
            ENTRY_POINT, self._device, number=1, repeat=runs, **options
        )
        # The timer runs it once more, to warm up.
        with self._host.limited_to(self._timeout * (runs + 1)):
            return list(timer(*self._arguments).results)

    def works(self) -> bool:
        """It does after a launch that was refused, and does not after a fault."""
        try:
            self._fill()
        except Exception:
            return False
        return True

    def close(self) -> None:
        self._host.close()


def serve(descriptor: int) -> None:
    """Answers each request with its result and its error. bench_process.py is the other end."""
    # A crash is reported in one line, without tvm-ffi's backtrace or a core dump.
    for number in (signal.SIGINT, signal.SIGSEGV):
        signal.signal(number, signal.SIG_DFL)
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    bench = Bench()
    with Connection(descriptor) as connection, contextlib.suppress(EOFError, ConnectionError):
        for method, arguments in iter(connection.recv, None):
            reply: tuple[Any, Exception | None]
            try:
                reply = getattr(bench, method)(*arguments), None
            except TimeoutError:
                reply = None, TimeoutError()
            except Exception as error:
                reply = None, RuntimeError(str(error).rpartition(RPC_PREAMBLE)[2].strip() or repr(error))
            connection.send(reply)
    bench.close()
