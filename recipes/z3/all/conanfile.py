import os

from conan import ConanFile
from conan.tools.files import copy


class Z3(ConanFile):
    name = "z3"
    user = "tilelang"
    description = "The Z3 theorem prover, as the shared library that its makers publish"
    license = "MIT"
    homepage = "https://github.com/Z3Prover/z3"
    topics = ("smt", "prover", "pre-built")
    python_requires = "tilelang-sources/1.0@tilelang"
    python_requires_extend = "tilelang-sources.Wheels"
    package_type = "shared-library"
    settings = "os", "arch"

    def package(self) -> None:
        wheel = os.path.join(self.build_folder, "wheel", "z3")
        copy(self, "include/*.h", wheel, self.package_folder)
        [library] = copy(self, "lib/libz3.so.*", wheel, self.package_folder)
        os.symlink(os.path.basename(library), os.path.join(self.package_folder, "lib", "libz3.so"))
        # The wheel has no licence file, so the one from the source archive is taken.
        source = self.conan_data["license"][self.version]
        self.python_requires["tilelang-sources"].module.get_tree(
            self, os.path.join(self.package_folder, "licenses"), source
        )

    def package_info(self) -> None:
        self.cpp_info.set_property("cmake_file_name", "Z3")
        self.cpp_info.set_property("cmake_target_name", "z3::libz3")
        self.cpp_info.libs = ["z3"]
