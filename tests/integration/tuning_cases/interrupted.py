"""Runs a command until it has shown its second result, and then presses Ctrl-C. It must leave nothing."""

import os
import signal
import subprocess
import sys
from pathlib import Path

command = subprocess.Popen(sys.argv[1:], stderr=subprocess.PIPE, text=True, start_new_session=True)
assert any(line.startswith("[2/") for line in command.stderr)
os.killpg(command.pid, signal.SIGINT)
# This returns only when every process that shares the pipe has ended.
assert "Traceback" not in command.stderr.read()
assert command.wait() == 128 + signal.SIGINT
assert not list(Path("/tmp").glob("tilelang-*"))
