"""What a session does, through a real sshd."""

import os
import platform
import signal
import threading

import pytest
from common import CRASH, EXIT, HANG, PRINT, eventually, is_hanging, servers, upload_folders
from sshd import sshd
from tilelang import remote, tvm
from tvm.error import RPCError, RPCSessionTimeoutError


@pytest.fixture(scope="module")
def ssh():
    with sshd() as command:
        yield command


@pytest.fixture
def session(ssh):
    with remote.connect(f"{ssh} tilelang-rpc --upload-limit 1") as session:
        yield session


def test_a_kernel_runs_and_is_timed_on_tensors_larger_than_the_upload_limit(session, saxpy_works):
    module, tensors = saxpy_works(session, length=1 << 20)
    times = module.time_evaluator("saxpy", session.cpu(), number=2, repeat=3)(2.0, *tensors).results
    assert [seconds > 0 for seconds in times] == [True] * 3


def test_a_mistake_is_explained_and_the_session_goes_on(session, saxpy_works):
    module, tensors = saxpy_works(session)
    with pytest.raises(RPCError, match="kernel saxpy .*4"):
        module["saxpy"](*tensors)
    session.upload(bytearray(b"text"), "text.so")
    with pytest.raises(RPCError, match="cannot load"):
        session.load_module("text.so")
    assert session.is_open()
    saxpy_works(session)


def test_devices_and_what_is_missing(session):
    [cpu] = session.devices()
    assert (cpu.kind, cpu.architecture, session.machine) == ("cpu", "cpu", platform.machine())
    assert "libtilelang_plugin_cuda.so" in session.describe("cuda")
    assert [session.cuda().exist, session.rocm().exist, session.vulkan().exist] == [False] * 3
    with pytest.raises(RPCError, match="CUDA is not available"):
        tvm.runtime.empty([1], "float32", session.cuda())
    with pytest.raises(RPCError, match="install tilelang-runtime-rocm"):
        tvm.runtime.empty([1], "float32", session.rocm())


@pytest.mark.parametrize("redirection", ["", "2>&1", "2>&-"])
def test_a_kernel_that_prints_and_reads_leaves_the_stream_alone(
    ssh, misbehave, saxpy_works, capfd, redirection
):
    with remote.connect(f"{ssh} tilelang-rpc {redirection}") as session:
        misbehave(session, PRINT)
        saxpy_works(session)
    assert ("the kernel speaks, and reads -1" in capfd.readouterr().err) == (not redirection)


@pytest.mark.parametrize(
    ("how", "error", "words"),
    [
        (CRASH, RPCError, "crashed: Segmentation fault"),
        (EXIT, RPCError, "crashed: it exited with status 7"),
        (HANG, RPCSessionTimeoutError, "hung: .* time limit of 1 s"),
    ],
)
def test_a_crash_or_a_hang_ends_the_connection_and_says_so(session, misbehave, how, error, words):
    session.set_time_limit(1 if how == HANG else 0)
    with pytest.raises(error, match=words):
        misbehave(session, how)
    assert not session.is_open()
    eventually(lambda: not servers())
    with pytest.raises(RPCError, match="has ended"):
        session.set_time_limit(1)


def test_ctrl_c_interrupts_a_call_and_its_kernel_is_killed(session, misbehave):
    def interrupt():
        eventually(is_hanging)
        signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    threading.Thread(target=interrupt).start()
    with pytest.raises(KeyboardInterrupt):
        misbehave(session, HANG)
    eventually(lambda: not servers())


def test_a_forked_child_leaves_its_parents_tensors_alone(session, saxpy_works):
    _, tensors = saxpy_works(session, length=1 << 20)
    if (child := os.fork()) == 0:
        tensors.clear()
        os._exit(session.is_open())
    assert os.waitpid(child, 0)[1] == 0
    assert tensors[2].numpy()[1] == 4


def test_uploads_are_private_and_can_be_read_listed_and_removed(session, files):
    session.upload(bytearray(b"a\0b"), "mön fichier")
    [folder] = upload_folders()
    assert [path.stat().st_mode & 0o777 for path in (folder, folder / "mön fichier")] == [0o700, 0o600]
    assert (session.download("mön fichier"), session.listdir(".")) == (b"a\0b", "mön fichier")
    session.remove("mön fichier")
    assert session.load(files / "saxpy.tll")["saxpy"]
    assert list(folder.iterdir()) == []


@pytest.mark.parametrize("name", ["../{name}", "{path}", ".."])
def test_no_name_leads_out_of_the_folder(session, tmp_path, name):
    mine = tmp_path / "mine"
    mine.write_text("kept")
    name = name.format(name=mine.relative_to("/tmp"), path=mine)
    with pytest.raises(RPCError, match="with no folder"):
        session.upload(bytearray(b"lost"), name)
    for use in (session.download, session.load_module, session.remove):
        with pytest.raises(RPCError, match="no file named"):
            use(name)
    assert mine.read_text() == "kept"


def test_the_upload_limit_counts_all_the_files_that_are_there(session):
    most = bytearray(700_000)
    session.upload(most, "first")
    session.upload(most, "first")
    for too_much in (most, most * 10):
        with pytest.raises(RPCError, match="limit of 1 MiB"):
            session.upload(too_much, "second")
    session.remove("first")
    session.upload(most, "second")
    assert session.listdir("") == "second"


@pytest.mark.parametrize(
    ("command", "words"),
    [
        ("'echo Welcome to the cluster; tilelang-rpc'", "printed 'Welcome to the cluster.*login scripts"),
        ("no-such-server", "status 127.*install tilelang-runtime-rpc"),
        ("-n tilelang-rpc", "status 0.*standard input"),
        ("TMPDIR=/nowhere tilelang-rpc", "folder for uploads in /nowhere: No such file"),
    ],
)
def test_what_goes_wrong_over_ssh_is_named(ssh, command, words):
    with pytest.raises(remote.ConnectError, match=words):
        remote.connect(f"{ssh} {command}")
