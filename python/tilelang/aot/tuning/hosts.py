"""This machine, and one that tilelang-rpc serves, behind one interface."""

import itertools
import platform
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from pathlib import Path
from typing import Any

import tvm

from .devices import Device
from .time_limit import time_limit

GCN_ARCHITECTURE = 9
# The server ends a kernel that hangs. This is for a connection that has gone silent.
SECONDS_OF_GRACE = 600


class LocalHost:
    def devices(self) -> list[Device]:
        return [*self._gpus("cuda"), *self._gpus("rocm"), Device("cpu", 0, platform.machine(), "cpu")]

    def _gpus(self, kind: str) -> Iterator[Device]:
        for index in itertools.count():
            device = tvm.device(kind, index)
            try:
                if not device.exist:
                    return
            except RuntimeError:
                # There is a plug-in, but not its vendor's library.
                return
            if kind == "cuda":
                architecture = f"sm_{device.compute_version.replace('.', '')}"
            else:
                architecture = device._GetDeviceAttr(device.dlpack_device_type(), index, GCN_ARCHITECTURE)
            yield Device(kind, index, str(device.device_name), str(architecture).partition(":")[0])

    def open(self, device: Device) -> Any:
        return tvm.device(device.kind, device.index)

    def load(self, path: Path) -> Any:
        return tvm.runtime.load_module(str(path))

    def limited_to(self, seconds: float) -> AbstractContextManager[None]:
        return time_limit(seconds)

    def close(self) -> None:
        pass


class RemoteHost:
    def __init__(self, command: str) -> None:
        from tilelang import remote

        self._session = remote.connect(command, time_limit=0)

    def devices(self) -> list[Device]:
        return [
            Device(each.kind, each.index, each.name, each.architecture) for each in self._session.devices()
        ]

    def open(self, device: Device) -> Any:
        return self._session.device(device.kind, device.index)

    def load(self, path: Path) -> Any:
        return self._session.load(path)

    @contextmanager
    def limited_to(self, seconds: float) -> Iterator[None]:
        with time_limit(seconds + SECONDS_OF_GRACE if seconds > 0 else 0):
            self._session.set_time_limit(max(seconds, 0))
            try:
                yield
            except tvm.error.RPCSessionTimeoutError:
                raise TimeoutError from None
            finally:
                if self._session.is_open():
                    self._session.set_time_limit(0)

    def close(self) -> None:
        self._session.close()
