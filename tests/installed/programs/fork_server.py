"""Imports TileLang once, and runs each Python command that it is sent in a fork of itself.

A request and its answer are each a line of JSON. A fork ends as any Python does.
"""

import gc
import json
import os
import runpy
import shutil
import sys
import tempfile
from pathlib import Path

import tilelang  # noqa: F401


def serve():
    """Returns only in a fork, with its request."""
    while line := sys.stdin.readline():
        with tempfile.TemporaryFile("w+") as stdout, tempfile.TemporaryFile("w+") as stderr:
            if (child := os.fork()) == 0:
                for number, file in enumerate(
                    [os.open(os.devnull, os.O_RDONLY), stdout.fileno(), stderr.fileno()]
                ):
                    os.dup2(file, number)
                return json.loads(line)
            status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
            stdout.seek(0)
            stderr.seek(0)
            # The next command must find none of this one's kernels.
            shutil.rmtree(Path.home())
            Path.home().mkdir()
            print(json.dumps([status, stdout.read(), stderr.read()]), flush=True)
    sys.exit()


def run(command, cwd, environment):
    os.chdir(cwd)
    os.environ.update(environment)
    sys.argv = command[1:] if command[0] == "python3" else [shutil.which(command[0]), *command[1:]]
    first = "" if sys.argv[0] == "-c" else str(Path(sys.argv[0]).resolve().parent)
    sys.path[:1] = [first, *filter(None, environment.get("PYTHONPATH", "").split(":"))]
    if sys.argv[0] == "-c":
        exec(sys.argv.pop(1), {"__name__": "__main__"})
    else:
        runpy.run_path(sys.argv[0], run_name="__main__")


# Or each fork's collector would copy the pages that it shares with this process.
gc.freeze()
run(**serve())
