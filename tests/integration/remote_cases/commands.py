"""Starting the server as a child, and what is left when it is killed."""

import gc
import os
import pty
import signal
import subprocess
import threading

import pytest
from common import CRASH, HANG, eventually, is_hanging, servers
from tilelang import remote
from tvm import rpc
from tvm.error import RPCError


def test_tvms_own_client_for_pipes(saxpy_works):
    saxpy_works(rpc.PopenSession("/usr/bin/tilelang-rpc"))
    gc.collect()


def test_by_default_no_port_is_opened():
    with remote.connect() as session:
        assert session.is_open()
        assert len(servers()) == 3
        assert [each for server in servers() for each in server.net_connections("inet")] == []


def test_more_crashes_than_tvm_has_room_for_sessions(misbehave):
    for _ in range(40):
        with remote.connect() as session, pytest.raises(RPCError, match="crashed"):
            misbehave(session, CRASH)


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGHUP, signal.SIGKILL])
def test_a_signal_leaves_no_kernel_running_and_no_upload(misbehave, ending):
    def send():
        eventually(is_hanging)
        [supervisor] = (server for server in servers() if server.ppid() == os.getpid())
        supervisor.send_signal(ending)

    threading.Thread(target=send).start()
    with remote.connect() as session, pytest.raises(RPCError, match="tilelang-rpc has ended"):
        misbehave(session, HANG)


@pytest.mark.parametrize(
    ("server", "words"),
    [
        ("me@gpu-host", "if that is a host, give 'ssh me@gpu-host tilelang-rpc'"),
        ("no-such-program host", "cannot run no-such-program: No such file"),
        ("gpu-host:9090", "an address starts with tcp://"),
        ("", "the command is empty"),
        ("ssh 'host", "no closing quotation"),
        ("cat", "it is not tilelang-rpc"),
        ("false", "ended with status 1 "),
        ("tilelang-rpc --help", "printed 'Usage: "),
    ],
)
def test_a_command_that_is_not_the_server(server, words):
    with pytest.raises(remote.ConnectError, match=words):
        remote.connect(server)


def test_a_command_that_never_answers():
    with pytest.raises(remote.ConnectError, match="no answer in 0.1 s"):
        remote.connect(["sleep", "1000"], connect_timeout=0.1)


@pytest.mark.parametrize("text", ["hi\n", "what does this program do?\n"])
def test_input_that_is_not_from_a_client(text):
    result = subprocess.run(["tilelang-rpc"], input=text, capture_output=True, text=True)
    assert (result.returncode, result.stdout) == (1, "")
    assert "not from a TVM RPC client" in result.stderr


def test_a_terminal_is_refused():
    _, terminal = pty.openpty()
    result = subprocess.run(["tilelang-rpc"], stdin=terminal, capture_output=True, text=True)
    assert result.returncode == 1
    assert "a terminal cannot carry a connection" in result.stderr
