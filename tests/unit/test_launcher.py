"""tilelang-compile's guess at what its sources import."""

import os

import pytest

from tools.tilelang_compile import likely_imports


@pytest.fixture(autouse=True)
def sources(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "ops").mkdir()
    (tmp_path / "ops/with.py").write_text("import tilelang\nfrom torch import nn\n")
    (tmp_path / "ops/without.py").write_text("import torchless\ndef test():\n    import torch\n")
    for name in ("with", "without"):
        (tmp_path / f"ops/{name}.toml").write_text(f"[[kernel]]\nsource = '{name}.py'\n")


@pytest.mark.parametrize("argument", ["ops/{}.py", "ops/{}.toml", "--library=ops/{}.toml"])
def test_only_an_import_at_the_top_counts(argument):
    assert likely_imports(["-o", "out", argument.format("with")]) == {"tilelang", "torch"}
    assert likely_imports(["-o", "out", argument.format("without")]) == {"torchless"}


def test_what_is_no_plain_file_is_left_for_the_command_to_read_or_refuse():
    os.mkfifo("pipe.toml")
    assert not likely_imports(["pipe.toml", "missing.py", "x" * 5000 + ".py", ""])
