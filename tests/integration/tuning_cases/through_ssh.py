"""Runs a command with --remote for a real sshd."""

import subprocess
import sys

from sshd import sshd

with sshd() as ssh:
    sys.exit(subprocess.run([*sys.argv[1:], "--remote", f"{ssh} tilelang-rpc"]).returncode)
