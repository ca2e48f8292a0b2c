"""Run and time kernels on another machine, through its tilelang-rpc."""

import os
import re
import shlex
import socket
import struct
import subprocess
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import tvm_ffi
from tilelang import tvm
from tvm.error import RPCError
from tvm.rpc import RPCSession
from tvm.rpc.base import RPC_CODE_MISMATCH, RPC_MAGIC

SERVER = "tilelang-rpc"
SECRET_VARIABLE = "TILELANG_RPC_SECRET_FILE"
_TCP = "tcp://"
_NUMBER = struct.Struct("<i")
_LONGEST_KEY = 512
_WELCOME = re.compile(rf"server:{SERVER} (?P<version>\S+) (?P<machine>\S+)")
_GPU = re.compile(r"^device (\d+): (.*), (\S+), \d+ MiB$", re.MULTILINE)
_SECONDS_TO_END = 5
_COMMAND_NOT_FOUND = 127
_INSTALL = "install tilelang-runtime-rpc where the kernels are to run"


class ConnectError(ConnectionError):
    """No session could be had. The message says why."""


@dataclass(frozen=True)
class DeviceInfo:
    kind: str
    index: int
    name: str
    # Such as sm_90, gfx942 or cpu.
    architecture: str
    # What TVM's tensors and time evaluator take.
    device: Any


class _Link:
    """A socket to the server, and the command at its other end, if there is one."""

    def __init__(self, name: str, stream: socket.socket, child: "subprocess.Popen[bytes] | None" = None):
        self.name, self.stream, self.child = name, stream, child

    def close(self) -> None:
        # Unlike closing, this also reaches the copies that TVM and forked children hold.
        with suppress(OSError):
            self.stream.shutdown(socket.SHUT_RDWR)
        self.stream.close()
        if self.child is not None:
            try:
                self.child.wait(_SECONDS_TO_END)
            except subprocess.TimeoutExpired:
                self.child.kill()
                self.child.wait()


class Session(RPCSession):  # type: ignore[misc]
    """TVM's RPC session with one tilelang-rpc. Leaving a `with` block closes it."""

    def __init__(self, link: _Link, version: str, machine: str) -> None:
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
    if isinstance(server, str) and server.startswith(_TCP):
        key = _checked_secret(_secret_from_file() if secret is None else secret)
        link = _dial(server, connect_timeout)
    elif secret is not None:
        raise ConnectError(f"a secret is only for an address, which starts with {_TCP}")
    else:
        key, link = "", _start(server)
    try:
        session = Session(link, *_greet(link, key, connect_timeout))
        if time_limit is not None:
            session.set_time_limit(time_limit)
    except BaseException as error:
        if link.child is not None:
            link.child.terminate()
        link.close()
        if isinstance(error, RPCError):
            raise ConnectError(f"{link.name}: {str(error).strip().splitlines()[-1]}") from None
        raise
    return session


def _secret_from_file() -> str:
    if not (path := os.environ.get(SECRET_VARIABLE)):
        raise ConnectError(f"TCP needs the server's secret: name the file that holds it in {SECRET_VARIABLE}")
    try:
        return Path(path).read_text(encoding="utf-8-sig", errors="replace")
    except OSError as error:
        raise ConnectError(f"{SECRET_VARIABLE}: cannot read {path}: {error.strerror}") from None


def _checked_secret(text: str) -> str:
    if not re.fullmatch("[!-~]{1,256}", secret := text.strip()):
        raise ConnectError(
            "the secret must be one short line of ASCII with no spaces, and not saved as UTF-16"
        )
    return secret


def _dial(address: str, timeout: float) -> _Link:
    try:
        parts = urlsplit(address)
        if not parts.hostname or not parts.port or "@" in parts.netloc:
            raise ValueError
    except ValueError:
        raise ConnectError(f"an address has the form {_TCP}HOST:PORT") from None
    try:
        stream = socket.create_connection((parts.hostname, parts.port), timeout)
    except OSError as error:
        raise ConnectError(f"cannot connect to {address}: {error.strerror or error}") from None
    stream.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    stream.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    return _Link(address, stream)


def _start(command: str | Sequence[str]) -> _Link:
    try:
        words = shlex.split(command) if isinstance(command, str) else list(map(os.fspath, command))
    except ValueError as error:
        raise ConnectError(f"cannot read the command {command}: {str(error).lower()}") from None
    if not words:
        raise ConnectError(f"the command is empty: give one such as 'ssh gpu-host {SERVER}'")
    ours, theirs = socket.socketpair()
    with theirs:
        try:
            child = subprocess.Popen(words, stdin=theirs.fileno(), stdout=theirs.fileno())
        except OSError as error:
            ours.close()
            advice = f"; {_INSTALL}" if words[0] == SERVER else ""
            if re.fullmatch(r"\S+:\d+", words[0]):
                advice = f"; an address starts with {_TCP}"
            raise ConnectError(f"cannot run {words[0]}: {error.strerror}{advice}") from None
    return _Link(f"`{shlex.join(words)}`", ours, child)


def _greet(link: _Link, secret: str, timeout: float) -> tuple[str, str]:
    """Do TVM's handshake, and return the server's version and its machine's architecture."""
    magic, refusal = _NUMBER.pack(RPC_MAGIC), _NUMBER.pack(RPC_CODE_MISMATCH)
    deadline = time.monotonic() + timeout
    key = f"client:{secret}".encode()
    greeting, answer = magic + _NUMBER.pack(len(key)) + key, b""
    # Whatever it said before it left tells more than that it has.
    with suppress(ConnectionError):
        link.stream.sendall(greeting)

    while (text := _key_in(answer)) is None:
        if answer == refusal:
            raise ConnectError(f"{link.name} refused the secret")
        if not (magic.startswith(answer[:4]) or refusal.startswith(answer)):
            raise ConnectError(_about_stray_output(link, answer.partition(magic)[0]))
        try:
            link.stream.settimeout(max(deadline - time.monotonic(), 0.001))
            more = link.stream.recv(_LONGEST_KEY)
        except TimeoutError:
            raise ConnectError(
                f"{link.name} gave no answer in {timeout:g} s: does it run {SERVER}?"
            ) from None
        except ConnectionError:
            more = b""
        if not more:
            raise ConnectError(_about_early_end(link))
        answer += more
    if not (welcome := _WELCOME.match(text)):
        raise ConnectError(f"{link.name} answers, but it is not {SERVER}")
    return welcome["version"], welcome["machine"]


def _key_in(answer: bytes) -> str | None:
    """None unless `answer` has the whole of a greeting."""
    start = 2 * _NUMBER.size
    if len(answer) < start or _NUMBER.unpack_from(answer) != (RPC_MAGIC,):
        return None
    [size] = _NUMBER.unpack_from(answer, _NUMBER.size)
    if len(answer) < start + min(size, _LONGEST_KEY):
        return None
    return answer[start : start + size].decode(errors="replace")


def _about_stray_output(link: _Link, output: bytes) -> str:
    shown = repr(output[:200].decode(errors="replace").strip())
    if link.child is None:
        return f"{link.name} is not {SERVER}: it says {shown}"
    return (
        f"{link.name} printed {shown} where {SERVER} should answer. If the command is right, have its "
        "login scripts print nothing, or only to the standard error, and give it no terminal (-t)"
    )


def _about_early_end(link: _Link) -> str:
    if link.child is None:
        return f"{link.name} hung up with no answer: is it {SERVER}?"
    link.close()
    status = link.child.returncode
    advice = {
        0: f"it must run {SERVER}, and pass its standard input on, as kubectl exec and docker do with -i",
        _COMMAND_NOT_FOUND: f"a command was not found; {_INSTALL}",
    }.get(status, "see what it printed above")
    return f"{link.name} ended with status {status} before {SERVER} answered: {advice}"
