"""The Conan packages, from a real server, as people who have never heard of tlpkg use them."""

import shutil

import pytest

from tests.integration.conan_user import PASSWORD, USER, ConanUser, conan_server, free_port
from tests.support import SAXPY_OUTPUT, TOOLCHAIN, refusal, serving, succeeds, tlpkg
from tlpkg.formats.conan import PROJECT, offline_mounts
from tlpkg.project.workspace import PROJECT_DIR

CREDENTIALS = {"CONAN_LOGIN_USERNAME": USER, "CONAN_PASSWORD": PASSWORD}
INSTALL = ("install", "consumer", "--output-folder=generated")
LOCKED = f"--lockfile={PROJECT}/conan.lock"


@pytest.fixture(scope="module")
def published(workspace, step, server_installation, tmp_path_factory):
    """Call it to publish dist/ again."""
    storage, folder = tmp_path_factory.mktemp("server"), tmp_path_factory.mktemp("published")
    with (
        conan_server(server_installation, storage) as remote,
        serving(folder / "site") as web,
    ):

        def publish(remote=remote, **environment):
            arguments = [
                folder / "site",
                workspace.dist,
                "--dist",
                folder,
                "--base-url",
                web.url,
                "--conan-remote",
                remote,
            ]
            return tlpkg("publish", *arguments, XDG_DATA_HOME=str(folder), **CREDENTIALS | environment)

        publish.__dict__.update(remote=remote, site=web.url, storage=storage, logs=folder / "logs")
        succeeds(publish())
        yield publish


@pytest.fixture(scope="module")
def mounts(workspace, step):
    with workspace.cache.scratch() as scratch:
        yield offline_mounts(step, workspace, scratch / "links", python=True) | {PROJECT: PROJECT_DIR}


@pytest.fixture
def user(system, published, mounts, exported, tmp_path):
    """Someone who follows the index page's commands, and has the example consumer and a kernel."""

    def create(*packages):
        user = ConanUser(
            system(*TOOLCHAIN, "gnupg2", "python3-pip", *packages), tmp_path, {"readable": mounts}
        )
        user.conan("config", "install", f"{published.site}/conan/config.zip")
        user.conan("remote", "add", "tilelang", published.remote)
        shutil.copy(exported("cpu") / "saxpy.so", tmp_path)
        return user.with_example("consumer", PROJECT_DIR / "examples/consumer")

    return create


@pytest.mark.parametrize("variant", ["cpu", "cuda", "rocm", "cuda-rocm"])
def test_each_variant_installs_locked_and_signed_and_runs_a_kernel(user, variant):
    consumer = user()
    consumer.conan(*INSTALL, f"-pr:a=tilelang/{variant}", "--build=never", LOCKED)
    consumer.build_consumer("RelWithDebInfo")
    assert (
        consumer.run("build/saxpy_c", "saxpy.so")
        == consumer.run("build/saxpy_cpp", "saxpy.so")
        == SAXPY_OUTPUT
    )
    info = consumer.run("sh", "-c", ". generated/conanrun.sh && tilelang-run --info")
    assert {vendor for vendor in ("cuda", "rocm") if f"libtilelang_plugin_{vendor}.so" in info} == set(
        variant.split("-")
    ) - {"cpu"}


def test_the_server_has_a_binary_whichever_plugins_are_asked_for(user):
    consumer = user()
    consumer.conan(*INSTALL, "-pr:a=tilelang/cuda", "-o=tilelang/*:with_rpc=True", "--build=never", LOCKED)
    assert "tilelang-rpc" in consumer.run("sh", "-c", ". generated/conanrun.sh && tilelang-rpc --version")


def test_a_package_that_was_changed_on_the_server_is_refused(user, published):
    consumer = user()
    manifests = list(published.storage.glob("data/tilelang/**/package/**/pkgsign-manifest.json"))
    assert manifests
    try:
        for manifest in manifests:
            manifest.write_text(manifest.read_text() + " ")
        result = consumer.attempt(*INSTALL, "-pr:a=tilelang/cpu")
    finally:
        for manifest in manifests:
            manifest.write_text(manifest.read_text()[:-1])
    assert (result.returncode, "does not have TileLang's signature" in result.stderr) == (1, True)


def test_a_wrong_password_or_a_dead_remote_is_named_and_no_password_is_logged(published):
    succeeds(published())
    assert PASSWORD not in (published.logs / "publish.log").read_text()
    wrong = refusal(published(CONAN_PASSWORD="guessed"))
    assert "Wrong user or password" in wrong
    assert "guessed" not in wrong + (published.logs / "publish.log").read_text()
    assert "set CONAN_PASSWORD" in refusal(published(CONAN_PASSWORD=""))
    dead = f"http://127.0.0.1:{free_port()}"
    assert f"cannot log in to {dead}" in refusal(published(dead))
