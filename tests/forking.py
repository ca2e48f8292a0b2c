"""Python commands that start with TileLang imported, for tests that are not about its import."""

import json
import subprocess
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from tests.support import PROGRAMS, WORK, System
from tlpkg.roots.backend import HOME

FORKED = ("python3", "tilelang-compile")


@dataclass(frozen=True, kw_only=True)
class ForkingSystem(System):
    server: subprocess.Popen
    # What the server sees as WORK. A command's files are moved there while it runs.
    work: Path

    def attempt(self, *command, at=None, **environment):
        """A forked command takes variables, but no mounts."""
        if command[0] not in FORKED:
            return super().attempt(*command, at=at, **environment)
        request = {"command": command, "cwd": WORK if at else HOME, "environment": environment}
        at = at or self.work
        _move_contents(at, self.work)
        try:
            print(json.dumps(request), file=self.server.stdin, flush=True)
            return subprocess.CompletedProcess(command, *json.loads(self.server.stdout.readline()))
        finally:
            _move_contents(self.work, at)


def _move_contents(source, destination):
    for path in list(source.iterdir()):
        path.rename(destination / path.name)


@contextmanager
def forking(system, work):
    command = system.command("python3", f"{PROGRAMS}/fork_server.py", at=work)
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as server:
        yield ForkingSystem(**vars(system), server=server, work=work)
