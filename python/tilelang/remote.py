"""Run and time kernels on another machine, through its tilelang-rpc."""

import os
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import tvm_ffi
from tilelang import tvm
from tilelang._remote_link import SERVER, ConnectError, Link, greet, open_link
from tvm.error import RPCError
from tvm.rpc import RPCSession

__all__ = ["ConnectError", "DeviceInfo", "Session", "connect"]

_GPU = re.compile(r"^device (\d+): (.*), (\S+), \d+ MiB$", re.MULTILINE)


@dataclass(frozen=True)
class DeviceInfo:
    kind: str
    index: int
    name: str
    # Such as sm_90, gfx942 or cpu.
    architecture: str
    # What TVM's tensors and time evaluator take.
    device: Any


class Session(RPCSession):  # type: ignore[misc]
    """TVM's RPC session with one tilelang-rpc. Leaving a `with` block closes it."""

    def __init__(self, link: Link, version: str, machine: str) -> None:
        link.stream.settimeout(None)
        super().__init__(tvm_ffi.get_global_func("tilelang.rpc.SessionOver")(link.stream.fileno()))
        self._link = link
        self.version = version
        self.machine = machine

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """End the connection and its command. The server frees the tensors and removes the uploads."""
        self._link.close()

    def is_open(self) -> bool:
        """False once the session is closed, or a kernel has crashed or hung."""
        try:
            self.get_function("tilelang.rpc.describe")
        except RPCError:
            return False
        return True

    def set_time_limit(self, seconds: float) -> None:
        """A later call that takes longer raises RPCSessionTimeoutError, and ends the session. 0 is none."""
        self.get_function("tilelang.rpc.set_time_limit")(float(seconds))

    def load(self, path: str | os.PathLike[str]) -> Any:
        """Send a kernel or a library to the server, and return it as a module."""
        file = Path(path)
        self.upload(bytearray(file.read_bytes()), file.name)
        try:
            return self.load_module(file.name)
        finally:
            # The runtime keeps what it has loaded, and a crash has removed it already.
            with suppress(RPCError):
                self.remove(file.name)

    def describe(self, kind: str) -> str:
        """The server's plug-in, driver and devices for cuda or rocm, or what is missing."""
        return str(self.get_function("tilelang.rpc.describe")(int(tvm.device(kind).dlpack_device_type())))

    def devices(self) -> list[DeviceInfo]:
        """The server's GPUs, and then its CPU."""
        gpus = [
            DeviceInfo(kind, int(index), name, architecture, self.device(kind, int(index)))
            for kind in ("cuda", "rocm")
            for index, name, architecture in _GPU.findall(self.describe(kind))
        ]
        return [*gpus, DeviceInfo("cpu", 0, self.machine, "cpu", self.cpu())]


def connect(
    server: str | Sequence[str] = SERVER,
    *,
    secret: str | None = None,
    time_limit: float | None = None,
    connect_timeout: float = 60,
) -> Session:
    """Open a session with `server`: a command that runs tilelang-rpc, or tcp://HOST:PORT.

    A command is split into words as a shell would, but no shell runs it. TCP needs the `secret`,
    which by default is read from the file that TILELANG_RPC_SECRET_FILE names.
    """
    link = open_link(server, secret, connect_timeout)
    try:
        session = Session(link, *greet(link, connect_timeout))
        if time_limit is not None:
            session.set_time_limit(time_limit)
    except BaseException as error:
        link.abandon()
        if isinstance(error, RPCError):
            raise ConnectError(f"{link.name}: {str(error).strip().splitlines()[-1]}") from None
        raise
    return session
