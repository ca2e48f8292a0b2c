import os
import shlex
import shutil
from io import StringIO
from pathlib import Path
from typing import Any

from conan import ConanFile
from conan.errors import ConanException, ConanInvalidConfiguration
from conan.tools.build import build_jobs, cross_building
from conan.tools.cmake import CMake, CMakeToolchain
from conan.tools.files import apply_conandata_patches, copy, load, save
from conan.tools.scm import Version
from conan.tools.system import PyEnv

required_conan_version = ">=2.26"

TREE = "build/conan-source"
PYTHON_DIR = "lib/python"
OLDEST_PYTHON = "3.10"
PUBLISHED_GCC_VERSIONS = ("11", "12", "13", "14", "15")
# sh runs the second line, which to Python is a string. So TILELANG_PYTHON can name another Python,
# whose own packages then come before the private ones.
LAUNCHER = """#!/bin/sh
'''exec' {python} "$0" "$@"
' '''
import site, sys
sys.path.insert(0, {ours!r})
site.addsitedir({private!r})
"""


class TileLang(ConanFile):
    name = "tilelang"
    description = "Runtime and compiler for TileLang, a tile-level language for GPU kernels"
    license = ("MIT", "Apache-2.0", "BSD-3-Clause")
    homepage = "https://github.com/tile-ai/tilelang"
    topics = ("gpu", "kernel", "cuda", "rocm", "compiler")
    python_requires = "tilelang-sources/1.0@tilelang"
    python_requires_extend = "tilelang-sources.Pinned"

    # Never static: kernels and plug-ins find each other through one registry per process.
    package_type = "shared-library"
    settings = "os", "arch", "compiler", "build_type"
    options: Any = {
        "with_cuda": [True, False],
        "with_rocm": [True, False],
        "with_rpc": [True, False],
        "with_compiler": [True, False],
        "with_python": [True, False],
    }
    default_options = dict.fromkeys(options, False)
    options_description = {
        "with_cuda": "The CUDA plug-in and, with the compiler, the headers that CUDA kernels include",
        "with_rocm": "The ROCm plug-in and, with the compiler, the headers that HIP kernels include",
        "with_rpc": "tilelang-rpc, the server that runs and times kernels for another machine",
        "with_compiler": "The compiler libraries, for passes written in C++",
        "with_python": "The language itself, and tilelang-compile for tilelang_add_kernel",
    }
    exports = "requirements/run.txt", "requirements/nvcc.txt", "requirements/build.txt"

    def export_sources(self) -> None:
        self._copy_cmake_inputs(self.recipe_folder, self.export_sources_folder)

    def _copy_cmake_inputs(self, source: str, destination: str) -> None:
        for name in self.conan_data["cmake_inputs"]:
            Path(destination, name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(Path(source, name), Path(destination, name))

    def layout(self) -> None:
        self.folders.build = f"build/conan-{self.settings.build_type}"
        self.folders.generators = f"{self.folders.build}/generators"

    @property
    def _trees(self) -> dict[str, str]:
        """The upstream trees that these options need, each with its recipe's name."""
        trees = self.conan_data["trees"][self.version].items()
        return {name: tree["recipe"] for name, tree in trees if all(map(self.options.get_safe, tree["with"]))}

    def _reference(self, name: str) -> str:
        return str(self.conan_data["requirements"][self.version][name])

    def requirements(self) -> None:
        # The package holds all that it needs of these, so a consumer sees none of them.
        for name in self._trees:
            self.requires(self._reference(name), visible=False)
        if self.options.with_cuda:
            self.requires(self._reference("cuda-headers"), visible=False)
        if self.options.with_compiler:
            self.requires(self._reference("z3"), visible=False, run=False, package_id_mode="full_mode")

    def build_requirements(self) -> None:
        for name in ("cmake", "ninja"):
            self.tool_requires(self._reference(name))

    def package_id(self) -> None:
        # CMakeLists.txt sets the standard, whatever the consumer's is.
        self.info.settings.rm_safe("compiler.cppstd")
        self.info.settings.rm_safe("compiler.cstd")
        # The recipe's revision already stands for its pins, so only a replaced dependency counts.
        for dependency in self.dependencies.direct_host.values():
            if dependency.ref.repr_notime() in self.conan_data["requirements"][self.version].values():
                self.info.requires.remove(dependency.ref.name)

    def compatibility(self) -> list[dict[str, Any]]:
        # The runtime's API is C, and GCC and clang share the compiler's C++ ABI. So any consumer can
        # take a published binary, and one who wants the language or the server can take it with more
        # GPU variants.
        variants: list[list[tuple[str, bool]]] = [[]]
        if self.options.with_python or self.options.with_rpc:
            variants += [[("with_cuda", True)], [("with_cuda", True), ("with_rocm", True)]]
        gcc = [("compiler", "gcc"), ("compiler.libcxx", "libstdc++11"), ("build_type", "RelWithDebInfo")]
        return [
            {"settings": [*gcc, ("compiler.version", version)], "options": options}
            for options in variants
            for version in PUBLISHED_GCC_VERSIONS
        ]

    def validate(self) -> None:
        if self.settings.os != "Linux" or self.settings.arch not in ("x86_64", "armv8"):
            raise ConanInvalidConfiguration("TileLang's runtime is for Linux on x86_64 or armv8")
        if self.options.with_python and not self.options.with_compiler:
            raise ConanInvalidConfiguration(
                "with_python needs with_compiler: the language calls the compiler"
            )
        if self.options.with_compiler and not self.options.with_python:
            self._require_libstdcxx("the compiler's API is C++")

    def validate_build(self) -> None:
        self._require_libstdcxx("kernels and pip's tvm-ffi share its exceptions")
        oldest = {"gcc": "11", "clang": "14"}.get(str(self.settings.compiler))
        if not oldest or Version(self.settings.compiler.version) < oldest:
            raise ConanInvalidConfiguration("TileLang builds with GCC 11, clang 14, or later")
        if self.options.with_python and cross_building(self):
            raise ConanInvalidConfiguration("with_python cannot be cross-built: it needs the target's Python")

    def _require_libstdcxx(self, reason: str) -> None:
        if self.settings.get_safe("compiler.libcxx") != "libstdc++11":
            raise ConanInvalidConfiguration(f"TileLang needs compiler.libcxx=libstdc++11, as {reason}")

    def source(self) -> None:
        source = self.conan_data["sources"][self.version]
        self.python_requires["tilelang-sources"].module.get_tree(self, TREE, source)
        apply_conandata_patches(self)

    @property
    def _cmake_binary_dir(self) -> Path:
        """CMake's source folder is its parent. Builds that agree on it share a compiler cache."""
        default = Path(self.build_folder, "tilelang-packaging", "build")
        return Path(self.conf.get("user.tilelang:binary_dir", default=str(default)))

    def _copy_of(self, dependency: str) -> Path:
        """Debug information records where headers were, and a folder of Conan's cache has a random name."""
        return self._cmake_binary_dir.parent / "upstream" / dependency

    def generate(self) -> None:
        toolchain = CMakeToolchain(self, generator="Ninja")
        # They would change how files are compiled for nothing: the standard and 64 bits are a given.
        for block in ("cppstd", "arch_flags"):
            toolchain.blocks.remove(block)
        variables = toolchain.cache_variables
        for option in self.default_options:
            variables[f"TILELANG_{option.upper()}"] = bool(self.options.get_safe(option))
        variables["TILELANG_BUILD_TESTING"] = False
        variables["TILELANG_BUILD_ID"] = f"conan-{self.ref.revision}"
        if self.options.with_cuda:
            variables["TILELANG_CUDA_INCLUDE_DIR"] = str(self._copy_of("cuda-headers") / "include")
        if self.options.with_compiler:
            variables["Z3_ROOT"] = str(self._copy_of("z3"))
            # A search would try the toolchain file's folders, in Conan's cache, before Z3_ROOT.
            variables["TILELANG_Z3_INCLUDE_DIR"] = str(self._copy_of("z3") / "include")
            variables["TILELANG_SHIP_Z3"] = True
        if self.options.with_python:
            variables["TILELANG_INSTALL_PYTHONDIR"] = PYTHON_DIR
            variables["Python_EXECUTABLE"] = self._python_with(self.build_folder, "build").env_exe
        toolchain.generate()

    def _python_with(self, folder: str, *requirements: str) -> PyEnv:
        python, answer = PyEnv(self, folder), StringIO()
        self.run(f"{shlex.quote(python.env_exe)} --version", stdout=answer, quiet=True)
        if Version(found := answer.getvalue().split()[-1]) < OLDEST_PYTHON:
            raise ConanException(
                f"with_python needs Python {OLDEST_PYTHON} or later, not {found}. "
                "Name another with -c:a tools.system.pyenv:python_interpreter=PATH"
            )
        files = [f"--requirement={self.recipe_folder}/requirements/{name}.txt" for name in requirements]
        python.run(["-m", "pip", "install", "--quiet", "--no-compile", "--only-binary=:all:", *files])
        return python

    def build(self) -> None:
        project = self._cmake_binary_dir.parent
        upstream = project / "upstream"
        for stale in (upstream, self._cmake_binary_dir):
            shutil.rmtree(stale, ignore_errors=True)
        self._copy_cmake_inputs(self.source_folder, str(project))
        shutil.copytree(Path(self.source_folder, TREE), upstream / "tilelang")
        for tree, recipe in self._trees.items():
            package = Path(self.dependencies[recipe].package_folder)
            shutil.copytree(package, upstream / tree)
            # Another recipe of the same project keeps its licence only where ConanCenter asks.
            if not (package / "LICENSE").exists():
                shutil.copy(min((package / "licenses").iterdir()), upstream / tree / "LICENSE")
        for name in ("cuda-headers", "z3"):
            if name in self.dependencies:
                shutil.copytree(self.dependencies[name].package_folder, self._copy_of(name), symlinks=True)
        # Conan would name the toolchain file from its own build folder.
        toolchain = Path(self.generators_folder, CMakeToolchain.filename)
        places = [f'-B"{self._cmake_binary_dir}"', f'-DCMAKE_TOOLCHAIN_FILE="{toolchain}"']
        CMake(self).configure(build_script_folder=str(project), cli_args=places)
        self.run(f'cmake --build "{self._cmake_binary_dir}" --parallel {build_jobs(self)}')

    def package(self) -> None:
        strip = " --strip" if self.conf.get("tools.build:install_strip", check_type=bool) else ""
        self.run(f'cmake --install "{self._cmake_binary_dir}" --prefix "{self.package_folder}"{strip}')
        package = Path(self.package_folder)
        (package / "share/licenses/tilelang").rename(package / "licenses")
        if self.options.with_compiler:
            z3 = self.dependencies["z3"].package_folder
            copy(self, "*", os.path.join(z3, "licenses"), str(package / "licenses/compiler/z3"))
        # Conan's generators describe the package to other build systems.
        for folder in ("share/licenses", "share/man", "share/doc", "lib/pkgconfig"):
            shutil.rmtree(package / folder, ignore_errors=True)

    def finalize(self) -> None:
        """Gives the language its Python dependencies, on the machine that uses them."""
        shutil.copytree(self.immutable_package_folder, self.package_folder, symlinks=True, dirs_exist_ok=True)
        if not self.info.options.with_python:
            return
        package = Path(self.package_folder)
        python = self._python_with(
            self.package_folder, "run", *(["nvcc"] if self.info.options.with_cuda else [])
        )
        [site] = Path(python.env_dir).glob("lib/python*/site-packages")
        save(self, str(site / "tilelang.pth"), f"{package / PYTHON_DIR}\n")
        program = shlex.quote(python.env_exe)
        launcher = LAUNCHER.format(python=program, ours=str(package / PYTHON_DIR), private=str(site))
        scripts = {
            "tilelang-compile": launcher + load(self, str(package / "bin/tilelang-compile")),
            "tilelang-python": f'#!/bin/sh\nexec {program} "$@"\n',
        }
        for name, script in scripts.items():
            save(self, str(package / "bin" / name), script)
            (package / "bin" / name).chmod(0o755)

    def package_info(self) -> None:
        # The CMake package is the one that the RPMs install, so a consumer's CMakeLists.txt is the same.
        self.cpp_info.set_property("cmake_find_mode", "none")
        self.cpp_info.set_property("cmake_file_name", "TileLang")
        self.cpp_info.set_property("pkg_config_name", "tilelang-all")
        components = self.cpp_info.components

        components["tvm-ffi"].includedirs = ["include/tilelang-tvm-ffi"]
        components["runtime"].libs = ["tilelang_runtime"]
        components["runtime"].requires = ["tvm-ffi"]
        # CMakeToolchain reads the component's, and CMakeConfigDeps the package's.
        components["runtime"].builddirs = self.cpp_info.builddirs = ["lib/cmake/TileLang"]
        components["runtime"].set_property("pkg_config_name", "tilelang-runtime")
        for vendor in ("cuda", "rocm"):
            if self.options.get_safe(f"with_{vendor}"):
                components[vendor].requires = ["runtime"]
                components[vendor].set_property("pkg_config_name", f"tilelang-runtime-{vendor}")
        if self.options.with_compiler:
            # Passes need definitions and private libraries that only the CMake package states.
            components["compiler"].requires = ["runtime"]
        if self.options.with_python:
            components["python"].requires = ["compiler"]

        # CMakeDeps links a package that requires this one to these names, so each must be a real target.
        self.cpp_info.set_property("cmake_target_name", "TileLang::runtime")
        for name, component in components.items():
            target = {"tvm-ffi": "runtime", "python": "compiler"}.get(name, name)
            component.set_property("cmake_target_name", f"TileLang::{target}")
