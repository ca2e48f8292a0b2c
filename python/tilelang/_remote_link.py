"""Reaching a tilelang-rpc and greeting it, or saying what is in the way."""

import os
import re
import shlex
import socket
import struct
import subprocess
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urlsplit

from tvm.rpc.base import RPC_CODE_MISMATCH, RPC_MAGIC

SERVER = "tilelang-rpc"
SECRET_VARIABLE = "TILELANG_RPC_SECRET_FILE"
_TCP = "tcp://"
_NUMBER = struct.Struct("<i")
_LONGEST_KEY = 512
_WELCOME = re.compile(rf"server:{SERVER} (?P<version>\S+) (?P<machine>\S+)")
_SECONDS_TO_END = 5
_COMMAND_NOT_FOUND = 127
_INSTALL = "install tilelang-runtime-rpc where the kernels are to run"


class ConnectError(ConnectionError):
    """No session could be had. The message says why."""


@dataclass(frozen=True)
class Link:
    """A socket to the server, and the command at its other end, if there is one."""

    name: str
    stream: socket.socket
    child: "subprocess.Popen[bytes] | None" = None
    secret: str = field(default="", repr=False)

    def abandon(self) -> None:
        if self.child is not None:
            self.child.terminate()
        self.close()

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


def open_link(server: str | Sequence[str], secret: str | None, timeout: float) -> Link:
    if isinstance(server, str) and server.startswith(_TCP):
        return _dial(server, _checked_secret(_secret_from_file() if secret is None else secret), timeout)
    if secret is not None:
        raise ConnectError(f"a secret is only for an address, which starts with {_TCP}")
    return _start(server)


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


def _dial(address: str, secret: str, timeout: float) -> Link:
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
    return Link(address, stream, secret=secret)


def _start(command: str | Sequence[str]) -> Link:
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
            raise ConnectError(f"cannot run {words[0]}: {error.strerror}{_advice_for(words)}") from None
    return Link(f"`{shlex.join(words)}`", ours, child)


def _advice_for(command: list[str]) -> str:
    if command[0] == SERVER:
        return f"; {_INSTALL}"
    if re.fullmatch(r"\S+:\d+", command[0]):
        return f"; an address starts with {_TCP}"
    if len(command) == 1 and "/" not in command[0]:
        return f"; if that is a host, give 'ssh {command[0]} {SERVER}'"
    return ""


def greet(link: Link, timeout: float) -> tuple[str, str]:
    """Do TVM's handshake, and return the server's version and its machine's architecture."""
    magic, refusal = _NUMBER.pack(RPC_MAGIC), _NUMBER.pack(RPC_CODE_MISMATCH)
    deadline = time.monotonic() + timeout
    key = f"client:{link.secret}".encode()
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


def _about_stray_output(link: Link, output: bytes) -> str:
    shown = repr(output[:200].decode(errors="replace").strip())
    if link.child is None:
        return f"{link.name} is not {SERVER}: it says {shown}"
    return (
        f"{link.name} printed {shown} where {SERVER} should answer. If the command is right, have its "
        "login scripts print nothing, or only to the standard error, and give it no terminal (-t)"
    )


def _about_early_end(link: Link) -> str:
    if link.child is None:
        return f"{link.name} hung up with no answer: is it {SERVER}?"
    link.close()
    status = link.child.returncode
    advice = {
        0: f"it must run {SERVER}, and pass its standard input on, as kubectl exec and docker do with -i",
        _COMMAND_NOT_FOUND: f"a command was not found; {_INSTALL}",
    }.get(status, "see what it printed above")
    return f"{link.name} ended with status {status} before {SERVER} answered: {advice}"
