"""The README's kernel, by the README's commands, each where only the packages that it names are."""

import re
import shlex

import numpy as np

from tests.support import PROJECT_DIR


def test_from_python_to_a_host_with_only_the_runtime(system, tmp_path):
    readme = PROJECT_DIR / "README.md"
    [kernel] = re.findall(r"(?s)```python\n(.*?)```", readme.read_text())
    (tmp_path / "twice.py").write_text(kernel)
    np.save(tmp_path / "x.npy", np.arange(1024, dtype="float32"))
    for command, packages in re.findall(r"(?m)^(tilelang-\w+ .*)# (.*)", readme.read_text()):
        system(*packages.split(", ")).run(*shlex.split(command), at=tmp_path)
    assert np.load(tmp_path / "y.npy").tolist() == list(range(0, 2048, 2))
