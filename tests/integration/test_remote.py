"""tilelang-rpc and its clients. The cases need the installed tilelang, so they run in a root."""

from pathlib import Path

from tests.support import PROGRAMS, PYTHON

CASES = "/tmp/cases"
PACKAGES = (*PYTHON, "tilelang-runtime-rpc", "tilelang-runtime-cuda", "openssh-server", "python3dist(pytest)")


def test_over_ssh_pipes_and_tcp(system):
    files = [f"{CASES}/{name}.py" for name in ("sessions", "commands", "tcp")]
    options = [
        "-q",
        "--tb=short",
        "-p",
        "common",
        "-p",
        "no:cacheprovider",
        "-W",
        "error::pytest.PytestUnhandledThreadExceptionWarning",
    ]
    output = system(*PACKAGES).run(
        *("python3", "-m", "pytest", *options, *files),
        readable={CASES: Path(__file__).with_name("remote_cases")},
        PYTHONPATH=f"{CASES}:{PROGRAMS}",
    )
    assert "skipped" not in output
