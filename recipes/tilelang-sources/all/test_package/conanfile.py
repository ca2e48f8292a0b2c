import io
import tarfile
from pathlib import Path

from conan import ConanFile


class TestPackage(ConanFile):
    python_requires = "tested_reference_str"

    def layout(self) -> None:
        self.folders.build = "build"

    def test(self) -> None:
        with tarfile.open("demo.tar.gz", "w:gz") as tar:
            for name in ("demo/kept/a", "demo/dropped/b"):
                tar.addfile(tarfile.TarInfo(name), io.BytesIO())
        trees = self.python_requires["tilelang-sources"].module.trees
        cut = trees.cut_trees(Path("demo.tar.gz"), {"demo": {"include": ["kept"]}})
        assert list(map(str, cut["demo"])) == ["kept/a"]
