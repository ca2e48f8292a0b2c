"""A real sshd on the loopback, for a program in a root that has openssh-server and openssh-clients."""

import shlex
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def sshd():
    """Gives the ssh command that logs in to it. The command to run there goes after that."""
    with tempfile.TemporaryDirectory() as name, socket.socket() as reserved:
        folder = Path(name)
        for key in ("host", "user"):
            subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", folder / key], check=True)
        reserved.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        reserved.bind(("127.0.0.1", 0))
        port = reserved.getsockname()[1]
        (folder / "known").write_text(f"[127.0.0.1]:{port} {(folder / 'host.pub').read_text()}")

        settings = {
            "ListenAddress": f"127.0.0.1:{port}",
            "HostKey": folder / "host",
            "AuthorizedKeysFile": folder / "user.pub",
            "AuthenticationMethods": "publickey",
            "PidFile": "none",
            # It would object to a key under /tmp.
            "StrictModes": "no",
            "SetEnv": "PATH=/usr/bin",
        }
        options = [f"-o{name}={value}" for name, value in settings.items()]
        command = [shutil.which("sshd"), "-D", "-f/dev/null", f"-E{folder}/log", *options]
        with subprocess.Popen(command) as server:
            try:
                _wait_until_listening(server, folder / "log")
                trust = ["-F/dev/null", "-oBatchMode=yes", f"-oUserKnownHostsFile={folder}/known"]
                yield shlex.join(["ssh", *trust, f"-i{folder}/user", f"-p{port}", "127.0.0.1"])
            finally:
                server.terminate()


def _wait_until_listening(server, log):
    while "Server listening" not in (text := log.read_text() if log.exists() else ""):
        assert server.poll() is None, f"sshd did not start: {text}"
        time.sleep(0.02)
