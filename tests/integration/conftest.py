import pytest

from tlpkg.roots.debian import parts
from tlpkg.unpack import unpack


@pytest.fixture(scope="session")
def upstream_wheel(workspace, repository, step):
    """A folder with upstream's own wheel of the same version, and its native dependencies."""
    version = repository.binaries["tilelang-runtime"].version.partition("-")[0]
    wheels = ["--no-deps", f"tilelang=={version}", "apache-tvm-ffi", "z3-solver"]
    return parts.installed_wheels(step, workspace.cache, wheels)


@pytest.fixture(scope="session")
def upstream_trees(workspace, step, tmp_path_factory):
    trees = tmp_path_factory.mktemp("upstream")
    unpack(step, workspace, trees)
    return trees
