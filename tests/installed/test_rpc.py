"""The server, where there is no Python. tests/integration/test_remote.py has the rest."""

from tests.rpc_by_hand import check_saxpy_through


def test_a_kernel_runs_through_the_server(system, exported):
    check_saxpy_through(
        system("tilelang-runtime-rpc").root.command(["tilelang-rpc"]), exported("cpu") / "saxpy.so"
    )
