"""The server on a port of the root's own loopback."""

import socket
import struct
import subprocess
import threading
from contextlib import ExitStack, contextmanager, suppress

import pytest
from common import CRASH, HANG, eventually, is_hanging, servers
from tilelang import remote
from tvm import rpc
from tvm.error import RPCError, RPCSessionTimeoutError
from tvm.rpc.base import RPC_CODE_MISMATCH, RPC_MAGIC

HOST = "127.0.0.1"
SECRET = "a-secret-for-these-tests"


@pytest.fixture
def secret_file(tmp_path):
    path = tmp_path / "secret"
    path.touch(0o600)
    # As Notepad saves it.
    path.write_text(f"\ufeff{SECRET}\r\n")
    return path


@contextmanager
def listening(secret_file, *options):
    command = ["tilelang-rpc", f"--listen={HOST}:0", f"--secret-file={secret_file}", *options]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            server.port = int(server.stderr.readline().removeprefix(f"tilelang-rpc: listening on {HOST}:"))
            server.address = f"tcp://{HOST}:{server.port}"
            yield server
        finally:
            server.terminate()
        assert SECRET not in server.stderr.read()


@pytest.fixture
def server(secret_file):
    with listening(secret_file) as server:
        yield server


def answer_to(server, request):
    """All that the server says before it hangs up."""
    answer = b""
    with socket.create_connection((HOST, server.port), 60) as stream, suppress(ConnectionResetError):
        stream.sendall(request)
        while more := stream.recv(100):
            answer += more
    return answer


def greeting(key):
    return struct.pack("<ii", RPC_MAGIC, len(key)) + key.encode()


def test_tvms_own_client_and_ours(server, secret_file, saxpy_works, monkeypatch):
    saxpy_works(rpc.connect(HOST, server.port, key=SECRET))
    monkeypatch.setenv("TILELANG_RPC_SECRET_FILE", str(secret_file))
    with remote.connect(server.address) as session:
        saxpy_works(session)


def test_only_the_secret_lets_a_client_in(server):
    wrong = ["", SECRET[:-1], SECRET + "s", SECRET + ".", SECRET + "\0", SECRET + " x", SECRET.upper()]
    for key in [*(f"client:{each}" for each in wrong), "", SECRET]:
        assert answer_to(server, greeting(key)) == struct.pack("<i", RPC_CODE_MISMATCH), key
    with pytest.raises(remote.ConnectError, match="refused the secret"):
        remote.connect(server.address, secret=SECRET[1:])
    with pytest.raises(remote.ConnectError, match="TILELANG_RPC_SECRET_FILE"):
        remote.connect(server.address)
    assert len(servers()) == 1


def test_a_greeting_that_is_malformed_too_long_or_late_gets_no_answer(server):
    sizes = (struct.pack("<ii", RPC_MAGIC, size) for size in (-1, 513, 2**31 - 1))
    for request in [b"GET / HTTP/1.1\r\n\r\n", *sizes, greeting(f"client:{SECRET}")[:-1]]:
        assert answer_to(server, request) == b""
    assert server.poll() is None


def test_silent_callers_a_hang_and_a_crash_keep_nobody_else_out(server, misbehave, saxpy_works):
    def hang():
        with pytest.raises(RPCError, match="has ended"):
            misbehave(hanging, HANG)

    with ExitStack() as stack:
        for _ in range(300):
            stack.enter_context(socket.create_connection((HOST, server.port)))
        hanging, crashing, working = (
            stack.enter_context(remote.connect(server.address, secret=SECRET, time_limit=0)) for _ in range(3)
        )
        threading.Thread(target=hang).start()
        eventually(is_hanging)
        with pytest.raises(RPCError, match="crashed"):
            misbehave(crashing, CRASH)
        saxpy_works(working)
        assert working.listdir(".") == "saxpy.tll"


def test_the_servers_time_limit_and_tvms_session_timeout(secret_file, misbehave):
    for options, timeout, words in [(["--time-limit=1"], 0, "hung"), ([], 2, "session reached")]:
        with listening(secret_file, *options) as server, pytest.raises(RPCSessionTimeoutError, match=words):
            misbehave(rpc.connect(HOST, server.port, key=SECRET, session_timeout=timeout), HANG)


def test_killing_the_server_ends_its_connections(server, saxpy_works):
    with remote.connect(server.address, secret=SECRET) as session:
        saxpy_works(session)
        server.kill()
        eventually(lambda: not session.is_open())
    with pytest.raises(remote.ConnectError, match="Connection refused"):
        remote.connect(server.address, secret=SECRET)


def refusal(*options):
    result = subprocess.run(["tilelang-rpc", *options], capture_output=True, text=True, timeout=60)
    assert result.returncode == 1
    return result.stderr


@pytest.mark.parametrize("address", ["9090", ":9090", HOST, f"{HOST}:", f"{HOST}:65536", "::1:9090"])
def test_the_address_must_be_explicit(secret_file, address):
    assert "takes an address and a port" in refusal(f"--listen={address}", f"--secret-file={secret_file}")


@pytest.mark.parametrize(
    ("content", "mode", "words"),
    [
        (b"", 0o600, "has 0 characters"),
        (b"short\n", 0o600, "has 5 characters"),
        (f"{SECRET}\n{SECRET}\n".encode(), 0o600, "one line"),
        (SECRET.encode("utf-16"), 0o600, "UTF-16"),
        (SECRET.encode() * 1000, 0o600, "too long"),
        (SECRET.encode(), 0o644, "chmod 600"),
    ],
    ids=["empty", "short", "lines", "utf-16", "long", "public"],
)
def test_a_secret_that_will_not_do(secret_file, content, mode, words):
    secret_file.write_bytes(content)
    secret_file.chmod(mode)
    assert words in refusal(f"--listen={HOST}:0", f"--secret-file={secret_file}")


def test_there_is_no_listening_without_a_secret():
    assert "needs --secret-file" in refusal(f"--listen={HOST}:0")
