import pytest


@pytest.fixture(scope="session")
def payload(step, of_this_run):
    """payload(package): a folder with its files."""
    return lambda package: of_this_run.entry(
        "rpms", package.path.name, lambda folder: package.unpack(step, folder)
    )
